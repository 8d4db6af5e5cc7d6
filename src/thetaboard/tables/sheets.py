"""Finds the sheets of a table in a file, a folder or data frames, and each one's header."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, NoReturn, Protocol

from msgspec import Struct

from thetaboard.tables.grid import Row, check_size, read_file, read_grids, rows_of
from thetaboard.tables.names import keyword, label, listed, tidy, without_unit
from thetaboard.tables.numbers import are_numbers
from thetaboard.tables.options import Doubt, Doubts, Options
from thetaboard.values.reasons import ThetaboardError

HEADER_WITHIN = 50
KEYS = ("model", "benchmark")
_PARTS = ("results", "benchmarks", "models", "folds", "newcomers")
_SUFFIXES = (".csv", ".tsv", ".xlsx")

# The earlier spelling wins where a header has two: `Model` beside `Name`, or `Score` beside `Value`.
_HEADINGS = {
    "model": "model modelname models modelid modelversion llm system modell modèle modelo 模型 模型名称 name",
    "benchmark": "benchmark benchmarkname benchmarks benchmarkid evaluation eval task tasks taskname test dataset "
    "datasets 基准 基准测试 评测",
    "score": "score scores result accuracy performance value 分数 得分 成绩",
    "domain": "domain 领域",
    "family": "family",
    "evaluator": "evaluator 评测方",
    "items": "items questions 题数",
    "chance": "chance randombaseline",
    "ceiling": "ceiling scoreceiling",
    "scale": "scale outof maxscore",
    "better": "better direction",
    "developer": "developer organization organisation org creator lab company vendor publisher 开发方 厂商",
    "released": "released releasedate release 发布日期",
    "reference": "reference 参照组",
    "fold": "fold",
    "role": "role",
}
_MEANINGS = {word: (field, order) for field, words in _HEADINGS.items() for order, word in enumerate(words.split())}


class Frame(Protocol):
    """A pandas or polars data frame."""

    @property
    def columns(self) -> Any: ...


TableSource = str | os.PathLike[str] | Frame | Mapping[str, Frame]
"""A file, a folder, a frame of results, or frames under the names of a folder's files."""
Files = dict[str, tuple[str, dict[str, list[Row]]]]
"""For each part, the name of its file and the grids in it."""


class Sheet(Struct, frozen=True):
    name: str
    """The file, and the sheet within it, for messages."""
    title: str
    """All that stands above the header."""
    line: int
    headings: list[str]
    columns: dict[str, int]
    """The position of each known field."""
    rows: list[Row]
    """The rows under the header, each exactly as wide as it."""

    def fail(self, line: int, cause: str) -> NoReturn:
        raise ThetaboardError(f"{self.name}, line {line}: {cause}.")

    def cells(self, *fields: str) -> Iterator[Row]:
        if missing := [field for field in fields if field not in self.columns]:
            self.fail(self.line, f"the header has no column named {missing[0]!r}. It needs {', '.join(fields)}")
        return ((line, [cells[self.columns[field]] for field in fields]) for line, cells in self.rows)

    def column(self, at: int) -> Iterator[str]:
        return (cells[at] for _, cells in self.rows)

    def position(self, heading: str) -> int:
        labels = list(map(label, self.headings))
        if label(heading) not in labels:
            self.fail(self.line, f"no column is named {heading!r}. There are: {listed(self.headings, 30)}")
        return labels.index(label(heading))


def load(source: TableSource) -> Files:
    if not isinstance(source, str | os.PathLike):
        frames = source if isinstance(source, Mapping) else {"results": source}
        if "results" not in frames or frames.keys() - set(_PARTS):
            raise ThetaboardError(f"Give a frame named results, and any others under these names: {listed(_PARTS)}.")
        return {part: (f"The {part} frame", {"": _frame_rows(frame)}) for part, frame in frames.items()}
    paths: dict[str, Path] = {}
    for path in files_of(source):
        if (other := paths.setdefault("results" if path == Path(source) else path.stem.casefold(), path)) != path:
            raise ThetaboardError(f"{source} has both {other.name} and {path.name}. Remove one.")
    if "results" not in paths:
        raise ThetaboardError(f"{source} has no results.csv. Add it, or name the file that holds the scores.")
    return {part: (str(path), read_grids(read_file(path), str(path))) for part, path in paths.items()}


def files_of(source: TableSource) -> list[Path]:
    if not isinstance(source, str | os.PathLike):
        return []
    if not (path := Path(source)).is_dir():
        return [path]
    return sorted(file for file in path.glob("*") if file.stem.lower() in _PARTS and file.suffix.lower() in _SUFFIXES)


def parts_of_table(files: Files, options: Options) -> dict[str, Sheet]:
    """`results`, and whichever other parts there are. A workbook's sheets stand for the files of a folder."""
    name, grids = files["results"]
    sheets = sheets_of(name, grids, options)
    parts = {keyword(title): sheet for title, sheet in sheets.items() if keyword(title) in _PARTS and len(sheets) > 1}
    parts = {part: sheet for part, sheet in parts.items() if part == "results" or len(sheet.columns) > 1}
    if options.sheet is not None or "results" not in parts:
        others = {title: sheet for title, sheet in sheets.items() if keyword(title) not in parts}
        parts["results"] = _chosen(name, others if others and options.sheet is None else sheets, options.sheet)
    for part in files.keys() - {"results"}:
        parts[part] = next(iter(sheets_of(*files[part], Options(ignore=options.ignore)).values()))
    return parts


def sheets_of(name: str, grids: dict[str, list[Row]], options: Options) -> dict[str, Sheet]:
    """By title. A second header in a grid starts a second sheet."""
    meanings = dict(_MEANINGS)
    for field, _, heading in (text.partition("=") for text in options.column):
        if field.lower() not in _HEADINGS:
            raise ThetaboardError(f"Write --column FIELD=HEADING, where FIELD is one of {', '.join(_HEADINGS)}.")
        meanings[keyword(without_unit(heading))] = (field.lower(), -1)
    for heading in options.ignore:
        meanings.pop(keyword(without_unit(heading)), None)
    sheets = {}
    for title, rows in grids.items():
        while (index := _header_index(rows, meanings)) is not None:
            above = " ".join([title, *(cell for _, cells in rows[:index] for cell in cells)])
            line, header = rows[index]
            check_size(len(rows), len(rows) * len(header), name)
            body = [row for row in rows[index + 1 :] if row[1] != header]
            columns = _columns(header, meanings)
            at = next((columns[key] for key in KEYS if key in columns), None)
            starts = (i for i, (_, cells) in enumerate(body) if at is not None and cells[at : at + 1] == [header[at]])
            end = next((i for i in starts if not any(are_numbers([cell]) for cell in body[i][1])), len(body))
            title = f"line {line}" if title in sheets or (not title and end < len(body)) else title
            where = f"{name} [{title}]" if len(grids) > 1 else name
            sheets[title] = Sheet(where, above, line, list(map(tidy, header)), columns, body[:end])
            rows = body[end:]
    if not grids:
        raise ThetaboardError(f"{name} is empty.")
    if not sheets:
        raise ThetaboardError(
            f"{name}, line {next(iter(grids.values()))[0][0]}: found no header. Name the columns model, benchmark and "
            "score, or name one column model and each other after its benchmark."
        )
    for sheet in sheets.values():
        sheet.rows[:] = [(line, cells + [""] * (len(sheet.headings) - len(cells))) for line, cells in sheet.rows]
    return sheets


def check_shape(sheet: Sheet) -> None:
    width, headings = len(sheet.headings), list(map(label, sheet.headings))
    for field, at in sheet.columns.items():
        if headings[at] and headings.count(headings[at]) > 1:
            sheet.fail(sheet.line, f"two columns are named {field!r}. Remove one")
    for line, cells in sheet.rows:
        if any(cells[width:]):
            sheet.fail(line, f"it has {len(cells)} cells and the header has {width}. Quote any cell that has a comma")


def _chosen(name: str, sheets: dict[str, Sheet], wanted: str | None) -> Sheet:
    if wanted is not None:
        if found := [sheet for title, sheet in sheets.items() if label(title) == label(wanted)]:
            return found[0]
        raise ThetaboardError(f"{name} has no sheet named {wanted!r}. It has: {listed(filter(None, sheets), 30)}.")
    sizes = {
        title: len(sheet.rows) * sum(are_numbers(sheet.column(at)) for at in range(len(sheet.headings)))
        for title, sheet in sheets.items()
    }
    largest = max(sizes, key=sizes.__getitem__)
    if len(tables := [f"{title!r} (line {sheets[title].line})" for title in sizes if sizes[title]]) > 1:
        cause = f"A second table starts after the first, and only one is read: {listed(tables, 30)}"
        raise Doubts(name, [Doubt(cause, ("sheet", largest), "Pick one with --sheet; the largest is picked below.")])
    return sheets[largest]


def _header_index(rows: list[Row], meanings: dict[str, tuple[str, int]]) -> int | None:
    """The row that names a model or benchmark column, or else a full row of words above a row with numbers."""

    def fitness(index: int) -> tuple[bool, bool, int, int]:
        cells, below = rows[index][1], list(chain.from_iterable(cells for _, cells in rows[index + 1 : index + 2]))
        fields, filled = _columns(cells, meanings).keys(), sum(map(bool, cells))
        in_words = not any(are_numbers([cell]) for cell in cells)
        opens = in_words and filled >= sum(map(bool, below)) - 1 and any(are_numbers([cell]) for cell in below)
        keys = len(fields & KEYS)
        fits = filled > 1 and (keys > 0 or opens)
        return fits, in_words and filled >= len(cells) / 2, keys + ("score" in fields), filled

    best = max(range(min(len(rows), HEADER_WITHIN)), key=fitness, default=None)
    return best if best is not None and fitness(best)[0] else None


def _columns(header: Iterable[str], meanings: dict[str, tuple[str, int]]) -> dict[str, int]:
    known = [(*meanings[word], at) for at, cell in enumerate(header) if (word := _word(cell)) in meanings]
    return {field: at for field, _, at in sorted(known, reverse=True)}


def _word(heading: str) -> str:
    """`Score (1-10) ↑` is the score."""
    return keyword(without_unit(re.sub(r" ?\(\d+ ?[-–] ?\d+\)|/ ?\d+$", "", tidy(heading))))


def _frame_rows(frame: Any) -> list[Row]:
    if hasattr(frame, "itertuples"):
        has_row_names = any(frame.index.names) or frame.index.dtype.kind not in "iu"
        header = [*(name or "" for name in frame.index.names if has_row_names), *frame.columns]
        cells = frame.reset_index(drop=not has_row_names, allow_duplicates=True).itertuples(index=False, name=None)
    elif hasattr(frame, "iter_rows"):
        header, cells = frame.columns, frame.iter_rows()
    else:
        raise ThetaboardError(f"A table is a path, or a pandas or polars DataFrame, not a {type(frame).__name__}.")
    return rows_of(chain([header], cells), "The frame")
