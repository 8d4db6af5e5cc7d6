"""Elo-like ratings as fractions."""

import math
from collections import defaultdict
from collections.abc import Mapping
from statistics import median

from msgspec.structs import replace

from thetaboard.values.boards import Board
from thetaboard.values.reasons import Refusal, reason
from thetaboard.values.tables import Benchmark, Result, Table

LOGITS_PER_POINT = math.log(10) / 400


def win_rate(rating: float, anchor: float) -> float:
    """The expected share of wins against a model rated `anchor`: 1 / (1 + 10^(−(rating − anchor) / 400))."""
    # The same curve as a tanh, which no rating can overflow.
    return (1 + math.tanh((rating - anchor) * LOGITS_PER_POINT / 2)) / 2


def fraction(score: float, anchor: float | None) -> float:
    """A result as a fraction. Only a rating board has an anchor."""
    return score if anchor is None else win_rate(score, anchor)


def fractions_on(scores: Mapping[str, float], anchors: Mapping[str, float | None]) -> dict[str, float]:
    """A model's results on the benchmarks named in `anchors`, as fractions, in the order of their ids."""
    found = {name: fraction(scores[name], anchors[name]) for name in sorted(scores) if name in anchors}
    for name, score in found.items():
        if not math.isfinite(score):
            raise Refusal(reason("score-not-finite", "A result on {benchmark} is not a finite number.", benchmark=name))
    return found


def median_ratings(table: Table) -> dict[str, float]:
    """The anchor of each rating board that has results."""
    ratings = defaultdict(list)
    for result in table.results:
        if table.benchmarks[result.benchmark].rated:
            ratings[result.benchmark].append(result.score)
    return {benchmark: median(values) for benchmark, values in ratings.items()}


def fractions(tables: Mapping[str, Table], boards: Mapping[str, Board]) -> Table:
    """All methods' results in one table, ratings as win rates. Where several use a benchmark, the first one's stand."""
    models = {slug: model for table in tables.values() for slug, model in table.models.items()}
    benchmarks: dict[str, Benchmark] = {}
    results: list[Result] = []
    for method, table in tables.items():
        anchors = median_ratings(table) | {each.id: each.anchor for each in boards[method].benchmarks}
        results += (
            Result(each.model, each.benchmark, fraction(each.score, anchors.get(each.benchmark)))
            for each in table.results
            if each.benchmark not in benchmarks
        )
        benchmarks = table.benchmarks | benchmarks
    return Table(
        {slug: models[slug] for slug in sorted({result.model for result in results})},
        {key: replace(benchmarks[key], rated=False) for key in sorted({result.benchmark for result in results})},
        tuple(results),
    )
