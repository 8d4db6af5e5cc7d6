"""What is implausible never settles, by time or by repetition, and alerts at once."""

from datetime import date

import pytest

from tests.guards.worlds import MODELS, START, World, calibrated, definition
from thetaboard.guards.plausibility import believed_dates, rank_correlation
from thetaboard.identity.catalogue import build_catalogue
from thetaboard.values.sources import Version

TODAY = date(2026, 3, 1)


@pytest.fixture(params=["left alone", "to the letter"])
def world(request):
    return calibrated().left_alone() if request.param == "left alone" else calibrated()


def stays(world, benchmark, source="lab"):
    """The alerts, if the accepted values outlast repetition and a year."""
    before, alerts = world.accepted(benchmark), world.after(hours=1).alerts()
    assert world.confirm(source).after(days=400).confirm(source).accepted(benchmark) == before
    return alerts


@pytest.mark.parametrize(
    ("score", "code"), [(0, "implausible-zero"), (0.05, "implausible-tenfold"), (0.11, "implausible-outlier")]
)
def test_a_crashed_run_is_never_published_and_the_rest_of_its_source_flows(world, score, code):
    world.add("top", 3.5)
    world.after(hours=1).release().publish("math", {"top": score, "m01": world.listed["math"]["m01"] + 0.004})
    assert world.after(hours=1).accepted("math")["m01"] == world.listed["math"]["m01"]
    assert stays(world, "math") == [("math / top", code)]
    assert world.release("top").accepted("math")["top"] == score


@pytest.mark.parametrize(("deviations", "settles"), [(7.99, True), (8.01, False)])
def test_a_new_result_beyond_eight_deviations_is_never_confirmed(world, deviations, settles):
    world.add("new", -2, ["quiz", "chess", "code"])
    world.publish("math", {"new": world.after(hours=1).score_at(deviations, "new", "math")})
    assert ("math" in world.after(hours=1).confirm("lab").results("new")) == settles


def test_a_fraction_typed_for_a_percentage_is_caught_even_below_chance():
    world = World()
    world.definitions["quiz"] = definition("quiz", "lab", "knowledge", chance=0.15)
    world.publish("quiz", {"m00": 0.04})
    world.at(START).add("new", 1, ["math", "chess", "code"])
    world.after(hours=1).publish("quiz", {"new": 0.0065})
    assert stays(world, "quiz") == [("quiz / new", "implausible-floor")]


@pytest.mark.parametrize(("score", "alerts"), [(0.0006, [("essay / new", "implausible-tenfold")]), (0.006, [])])
def test_a_small_score_may_fall_tenfold_but_not_a_hundredfold(world, score, alerts):
    world.publish("essay", {"new": 0.06})
    world.after(hours=1).publish("essay", {"new": score})
    assert world.after(hours=1).alerts() == alerts


def test_another_evaluators_run_bears_an_implausible_value_out(world):
    world.publish("quiz", {"m39": 0.03})
    assert world.after(hours=1).held()
    world.publish("quiz-again", {"m39": 0.04})
    assert world.after(hours=1).accepted("quiz")["m39"] == 0.03


@pytest.mark.parametrize(
    ("revise", "code"),
    [
        (lambda score: score / 100, "implausible-level"),
        (lambda score: score / 10, "implausible-level"),
        (lambda score: 1 - score, "implausible-order"),
        (lambda score: 0.5, "implausible-order"),
    ],
)
def test_a_revision_to_another_level_or_order_needs_the_operator(world, revise, code):
    world.publish("essay", {model: revise(score) for model, score in world.listed["essay"].items()})
    assert stays(world, "essay", "school") == [("essay", code)]
    assert world.approve("essay").accepted("essay") == world.listed["essay"]


def test_a_slip_within_a_sound_revision_is_held_and_the_rest_switches(world):
    before = world.accepted("math")["m30"]
    world.shift("math", MODELS, 0.03)
    world.publish("math", {"m30": 0})
    assert world.after(hours=1).confirm("lab").accepted("math") == world.listed["math"] | {"m30": before}
    assert (world.held(), world.frozen()) == ({("math", "m30"): "implausible-zero"}, {})


def test_fractions_for_percent_are_kept_out_of_a_sources_first_data():
    world = World().left_alone()
    world.definitions["essay"] = definition("essay", "school", unit="percent")
    sound = world.listed["essay"]
    world.publish("essay", {model: score / 100 for model, score in sound.items()})
    assert stays(world.at(START), "essay", "school") == [("essay", "implausible-unit")]
    assert world.accepted("essay") == {}
    assert world.copy().approve().after(days=1).accepted("essay") == world.listed["essay"]
    world.publish("essay", sound)
    assert world.after(hours=1).accepted("essay") == sound


@pytest.mark.parametrize(
    ("listed", "believed", "code"),
    [
        (date(2026, 1, 30), date(2026, 1, 30), None),
        (date(2026, 1, 31), date(2025, 12, 1), "implausible-date"),
        (date(2015, 12, 1), date(2025, 12, 1), "implausible-date"),
        (date(2062, 12, 1), date(2025, 12, 1), "implausible-future"),
    ],
)
def test_a_release_date_may_move_by_sixty_days(listed, believed, code):
    known = build_catalogue([Version(id="orla-1", group="Orla 1", released=date(2025, 12, 1))], None)
    [version], held = believed_dates([Version(id="orla-1", group="Orla 1", released=listed)], known, TODAY)
    assert (version.released, [each.reason.code for each in held]) == (believed, [code] if code else [])


def test_a_new_version_neither_comes_from_the_future_nor_ages_its_model():
    first = Version(id="orla-1", group="Orla 1", released=date(2025, 12, 1))
    new = [
        Version(id="orla-1-preview", group="Orla 1", released=date(2015, 12, 1)),
        Version(id="orla-1-0228", group="Orla 1", released=date(2026, 2, 28)),
        Version(id="orla-2", group="Orla 2", released=date(2062, 1, 1)),
    ]
    believed, _ = believed_dates([first, *new], build_catalogue([first], None), TODAY)
    assert [each.released for each in believed[1:]] == [None, date(2026, 2, 28), None]


def test_ties_share_their_rank():
    assert rank_correlation([(1, 5), (2, 5), (3, 7), (4, 7)]) == pytest.approx(2 / 5**0.5)


def test_a_slip_on_a_benchmark_that_has_just_arrived_is_judged_by_a_fit_that_includes_it(world):
    world.definitions["logic"] = definition("logic", "lab", "reasoning")
    world.publish("logic", world.listed["math"] | {"m39": world.listed["math"]["m39"] / 100})
    assert list(world.after(hours=1).held()) == [("logic", "m39")]
    assert len(world.confirm("lab").after(days=8).accepted("logic")) == 39


def test_a_new_model_that_arrives_in_fractions_is_held_whole(world):
    for benchmark in ("quiz", "math", "chess", "code"):
        world.publish(benchmark, {"new": 0.007})
    assert world.after(hours=1).confirm("lab").after(days=8).results("new") == {}
    assert len(world.alerts()) == 4


def test_the_correction_of_a_slip_in_the_first_data_is_not_held():
    world = World()
    true = world.listed["math"]["m39"]
    world.publish("math", {"m39": true / 100})
    world.at(START).publish("math", {"m39": true})
    assert world.after(hours=1).accepted("math")["m39"] == true


def test_a_blank_date_does_not_open_the_way_to_a_wrong_one():
    known = build_catalogue([Version(id="orla-1", group="Orla 1", released=date(2025, 12, 1))], None)
    assert believed_dates([Version(id="orla-1", group="Orla 1")], known, TODAY) == (list(known.versions["orla-1"]), [])


def test_low_accepted_values_are_no_approval_of_a_later_slip_of_unit():
    world = World().left_alone()
    world.definitions["essay"] = definition("essay", "school", unit="percent")
    world.listed["essay"] = {"m00": 0.005, "unknown": 0.4}
    world.matches["unknown"] = None
    world.at(START).publish("essay", {"m00": 0.00005, "unknown": 0.004, "m39": 0.003})
    assert stays(world, "essay", "school") == [("essay", "implausible-unit")]
