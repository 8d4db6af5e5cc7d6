"""The shape of each JSON download. The docstrings here become the descriptions in `data/schema.json`."""

from collections.abc import Iterable
from datetime import date, datetime
from typing import Any

import msgspec
from msgspec import Struct

from thetaboard.methods.registry import METHODS
from thetaboard.values.accuracy import Accuracy, Forecast
from thetaboard.values.boards import Board
from thetaboard.values.publication import HistoryPoint, News
from thetaboard.values.reasons import Reason
from thetaboard.values.sources import Definition, Price, Setting, Source
from thetaboard.values.status import Decision, Status
from thetaboard.values.tables import Model


class Header(Struct, frozen=True, kw_only=True):
    method_version: str
    credits: tuple[str, ...]
    simulated: bool


class ForecastsFile(Header, frozen=True, kw_only=True):
    """Expected scores for the cells with no result. They enter no board."""

    forecasts: tuple[Forecast, ...]


class AccuracyFile(Header, frozen=True, kw_only=True):
    """Held-out errors of the forecasts and checks of the indices; null until they have been measured."""

    accuracy: Accuracy | None


class HistoryFile(Header, frozen=True, kw_only=True):
    """By slug, each day's SI-IQ inputs, scored with the parameters in index.json."""

    models: dict[str, tuple[HistoryPoint, ...]]


class CatalogueFile(Header, frozen=True, kw_only=True):
    """Models and prices by slug; sources and benchmarks by id."""

    models: dict[str, Model]
    prices: dict[str, tuple[Price, ...]]
    sources: dict[str, Source]
    benchmarks: dict[str, Definition]


class ChangesFile(Header, frozen=True, kw_only=True):
    """Recent changes of rank, and the newest lines of the decision log."""

    news: tuple[News, ...]
    decisions: tuple[Decision, ...]


class ManifestFile(Header, frozen=True, kw_only=True):
    """This build, and the SHA-256 of each file with something that cannot be recomputed."""

    domain_weighted_version: str
    product_version: str
    generated: datetime
    kind: str
    base_url: str | None
    sha256: dict[str, str]


class EvidenceLine(Struct, frozen=True, kw_only=True):
    """One published run with its source row. `score` is a fraction, or rating points on a rating board."""

    id: str
    model: str
    benchmark: str
    score: float
    stderr: float | None
    setting: Setting
    source: str
    name: str
    row: dict[str, Any]
    file: str
    url: str
    sha256: str
    seen: date
    checked_by: tuple[str, ...]
    counts_for: tuple[str, ...]
    passed_over: dict[str, Reason]
    withheld: Reason | None
    method_version: str


SHAPES: dict[str, type] = {
    "data/evidence.jsonl": EvidenceLine,
    "data/history.json": HistoryFile,
    "data/forecasts.json": ForecastsFile,
    "data/accuracy.json": AccuracyFile,
    "data/catalogue.json": CatalogueFile,
    "data/changes.json": ChangesFile,
    "data/manifest.json": ManifestFile,
    "status.json": Status,
}


def board_path(board: Board) -> str:
    return f"data/{METHODS[board.method].document}.json"


def schema(method_version: str, boards: Iterable[Board]) -> dict[str, Any]:
    """A schema that accepts any of the files. `x-files` gives the narrower one for each."""
    shapes = {board_path(board): type(board) for board in boards} | SHAPES
    references, definitions = msgspec.json.schema_components(shapes.values())
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "thetaboard data files",
        "method_version": method_version,
        "anyOf": references,
        "x-files": dict(zip(shapes, references, strict=True)),
        # A status has no required key, so left open it would accept any object, a broken board included.
        "$defs": definitions | {"Status": definitions["Status"] | {"additionalProperties": False}},
    }
