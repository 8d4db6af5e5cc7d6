"""Expected scores with 90% intervals."""

from collections.abc import Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from thetaboard.forecast.estimate import Estimator, rehearse
from thetaboard.forecast.grid import ASSUMED_ITEMS, Grid, Link
from thetaboard.values.accuracy import Forecast
from thetaboard.values.reasons import ThetaboardError
from thetaboard.values.tables import Table

Cell = tuple[str, str]
"""A model's slug and a benchmark's id."""

REACH_90 = 2.06
"""Nine Gaussian errors in ten are within this many mean absolute errors. Heavy tails hardly change it."""
DECIMALS = 4
LIMITS = {"models": 5_000, "benchmarks": 1_500, "results": 100_000, "cells": 1_500_000}


def forecast(table: Table, cells: Sequence[Cell] | None = None) -> tuple[Forecast, ...]:
    """Forecasts `cells` in the order given, or else every empty cell, by model and then benchmark."""
    check_size(table)
    if cells is None:
        known = {(result.model, result.benchmark) for result in table.results}
        keys = sorted(table.benchmarks)
        cells = [(slug, key) for slug in sorted(table.models) for key in keys if (slug, key) not in known]
    if not cells:
        return ()
    if not table.results:
        raise ThetaboardError("The table has no results to forecast from. Add at least one score.")
    grid = Grid.of(table)
    model, benchmark = grid.locate(cells)
    link = Link.of(grid)
    # NumPy and SciPy each keep a pool of threads, and the two lose more by contending than they gain.
    with threadpool_limits(1):
        rehearsal = rehearse(grid, link)
        estimator = Estimator.of(grid, link, rehearsal.traits).refine(rehearsal.weights)
        logit, deviation = estimator.predict(rehearsal.weights, model, benchmark)
    error = deviation * rehearsal.mean_error
    # The mean of a sigmoid under Gaussian uncertainty is close to the sigmoid of a shrunken logit.
    expected = link.score(logit / np.sqrt(1 + (np.pi * error / 4) ** 2), benchmark)
    # Scores move in steps of one item, which matters where intervals are narrow: near 0 and 1.
    half_item = 0.5 / np.maximum(link.items[benchmark], ASSUMED_ITEMS)
    low, high = (link.score(logit + side * REACH_90 * error, benchmark) + side * half_item for side in (-1, 1))
    columns = np.round([expected, np.clip(low, 0, expected), np.clip(high, expected, 1)], DECIMALS)
    return tuple(Forecast(*cell, *row) for cell, row in zip(cells, np.transpose(columns).tolist(), strict=True))


def check_size(table: Table) -> None:
    models, benchmarks = len(table.models), len(table.benchmarks)
    sizes = {"models": models, "benchmarks": benchmarks, "results": len(table.results), "cells": models * benchmarks}
    for what, limit in LIMITS.items():
        if sizes[what] > limit:
            raise ThetaboardError(
                f"The table has {sizes[what]:,} {what}, and forecasts take at most {limit:,}. "
                "Leave out some models or benchmarks."
            )
