"""Passes over the table. Each finds out which models and benchmarks are alike, and the next predicts with that.

A rehearsal hides some of a table's own results and predicts them, to learn the weights and how large errors really
are. The marginal likelihood and leave-one-out errors would be cheaper, but both are flattered: each result has helped
to decide which models and benchmarks are alike.
"""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from thetaboard.forecast.curve import fit_curve
from thetaboard.forecast.grid import Flags, Floats, Grid, Indices, Link
from thetaboard.forecast.metadata import Metadata
from thetaboard.forecast.posterior import FOR_LOGITS, FOR_VARIANCES, Posterior, Sizes, Window, cut_windows
from thetaboard.forecast.prior import NOISES, TERMS, Prior
from thetaboard.forecast.traits import Traits

SPREAD_POWER = 0.5
"""Erratic benchmarks need wider intervals than the kernel that predicts best would give them."""

PARTS = 4
ENOUGH_HIDDEN = 300
LOG_WEIGHT_SD = 0.4
MAX_LOG_STEP = 2
PRIOR_ERRORS = (0.8, 0.8, 0.8)
"""About twice what real tables give, so that a table with few results gets wide intervals."""
OUTLIER = 4
"""No error counts for more than this many mean errors."""


class Estimator(Struct, frozen=True):
    prior: Prior

    @classmethod
    def of(cls, grid: Grid, link: Link, rehearsed: Traits | None = None) -> "Estimator":
        """Starts from the traits that a rehearsal found in part of the results, or else from the one-ability curve."""
        ones = np.ones(len(grid.score))
        if rehearsed:
            traits = replace(rehearsed, distrust=ones)
        else:
            model, benchmark = np.ogrid[: len(grid.models), : len(grid.benchmarks)]
            logits = link.logit(fit_curve(grid).scores(model, benchmark), benchmark)
            traits = Traits.of(grid, link, logits, np.zeros_like(ones), ones)
        return cls(Prior(grid, link, Metadata.of(grid), traits))

    def refine(self, weights: Floats) -> "Estimator":
        """Fills in the table, and takes new traits from it."""
        prior, grid = self.prior, self.prior.grid
        logits = np.empty_like(prior.traits.logits)
        pull, precision = np.empty((2, len(grid.score)))
        for window in self._windows(FOR_LOGITS):
            posterior = Posterior(prior, weights, window)
            tile = np.ix_(window.models, window.benchmarks)
            logits[tile] = posterior.logits(*tile)
            own = window.holds(grid.model[window.results], grid.benchmark[window.results])
            pull[window.results[own]] = posterior.pull[own]
            precision[window.results[own]] = posterior.precision()[own]
        return Estimator(replace(prior, traits=Traits.of(grid, prior.link, logits, pull, precision)))

    def predict(self, weights: Floats, model: Indices, benchmark: Indices) -> tuple[Floats, Floats]:
        """The logit of each cell, and its standard deviation up to a factor that all cells share."""
        logit = np.empty(len(model))
        for posterior, cells in self._posteriors(FOR_LOGITS, weights, model, benchmark):
            logit[cells] = posterior.logits(model[cells], benchmark[cells])
        variance = weights[len(TERMS) :] @ self.prior.noises(benchmark, logit)
        for posterior, cells in self._posteriors(FOR_VARIANCES, weights, model, benchmark):
            variance[cells] += posterior.variances(model[cells], benchmark[cells])
        return logit, np.sqrt(variance) * self.prior.traits.spread[benchmark] ** SPREAD_POWER

    def linearise(self, weights: Floats, model: Indices, benchmark: Indices) -> tuple[Floats, Floats]:
        """The logit of each cell, and a row of its derivatives in the log weights."""
        logit, sensitivity = np.empty(len(model)), np.empty((len(model), len(weights)))
        for posterior, cells in self._posteriors(FOR_LOGITS, weights, model, benchmark):
            logit[cells] = posterior.logits(model[cells], benchmark[cells])
            sensitivity[cells] = posterior.sensitivities(model[cells], benchmark[cells])
        return logit, sensitivity

    def _windows(self, sizes: Sizes) -> list[Window]:
        return cut_windows(self.prior.grid, self.prior.traits.ability, self.prior.benchmark_kernels["kin"], sizes)

    def _posteriors(
        self, sizes: Sizes, weights: Floats, model: Indices, benchmark: Indices
    ) -> Iterator[tuple[Posterior, Indices]]:
        """One at a time, to bound memory, each with the cells that it answers for."""
        order = np.argsort(benchmark, kind="stable")
        for window in self._windows(sizes):
            if len(cells := order[window.holds(model, benchmark)[order]]):
                yield Posterior(self.prior, weights, window), cells


class Rehearsal(Struct, frozen=True):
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
