"""Results that leave their source: removed, expired or superseded."""

from datetime import timedelta

from tests.guards.worlds import definition


def test_a_removed_result_goes_after_six_hours(world):
    world.publish("math", {"m21": None})
    assert "m21" in world.after(hours=1).after(hours=5, minutes=59).accepted("math")
    assert world.due() == world.now + timedelta(minutes=1)
    assert "m21" not in world.after(minutes=1).accepted("math")
    assert len(world.logged("result-removed")) == 1


def test_a_result_that_returns_in_time_starts_its_six_hours_again(world):
    score = world.listed["math"]["m21"]
    for listed in (None, score, None):
        world.publish("math", {"m21": listed})
        world.after(hours=4)
    assert "m21" in world.after(hours=5).accepted("math")


def test_nothing_is_removed_while_the_source_fails(world):
    world.publish("math", {"m21": None})
    world.after(hours=1).failing.add("lab")
    assert "m21" in world.after(days=2).accepted("math")


def test_an_expired_result_keeps_its_last_value(world):
    before = world.accepted("travel")
    world.publish("travel", {"m21": None})
    assert world.after(hours=1).after(days=200).accepted("travel") == before


def test_a_result_that_returns_after_expiring_is_compared_with_its_last_value(world):
    last = world.listed["travel"]["m21"]
    world.publish("travel", {"m21": None})
    world.after(days=1).publish("travel", {"m21": last + 0.15})
    assert world.after(days=1).held() == {("travel", "m21"): "held-jump"}


def test_a_value_rejected_on_rereading_is_never_accepted(world):
    before = world.accepted("math")["m21"]
    world.shift("math", ["m21"], 0.01)
    world.reject("math", "m21")
    assert world.after(hours=1).accepted("math")["m21"] == before
    assert "m21" not in world.confirm("lab").accepted("math")


def test_a_benchmark_that_left_its_source_goes_after_six_hours(world):
    world.drop("essay")
    assert len(world.after(hours=1).accepted("essay")) == 40
    assert world.after(hours=6).accepted("essay") == {}


def test_a_superseded_version_keeps_its_results(world):
    world.definitions["math-2"] = definition("math-2", "lab", "math", family="math", version="2")
    world.publish("math-2", {"m39": 0.4})
    world.drop("math")
    assert len(world.after(hours=1).after(days=1).accepted("math")) == 40
    assert world.accepted("math-2") == {"m39": 0.4}


def test_a_reference_only_board_that_left_keeps_its_results(world):
    world.definitions["trivia"] = definition("trivia", "lab")
    world.publish("trivia", {"m00": 0.4})
    world.after(hours=1).drop("trivia")
    assert world.after(hours=1).after(days=1).accepted("trivia") == {"m00": 0.4}


def test_a_benchmark_that_passes_to_another_source_starts_afresh(world):
    world.redefine("essay", source="college")
    world.off.add("school")
    world.publish("essay", {"m00": 0.9})
    assert world.after(hours=1).after(hours=1).accepted("essay") == world.listed["essay"]
    assert world.state.benchmarks["essay"].definition.source == "college"
