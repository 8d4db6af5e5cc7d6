"""Which of one model's results contradict each other, and which of them is the odd one."""

import math
from collections.abc import Iterable
from statistics import median

from msgspec import Struct

from thetaboard.methods.bounds import AT_LEAST, AT_MOST, EXACT
from thetaboard.values.boards import Disagreement
from thetaboard.values.reasons import reason
from thetaboard.values.tables import Benchmark


class Indication(Struct, frozen=True):
    """The ability that one result points to, on a scale where the average model is at 0."""

    benchmark: Benchmark
    ability: float
    variance: float
    side: int = EXACT


def odd_ones(indications: Iterable[Indication], deviations: float) -> tuple[Disagreement, ...]:
    """Two results contradict each other if they point to abilities more than `deviations` standard deviations apart.

    The odd one contradicts the most others, or else lies farthest from the rest, where the average model has a
    vote: of two results, the more extreme is the less likely. It is set aside, until none contradict each other.
    """
    rest = list(indications)
    found: list[Disagreement] = []
    while True:
        opponents = [[other for other in rest if _contradict(each, other, deviations)] for each in rest]
        if not any(opponents):
            return tuple(found)
        middle = median([0.0, *(each.ability for each in rest)])
        odd, against = max(
            zip(rest, opponents, strict=True), key=lambda pair: (len(pair[1]), abs(pair[0].ability - middle))
        )
        found.append(_disagreement(odd, against))
        rest.remove(odd)


def _contradict(first: Indication, second: Indication, deviations: float) -> bool:
    low, high = (first, second) if first.ability < second.ability else (second, first)
    far_apart = high.ability - low.ability > deviations * math.sqrt(low.variance + high.variance)
    return far_apart and low.side != AT_LEAST and high.side != AT_MOST


def _disagreement(odd: Indication, against: list[Indication]) -> Disagreement:
    too_low = odd.ability < against[0].ability
    against = [each for each in against if (odd.ability < each.ability) == too_low]
    names = {"odd": odd.benchmark.name, "others": ", ".join(each.benchmark.name for each in against)}
    if too_low:
        why = reason(
            "result-too-low",
            "The results disagree: {odd} is far too low for a model that does so well on {others}. Check it first.",
            **names,
        )
    else:
        why = reason(
            "result-too-high",
            "The results disagree: {odd} is far too high for a model that does no better on {others}. Check it first.",
            **names,
        )
    ids = tuple(each.benchmark.id for each in against)
    return Disagreement(odd=odd.benchmark.id, against=ids, too_low=too_low, reason=why)
