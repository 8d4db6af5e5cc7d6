import msgspec
import numpy as np
import pytest

from tests.methods.tables import TODAY, simulated, table_of
from tests.methods.tables import weighted_board as board
from thetaboard.methods.cells import Cells, cells_of, logistic, logit, scores_by_model
from thetaboard.methods.domain_weighted import rulers
from thetaboard.methods.domain_weighted.rulers import fit_rulers
from thetaboard.methods.rules import DOMAIN_WEIGHTED
from thetaboard.values.reasons import Refusal
from thetaboard.values.tables import Result
from thetaboard.verify.domain_weighted import check_rulers
from thetaboard.verify.findings import Findings

TABLE, TRUTH = simulated(50, 8, density=0.7)
ABILITY = np.array(list(TRUTH.values()))


def with_column(scores):
    """The simulated table, and one more benchmark that every model took."""
    models = [own | {"new": score} for own, score in zip(scores_by_model(TABLE).values(), scores, strict=True)]
    return cells_of(models, dict.fromkeys([*TABLE.benchmarks, "new"]))


def plain_alternation(cells):
    """The method as published, with a general solver. It need not converge, but does on a mild table."""
    share = cells.score.clip(0.05, 0.95)
    target, side = logit(share), np.sign(cells.score - share)
    ability, lines = ABILITY.copy(), np.tile([1.0, 0.0], (cells.benchmarks, 1))

    def root_weights(ability):
        prediction = lines[cells.benchmark, 0] * ability[cells.model] + lines[cells.benchmark, 1]
        return np.sqrt(4 * share * (1 - share)) * (side * (prediction - target) <= 0)

    for _ in range(150):
        weights = root_weights(ability)
        for number in range(cells.benchmarks):
            weight = weights * (cells.benchmark == number)
            design = np.vstack([np.column_stack([weight * ability[cells.model], weight]), [1, 0]])
            lines[number] = np.linalg.lstsq(design, [*(weight * target), 1])[0]
        slope, intercept = lines[cells.benchmark].T
        for _ in range(3):
            weight = root_weights(ability) ** 2
            ability = cells.per_model(weight * slope * (target - intercept)) / (
                cells.per_model(weight * slope**2) + 0.1
            )
        enough = ability[cells.per_model() >= 3]
        ability = (ability - enough.mean()) / enough.std()
    return -lines[:, 1] / lines[:, 0], lines[:, 0]


def hostile(seed):
    """Noise, reversed benchmarks, all-or-nothing scores, scores on the bounds, and thin chains of overlap."""
    random = np.random.default_rng(seed)
    models, benchmarks = int(random.integers(20, 90)), int(random.integers(1, 10))
    ability, scores = random.normal(size=models) * random.choice([0.1, 1, 3]), [{} for _ in range(models)]
    for name in range(benchmarks):
        takers = random.choice(models, 20, replace=False) if seed % 2 else np.arange(20) + random.integers(models - 19)
        values = logistic(random.uniform(-1, 3) * ability[takers] + random.normal(0, 3) + random.normal(size=20))
        values = [values, values.round(), random.choice([0, 0.05, 0.5, 0.95, 1], 20)][seed % 3]
        for taker, value in zip(takers, values, strict=True):
            scores[taker][name] = value
    return cells_of(scores, dict.fromkeys(range(benchmarks)))


def in_bands(seed):
    """Each benchmark is taken by models of about one strength, so few models tie the rulers together."""
    random = np.random.default_rng(seed)
    models, benchmarks = int(random.integers(25, 200)), int(random.integers(2, 14))
    ability, scores = random.normal(size=models), [{} for _ in range(models)]
    place = np.argsort(np.argsort(ability + random.normal(size=models) * random.choice([0.2, 1, 5])))
    noise = random.choice([0.2, 0.6, 1.5])
    for name in range(benchmarks):
        count = int(random.integers(20, max(21, models // 2)))
        first = random.integers(models - count + 1)
        takers = np.flatnonzero((place >= first) & (place < first + count))
        logits = random.uniform(0.3, 3) * (ability[takers] - ability[takers].mean() - 1.2 * random.normal())
        for taker, value in zip(takers, logistic(logits + noise * random.normal(size=count)), strict=True):
            scores[taker][name] = value
    return cells_of(scores, dict.fromkeys(range(benchmarks)))


def restless(cells):
    """What `verify`, which tests the gradient with code of its own, holds against the fitted rulers."""
    rows = zip(cells.model, cells.benchmark, cells.score.tolist(), strict=True)
    table = table_of([Result(f"m{model:03}", f"b{name:02}", score) for model, name, score in rows])
    published = msgspec.to_builtins(board(table, TODAY))
    findings = Findings()
    check_rulers(published, {ruler["id"]: ruler for ruler in published["benchmarks"]}, findings)
    return findings.problems


def test_the_fit_is_the_fixed_point_of_the_published_alternation():
    cells = with_column(logistic(2.5 * ABILITY))
    cells = cells.where((cells.model > 5) | (cells.benchmark == 8))
    assert (cells.score > 0.95).any()
    assert (cells.score < 0.05).any()
    found, (difficulty, slope) = fit_rulers(cells, DOMAIN_WEIGHTED), plain_alternation(cells)
    assert found.difficulty == pytest.approx(difficulty, abs=1e-6)
    assert found.slope == pytest.approx(slope, abs=1e-6)


@pytest.mark.parametrize("seed", range(48))
def test_the_fit_converges_on_hostile_tables(seed):
    assert restless(hostile(seed)) == []


def test_half_steps_settle_a_table_on_which_whole_rounds_oscillate(monkeypatch):
    monkeypatch.setattr(rulers, "SEARCHES", 0)
    assert restless(hostile(507)) == []


@pytest.mark.parametrize("seed", [161, 2535])
def test_a_resting_point_that_the_rounds_circle_is_found(seed, monkeypatch):
    assert restless(in_bands(seed)) == []
    monkeypatch.setattr(rulers, "SEARCHES", 0)
    with pytest.raises(Refusal):
        fit_rulers(in_bands(seed), DOMAIN_WEIGHTED)


def test_abilities_that_run_away_are_refused():
    with pytest.raises(Refusal, match="does not converge"):
        fit_rulers(hostile(397), DOMAIN_WEIGHTED)


def test_a_reversed_benchmark_stops_at_the_lowest_slope():
    assert fit_rulers(with_column(logistic(-ABILITY / 2)), DOMAIN_WEIGHTED).slope[-1] == 0.2


def test_a_steep_benchmark_stops_at_the_highest_slope():
    ability = np.linspace(-1, 1, 9000)
    scores = logistic(np.outer(ability, [1, 1, 1, 1, 30]))
    cells = Cells(np.repeat(np.arange(9000), 5), np.tile(np.arange(5), 9000), scores.ravel(), 9000, 5)
    assert fit_rulers(cells, DOMAIN_WEIGHTED).slope[-1] == 6


def test_how_far_a_result_lies_past_a_bound_does_not_matter():
    scores = logistic(3 * ABILITY)
    pushed = np.where(scores > 0.95, 1, np.where(scores < 0.05, 0, scores))
    first, second = (fit_rulers(with_column(column), DOMAIN_WEIGHTED) for column in (scores, pushed))
    assert np.array_equal(first.difficulty, second.difficulty)


def test_a_benchmark_that_every_model_aces_moves_no_other_ruler():
    cells = with_column(np.ones(50))
    cells = cells.where((cells.per_model() > 3)[cells.model])
    found, without = fit_rulers(cells, DOMAIN_WEIGHTED), fit_rulers(cells.where(cells.benchmark < 8), DOMAIN_WEIGHTED)
    assert found.difficulty[:8] == pytest.approx(without.difficulty[:8], abs=1e-6)
    assert found.difficulty[8] + logit(0.95) / found.slope[8] < -1.5
