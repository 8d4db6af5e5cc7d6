"""The probability that one model is ahead of another, from their published intervals alone.

SE = (high − low) / (2 · 1.644854)        P(a ahead of b) = Φ((a − b) / √(SE_a² + SE_b²))
"""

import math

from thetaboard.methods.rules import SI_IQ
from thetaboard.values.boards import Interval, Lead, SiIqModel


def lead(a: Interval | SiIqModel, b: Interval | SiIqModel) -> Lead:
    gap = a.score - b.score
    error = math.hypot(a.high - a.low, b.high - b.low) / (2 * SI_IQ.z90)
    return Lead(gap=gap, probability=probability_ahead(gap / error), within_noise=abs(gap) <= SI_IQ.z90 * error)


def probability_ahead(z: float) -> float:
    """Φ of a gap in standard errors."""
    return math.erfc(-z / math.sqrt(2)) / 2
