"""A model without a rank that would lead the board."""

import pytest

from tests.guards.worlds import MODELS, NEXT_MONTH, expected

TAKEN = ("quiz", "math", "chess", "code", "travel")
HELD = {(benchmark, "new"): "held-new-leader" for benchmark in TAKEN}


@pytest.fixture
def leading(world):
    """A new model that would lead by eight points has just arrived from the lab and the router."""
    world.add("new", world.ability_leading_by(8))
    return world.after(hours=1)


@pytest.mark.parametrize(("points", "held"), [(4.99, False), (5.01, True)])
def test_a_new_model_that_would_lead_by_more_than_five_is_held_whole(world, points, held):
    world.add("new", world.ability_leading_by(points))
    assert world.after(hours=1).held() == (HELD if held else {})
    assert ("new" in world.scores()) != held


def test_a_model_with_too_little_data_keeps_its_published_state(world):
    world.add("new", 2, ["quiz"])
    before = world.after(hours=1).scores()
    world.add("new", 3.5, TAKEN[1:])
    assert world.after(hours=1).held().keys() == {(benchmark, "new") for benchmark in TAKEN[1:]}
    assert world.scores() == before


def test_a_ranked_model_may_take_a_wide_lead(world):
    top = max(world.scores().values())
    for benchmark in (*TAKEN, "quiz-again"):
        world.shift(benchmark, ["m39"], 0.09)
    assert world.after(hours=1).held() == {}
    assert world.scores()["m39"] > top + 5


def test_a_leaders_results_outside_the_index_are_not_held(leading):
    leading.publish("essay", {"new": 0.9})
    assert leading.after(hours=1).results("new") == {"essay": 0.9}


def test_a_leader_is_published_when_each_source_has_shown_it_for_six_hours(leading):
    leading.refresh("lab", "router")
    assert leading.after(hours=5, minutes=59).held() == HELD
    assert leading.after(minutes=1).held() == {}
    assert leading.board().models[0].slug == "new"


def test_a_leader_is_not_published_by_waiting_or_by_a_recalibration(leading):
    assert leading.at(NEXT_MONTH).after(days=1).held() == HELD
    assert leading.version == "1.1.0"


def test_one_unconfirmed_result_holds_all_of_a_leaders(leading):
    assert leading.confirm("lab", "arena", "school").held() == HELD
    assert leading.confirm("router").held() == {}


def test_the_other_run_of_the_same_questions_does_not_confirm_a_leader(world):
    world.add("new", 3.5, ["quiz", "quiz-again"])
    assert len(world.after(hours=1).after(days=1).held()) == 2


def test_a_result_that_arrives_later_needs_its_own_six_hours(leading):
    leading.publish("quiz-again", {"new": leading.listed["quiz"]["new"]})
    leading.refresh("lab")
    assert len(leading.after(hours=6).held()) == 6
    assert leading.confirm("router").held() == {}


def test_an_unconfirmed_outlier_holds_a_leaders_other_results(leading):
    leading.publish("votes", {"new": expected("votes", -0.5)})
    assert leading.confirm("lab", "router").held() == HELD | {("votes", "new"): "held-outlier"}


@pytest.mark.parametrize(("points", "published"), [(2.95, True), (3.05, False)])
def test_a_leaders_score_must_stay_within_three_points(world, points, published):
    first, second = world.ability_leading_by(30), world.ability_leading_by(30 + points)
    assert expected("math", second) - expected("math", first) < 0.02
    world.add("new", first)
    world.after(hours=1).add("new", second)
    assert world.after(hours=6).after(days=1).held() == ({} if published else HELD)
    assert world.confirm("lab", "router").held() == {}


def test_a_leader_stays_held_when_another_model_overtakes_it(leading):
    leading.add("better", 4, ["math", "chess", "code", "quiz-again", "votes"])
    assert leading.after(hours=1).release("better").after(hours=1).held() == HELD


def test_releasing_enough_for_a_rank_does_not_release_the_rest(leading):
    leading.add("new", 3, ["votes"])
    leading.after(hours=1)
    for benchmark in TAKEN:
        leading.release("new", benchmark)
    assert leading.board().models[0].rank == 1
    assert leading.after(hours=1).held() == {("votes", "new"): "held-new-leader"}


def test_a_leader_whose_results_were_corrected_is_an_ordinary_model(leading):
    leading.add("new", 1)
    assert leading.after(hours=1).held() == {}
    assert len(leading.results("new")) == 5


def test_a_switch_does_not_publish_a_held_leader(world):
    world.add("new", 3.5)
    world.shift("math", MODELS, 0.03)
    assert world.after(hours=1).confirm("lab").frozen() == {}
    assert world.results("new") == {}
    assert world.held() == HELD


def test_a_switch_leaves_no_old_value_with_a_held_leader(world):
    world.add("new", 2, ["math"])
    world.after(hours=1).add("new", 3.5, ["quiz", "chess", "code", "travel"])
    world.shift("math", [*MODELS, "new"], 0.03)
    assert world.after(hours=1).confirm("lab").results("new") == {"math": world.listed["math"]["new"]}
