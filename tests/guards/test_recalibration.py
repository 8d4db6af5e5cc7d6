"""Frozen parameters, the monthly recalibration and its refusals."""

from datetime import UTC, datetime, timedelta, timezone

import pytest

from tests.guards.worlds import MODELS, NEXT_MONTH, START, World, definition
from thetaboard.guards import calibration as recalibration
from thetaboard.values.boards import SiIqBoard, SiIqModel
from thetaboard.values.reasons import Refusal, reason

ACCEPT, MAJOR = "thetaboard review calibration", "thetaboard review major-version"


def with_waiting_benchmark(ranks=0):
    """`logic` has too few models at first. It then gets enough, and would give `ranks` more models a rank."""
    world = World()
    world.definitions["logic"] = definition("logic", "lab", "reasoning")
    world.publish("logic", {"m00": 0.2})
    world.at(START).publish("logic", world.listed["math"] | {"m00": 0.2})
    for number in range(ranks):
        world.add(f"new{number}", 0, ["quiz", "math", "code", "travel", "logic"])
    return world.after(hours=1)


def ranked(scores):
    rest = {"low": 0, "high": 0, "rank": 1, "rank_range": None, "reasons": (), "domains": {}, "results": ()}
    sums = {"evidence_sum": 0, "precision_sum": 0, "variance_sum": 0}
    models = (SiIqModel(slug=str(slug), name="", score=score, **rest, **sums) for slug, score in enumerate(scores))
    return SiIqBoard(method_version="1.0.0", models=tuple(models))


def objections(before, after):
    return [why.code for why in recalibration.objections(ranked(before), ranked(after))]


def test_the_first_calibration_waits_for_enough_data_and_then_needs_no_command():
    world = World()
    everything, world.listed = world.listed, {"math": world.listed["math"]}
    assert (world.at(START).board().models, world.refusal()[1]) == ((), None)
    assert world.board().refusal
    before = world.state.refused
    assert (world.after(hours=1).state.refused, world.state.notes) == (before, ())
    world.listed = everything
    world.refresh("lab", "router")
    assert (world.after(hours=1).version, world.refusal()) == ("1.0.0", None)


def test_between_calibrations_a_new_model_or_score_moves_no_other(world):
    before, calibration = world.scores(), world.calibration
    world.add("new", 1, ["quiz", "math", "code", "travel", "votes"])
    world.shift("math", ["m20"], 0.05)
    after = world.after(days=20).scores()
    assert {model for model in after if after[model] != pytest.approx(before.get(model), abs=1e-12)} == {"new", "m20"}
    assert (world.calibration, world.version) == (calibration, "1.0.0")


def test_the_monthly_recalibration_is_the_first_run_from_six_on_the_first(world):
    assert world.due() == NEXT_MONTH
    assert world.at(NEXT_MONTH - timedelta(seconds=1)).version == "1.0.0"
    assert world.at(NEXT_MONTH).version == "1.1.0"
    assert world.after(days=29).version == "1.1.0"


def test_months_that_were_missed_make_one_recalibration(world):
    assert world.after(days=100).after(hours=1).version == "1.1.0"


@pytest.mark.parametrize(
    ("after", "due"),
    [
        (datetime(2026, 12, 31, 23, tzinfo=UTC), (2027, 1)),
        (datetime(2027, 2, 1, 5, 59, tzinfo=UTC), (2027, 2)),
        (datetime(2027, 2, 1, 6, tzinfo=UTC), (2027, 3)),
        (datetime(2027, 2, 1, 13, tzinfo=timezone(timedelta(hours=8))), (2027, 2)),
    ],
)
def test_months_begin_at_six_utc(after, due):
    assert recalibration.next_month(after) == datetime(*due, 1, 6, tzinfo=UTC)


def test_a_recalibration_uses_only_accepted_results(world):
    quiet = world.copy().at(NEXT_MONTH)
    world.shift("math", ["m20"], 0.3)
    world.shift("code", MODELS, 0.05)
    assert world.after(hours=1).at(NEXT_MONTH).calibration == quiet.calibration


def test_the_reference_group_stays_and_is_centred_again(world):
    reference = world.calibration.scale
    world.shift("math", MODELS[:8], 0.08)
    scores = world.after(hours=1).at(NEXT_MONTH).scores()
    assert world.calibration.scale.reference == reference.reference == tuple(MODELS[::2])
    assert world.calibration.scale.reference_rule == reference.reference_rule
    assert sum(scores[model] for model in MODELS[::2]) / 20 == pytest.approx(100)


def test_a_reference_model_that_is_not_fitted_refuses_beyond_override(world):
    world.matches["m00"] = None
    before = world.after(hours=1).calibration
    assert world.at(NEXT_MONTH).accept_calibration().refusal() == (["reference-not-fitted"], MAJOR)
    assert world.calibration == before


def test_a_lost_benchmark_refuses_beyond_override(world):
    world.off.add("arena")
    assert world.at(NEXT_MONTH).accept_calibration().refusal() == (["benchmark-lost"], MAJOR)
    assert (world.version, world.alerts()) == ("1.0.0", [("recalibration", "benchmark-lost")])
    assert (world.major_version().version, world.refusal()) == ("2.0.0", None)


def test_a_refusal_by_the_method_itself_stands_beyond_override(world, monkeypatch):
    """No convergence, a value that is not finite, the rank test and κ all reach the guards in this way."""

    def refuse(table, reference):
        raise Refusal(reason("unfitted", "It cannot be fitted."))

    monkeypatch.setattr(recalibration, "calibrate", refuse)
    assert world.at(NEXT_MONTH).accept_calibration().refusal() == (["unfitted"], MAJOR)
    assert world.version == "1.0.0"


@pytest.mark.parametrize(("ranks", "version"), [(4, "1.1.0"), (5, "1.0.0")])
def test_a_recalibration_may_rank_a_tenth_more_models(ranks, version):
    assert with_waiting_benchmark(ranks).at(NEXT_MONTH).version == version


@pytest.mark.parametrize(("count", "found"), [(90, []), (89, ["ranked-count"]), (110, []), (111, ["ranked-count"])])
def test_the_ranked_count_may_change_by_a_tenth_either_way(count, found):
    assert objections(range(100), range(count)) == found


@pytest.mark.parametrize(
    ("order", "found"), [([1, 0, 3, 2, 5, 4, 6, 7, 8], []), ([1, 0, 3, 2, 5, 4, 7, 6, 8], ["rank-correlation"])]
)
def test_the_rank_correlation_must_reach_095(order, found):
    """Among nine models, three swaps of neighbours give exactly 0.95."""
    assert objections(range(9), order) == found


@pytest.mark.parametrize(("by", "found"), [(3, []), (3.01, ["median-shift"]), (-3, []), (-3.01, ["median-shift"])])
def test_the_median_score_may_move_by_three_points(by, found):
    assert objections([70, 100, 130], [70, 100 + by, 130 + 5 * by]) == found


def test_the_operator_accepts_a_recalibration_that_only_moves_the_board():
    world = with_waiting_benchmark(ranks=5).at(NEXT_MONTH)
    assert world.refusal() == (["ranked-count"], ACCEPT)
    assert (world.accept_calibration().version, world.refusal(), world.alerts()) == ("1.1.0", None, [])
    assert [why.code for why in world.state.index.releases[-1].overridden] == ["ranked-count"]
    assert [each.by for each in world.logged("ranked-count")] == ["automatic", "operator"]


def test_a_refused_recalibration_is_tried_again_after_a_day(world):
    world.off.add("arena")
    world.at(NEXT_MONTH).after(days=1).off.clear()
    assert (world.state.refused.since, world.state.refused.tried) == (NEXT_MONTH, world.now)
    assert world.after(hours=23, minutes=59).version == "1.0.0"
    assert world.due() == world.now + timedelta(minutes=1)
    assert (world.after(minutes=1).version, world.refusal()) == ("1.1.0", None)


def test_a_refusal_on_the_last_day_does_not_delay_the_next_month(world):
    world.off.add("arena")
    world.at(datetime(2026, 4, 30, 20, tzinfo=UTC)).off.clear()
    assert world.at(datetime(2026, 5, 1, 6, tzinfo=UTC)).version == "1.1.0"


def test_a_correction_is_a_reason_to_try_again_at_once(world):
    world.matches["m00"] = None
    world.at(NEXT_MONTH).matches["m01"] = None
    assert world.after(hours=1).state.refused.since == NEXT_MONTH
    world.matches.clear()
    assert (world.decide().version, world.refusal()) == ("1.1.0", None)


def test_a_benchmark_that_lacked_only_models_joins_at_the_next_recalibration():
    world = with_waiting_benchmark()
    assert "logic" not in world.calibration.benchmarks
    assert "logic" in world.at(NEXT_MONTH).calibration.benchmarks


def test_a_benchmark_configured_later_joins_only_with_a_major_version(world):
    world.definitions["logic"] = definition("logic", "lab", "reasoning")
    world.publish("logic", world.listed["math"])
    (left_out,) = world.at(NEXT_MONTH).board().left_out
    assert (left_out.id, left_out.waiting, left_out.reason.code) == ("logic", False, "awaits-major")
    assert "logic" in world.major_version().calibration.benchmarks


def test_a_benchmark_that_did_not_measure_ability_joins_only_with_a_major_version():
    world = World()
    sound = world.listed["chess"]
    world.publish("chess", {model: 1 - score for model, score in sound.items()})
    world.at(START).publish("chess", sound)
    assert "chess" not in world.after(hours=1).approve().at(NEXT_MONTH).after(days=31).calibration.benchmarks
    assert world.version == "1.2.0"
    assert "chess" in world.major_version().calibration.benchmarks


def test_a_benchmark_changes_its_domain_only_with_a_major_version(world):
    world.definitions["chess"] = definition("chess", "lab", "math")
    assert world.at(NEXT_MONTH).calibration.benchmarks["chess"].domain == "reasoning"
    assert world.major_version().calibration.benchmarks["chess"].domain == "math"
