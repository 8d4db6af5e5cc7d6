"""How far one result lies from what a model's other results predict."""

import math
from collections import Counter
from functools import cache

from msgspec.structs import replace

from thetaboard.methods.cells import Scores, cells_of
from thetaboard.methods.indications import Indication, odd_ones
from thetaboard.methods.results import fractions_on
from thetaboard.methods.rules import SI_IQ
from thetaboard.methods.si_iq.ability import logit_and_variance
from thetaboard.methods.si_iq.limits import Limits
from thetaboard.values.boards import Calibration, Disagreement, SiIqBenchmark, SiIqBoard


class Predictor:
    """Works on plain numbers, since the guards ask about one result at a time and arrays would only slow that."""

    def __init__(self, calibration: Calibration) -> None:
        self._benchmarks, self._scale = calibration.benchmarks, calibration.scale
        self._anchors = {name: benchmark.anchor for name, benchmark in calibration.benchmarks.items()}
        # Each of a model's results comes up again as one of the others.
        self._indication = cache(lambda name, score: _indicated(calibration.benchmarks[name], score))

    def surprise(self, others: Scores, benchmark: str, score: float) -> float | None:
        """In standard deviations, and negative if the result is lower. None with too few other results."""
        scores = fractions_on({**others, benchmark: score}, self._anchors)
        if benchmark not in scores or len(scores) <= SI_IQ.results_for_surprise:
            return None
        result = self._indication(benchmark, scores.pop(benchmark))
        ability, error = self._ability(scores)
        return (result.ability - ability) / math.sqrt(result.variance + error**2)

    def _ability(self, scores: Scores) -> tuple[float, float]:
        """θ and SE."""
        in_family = Counter(self._benchmarks[name].family for name in scores)
        evidence, precision, variance = 0.0, SI_IQ.pull, 0.0
        for name, score in scores.items():
            benchmark, result = self._benchmarks[name], self._indication(name, score)
            weight = benchmark.omega / in_family[benchmark.family] / result.variance
            evidence += weight * result.ability
            precision += weight
            variance += weight**2 * result.variance
        scale = self._scale
        return (evidence / precision - scale.shift) / scale.scale, scale.kappa * variance**0.5 / precision / scale.scale


def disagreements(board: SiIqBoard, scores: Scores) -> tuple[Disagreement, ...]:
    """A result that is only a bound is read at its limit, where it still has weight enough to contradict another."""
    taken = [benchmark for benchmark in board.benchmarks if benchmark.id in scores]
    limits = Limits(cells_of([scores], {benchmark.id: benchmark.anchor for benchmark in taken}), taken)
    results = zip(taken, limits.within().tolist(), limits.side.tolist(), strict=True)
    return odd_ones(
        (replace(_indicated(benchmark, score), side=side) for benchmark, score, side in results), SI_IQ.contradiction
    )


def _indicated(benchmark: SiIqBenchmark, score: float) -> Indication:
    """(y − β) / α, with the variance (σ² + v) / α²."""
    logit, variance = logit_and_variance(score, benchmark.chance, benchmark.ceiling, benchmark.items)
    alpha = benchmark.alpha
    return Indication(benchmark, float(logit - benchmark.beta) / alpha, float(benchmark.sigma2 + variance) / alpha**2)
