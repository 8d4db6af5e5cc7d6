"""From a score to a logit y and its sampling variance v."""

from collections.abc import Sequence
from statistics import median
from typing import TypeVar

import numpy as np
from msgspec import Struct

from thetaboard.methods.cells import Cells, Floats, Indices, Mask, logistic, numbered
from thetaboard.methods.ratings import LOGITS_PER_POINT, fraction
from thetaboard.methods.rules import SI_IQ
from thetaboard.values.boards import ItemsOrigin
from thetaboard.values.tables import Benchmark, Result

Numbers = TypeVar("Numbers", float, Floats)


class Logits(Struct, frozen=True):
    """Transformed results. Every array has one entry per cell."""

    cells: Cells
    value: Floats
    variance: Floats
    family: Indices
    """Numbered in the order of the families' names."""
    domain: Indices

    def where(self, keep: Mask) -> "Logits":
        return Logits(
            self.cells.where(keep), self.value[keep], self.variance[keep], self.family[keep], self.domain[keep]
        )


def logit_and_variance(score: Numbers, chance: Numbers, ceiling: Numbers, items: Numbers) -> tuple[Numbers, Numbers]:
    span = ceiling - chance
    share = (np.minimum(np.maximum((score - chance) / span, 0), 1) * items + 0.5) / (items + 1)
    smoothed = chance + span * share
    variance = smoothed * (1 - smoothed) * items / ((items + 1) * span * share * (1 - share)) ** 2
    return np.log(share / (1 - share)), variance


def transform(cells: Cells, benchmarks: Sequence[Benchmark]) -> Logits:
    logit, variance = logit_and_variance(cells.score, *_facts(cells, benchmarks))
    families = {name: number for number, name in enumerate(sorted({benchmark.family for benchmark in benchmarks}))}
    family = np.array([families[benchmark.family] for benchmark in benchmarks], dtype=np.intp)
    domain = numbered(benchmark.domain for benchmark in benchmarks)
    return Logits(cells, logit, variance, family[cells.benchmark], domain[cells.benchmark])


def scores_at(values: Floats, cells: Cells, benchmarks: Sequence[Benchmark]) -> Floats:
    """The inverse of `transform`: the score in each cell that would have the given logit."""
    chance, ceiling, items = _facts(cells, benchmarks)
    return chance + (ceiling - chance) * np.clip((logistic(values) * (items + 1) - 0.5) / items, 0, 1)


def _facts(cells: Cells, benchmarks: Sequence[Benchmark]) -> tuple[Floats, Floats, Floats]:
    facts = np.array([(each.chance, each.ceiling, each.items) for each in benchmarks], dtype=np.float64)
    chance, ceiling, items = facts.reshape(-1, 3)[cells.benchmark].T
    return chance, ceiling, items


def item_count(benchmark: Benchmark, results: Sequence[Result], anchor: float | None) -> tuple[int, ItemsOrigin]:
    """n and its origin. The effective count is the median of s(1 − s) / SE² over the results that state an error."""
    if benchmark.items:
        return benchmark.items, "defined"
    counts = []
    for result in results:
        score = fraction(result.score, anchor)
        if result.stderr and result.stderr > 0 and 0 < score < 1:
            spread = score * (1 - score)
            stderr = result.stderr if anchor is None else result.stderr * LOGITS_PER_POINT * spread
            counts.append(spread / stderr**2)
    return (max(1, round(median(counts))), "effective") if counts else (SI_IQ.assumed_items, "assumed")
