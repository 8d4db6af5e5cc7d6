"""What a chart draws, ready for `plot.html`.

Positions are percentages, so a chart fills any width while its text keeps its size.
"""

import unicodedata
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import pairwise

import numpy as np
from msgspec import Struct

from thetaboard.methods.cells import Floats, Mask
from thetaboard.site import axes
from thetaboard.site.axes import Axis
from thetaboard.site.contents import ModelEntry
from thetaboard.values.publication import HistoryPoint

Point = tuple[float, float]
"""Percentages from the top left."""
Polyline = Iterable[tuple[float, float]]

LINE_HEIGHT = 15
DOT_RADIUS = 4
SIDES = (
    ("end", -6, -12),
    ("middle", 0, -14),
    ("end", -9, 0),
    ("start", 9, 0),
    ("start", 6, -12),
    ("start", 6, 12),
    ("middle", 0, 14),
    ("end", -6, 12),
)
"""Text anchors and offsets in pixels, in order of preference."""


class Room(Struct, frozen=True):
    """The sizes that the stylesheet can give a plot while one set of labels shows."""

    name: str
    widths: tuple[int, ...]
    usual_width: int
    height: int
    most_labels: int


ROOMS = (Room("narrow", (230, 300, 450, 720), 280, 320, 7), Room("wide", (720, 900, 1200), 1000, 440, 22))


class Label(Struct, frozen=True):
    text: str
    x: float
    y: float
    anchor: str
    dx: int
    dy: int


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


def scatter(x: Axis, y: Axis, dots: Sequence[Dot], lines: dict[str, Polyline], named: Sequence[Dot] = ()) -> Plot:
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
    labels = {room.name: _labels(wanted, [mark[:2] for mark in marks], strokes, room) for room in ROOMS if wanted}
    polylines = [(style, " ".join(f"{across},{down}" for across, down in line)) for style, line in drawn.items()]
    return Plot(x, y, marks, polylines, labels)


def frontier(dots: Iterable[Dot]) -> list[Dot]:
    """From left to right, the dots that beat every dot at or before their x."""
    best: list[Dot] = []
    for dot in sorted(dots, key=lambda dot: (dot.x, -dot.y)):
        if not best or dot.y > best[-1].y:
            best.append(dot)
    return best


def steps(corners: Polyline, end: float) -> list[tuple[float, float]]:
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


def _labels(
    wanted: Sequence[tuple[str, Point]], dots: Sequence[Point], lines: Sequence[Sequence[Point]], room: Room
) -> list[Label]:
    """For as many of `wanted`, most important first, as fit clear of each other, the dots, the lines and the edge.

    Boxes are (left, top, right, bottom) in pixels.
    """
    widths = np.array([room.usual_width, *room.widths])
    obstacles = _obstacles(dots, lines, room)
    taken = np.empty((len(widths), 0, 4))
    placed: list[Label] = []
    for number, (text, point) in enumerate(wanted[: 3 * room.most_labels]):
        boxes = _boxes(text, point, widths, room.height)
        inside = (boxes[..., 0] >= 0) & (boxes[..., 2] <= widths[:, None] + 8) & (boxes[..., 3] <= room.height)
        free = (inside & ~_overlaps(boxes, taken).any(axis=-1)).all(axis=0)
        covered = np.where(free, _overlaps(boxes[0], obstacles).sum(axis=-1), np.inf)
        side = int(covered.argmin())
        # The first label may cover a dot or a line rather than be left out.
        if covered[side] == 0 or (free[side] and number == 0):
            placed.append(Label(text, point[0], point[1], *SIDES[side]))
            taken = np.concatenate([taken, boxes[:, side : side + 1]], axis=1)
    return placed[: room.most_labels]


def _boxes(text: str, point: Point, widths: Floats, height: int) -> Floats:
    """Shaped (widths, sides, 4)."""
    length = sum(map(_advance, text))
    lefts = [dx - length * {"start": 0, "middle": 0.5, "end": 1}[anchor] for anchor, dx, _ in SIDES]
    left = point[0] * widths[:, None] / 100 + lefts
    top = np.broadcast_to([point[1] * height / 100 + dy - LINE_HEIGHT / 2 for _, _, dy in SIDES], left.shape)
    return np.stack([left, top, left + length, top + LINE_HEIGHT], axis=-1)


def _obstacles(dots: Sequence[Point], lines: Sequence[Sequence[Point]], room: Room) -> Floats:
    """A box around each dot and each segment of a line, at the usual width."""
    pixels = np.array([room.usual_width, room.height]) / 100
    centres = np.reshape(dots, (-1, 2)) * pixels
    segments = np.reshape([ends for line in lines for ends in pairwise(line)], (-1, 2, 2)) * pixels
    corners = [[centres - DOT_RADIUS, centres + DOT_RADIUS], [segments.min(axis=1), segments.max(axis=1)]]
    return np.block(corners)


def _overlaps(these: Floats, those: Floats) -> Mask:
    """For every pair from the second-last axes."""
    one, other = these[..., :, None, :], those[..., None, :, :]
    return np.asarray(((one[..., :2] < other[..., 2:]) & (other[..., :2] < one[..., 2:])).all(axis=-1))


def _advance(character: str) -> float:
    """A generous width at 11.5 px, since the reader's font is not known."""
    if character in "mwMW%@" or unicodedata.east_asian_width(character) in "WF":
        return 11.5
    return 8.4 if character.isupper() else 4.4 if character in " .,:-()ijlt" else 7.2
