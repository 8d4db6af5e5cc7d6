"""Results that say only "at most this" or "at least this", and the models that have no others."""

import math
from collections.abc import Iterable

from thetaboard.methods.rules import SI_IQ
from thetaboard.values.boards import BoardModel, BoardResult, Bounded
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
