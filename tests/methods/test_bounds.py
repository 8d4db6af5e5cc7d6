from datetime import UTC, datetime
from itertools import pairwise

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.methods.tables import TODAY, estimate, extended, frozen, line, simulated, table_of, weighted_board
from thetaboard import Workspace
from thetaboard.methods.domain_weighted import board as weighted
from thetaboard.methods.si_iq import board as si_iq
from thetaboard.methods.si_iq.calibration import calibrate
from thetaboard.values.boards import Bounded, SiIqBoard
from thetaboard.values.tables import Model, Result
from thetaboard.verify import domain_weighted as verify_weighted
from thetaboard.verify import si_iq as verify_si_iq
from thetaboard.verify.findings import Findings

NEW = Model(slug="new", name="new")
# Steps are finer towards the ends, where the formula turns.
SHARES = sorted({0.0, 1.0, *np.linspace(0, 1, 201).tolist(), *(1 / (1 + np.exp(np.linspace(-12, 12, 97)))).tolist()})


def quizzes():
    """Four-choice tests, which no model of the table has to guess."""
    table, _ = simulated(40, 10)
    results = [replace(each, score=0.35 + 0.6 * each.score) for each in table.results]
    return table_of(results, [replace(each, chance=0.25) for each in table.benchmarks.values()])


TABLE = quizzes()
CALIBRATION = calibrate(TABLE)
BOARDS = {"si-iq": si_iq.board(TABLE, CALIBRATION, "1"), "domain-weighted": weighted_board(TABLE, TODAY)}
each_board = pytest.mark.parametrize("board", BOARDS.values(), ids=list(BOARDS))


def placed(board, *scores):
    method = si_iq if isinstance(board, SiIqBoard) else weighted
    return method.place(board, NEW, dict(zip(TABLE.benchmarks, scores, strict=False)))


def scored_on(board, table):
    """Another table's models, with the board's parameters."""
    if isinstance(board, SiIqBoard):
        return si_iq.board(table, si_iq.calibration_of(board), "1")
    return weighted.score(table, {each.id: each for each in board.benchmarks}, TODAY, weighted.DOMAIN_WEIGHTED)


def shown(board):
    """By slug, the order of "at most", a score and "at least", and the number."""
    bounds = {model.slug: (-1 if model.at_least is None else 1, model.limit) for model in board.bounded}
    return bounds | {model.slug: (0, model.score) for model in board.models}


def problems(board):
    findings = Findings()
    module = verify_si_iq if isinstance(board, SiIqBoard) else verify_weighted
    module.check_board(msgspec.json.decode(msgspec.json.encode(board)), findings)
    return findings.problems


def sweep(board, benchmarks):
    """A board of models that each have one result, at every level."""
    results = [
        Result(f"{number:03}", each.id, each.anchor + 6000 * (share - 0.5) if each.rated else share)
        for number, share in enumerate(SHARES)
        for each in benchmarks
    ]
    return scored_on(board, table_of(results))


def assert_never_falls(board):
    steps = [step for _, step in sorted(shown(board).items())]
    assert len(steps) == len(SHARES)
    assert steps[0][0] == -1
    assert all(low[0] <= high[0] and low[1] <= high[1] + 1e-9 for low, high in pairwise(steps))


@given(
    st.sampled_from([0, 0.001, 0.1, 0.25, 0.5]),
    st.sampled_from([0.6, 1]),
    st.sampled_from([1, 5, 30, 198, 14_000, 1_000_000]),
    st.floats(0.051, 4),
    st.floats(-8, 8),
    st.floats(0.1, 3),
)
def test_with_one_result_si_iq_never_falls_and_verify_agrees(chance, ceiling, items, alpha, beta, sigma2):
    only = line("b", chance=chance, ceiling=ceiling, items=items, alpha=alpha, beta=beta, sigma2=sigma2, omega=1)
    found = sweep(si_iq.board(table_of([]), frozen([only]), "1"), [only])
    assert_never_falls(found)
    assert problems(found) == []


@each_board
@pytest.mark.parametrize("count", [1, 2, 5, 10])
def test_with_equal_results_the_number_never_falls(board, count):
    found = sweep(board, board.benchmarks[:count])
    # Benchmarks differ in where they turn, so between the first turn and the last the formula may still dip.
    slack = 0 if count == 1 else 3
    numbers = [number for _, (_, number) in sorted(shown(found).items())]
    assert (np.maximum.accumulate(numbers) - numbers).max() <= slack + 1e-9


def test_with_one_result_the_number_never_falls_on_any_real_benchmark(shared, tmp_path):
    workspace = Workspace(tmp_path)
    workspace.update(mirror=str(shared / "mirror" / "latest"), now=datetime(2026, 11, 28, 12, tzinfo=UTC))
    for board in map(workspace.board, BOARDS):
        assert len(board.benchmarks) > 10
        for benchmark in board.benchmarks:
            assert_never_falls(sweep(board, [benchmark]))


@each_board
@pytest.mark.parametrize("scores", [[0.05], [0.25], [0.24, 0.23, 0.25, 0.22, 0.24], [0.27, 0.31, 0.26, 0.29, 0.28]])
def test_results_that_guessing_explains_give_a_bound_below_every_model(board, scores):
    found = placed(board, *scores)
    assert (found.at_least, found.reasons[0].code, len(found.results)) == (None, "at-floor", len(scores))
    assert found.at_most == found.limit < board.models[-1].score


@each_board
def test_perfect_results_give_a_lower_bound(board):
    found = placed(board, 1, 1, 1)
    assert (found.at_most, found.reasons[0].code) == (None, "at-ceiling")
    assert found.at_least > board.models[0].score


@each_board
@pytest.mark.parametrize("scores", [[0.25, 0.6], [0.2, 0.2, 0.2, 0.45], [1, 0.6], [0, 1]])
def test_a_result_that_says_more_keeps_the_score(board, scores):
    assert not isinstance(placed(board, *scores), Bounded)


@each_board
@pytest.mark.parametrize("count", [1, 3, 10])
def test_about_nine_in_ten_guessers_get_a_bound_and_the_others_come_last(board, count):
    guesses = np.random.default_rng(0).binomial(200, 0.25, (300, count)) / 200
    results = [Result(f"g{n}", f"b{b:02}", float(score)) for (n, b), score in np.ndenumerate(guesses)]
    found = scored_on(board, extended(TABLE, results))
    assert len(found.bounded) > 0.85 * 300
    assert {model.slug for model in found.models[:35]} <= TABLE.models.keys()


def test_a_bound_has_no_estimate():
    assert estimate(CALIBRATION, {"b00": 0.2}) is None
    assert estimate(CALIBRATION, {"b00": 1.0}) is None


@pytest.mark.parametrize("score", [0.24, 1.0])
def test_a_bounded_model_may_be_in_the_reference_group_and_takes_no_rank(score):
    table = extended(TABLE, [Result("new", name, score) for name in TABLE.benchmarks])
    rules = replace(weighted.DOMAIN_WEIGHTED, kinds={})
    for board in (si_iq.board(table, calibrate(table), "1"), weighted_board(table, TODAY, rules)):
        assert "new" in board.calibration.reference
        assert [model.slug for model in board.bounded] == ["new"]
        assert [model.rank for model in board.models] == list(range(1, 41))
        assert problems(board) == []
