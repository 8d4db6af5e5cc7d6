"""Freezing a re-scored or redefined benchmark, and switching it."""

from datetime import timedelta

import pytest
from msgspec.structs import replace

from tests.guards.worlds import MODELS, definition
from thetaboard.values.reasons import ThetaboardError

RESCORED = MODELS[10:22]
ACCEPT, MAJOR = "thetaboard review calibration", "thetaboard review major-version"


@pytest.fixture
def revised(world):
    """Twelve maths results have just been re-scored."""
    world.shift("math", RESCORED, 0.04)
    return world.after(hours=1)


def rank_more_models(world, count=5):
    """Brings models that a maths result would give a rank."""
    for number in range(count):
        world.add(f"new{number}", 0, ["quiz", "chess", "code", "travel", "math"])


@pytest.fixture
def refused(world):
    """A confirmed revision whose recalibration would rank too many more models."""
    rank_more_models(world)
    world.shift("math", RESCORED, 0.04)
    return world.after(hours=1).confirm("lab")


@pytest.mark.parametrize(
    ("results", "moved", "frozen"), [(12, 4, False), (12, 5, True), (40, 9, False), (40, 10, True)]
)
def test_a_revision_is_at_least_five_results_and_a_quarter(world, results, moved, frozen):
    world.definitions["poem"] = definition("poem", "school")
    world.publish("poem", dict.fromkeys(MODELS[:results], 0.5))
    world.after(hours=1).shift("poem", MODELS[:moved], 0.03)
    assert bool(world.after(hours=1).frozen()) == frozen
    assert world.accepted("poem")["m00"] == (0.5 if frozen else 0.53)


@pytest.mark.parametrize(("by", "frozen"), [(0.005, False), (0.0051, True), (-0.005, False), (-0.0051, True)])
def test_a_rescoring_is_more_than_half_a_point(world, by, frozen):
    world.shift("math", MODELS, by)
    assert bool(world.after(hours=1).frozen()) == frozen


@pytest.mark.parametrize("by", [0.03, 0.15], ids=["accepted", "held"])
def test_changes_in_separate_snapshots_do_not_add_up_to_a_revision(world, by):
    for models in (MODELS[10:16], MODELS[16:22]):
        world.shift("math", models, by)
        assert world.after(hours=1).frozen() == {}


def test_new_results_are_no_revision(world):
    world.publish("essay", {f"new{number}": 0.5 for number in range(40)})
    assert world.after(hours=1).frozen() == {}


def test_a_parser_that_reads_many_results_otherwise_freezes_the_benchmark(world):
    world.listed["math"] = {model: score * 0.8 for model, score in world.listed["math"].items()}
    assert world.after(hours=1).frozen().keys() == {"math"}


def test_a_rating_board_that_drifts_is_not_frozen(world):
    world.shift("votes", MODELS, 30)
    assert world.after(hours=1).frozen() == world.held() == {}
    assert world.accepted("votes") == world.listed["votes"]


def test_a_rating_board_on_which_a_quarter_jump_switches_in_one_step(world):
    before, anchor = world.accepted("votes"), world.calibration.benchmarks["votes"].anchor
    world.shift("votes", MODELS, 85)
    assert world.after(hours=1).accepted("votes") == before
    assert world.confirm("arena").accepted("votes") == world.listed["votes"]
    assert world.calibration.benchmarks["votes"].anchor == pytest.approx(anchor + 85)


def test_a_frozen_benchmark_takes_no_new_or_changed_value_and_loses_none(world):
    before = world.accepted("math")
    world.shift("math", RESCORED, 0.04)
    world.shift("math", ["m00"], 0.001)
    world.publish("math", {"new": 0.5, "m01": None})
    assert world.after(hours=1).after(days=2).accepted("math") == before
    assert (world.frozen()["math"].changed, world.frozen()["math"].unconfirmed) == (13, 13)


def test_the_sources_other_benchmarks_go_on(revised):
    revised.shift("code", ["m20"], 0.03)
    assert revised.after(hours=1).accepted("code") == revised.listed["code"]


def test_waiting_alone_never_switches(revised):
    assert revised.after(days=60).frozen().keys() == {"math"}


def test_the_other_run_of_the_same_questions_does_not_confirm_a_revision(world):
    world.shift("quiz", MODELS, 0.04)
    world.after(hours=1).approve().publish("quiz-again", world.listed["quiz"])
    assert world.after(hours=1).after(days=1).frozen().keys() == {"quiz-again"}


def test_a_snapshot_from_before_the_freeze_confirms_nothing(world):
    world.shift("math", RESCORED, 0.01)
    assert world.after(hours=1).after(hours=7).frozen().keys() == {"math"}


def test_confirmed_values_switch_in_one_step_with_a_recalibration(revised):
    before = revised.calibration
    revised.refresh("lab")
    assert revised.after(hours=5, minutes=59).frozen().keys() == {"math"}
    assert revised.due() == revised.now + timedelta(minutes=1)
    assert revised.after(minutes=1).accepted("math") == revised.listed["math"]
    assert (revised.version, revised.frozen()) == ("1.1.0", {})
    assert revised.calibration.benchmarks["math"].beta > before.benchmarks["math"].beta


def test_benchmarks_that_are_ready_together_share_one_recalibration(world):
    for benchmark in ("math", "code"):
        world.shift(benchmark, RESCORED, 0.04)
    assert world.after(hours=1).confirm("lab").frozen() == {}
    assert world.version == "1.1.0"


def test_a_benchmark_outside_the_index_switches_without_a_recalibration(world):
    world.shift("essay", MODELS, 0.2)
    assert world.after(hours=1).frozen().keys() == {"essay"}
    assert world.confirm("school").accepted("essay") == world.listed["essay"]
    assert world.version == "1.0.0"


def test_later_rescorings_join_the_revision_and_need_confirming_too(revised):
    revised.shift("math", MODELS[30:33], 0.04)
    status = revised.after(hours=6).frozen()["math"]
    assert (status.changed, status.unconfirmed) == (15, 3)
    assert revised.confirm("lab").accepted("math") == revised.listed["math"]
    assert revised.version == "1.1.0"


def test_smaller_changes_and_later_arrivals_are_checked_as_usual_after_the_switch(revised):
    revised.add("sound", 0)
    revised.add("odd", 0)
    revised.publish("math", {"odd": 0.02})
    revised.shift("math", ["m00"], 0.004)
    assert revised.after(hours=6).frozen() == {}
    assert revised.calibration.benchmarks["math"].models == 40
    assert revised.held() == {("math", "odd"): "held-outlier"}
    assert revised.accepted("math") | {"odd": 0.02} == revised.listed["math"]


def test_a_rejected_value_is_left_out_of_the_switch(revised):
    revised.reject("math", "m11")
    assert revised.confirm("lab").frozen() == {}
    assert revised.accepted("math").keys() == set(MODELS) - {"m11"}


@pytest.mark.parametrize(("benchmark", "source", "kept"), [("travel", "router", True), ("math", "lab", False)])
def test_the_switch_keeps_expired_values_and_drops_removed_ones(world, benchmark, source, kept):
    world.shift(benchmark, RESCORED, 0.04)
    world.publish(benchmark, {"m01": None})
    assert world.after(hours=1).confirm(source).frozen() == {}
    assert ("m01" in world.accepted(benchmark)) == kept


def test_a_source_that_goes_back_thaws_the_benchmark(revised):
    revised.shift("math", RESCORED, -0.04)
    assert (revised.after(hours=1).frozen(), revised.version) == ({}, "1.0.0")
    assert revised.logged("freeze-withdrawn")


def test_a_frozen_benchmark_that_leaves_its_source_is_removed_like_any_other(revised):
    revised.drop("math")
    assert revised.after(hours=1).frozen() == {}
    assert (len(revised.accepted("math")), revised.refusal()) == (40, None)
    assert revised.after(hours=6).accepted("math") == {}


def test_a_refused_recalibration_leaves_the_benchmark_frozen(refused):
    assert refused.refusal() == (["ranked-count"], ACCEPT)
    assert refused.frozen()["math"].command == ACCEPT
    assert (refused.version, len(refused.accepted("math"))) == ("1.0.0", 40)
    assert refused.alerts() == [("recalibration", "ranked-count")]


def test_a_refused_switch_is_tried_again_after_a_day(refused):
    refused.publish("math", {"new0": None})
    assert refused.after(hours=23, minutes=59).frozen().keys() == {"math"}
    assert refused.due() == refused.now + timedelta(minutes=1)
    assert (refused.after(minutes=1).frozen(), refused.version) == ({}, "1.1.0")


def test_the_operator_accepts_a_refused_switch(refused):
    assert refused.accept_calibration().accepted("math") == refused.listed["math"]
    assert (refused.version, refused.refusal()) == ("1.1.0", None)


def test_a_refused_switch_does_not_keep_back_another(world):
    rank_more_models(world)
    for benchmark in ("math", "quiz-again", "essay"):
        world.shift(benchmark, RESCORED, 0.04)
    assert world.after(hours=1).confirm("lab", "router", "school").frozen().keys() == {"math"}


def test_a_switch_that_would_lose_the_benchmark_needs_a_major_version(world):
    world.publish("math", {model: 1 - score for model, score in world.listed["math"].items()})
    assert world.after(hours=1).approve().accept_calibration().refusal() == (["benchmark-lost"], MAJOR)
    assert world.major_version().accepted("math") == world.listed["math"]
    assert (world.version, world.frozen(), world.refusal()) == ("2.0.0", {}, None)


def test_the_operator_is_alerted_after_three_days(revised):
    assert revised.after(days=3, seconds=-1).alerts() == []
    assert revised.due() == revised.now + timedelta(seconds=1)
    assert revised.after(seconds=1).alerts() == [("math", "freeze-overdue")]
    assert revised.frozen()["math"].command == "thetaboard review approve math"


def test_approval_stands_in_for_the_snapshot(revised):
    revised.shift("code", RESCORED, 0.04)
    assert revised.after(hours=1).approve("math").accepted("math") == revised.listed["math"]
    assert (revised.version, revised.frozen().keys()) == ("1.1.0", {"code"})
    assert [each.by for each in revised.logged("revision-approved")] == ["operator"]


@pytest.mark.parametrize("change", [{"m11": 0.9}, {"m01": None}], ids=["re-scored", "removed"])
def test_an_approval_lapses_when_the_source_changes_again(world, change):
    rank_more_models(world)
    world.shift("math", RESCORED, 0.04)
    assert world.after(hours=1).approve().frozen()["math"].command == ACCEPT
    world.publish("math", change)
    assert world.after(hours=1).accept_calibration().frozen()["math"].command == "thetaboard review approve math"
    assert world.approve().accept_calibration().accepted("math") == world.listed["math"]


def test_approving_what_is_not_frozen_is_an_error(revised):
    with pytest.raises(ThetaboardError, match=r"Not frozen: code\. Frozen now: math"):
        revised.approve("code")
    with pytest.raises(ThetaboardError, match="No benchmark is frozen"):
        revised.approve().approve()


def layout(**facts):
    return {"layout": replace(definition("math", "lab").layout, **facts)}


@pytest.mark.parametrize(
    "facts",
    [{"chance": 0.05}, {"ceiling": 0.95}, {"items": 300}, layout(score=("mean",)), layout(unit="percent")],
    ids=["chance", "ceiling", "items", "column", "scale"],
)
def test_a_changed_definition_freezes_its_benchmark_until_the_operator_approves(world, facts):
    before = world.definitions["math"]
    world.redefine("math", **facts)
    assert world.after(hours=1).alerts() == [("math", "frozen-definition")]
    assert world.confirm("lab").frozen().keys() == {"math"}
    assert world.state.benchmarks["math"].definition == before
    assert world.approve("math").state.benchmarks["math"].definition == world.definitions["math"]
    assert (world.version, world.frozen()) == ("1.1.0", {})


def test_a_new_name_or_page_is_no_new_definition(world):
    world.redefine("math", name="Mathematics", page="https://example.org")
    assert world.after(hours=1).frozen() == {}
    assert world.state.benchmarks["math"].definition.name == "Mathematics"


@pytest.mark.parametrize(("moved", "frozen"), [(0, False), (2, False), (12, True)])
def test_when_a_definition_is_taken_back_its_changed_values_are_judged_afresh(world, moved, frozen):
    world.redefine("math", items=300)
    world.shift("math", RESCORED[:moved], 0.04)
    world.after(hours=1).redefine("math", items=400)
    codes = [each.reason.code for each in world.after(hours=7).frozen().values()]
    assert codes == (["frozen-revision"] if frozen else [])


@pytest.mark.parametrize(("facts", "kept"), [({"chance": 0.05}, True), (layout(score=("mean",)), False)])
def test_an_expired_value_from_another_column_does_not_survive_the_switch(world, facts, kept):
    world.publish("travel", {"m01": None})
    world.redefine("travel", **facts)
    assert ("m01" in world.after(hours=1).approve().accepted("travel")) == kept
