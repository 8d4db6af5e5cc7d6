"""Hides some of a table's own results and predicts them, to learn the weights and how large errors really are.

The marginal likelihood and leave-one-out errors would be cheaper, but both are flattered: each result has helped to
decide which models and benchmarks are alike.
"""

from dataclasses import dataclass

import numpy as np

from thetaboard.forecast.estimate import Estimator
from thetaboard.forecast.grid import Flags, Floats, Grid
from thetaboard.forecast.link import Link
from thetaboard.forecast.prior import NOISES, TERMS
from thetaboard.forecast.traits import Traits

PARTS = 4
ENOUGH_HIDDEN = 300
LOG_WEIGHT_SD = 0.4
MAX_LOG_STEP = 2
PRIOR_ERRORS = (0.8, 0.8, 0.8)
"""About twice what real tables give, so that a table with few results gets wide intervals."""
OUTLIER = 4
"""No error counts for more than this many mean errors."""


@dataclass(frozen=True)
class Rehearsal:
    weights: Floats
    mean_error: float
    """The mean absolute error in logits, in units of the standard deviation that an Estimator gives."""
    traits: Traits | None
    """Those of the first trial, which are a better start than the curve. None if nothing could be hidden."""


def rehearse(grid: Grid, link: Link) -> Rehearsal:
    weights = np.array([*TERMS.values(), *NOISES.values()])
    trials = [(Estimator.of(grid.without(part), link).refine(weights), grid.without(~part)) for part in _parts(grid)]
    if trials:
        weights = weights * np.exp(_step(trials, link, weights))
    errors = list(PRIOR_ERRORS)
    for estimator, hidden in trials:
        logit, deviation = estimator.predict(weights, hidden.model, hidden.benchmark)
        errors += (np.abs(link.logit(hidden.score, hidden.benchmark) - logit) / deviation).tolist()
    traits = trials[0][0].prior.traits if trials else None
    return Rehearsal(weights, float(_tame(np.array(errors)).mean()), traits)


def _parts(grid: Grid) -> list[Flags]:
    """Quarters of the results, as many as it takes. Dealt model by model, so that each keeps most of its own."""
    count = len(grid.score)
    part = np.argsort(np.lexsort((np.random.RandomState(0).random_sample(count), grid.model))) % PARTS
    needed = min(PARTS, count, int(np.ceil(PARTS * ENOUGH_HIDDEN / count)))
    return [part == turn for turn in range(needed)] if count > 1 else []


def _step(trials: list[tuple[Estimator, Grid]], link: Link, weights: Floats) -> Floats:
    """One Gauss-Newton step on the squared error of the hidden scores, under a Gaussian prior on the log weights."""
    errors, moves = [], []
    for estimator, hidden in trials:
        logit, sensitivity = estimator.linearise(weights, hidden.model, hidden.benchmark)
        errors.append(hidden.score - link.score(logit, hidden.benchmark))
        moves.append(sensitivity / link.steepness(logit, hidden.benchmark)[:, None])
    error, move = _tame(np.hstack(errors)), np.vstack(moves)
    penalty = (np.mean(error**2) + 1e-6) / LOG_WEIGHT_SD**2
    step = np.linalg.solve(move.T @ move + penalty * np.eye(len(weights)), move.T @ error)
    return np.clip(step, -MAX_LOG_STEP, MAX_LOG_STEP)


def _tame(errors: Floats) -> Floats:
    limit = OUTLIER * np.mean(np.abs(errors))
    return np.clip(errors, -limit, limit)
