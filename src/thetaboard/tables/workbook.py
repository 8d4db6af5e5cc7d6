"""The sheets of an XLSX workbook, after checking that it is safe to load."""

import io
import re
import zipfile
import zlib
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from thetaboard.values.reasons import ThetaboardError

MAX_UNPACKED_BYTES = 200_000_000
_FILLED_CELL = re.compile(rb"""[<:]c\s[^<>]*?\br=["']([A-Za-z]+)(\d{1,12})["'][^<>]*(?<!/)>""")
_TEXT_CELL = re.compile(rb"""t=["']s["'][^<>]*>\s*<(?:\w+:)?v>(\d{1,12})""")


def workbook_cells(data: bytes, name: str, max_cells: int) -> dict[str, list[list[Any]]]:
    """Each visible sheet, from its cell A1."""
    try:
        _check_size(data, name, max_cells)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        return {
            sheet.name: _cells(workbook.get_sheet_by_name(sheet.name, load_merged_cells=True))
            for sheet in workbook.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        }
    except (CalamineError, zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError, ValueError):
        raise ThetaboardError(f"{name} is damaged, or not an XLSX workbook. Save it again, as .xlsx or CSV.") from None


def _cells(sheet: CalamineSheet) -> list[list[Any]]:
    loaded = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = [[cell.value if isinstance(cell, CellError) else cell for cell in row] for row in loaded]
    # A name merged down several rows stands for each of them.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row) and isinstance(rows[top][left], str):
                row[left] = rows[top][left]
    return rows


def _check_size(data: bytes, name: str, max_cells: int) -> None:
    """A sheet is loaded as a full rectangle, and a text once for each cell that holds it, however small the file."""
    too_large = ThetaboardError(f"{name} unpacks to more than the limit of {MAX_UNPACKED_BYTES // 1_000_000} MB.")
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        archive.getinfo("xl/workbook.xml")
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise too_large
        members = [archive.open(member).read(member.file_size + 1) for member in archive.infolist()]
    if sum(map(_rectangle, members)) > max_cells:
        raise ThetaboardError(f"{name} spans more than the limit of {max_cells:,} cells. Delete any far-off cells.")
    texts = (text for xml in members if b"sst" in xml[:1000] for text in re.split(rb"</(?:\w+:)?si>", xml))
    sizes = dict(enumerate(map(len, texts)))
    if sum(sizes.get(int(number), 0) for xml in members for number in _TEXT_CELL.findall(xml)) > MAX_UNPACKED_BYTES:
        raise too_large


def _rectangle(xml: bytes) -> int:
    filled = _FILLED_CELL.findall(xml)
    columns = {letters.upper()[:8] for letters, _ in filled}
    widths = (sum((c - ord("A") + 1) * 26**place for place, c in enumerate(reversed(each))) for each in columns)
    return max(map(int, {row for _, row in filled}), default=0) * max(widths, default=0)
