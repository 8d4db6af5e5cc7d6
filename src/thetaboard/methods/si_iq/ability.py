"""A model's ability from frozen parameters.

    w  = ω / F / (σ² + v)
    θ₀ = Σ w·α·(y − β) / (λ + Σ w·α²)
    SE = √(Σ w²·α²·(σ² + v)) / (λ + Σ w·α²)

α is a benchmark's loading, β its intercept, σ² its misfit, ω its domain's share and F the size of its family.
"""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from thetaboard.methods.bounds import EXACT
from thetaboard.methods.cells import Floats, Indices, Scores, cells_of, pairs, sums
from thetaboard.methods.rules import SI_IQ
from thetaboard.methods.si_iq.limits import Limits
from thetaboard.methods.si_iq.surprise import Predictor
from thetaboard.methods.si_iq.transform import Logits, transform
from thetaboard.values.boards import Calibration, Interval, SiIqBenchmark, SiIqScale


class Lines(Struct, frozen=True):
    """The parameters, with one entry per benchmark."""

    alpha: Floats
    beta: Floats
    sigma2: Floats
    omega: Floats


class Terms(Struct, frozen=True):
    """The terms of the formula's three sums, or the sums themselves."""

    evidence: Floats
    precision: Floats
    variance: Floats

    def summed(self, group: Indices, size: int = 0) -> "Terms":
        return Terms(*(sums(group, terms, size) for terms in (self.evidence, self.precision, self.variance)))

    def ability(self, pull: float = SI_IQ.pull, towards: Floats | float = 0.0) -> Floats:
        """θ₀, before shift and scale."""
        return (self.evidence + pull * towards) / (self.precision + pull)

    def error(self, pull: float = SI_IQ.pull) -> Floats:
        """The sandwich standard error, before κ and scale."""
        return np.sqrt(self.variance) / (self.precision + pull)


def family_shares(logits: Logits) -> Floats:
    """1 / F for each result."""
    pair, _ = pairs(logits.cells.model, logits.family)
    return 1 / sums(pair, None)[pair]


def weigh(logits: Logits, lines: Lines) -> tuple[Floats, Terms]:
    """Each result's weight w and its terms."""
    benchmark = logits.cells.benchmark
    alpha, noise = lines.alpha[benchmark], lines.sigma2[benchmark] + logits.variance
    weight = lines.omega[benchmark] * family_shares(logits) / noise
    loading = weight * alpha
    return weight, Terms(loading * (logits.value - lines.beta[benchmark]), loading * alpha, loading**2 * noise)


def model_sums(logits: Logits, lines: Lines) -> Terms:
    _, terms = weigh(logits, lines)
    return terms.summed(logits.cells.model, logits.cells.models)


def intervals(ability: Floats, error: Floats, scale: SiIqScale) -> list[Interval]:
    """Raw abilities and errors on the published scale."""
    score = SI_IQ.centre + SI_IQ.spread * (ability - scale.shift) / scale.scale
    margin = SI_IQ.spread * SI_IQ.z90 * scale.kappa * error / scale.scale
    return list(map(Interval, score.tolist(), (score - margin).tolist(), (score + margin).tolist()))


def prepare(calibration: Calibration, models: Sequence[Scores]) -> tuple[list[SiIqBenchmark], Logits, Lines]:
    """The calibrated benchmarks that these models took, their results on them, and those benchmarks' parameters."""
    taken = {benchmark for scores in models for benchmark in scores if benchmark in calibration.benchmarks}
    benchmarks = [calibration.benchmarks[benchmark] for benchmark in sorted(taken)]
    logits = transform(cells_of(models, {benchmark.id: benchmark.anchor for benchmark in benchmarks}), benchmarks)
    parameters = np.array([(each.alpha, each.beta, each.sigma2, each.omega) for each in benchmarks])
    return benchmarks, logits, Lines(*parameters.reshape(-1, 4).T)


def estimate_all(calibration: Calibration, models: Sequence[Scores]) -> list[Interval | None]:
    """Each model's SI-IQ, or None if its results give only a bound or none is on a calibrated benchmark."""
    benchmarks, logits, lines = prepare(calibration, models)
    totals = model_sums(logits, lines)
    estimates = intervals(totals.ability(), totals.error(), calibration.scale)
    scored = (logits.cells.per_model() > 0) & (Limits(logits.cells, benchmarks).model_sides() == EXACT)
    return [each if has_score else None for each, has_score in zip(estimates, scored, strict=True)]


def estimate(calibration: Calibration, scores: Scores) -> Interval | None:
    return estimate_all(calibration, [scores])[0]


def surprise(calibration: Calibration, others: Scores, benchmark: str, score: float) -> float | None:
    """How many standard deviations a result lies above (or, if negative, below) what the model's others predict."""
    return Predictor(calibration).surprise(others, benchmark, score)
