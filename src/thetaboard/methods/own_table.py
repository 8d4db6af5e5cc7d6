"""What the methods share in scoring a user's table: exact about what it states, lenient about what it leaves out."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from thetaboard.values.reasons import Reason, reason
from thetaboard.values.tables import Benchmark

if TYPE_CHECKING:
    from thetaboard.tables.reader import OwnTable


def needed_variety(own: OwnTable, column: str, benchmarks: Iterable[Benchmark], usual: int, notes: list[Reason]) -> int:
    """How many families, domains or evaluators a rank takes."""
    count = len({getattr(benchmark, column) for benchmark in benchmarks})
    if count >= usual:
        return usual
    if column not in own.unstated:
        notes.append(ranks_nobody(column))
        return usual
    notes.append(
        reason(
            "table-waived",
            "The table does not give every benchmark's {column}, so a rank needs {count} of them, not {usual}.",
            column=column,
            count=count,
            usual=usual,
        )
    )
    return count


def ranks_nobody(column: str) -> Reason:
    return reason(
        "table-ranks-nobody",
        "No model can be ranked: the column {column} lacks the variety that the method asks for. "
        "To rank them without it, add --ignore {column}.",
        column=column,
    )
