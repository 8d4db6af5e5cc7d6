"""Where the formula stops following a result.

Towards chance and towards the ceiling a result's weight vanishes, and the pull towards the middle takes over. So
the score of a model with one result has one trough and one peak, and runs backwards beyond them. A result that is
below the trough, or that guessing explains, says only "at most this". One above the peak says only "at least this".
"""

from collections.abc import Sequence

import numpy as np

from thetaboard.methods.cells import Cells, Floats, Indices
from thetaboard.methods.indications import AT_LEAST, AT_MOST, EXACT, guessing_limit
from thetaboard.methods.rules import SI_IQ
from thetaboard.methods.si_iq.ability import logit_and_variance
from thetaboard.values.boards import SiIqBenchmark

# The distance either side of a score at which the formula's direction is read.
STEP = 1e-9
HALVINGS = 50


class Limits:
    """Of some results. Every array has one entry per cell."""

    def __init__(self, cells: Cells, benchmarks: Sequence[SiIqBenchmark]) -> None:
        self.cells = cells
        facts = [(b.chance, b.ceiling, b.items, b.alpha, b.beta, b.sigma2, b.omega) for b in benchmarks]
        columns = np.array(facts).reshape(-1, 7)[cells.benchmark].T
        self.chance, self.ceiling, self.items, self.alpha, self.beta, self.sigma2, self.omega = columns
        taken = zip(cells.benchmark.tolist(), cells.per_model()[cells.model].tolist(), strict=True)
        self.guessing = np.array([guessing_limit(benchmarks[benchmark], results) for benchmark, results in taken])
        self.side = self._side(cells.score)

    def model_sides(self) -> Indices:
        """By model, the side that all its results share, or else EXACT."""
        total, results = self.cells.per_model(self.side.astype(np.float64)), self.cells.per_model()
        return np.where(np.abs(total) == results, np.sign(total), EXACT).astype(np.intp)

    def within(self) -> Floats:
        """The scores, with each that is only a bound moved to the limit that it has passed."""
        outside = self.cells.score
        inside = np.select([self.side == AT_MOST, self.side == AT_LEAST], [1.0, 0.0], outside)
        for _ in range(HALVINGS if self.side.any() else 0):
            middle = (outside + inside) / 2
            still_outside = self._side(middle) == self.side
            outside, inside = np.where(still_outside, middle, outside), np.where(still_outside, inside, middle)
        return outside

    def _side(self, score: Floats) -> Indices:
        before, after = self._alone(score - STEP), self._alone(score + STEP)
        backwards = after <= before
        low = (score <= self.guessing) | (backwards & (after < 0) & (score < self.ceiling))
        return np.where(low, AT_MOST, np.where(backwards | (score >= self.ceiling), AT_LEAST, EXACT))

    def _alone(self, score: Floats) -> Floats:
        """θ₀ of a model that has only this result."""
        logit, variance = logit_and_variance(score, self.chance, self.ceiling, self.items)
        loading = self.omega * self.alpha / (self.sigma2 + variance)
        ability: Floats = loading * (logit - self.beta) / (SI_IQ.pull + loading * self.alpha)
        return ability
