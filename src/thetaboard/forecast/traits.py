"""What one pass has learned about each model and benchmark, which tells the next pass which of them are alike."""

import numpy as np
from msgspec import Struct

from thetaboard.forecast.grid import Floats, Grid, Link

MIN_SLOPE = 0.1
PRIOR_RESULTS = 5
TAIL_FREEDOM = 4

FACTORS = 5
LOADING_VARIANCE = 0.05
HALF_TRUSTED_AT = 15
ROUNDS = 20


class Traits(Struct, frozen=True):
    logits: Floats
    """Models by benchmarks: the table with every cell filled in."""
    ability: Floats
    """Per model, with mean 0 and standard deviation 1."""
    profile: Floats
    """Models by benchmarks: strengths and weaknesses beyond ability."""
    loadings: Floats
    """Benchmarks by factors, in logits."""
    slope: Floats
    """Per benchmark, in logits per unit of ability."""
    audience: Floats
    """Per benchmark, the mean ability of the models that took it."""
    spread: Floats
    """Per benchmark, how hard it is to predict, around 1."""
    distrust: Floats
    """Per result, a factor on its noise variance: Student's t weight, so that an outlier counts for less."""

    @classmethod
    def of(cls, grid: Grid, link: Link, logits: Floats, pull: Floats, precision: Floats) -> "Traits":
        """`pull` and `precision` are those of a Posterior."""
        taken = np.zeros(logits.shape)
        taken[grid.model, grid.benchmark] = 1
        takers = taken.sum(axis=0)
        ability = _standardise(logits @ takers / takers.sum())
        slope = np.maximum(_lines(logits, taken, ability)[0], MIN_SLOPE)
        ability = _standardise(logits @ (takers * slope) / (takers @ slope))
        slope, lines = _lines(logits, taken, ability)

        residual = -taken * lines
        residual[grid.model, grid.benchmark] += link.logit(grid.score, grid.benchmark)
        squares = np.sum(residual**2, axis=0)
        size = np.sqrt((squares + PRIOR_RESULTS * squares.sum() / takers.sum()) / (takers + PRIOR_RESULTS)) + 0.01

        miss, surprise = _unit(pull / precision) ** 2, _unit(pull / np.sqrt(precision)) ** 2
        return cls(
            logits=logits,
            ability=ability,
            profile=_unit((logits - lines) * np.sqrt(takers)) / np.sqrt(2 * len(takers)),
            loadings=size[:, None] * _fit_loadings(np.clip(residual / size, -3, 3), taken),
            slope=np.maximum(slope, MIN_SLOPE),
            audience=ability @ taken / np.maximum(takers, 1),
            spread=np.sqrt((grid.per_benchmark(miss) + PRIOR_RESULTS) / (takers + PRIOR_RESULTS)),
            distrust=1 + surprise / TAIL_FREEDOM,
        )


def _lines(logits: Floats, taken: Floats, ability: Floats) -> tuple[Floats, Floats]:
    """Slopes and values of each benchmark's line in ability, fitted to its takers and the rest as two more."""
    weight = (taken + 2 / len(taken)) / (taken.sum(axis=0) + 2)
    centred = ability[:, None] - ability @ weight
    slope = np.sum(weight * centred * logits, axis=0) / (np.sum(weight * centred**2, axis=0) + 1e-6)
    return slope, np.sum(weight * logits, axis=0) + slope * centred


def _standardise(ability: Floats) -> Floats:
    return (ability - float(ability.mean())) / max(float(ability.std()), 0.1)


def _unit(values: Floats) -> Floats:
    """Scaled to a mean square of 1, unless there is next to nothing to scale."""
    return values / max(float(np.sqrt(np.mean(values**2))), 0.01)


def _fit_loadings(residual: Floats, taken: Floats) -> Floats:
    """Skills that several benchmarks share: residual[m, b] = skill[m] · loading[b] + noise.

    Variational Bayes switches off any factor that the results cannot tell from noise. It gives benchmarks by factors,
    from models by benchmarks. Inputs are 0 in empty cells; `residual` is about 1 in size.
    """
    strengths, directions = np.linalg.eigh(residual.T @ residual / len(residual))
    loading: Floats = (directions * np.sqrt(np.abs(strengths)))[:, -FACTORS:]
    squares: Floats = loading[:, :, None] * loading[:, None, :]
    noise = 0.5
    for _ in range(ROUNDS):
        skill, skill_squares = _regress(residual / noise, taken / noise, loading, squares, 1)
        loading, squares = _regress(residual.T / noise, taken.T / noise, skill, skill_squares, LOADING_VARIANCE)
        explained = 2 * np.sum(residual @ loading * skill) - np.vdot(np.tensordot(taken, squares, 1), skill_squares)
        noise = max((np.sum(residual**2) - explained) / taken.sum(), 0.01)
    # A benchmark with few takers fits the factors by luck.
    takers: Floats = taken.sum(axis=0)[:, None]
    return loading * takers / (takers + HALF_TRUSTED_AT)


def _regress(values: Floats, weight: Floats, mean: Floats, squares: Floats, prior: float) -> tuple[Floats, Floats]:
    """The first and second moments of one side, given those of the other."""
    covariance = np.linalg.inv(np.tensordot(weight, squares, 1) + np.eye(mean.shape[1]) / prior)
    own = np.einsum("ijk,ik->ij", covariance, values @ mean)
    return own, covariance + own[:, :, None] * own[:, None, :]
