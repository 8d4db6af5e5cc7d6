"""What a chart draws, ready for `plot.html`."""

from collections.abc import Iterable, Sequence
from datetime import date
from itertools import pairwise

from msgspec import Struct

from thetaboard.site.charts import axes
from thetaboard.site.charts.axes import Axis
from thetaboard.site.charts.labels import ROOMS, Label, place
from thetaboard.site.contents import ModelEntry
from thetaboard.values.publication import HistoryPoint


class Dot(Struct, frozen=True):
    """A model at its values."""

    entry: ModelEntry
    x: float
    y: float
    note: str
    """The values as its tooltip prints them."""


class Plot(Struct, frozen=True):
    x: Axis
    y: Axis
    dots: Sequence[tuple[float, float, str, str, str]] = ()
    """Percentages from the top left, style, tooltip and page."""
    lines: Sequence[tuple[str, str]] = ()
    """Style and SVG points."""
    labels: dict[str, list[Label]] = {}


Line = Iterable[tuple[float, float]]


def scatter(x: Axis, y: Axis, dots: Sequence[Dot], lines: dict[str, Line], named: Sequence[Dot] = ()) -> Plot:
    """`named` are the dots to label where there is room, most important first."""
    marks = [
        (
            *_position(x, y, dot.x, dot.y),
            "open" if dot.entry.open_weights else "closed",
            f"{dot.entry.name} · {dot.note}",
            dot.entry.path,
        )
        for dot in dots
    ]
    drawn = {style: [_position(x, y, *point) for point in line] for style, line in lines.items()}
    strokes = [line for style, line in drawn.items() if style != "band"]
    wanted = list(dict.fromkeys((dot.entry.name, _position(x, y, dot.x, dot.y)) for dot in named))
    labels = {room.name: place(wanted, [mark[:2] for mark in marks], strokes, room) for room in ROOMS if wanted}
    polylines = [(style, " ".join(f"{across},{down}" for across, down in line)) for style, line in drawn.items()]
    return Plot(x, y, marks, polylines, labels)


def frontier(dots: Iterable[Dot]) -> list[Dot]:
    """From left to right, the dots that beat every dot at or before their x."""
    best: list[Dot] = []
    for dot in sorted(dots, key=lambda dot: (dot.x, -dot.y)):
        if not best or dot.y > best[-1].y:
            best.append(dot)
    return best


def steps(corners: Line, end: float) -> list[tuple[float, float]]:
    """A line that holds each value until the next, and the last until `end`."""
    return [point for (x, y), (until, _) in pairwise([*corners, (end, 0)]) for point in ((x, y), (until, y))]


def history_plot(history: Sequence[HistoryPoint], today: date) -> Plot:
    x = axes.days([today, *(point.day for point in history)])
    y = axes.linear((end for point in history for end in (point.low, point.high)), most_ticks=4)
    low, score, high = (
        steps([(point.day.toordinal(), getattr(point, part)) for point in history], x.high)
        for part in ("low", "score", "high")
    )
    return scatter(x, y, (), {"band": low + high[::-1], "closed": score})


def _position(x: Axis, y: Axis, across: float, up: float) -> tuple[float, float]:
    return x.at(across), round(100 - y.at(up), 1)
