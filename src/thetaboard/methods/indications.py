"""What single results indicate: some say only "at most this" or "at least this", and some contradict the rest."""

import math
from collections.abc import Iterable
from statistics import median

from msgspec import Struct

from thetaboard.methods.rules import SI_IQ
from thetaboard.values.boards import BoardModel, BoardResult, Bounded, Disagreement
from thetaboard.values.reasons import reason
from thetaboard.values.tables import Benchmark, Model

# The side on which a result, or a model's score, is open.
AT_MOST, EXACT, AT_LEAST = -1, 0, 1


def guessing_limit(benchmark: Benchmark, results: int) -> float:
    """The highest score that guessing explains, for a model with this many results.

    The luckiest of k guesses is about √(2·ln 2k) standard errors above chance at most, so nine in ten models that
    only guess stay below the limit on every benchmark, however many they take.
    """
    variance = benchmark.chance * (1 - benchmark.chance) / (benchmark.items or SI_IQ.assumed_items)
    return benchmark.chance + math.sqrt(2 * math.log(2 * results) * variance)


def as_bounded(model: BoardModel, side: int, limit: float) -> Bounded:
    if side == AT_MOST:
        why = reason("at-floor", "All its results are near chance or near zero, so they give only an upper bound.")
    else:
        why = reason("at-ceiling", "All its results are near the highest possible, so they give only a lower bound.")
    return Bounded(
        **{field: getattr(model, field) for field in Model.__struct_fields__},
        at_most=limit if side == AT_MOST else None,
        at_least=limit if side == AT_LEAST else None,
        reasons=(why,),
        results=tuple(
            BoardResult(benchmark=each.benchmark, score=each.score, rating=each.rating) for each in model.results
        ),
    )


def bounded_among(models: Iterable[BoardModel | Bounded]) -> tuple[Bounded, ...]:
    """Highest first."""
    bounded = (model for model in models if isinstance(model, Bounded))
    return tuple(sorted(bounded, key=lambda model: (-model.limit, model.slug)))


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
