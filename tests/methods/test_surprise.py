import math

import numpy as np
import pytest

from tests.methods.tables import TODAY, benchmark, estimate, extended, frozen, line, simulated, table_of, weighted_board
from thetaboard.methods.cells import scores_by_model
from thetaboard.methods.domain_weighted.surprise import Predictor as WeightedPredictor
from thetaboard.methods.registry import METHODS
from thetaboard.methods.si_iq import board as si_iq
from thetaboard.methods.si_iq.calibration import calibrate
from thetaboard.methods.si_iq.surprise import Predictor as SiIqPredictor
from thetaboard.values.tables import Model, Result

SIMULATED, TRUTH = simulated(120, 10, noise=0.3)
RATINGS = [Result(slug, "arena", 1400 + 100 * ability) for slug, ability in TRUTH.items()]
TABLE = extended(SIMULATED, RATINGS, [benchmark("arena", rated=True)])
SCORES, CALIBRATION = scores_by_model(TABLE), calibrate(TABLE)
BOARDS = [si_iq.board(TABLE, CALIBRATION, "1"), weighted_board(TABLE, TODAY)]
PREDICTORS = [SiIqPredictor(CALIBRATION), WeightedPredictor(BOARDS[1])]
WEAK, *_, STRONG = (SCORES[slug] for slug in sorted(TRUTH, key=TRUTH.get)[10:-10])
each_board = pytest.mark.parametrize("board", BOARDS, ids=lambda board: board.method)
each_predictor = pytest.mark.parametrize("predictor", PREDICTORS, ids=[board.method for board in BOARDS])


def disagreements(board, scores):
    return [(each.odd, each.too_low) for each in METHODS[board.method].disagreements(board, scores)]


def test_si_iq_surprise_is_the_residual_in_standard_deviations():
    calibration = frozen([line("b0", family="f"), line("b1", family="f", alpha=0.6), line("b2", omega=1), line("b3")])
    others = {"b0": 0.5, "b1": 0.6, "b2": 0.7}
    ability = estimate(calibration, others)
    (result,) = si_iq.place(si_iq.board(table_of([]), calibration, "1"), Model(slug="m", name="m"), {"b3": 0.1}).results
    theta, error = (ability.score - 100) / 15, (ability.high - ability.score) / 15 / 1.644854
    expected = (result.logit - 1.5 * theta + 0.5) / math.sqrt(0.2 + result.variance + (1.5 * error) ** 2)
    assert SiIqPredictor(calibration).surprise(others, "b3", 0.1) == pytest.approx(expected)


@each_predictor
def test_ordinary_results_are_about_one_standard_deviation_out(predictor):
    found = [predictor.surprise(own, name, own[name]) for own in SCORES.values() for name in SIMULATED.benchmarks]
    assert (np.mean(found), np.std(found)) == pytest.approx((0, 1), abs=0.15)
    assert np.abs(found).max() < 4.5


@each_predictor
def test_a_surprise_has_the_sign_of_the_error_and_reads_ratings(predictor):
    assert predictor.surprise(WEAK, "b03", 0.97) > 4
    assert predictor.surprise(STRONG, "b03", 0.1) < -4
    assert abs(predictor.surprise(STRONG, "arena", STRONG["arena"])) < 2
    assert predictor.surprise(STRONG, "arena", STRONG["arena"] - 500) < -4


@each_predictor
def test_surprise_needs_a_benchmark_that_counts_and_three_other_results(predictor):
    two = {"b00": 0.5, "b01": 0.6}
    assert predictor.surprise(two | {"unseen": 0.5, "b03": 0.5}, "b03", 0.1) is None
    assert predictor.surprise(two | {"b02": 0.5}, "unseen", 0.1) is None
    assert predictor.surprise(two | {"b02": 0.5}, "b03", 0.1) < 0


def test_a_score_that_the_weighted_board_censors_still_surprises_by_its_size():
    at_bound, slip = (PREDICTORS[1].surprise(STRONG, "b03", score) for score in (0.05, STRONG["b03"] / 100))
    assert slip < min(-8, at_bound - 2)


@each_board
def test_ordinary_results_rarely_disagree(board):
    assert sum(bool(disagreements(board, own)) for own in SCORES.values()) <= 3


@each_board
def test_the_result_that_the_others_contradict_is_the_odd_one(board):
    assert disagreements(board, STRONG | {"b03": 0.05}) == [("b03", True)]
    assert disagreements(board, WEAK | {"b03": 0.97}) == [("b03", False)]
    assert sorted(disagreements(board, STRONG | {"b03": 0.05, "b04": 0})) == [("b03", True), ("b04", True)]


@each_board
def test_of_two_results_the_more_extreme_is_the_odd_one(board):
    (found,) = METHODS[board.method].disagreements(board, {"b00": 0.7, "b01": 0.01, "unseen": 1})
    assert (found.odd, found.against, found.reason.values) == ("b01", ("b00",), {"odd": "b01", "others": "b00"})
    assert disagreements(board, {"b00": 0.99, "b01": 0.3}) == [("b00", False)]
    assert disagreements(board, {"b00": 0.5}) == disagreements(board, {}) == []


def test_a_bound_contradicts_only_what_lies_on_its_closed_side():
    lines = [line("easy", beta=8, items=5000), line("hard", beta=-12), line("quiz", chance=0.25)]
    board = si_iq.board(table_of([]), frozen(lines), "1")
    assert disagreements(board, {"easy": 0.5, "hard": 0}) == []
    assert disagreements(board, {"easy": 0.5, "hard": 0.1}) != []
    assert disagreements(board, {"quiz": 0.2, "hard": 0.1}) != []
