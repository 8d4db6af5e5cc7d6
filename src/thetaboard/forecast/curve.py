"""One ability per model, fitted by least squares:

    share = sigmoid(slope * (ability - difficulty))

Weak Gaussian priors fix the scale, and keep a model or benchmark with few results finite.
"""

import numpy as np
from msgspec import Struct

from thetaboard.forecast.grid import Floats, Grid, Indices, sigmoid

NOISE = 0.08
LOCATION_PENALTY = (NOISE / 3) ** 2
LOG_SLOPE_PENALTY = (NOISE / 0.5) ** 2
MAX_STEPS = 60


class Curve(Struct, frozen=True):
    grid: Grid
    ability: Floats
    difficulty: Floats
    slope: Floats

    def logit(self, model: Indices, benchmark: Indices) -> Floats:
        return self.slope[benchmark] * (self.ability[model] - self.difficulty[benchmark])

    def scores(self, model: Indices, benchmark: Indices) -> Floats:
        return self.grid.chance[benchmark] + self.grid.span[benchmark] * sigmoid(self.logit(model, benchmark))


def fit_curve(grid: Grid) -> Curve:
    """Levenberg-Marquardt, until a step gains next to nothing."""
    curve = Curve(grid, np.zeros(len(grid.models)), np.zeros(len(grid.benchmarks)), np.ones(len(grid.benchmarks)))
    loss, damping = _loss(curve), 0.1
    for _ in range(MAX_STEPS):
        trial = _step(curve, damping)
        gain = loss - _loss(trial)
        if gain < 0:
            damping *= 5
            continue
        curve, loss, damping = trial, loss - gain, damping / 3
        if gain <= 1e-5 * loss:
            break
    return curve


def _loss(curve: Curve) -> float:
    grid = curve.grid
    error = grid.share - sigmoid(curve.logit(grid.model, grid.benchmark))
    locations = np.sum(curve.ability**2) + np.sum(curve.difficulty**2)
    return float(error @ error + LOCATION_PENALTY * locations + LOG_SLOPE_PENALTY * np.sum(np.log(curve.slope) ** 2))


def _step(curve: Curve, damping: float) -> Curve:
    """Abilities are eliminated first, which leaves a system the size of the benchmarks' parameters."""
    grid, count = curve.grid, len(curve.slope)
    logit = curve.logit(grid.model, grid.benchmark)
    fitted = sigmoid(logit)
    error = grid.share - fitted
    by_ability = fitted * (1 - fitted) * curve.slope[grid.benchmark]
    by_log_slope = fitted * (1 - fitted) * logit

    ability_curvature = grid.per_model(by_ability**2) + LOCATION_PENALTY + damping
    ability_pull = grid.per_model(by_ability * error) - LOCATION_PENALTY * curve.ability
    mixed = np.diag(grid.per_benchmark(-by_ability * by_log_slope))
    curvature = np.block(
        [
            [np.diag(grid.per_benchmark(by_ability**2) + LOCATION_PENALTY + damping), mixed],
            [mixed, np.diag(grid.per_benchmark(by_log_slope**2) + LOG_SLOPE_PENALTY + damping)],
        ]
    )
    pull = np.r_[
        grid.per_benchmark(-by_ability * error) - LOCATION_PENALTY * curve.difficulty,
        grid.per_benchmark(by_log_slope * error) - LOG_SLOPE_PENALTY * np.log(curve.slope),
    ]
    coupling = np.zeros((len(grid.models), 2 * count))
    coupling[grid.model, grid.benchmark] = -(by_ability**2)
    coupling[grid.model, count + grid.benchmark] = by_ability * by_log_slope

    eliminated = coupling.T / ability_curvature
    step = np.linalg.solve(curvature - eliminated @ coupling, pull - eliminated @ ability_pull)
    return Curve(
        grid=grid,
        ability=curve.ability + (ability_pull - coupling @ step) / ability_curvature,
        difficulty=curve.difficulty + step[:count],
        slope=curve.slope * np.exp(np.clip(step[count:], -1, 1)),
    )
