import math
from datetime import date, timedelta

import numpy as np
import pytest
from msgspec.structs import asdict, replace

from tests.methods.tables import SCALE, extended, frozen, line, simulated, table_of
from thetaboard.methods.cells import scores_by_model
from thetaboard.methods.rules import SI_IQ
from thetaboard.methods.si_iq.ability import Summands, intervals
from thetaboard.methods.si_iq.board import board, calibration_of, estimate_all, place
from thetaboard.methods.si_iq.calibration import calibrate
from thetaboard.values.boards import Interval, SiIqBoard
from thetaboard.values.reasons import Refusal
from thetaboard.values.tables import Model, Result

TABLE, _ = simulated(density=0.6)
CALIBRATION = calibrate(TABLE)
BOARD = board(TABLE, CALIBRATION, "1")


def scored(lines, scores=None, dates=None, rules=SI_IQ):
    scores, dates = scores or [0.6] * len(lines), dates or [None] * len(lines)
    results = [Result("m", each.id, score, None, day) for each, score, day in zip(lines, scores, dates, strict=True)]
    (model,) = board(table_of(results), frozen(lines), "1", rules).models
    return model


def wide(families=5, domains=3, evaluators=2):
    return [
        line(f"b{n}", family=f"f{n % families}", domain=f"d{n % domains}", evaluator=f"e{n % evaluators}")
        for n in range(6)
    ]


def test_the_published_worked_example():
    sums = Summands(evidence=np.array([80.5180]), precision=np.array([24.3255]), variance=np.array([14.3103]))
    (found,) = intervals(sums.ability(), sums.error(), replace(SCALE, shift=0.004024, scale=0.994832, kappa=1))
    assert (round(found.score, 2), round(found.low, 1), round(found.high, 1)) == (149.64, 145.8, 153.5)


@pytest.mark.parametrize(("score", "corrected"), [(0.575, 0.5), (0.77, 0.8), (0.25, 0), (0.1, 0), (0.9, 1), (1, 1)])
def test_the_transform_corrects_for_chance_and_ceiling(score, corrected):
    result, _ = scored([line("b", chance=0.25, ceiling=0.9, items=50), line("other")], [score, 0.5]).results
    p = (corrected * 50 + 0.5) / 51
    s = 0.25 + 0.65 * p
    assert result.logit == pytest.approx(math.log(p / (1 - p)))
    assert result.variance == pytest.approx(s * (1 - s) * 50 / (51**2 * 0.65**2 * p**2 * (1 - p) ** 2))


def test_score_and_domain_score_follow_the_formulas():
    lines = [line("a", family="f"), line("b", family="f"), line("c", alpha=0.7), line("d", domain="math", omega=1)]
    model = scored(lines, [0.6, 0.7, 0.9, 0.2])
    alpha, noise = np.array([1.5, 1.5, 0.7, 1.5]), np.array([0.2 + result.variance for result in model.results])
    weight = np.array([0.25, 0.25, 0.5, 1]) / noise
    evidence = weight * alpha * [result.logit + 0.5 for result in model.results]

    def interval(count, pull, towards):
        total = (weight * alpha**2)[:count].sum() + pull
        score = 100 + 15 * ((evidence[:count].sum() + pull * towards) / total - 0.1) / 0.9
        margin = 15 * 1.644854 * 1.2 * math.sqrt((weight**2 * alpha**2 * noise)[:count].sum()) / total / 0.9
        return pytest.approx({"score": score, "low": score - margin, "high": score + margin})

    assert [result.weight for result in model.results] == pytest.approx(weight)
    assert asdict(Interval(model.score, model.low, model.high)) == interval(4, 0.1, 0)
    assert asdict(model.domains["coding"]) == interval(3, 1, model.evidence_sum / (model.precision_sum + 0.1))


def test_a_family_counts_as_one_result():
    assert scored([line("a", family="f"), line("b", family="f")]).score == pytest.approx(scored([line("a")]).score)


@pytest.mark.parametrize(("family", "shown"), [("other", ["coding"]), ("a", [])])
def test_a_domain_score_needs_two_families(family, shown):
    assert list(scored([line("a"), line("b", family=family)]).domains) == shown


@pytest.mark.parametrize(
    ("lines", "codes"),
    [
        (wide(), []),
        (wide(families=4), ["few-families"]),
        (wide(domains=2), ["few-domains"]),
        (wide(evaluators=1), ["few-evaluators"]),
    ],
)
def test_a_rank_needs_five_families_three_domains_and_two_evaluators(lines, codes):
    model = scored(lines)
    assert [why.code for why in model.reasons] == codes
    assert (model.rank, model.rank_range) == ((None, None) if codes else (1, (1, 1)))


@pytest.mark.parametrize(("days", "rank"), [(60, 1), (61, None)])
def test_versions_may_be_60_days_apart(days, rank):
    first = date(2026, 1, 1)
    assert scored(wide(), dates=[first + timedelta(days), first, None, first, first, first]).rank == rank


def test_conditions_can_be_waived():
    assert scored(wide(domains=1, evaluators=1), rules=replace(SI_IQ, domains=1, evaluators=1)).rank == 1


def test_ties_go_by_slug():
    results = [Result(slug, each.id, 0.6) for slug in ("b", "a", "C") for each in wide()]
    models = board(table_of(results), frozen(wide()), "1").models
    assert [(model.slug, model.rank) for model in models] == [("C", 1), ("a", 2), ("b", 3)]


def test_rank_ranges_count_the_intervals_of_ranked_models_only():
    models = board(extended(TABLE, [Result("new", "b00", 0.9)]), CALIBRATION, "1").models
    ranked = [model for model in models if model.rank]
    assert [model.rank for model in ranked] == list(range(1, len(ranked) + 1))
    assert 0 < len(ranked) < len(models)
    for model in ranked:
        above, reaching = (other.low > model.high for other in ranked), (other.high >= model.low for other in ranked)
        assert model.rank_range == (1 + sum(above), sum(reaching))


def test_a_new_model_or_benchmark_moves_no_other():
    results = [Result("new", name, 0.99) for name in TABLE.benchmarks] + [Result("m000", "unseen", 1.0)]
    later = board(extended(TABLE, [*results, Result("outsider", "unseen", 0.5)]), CALIBRATION, "1")
    before, after = ([(each.slug, each.score, each.low, each.domains) for each in it.models] for it in (BOARD, later))
    assert after[1:] == before
    assert [(each.id, each.models, each.reason.code) for each in later.left_out] == [
        ("unseen", 2, "awaits-calibration")
    ]


def test_estimating_and_placing_give_the_boards_own_numbers():
    model = BOARD.models[7]
    scores, interval = scores_by_model(TABLE)[model.slug], Interval(model.score, model.low, model.high)
    assert calibration_of(BOARD) == CALIBRATION
    assert estimate_all(CALIBRATION, [{}, scores, {"unseen": 0.5}]) == [None, interval, None]
    assert place(BOARD, TABLE.models[model.slug], scores) == replace(model, rank=None, rank_range=None)
    assert place(BOARD, Model(slug="new", name="new"), {"unseen": 0.5}) is None


def test_an_empty_board_places_nobody():
    assert place(SiIqBoard(method_version="1"), Model(slug="new", name="new"), {"b00": 0.5}) is None
    with pytest.raises(Refusal):
        calibration_of(SiIqBoard(method_version="1"))


def test_the_expected_score_is_the_one_that_would_not_surprise():
    model = scored([line("b", chance=0.25)], [0.7])
    (result,) = scored([line("b", chance=0.25)], [model.results[0].expected]).results
    assert result.logit == pytest.approx(1.5 * (model.score - 100) / 15 - 0.5)
