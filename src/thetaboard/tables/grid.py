"""The bytes of a CSV, TSV, XLSX, JSON or Markdown file as numbered rows of text."""

import csv
import io
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from itertools import chain, groupby, islice, pairwise
from pathlib import Path
from typing import Any

from thetaboard.values.reasons import ThetaboardError

Row = tuple[int, list[str]]
"""A line number, from 1, and the line's cells without their padding."""

MAX_BYTES = 50_000_000
MAX_ROWS = 500_000
MAX_CELLS = 5_000_000
MAX_MARKDOWN = 2_000_000
MAX_CELL_LENGTH = 5_000
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_END = "\uffff"
_NOT_A_ROW = re.compile(r"sep=.?|```\w*|[-:| ]{3,}")
"""Excel's separator hint, and the fence and rule of a table copied from Markdown."""
_JSON = re.compile(r"\s*(\[\s*)?\{")
_MARKDOWN_RULE = re.compile(r"^[ |:]{0,9}-+[ :]*\|[-:| ]*\r?$", re.MULTILINE)
_MARKUP = re.compile(r"<(a|span) |</b>|<br|\]\(http|\*\*[^*]+\*\*")


def read_file(path: Path, limit: int = MAX_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise ThetaboardError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > limit:
        raise ThetaboardError(f"{path} is larger than the limit of {limit // 1_000_000} MB.")
    return data


def read_grids(data: bytes, name: str) -> dict[str, list[Row]]:
    """The non-empty rows of each visible sheet, list of records or Markdown table, by title. A CSV file's is ''."""
    if data.startswith(_OLD_EXCEL):
        raise ThetaboardError(f"{name} is an old .xls workbook or has a password. Save it as plain .xlsx or as CSV.")
    if data.startswith(_ZIP):
        from thetaboard.tables.workbook import workbook_cells

        grids = {title: rows_of(cells, name) for title, cells in workbook_cells(data, name, MAX_CELLS).items()}
    elif _JSON.match(text := decode(data, name)):
        grids = _json_grids(text, name)
    elif not (grids := _markdown_grids(text, name) if _MARKDOWN_RULE.search(text) else {}):
        grids = {"": _kept(_text_rows(text, name), name)}
    return {title: rows for title, rows in grids.items() if rows}


def rows_of(cells: Iterable[Iterable[object]], name: str, first: int = 1) -> list[Row]:
    """The typed cells of a sheet or data frame, as the text that a CSV file of them would hold."""
    return _kept(enumerate((list(map(_text, row)) for row in cells), first), name)


def _text(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else "" if cell is None else str(cell)


def decode(data: bytes, name: str) -> str:
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ThetaboardError(f"{name}, line {line}: this is not UTF-8 text. Save the file as UTF-8.") from None


def check_size(rows: int, cells: int, name: str) -> None:
    if rows > MAX_ROWS or cells > MAX_CELLS:
        raise ThetaboardError(f"{name} is past the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells.")


def _kept(rows: Iterable[Row], name: str) -> list[Row]:
    kept, count = [], 0
    for line, cells in rows:
        if (count := count + len(cells)) > MAX_CELLS or line > MAX_ROWS:
            check_size(line, count, name)
        joined = "".join(cells := list(map(str.strip, cells)))
        if len(joined) > MAX_CELL_LENGTH or _MARKUP.search(joined):
            cells = [cell[:MAX_CELL_LENGTH] for cell in cells]
            joined = "".join(cells := [_plain(cell) if _MARKUP.search(cell) else cell for cell in cells])
        if joined and not _NOT_A_ROW.fullmatch(joined):
            kept.append((line, cells))
    return kept


def _text_rows(text: str, name: str) -> Iterable[Row]:
    separator = max("\t;,|", key=lambda candidate: _longest_split_run(text[:100_000], candidate))
    check_size(text.count("\n"), text.count(separator), name)
    # An open quote swallows the rest of the file, and with it this last line.
    reader = csv.reader(chain(io.StringIO(text, newline=""), [_END]), delimiter=separator, skipinitialspace=True)
    line = 1
    with suppress(csv.Error):
        for cells in reader:
            if cells == [_END]:
                return
            if cells and cells[-1].endswith(_END):
                break
            yield line, cells
            line = reader.line_num + 1
    raise ThetaboardError(f"{name}, line {line}: a cell is too long or never ends. Is a closing quote missing?")


def _longest_split_run(sample: str, separator: str) -> int:
    """The true separator also splits the header, which a decimal comma does not."""
    lines = islice(filter(str.strip, io.StringIO(sample, newline="")), 200)
    splits = (len(cells) > 1 for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True))
    return max((len(list(run)) for split, run in groupby(splits) if split), default=0)


def _json_grids(text: str, name: str) -> dict[str, list[Row]]:
    """Records in a list, one to a line, in an object's lists, or by name. A record's number stands for its line."""
    try:
        value = json.loads(re.sub(r"\}\s*\n\{", "},{", f"[{text}]") if re.match(r"\{.*\}\s*\n\{", text) else text)
    except (ValueError, RecursionError) as error:
        raise ThetaboardError(f"{name} is not valid JSON: {error}.") from None
    lists, grids = {"": value} if isinstance(value, list) else value, {}
    if all(isinstance(each, dict) for each in lists.values()):
        lists = {"": [{"": key} | each for key, each in value.items()]}
    elif not any(isinstance(each, list) for each in lists.values()):
        lists = {"": [value]}
    for title, records in lists.items():
        if isinstance(records, list) and all(isinstance(record, dict) for record in records):
            flat = [dict(_fields(record)) for record in records]
            header = list(dict.fromkeys(chain.from_iterable(flat)))
            grids[title] = rows_of(chain([header], (map(record.get, header) for record in flat)), name, first=0)
    return grids


def _fields(record: dict[str, Any], path: str = "") -> Iterable[tuple[str, object]]:
    for key, value in record.items():
        if isinstance(value, dict) and len(path) < 200:
            yield from _fields(value, path if key in ("scores", "results") else f"{path}{key}.")
        else:
            yield path + key, "…" if isinstance(value, list) else value


def _markdown_grids(text: str, name: str) -> dict[str, list[Row]]:
    """Each table is titled by the heading above it."""
    if len(text) > MAX_MARKDOWN:
        raise ThetaboardError(f"{name} is past the limit of {MAX_MARKDOWN:,} characters for Markdown. Save it as CSV.")
    grids, title = dict[str, list[Row]](), "Table"
    for token, following in pairwise(_markdown(inline=False).parse(text)):
        if token.type == "heading_open":
            title = _plain(following.content)
        elif token.type == "table_open":
            rows = grids[f"{title} {len(grids) + 1}" if title in grids else title] = []
        elif token.type == "tr_open":
            rows.append((token.map[0] + 1, []))
        elif token.type in ("th_open", "td_open"):
            rows[-1][1].append(_plain(following.content[:MAX_CELL_LENGTH]))
    return {title: _kept(rows, name) for title, rows in grids.items()}


@cache
def _markdown(inline: bool) -> Any:
    from markdown_it import MarkdownIt

    return MarkdownIt().enable(["table", "strikethrough"]).disable([] if inline else "inline")


def _plain(cell: str) -> str:
    """What a reader sees of a cell's Markdown and HTML. No name has so many marks that parsing them is slow."""
    if not 0 < len(re.findall(r"[<\[*_`&\\]", cell)) <= 60:
        return cell
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(_markdown(inline=True).renderInline(cell))
    # Joined to a score, a raised digit would change it.
    for node in page.css("br, sup, sub"):
        node.replace_with(f" ({node.text()})" if node.text() else " ")
    return " ".join(page.text().split())
