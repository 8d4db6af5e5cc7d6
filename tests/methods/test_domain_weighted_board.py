import math
from datetime import date

import numpy as np
import pytest
from msgspec.structs import asdict, replace

from tests.methods.tables import TODAY, benchmark, extended, only, shuffled, simulated, table_of
from tests.methods.tables import weighted_board as board
from thetaboard.methods.cells import scores_by_model
from thetaboard.methods.domain_weighted.board import place
from thetaboard.methods.rules import DOMAIN_WEIGHTED
from thetaboard.values.boards import WeightedBenchmark, WeightedBoard, WeightedScale
from thetaboard.values.tables import Model, Result

TABLE, TRUTH = simulated(40)
BOARD = board(TABLE, TODAY)
NEW = Model(slug="new", name="new")
BOUND = math.log(19)
# Three kinds of coding, and two each of research, professional work and knowledge.
ENOUGH = ["b00", "b05", "b10", "b01", "b06", "b02", "b07", "b03", "b08"]


def ruler(name, difficulty=0.0, slope=1.0, **facts):
    return WeightedBenchmark(**asdict(benchmark(name, **facts)), difficulty=difficulty, slope=slope, models=20)


def placed(*results):
    """A model with the given (ruler, score) pairs."""
    scale = WeightedScale(mean=0.5, deviation=2, weights=DOMAIN_WEIGHTED.shares(), reference=())
    rulers = WeightedBoard(method_version="1", calibration=scale, benchmarks=tuple(each for each, _ in results))
    return place(rulers, NEW, {each.id: score for each, score in results})


def reading(value, name=None, **facts):
    return ruler(name or f"reads {value}", difficulty=value, **facts), 0.5


def find(found, slug="new"):
    return next(model for model in found.models if model.slug == slug)


def newcomer(names, benchmarks=(), today=TODAY, **facts):
    results = [Result("new", name, 0.5) for name in names]
    return find(board(extended(TABLE, results, benchmarks, [replace(NEW, **facts)]), today))


def test_known_abilities_are_recovered():
    table, truth = simulated(150, 20, density=0.7)
    true = [truth[model.slug] for model in board(table, TODAY).models]
    assert np.corrcoef(np.argsort(np.argsort(true)), np.arange(len(true)))[0, 1] < -0.98


def test_row_order_never_matters():
    assert board(shuffled(TABLE), TODAY) == BOARD


@pytest.mark.parametrize(("models", "waiting"), [(20, []), (19, [("new", 19)]), (0, [("new", 0)])])
def test_a_ruler_needs_twenty_models(models, waiting):
    found = board(
        extended(TABLE, [Result(slug, "new", 0.5) for slug in list(TRUTH)[:models]], [benchmark("new")]), TODAY
    )
    assert [(each.id, each.models) for each in found.left_out] == waiting
    assert (found.models == BOARD.models) == bool(waiting)


@pytest.mark.parametrize("table", [simulated(19)[0], table_of([])])
def test_without_a_ruler_the_board_is_empty_and_says_why(table):
    found = board(table, TODAY)
    assert (found.models, found.refusal.code, len(found.left_out)) == ((), "no-ruler", len(table.benchmarks))
    assert place(found, NEW, {"b00": 0.5}) is None


def test_ratings_become_win_rates_against_the_median():
    ratings = [Result(slug, "arena", 1000 + 20 * number) for number, slug in enumerate(list(TRUTH)[:21])]
    found = board(extended(TABLE, ratings, [benchmark("arena", rated=True)]), TODAY)
    result = find(found, "m020").results[0]
    assert (found.benchmarks[0].anchor, result.rating) == (1200, 1400)
    assert result.score == pytest.approx(1 / (1 + 10**-0.5))


@pytest.mark.parametrize(
    ("score", "bound", "value"),
    [
        (0.75, None, math.log(3)),
        (0.95, None, BOUND),
        (0.951, "lower", BOUND),
        (0.05, None, -BOUND),
        (0.049, "upper", -BOUND),
    ],
)
def test_a_reading_stops_at_its_bound(score, bound, value):
    middle = 1 + value / 2
    result, _ = placed((ruler("b", difficulty=1, slope=2, chance=0.25), score), reading(middle)).results
    assert (result.bound, result.reading, result.counted) == (bound, *[pytest.approx(middle)] * 2)


@pytest.mark.parametrize(("difficulty", "score", "counted"), [(-5, 1, 1.5), (0, 1, BOUND), (5, 0, 1.5), (0, 0, -BOUND)])
def test_a_bound_on_the_wrong_side_counts_at_the_median_exact_reading(difficulty, score, counted):
    model = placed((ruler("bounded", difficulty), score), *map(reading, (0, 1, 2, 9)))
    assert model.results[0].counted == pytest.approx(counted)


def test_a_kind_averages_its_readings_after_bounds_have_moved():
    model = placed(reading(0, family="f"), (ruler("aced", -9, family="f"), 1), reading(1))
    assert [kind.reading for kind in model.kinds] == [0.25, 1]


@pytest.mark.parametrize(("value", "capped"), [(1.25, 1.25), (1.3, 1.25), (-1.25, -1.25), (-4, -1.25)])
def test_a_kind_is_capped_at_the_median_of_the_others(value, capped):
    assert placed(reading(value, "first"), *map(reading, (-0.1, 0, 0.5))).kinds[0].capped == capped


def test_every_kind_is_capped_against_uncapped_others():
    model = placed(reading(0), reading(4))
    assert ([kind.capped for kind in model.kinds], model.level) == ([2.75, 1.25], 2)


def test_caps_agree_with_a_plain_median_for_any_number_of_kinds():
    for count in range(2, 9):
        values = np.random.default_rng(count).integers(-4, 5, count).astype(float)
        middles = np.array([np.median(np.delete(values, number)) for number in range(count)])
        model = placed(*(reading(value, f"b{number}") for number, value in enumerate(values)))
        assert [kind.capped for kind in model.kinds] == list(values.clip(middles - 1.25, middles + 1.25))


def test_domains_lean_towards_the_level_and_an_empty_one_takes_it():
    model = placed(reading(1), reading(0.8), reading(0, domain="research"))
    coding, research = (1.8 + 0.3) / 2.5, 0.3 / 1.5
    assert [domain.ability for domain in model.domains.values()] == pytest.approx([coding, research, 0.6, 0.6, 0.6])
    assert model.score == pytest.approx(50 + 15 * (0.4 * coding + 0.2 * research + 0.4 * 0.6 - 0.5) / 2)
    assert model.domains["research"].score == pytest.approx(50 + 15 * (research - 0.5) / 2)


def test_a_domain_without_a_weight_counts_only_towards_the_level():
    assert placed(reading(1, domain="other"), reading(0, domain="other")).ability == pytest.approx(0.5)


def test_weights_can_be_set():
    found = board(TABLE, TODAY, replace(DOMAIN_WEIGHTED, weights={"coding": 0, "research": 7}))
    assert [model.ability for model in found.models] == [model.domains["research"].ability for model in found.models]


@pytest.mark.parametrize(("ranked", "reference"), [(5, 5), (4, 39)])
def test_the_ranked_models_set_the_scale_unless_there_are_fewer_than_five(ranked, reference):
    table = only(
        TABLE, lambda result: result.model < f"m{ranked:03}" or (result.model < "m020") == (result.benchmark < "b06")
    )
    found = board(extended(table, models=[Model(slug="m039", name="old", released=date(2020, 1, 1))]), TODAY)
    scores = [model.score for model in found.models if model.slug in found.calibration.reference]
    assert (len(scores), np.mean(scores), np.std(scores)) == pytest.approx((reference, 50, 15))


def test_a_table_of_old_or_equal_models_still_has_a_scale():
    old = [replace(model, released=date(2020, 1, 1)) for model in TABLE.models.values()]
    assert np.std([model.score for model in board(extended(TABLE, models=old), TODAY).models]) == pytest.approx(15)
    for score in (0, 0.5, 1):
        equal = replace(TABLE, results=tuple(replace(result, score=score) for result in TABLE.results))
        found = board(equal, TODAY)
        shown = [*(model.score for model in found.models), *(model.limit for model in found.bounded)]
        assert shown == pytest.approx([50] * 40)


@pytest.mark.parametrize(
    ("missing", "domains"),
    [(None, []), ("b00", ["coding"]), ("b01", ["research"]), ("b02", ["professional"]), ("b03", ["knowledge"])],
)
def test_a_rank_needs_enough_kinds_in_each_domain(missing, domains):
    model = newcomer([name for name in ENOUGH if name != missing])
    assert [why.values["domain"] for why in model.reasons] == domains
    assert (model.standing, model.rank is None) == (("not-ranked-yet", True) if missing else ("ranked", False))


def test_two_evaluations_of_one_kind_count_once_towards_a_rank():
    assert newcomer(ENOUGH, [replace(TABLE.benchmarks["b05"], family="b00")]).rank is None


@pytest.mark.parametrize(("others", "codes"), [(1, []), (0, ["few-evaluators"])])
def test_a_rank_needs_two_evaluators(others, codes):
    same = [replace(TABLE.benchmarks[name], evaluator="one") for name in ENOUGH[others:]]
    assert [why.code for why in newcomer(ENOUGH, same).reasons] == codes


@pytest.mark.parametrize(("results", "standing"), [(5, "not-ranked-yet"), (4, "unlisted")])
def test_a_model_is_listed_from_five_scored_results(results, standing):
    assert newcomer([*ENOUGH[:results], "waiting"]).standing == standing


@pytest.mark.parametrize(
    ("released", "today", "standing"),
    [
        (date(2025, 5, 28), TODAY, "ranked"),
        (date(2025, 5, 27), TODAY, "retired"),
        (date(2025, 8, 31), date(2027, 2, 28), "ranked"),
        (date(2025, 8, 31), date(2027, 3, 1), "retired"),
    ],
)
def test_a_model_retires_after_18_months(released, today, standing):
    assert newcomer(ENOUGH, today=today, released=released).standing == standing


def test_an_exact_tie_goes_to_more_evidence_and_then_to_the_newer_model():
    twin = [replace(each, benchmark="twin") for each in TABLE.results if each.benchmark == "b00"]
    releases = {"a": date(2026, 1, 1), "b": date(2026, 2, 1), "c": date(2025, 12, 1)}
    # A bound that moves to the only exact reading of its kind adds evidence and leaves the score as it is.
    results = [Result("a", "b00", 0.9), Result("b", "b00", 0.9), Result("c", "b00", 0.9), Result("c", "twin", 1.0)]
    easy = [replace(each, score=0.9 + each.score / 10) for each in twin]
    models = [Model(slug=slug, name=slug, released=day) for slug, day in releases.items()]
    table = extended(TABLE, [*easy, *results], [benchmark("twin", family="b00")], models)
    found = board(table, TODAY, replace(DOMAIN_WEIGHTED, evaluators=1, kinds={}))
    tied = [model for model in found.models if model.slug in releases]
    assert len({model.score for model in tied}) == 1
    assert [(model.slug, model.rank - tied[0].rank) for model in tied] == [("c", 0), ("b", 1), ("a", 2)]


def test_placing_a_listed_model_gives_its_score():
    model = BOARD.models[3]
    found = place(BOARD, TABLE.models[model.slug], scores_by_model(TABLE)[model.slug] | {"unseen": 1.0})
    assert found == replace(model, rank=None, standing="unlisted")
    assert place(BOARD, NEW, {"unseen": 1.0}) is None
