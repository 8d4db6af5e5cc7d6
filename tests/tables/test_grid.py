import io
import zipfile
from datetime import date

import pytest

from tests.tables.samples import workbook
from thetaboard.tables import grid
from thetaboard.tables.grid import read_grids
from thetaboard.values.reasons import ThetaboardError


def read_grid(data, name):
    return next(iter(read_grids(data, name).values()))


@pytest.mark.parametrize("separator", [",", ";", "\t", ", ", " | "])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_separators_line_ends_and_byte_order_marks_do_not_matter(separator, ending, encoding):
    text = ending.join([separator.join(["model", "score"]), "", separator.join(["通义 é", "0.5"])])
    assert read_grid(text.encode(encoding), "t.csv") == [(1, ["model", "score"]), (3, ["通义 é", "0.5"])]


def test_decimal_commas_are_not_taken_for_the_separator():
    data = b"Scores, 2026\nsorted by name, ascending\nmodel;a;b\nx;0,5;0,6\ny;0,1;0,2\n"
    assert read_grid(data, "t.csv")[-1] == (5, ["y", "0,1", "0,2"])


def test_semicolons_in_notes_are_not_taken_for_the_separator():
    assert read_grid(b"model,note\nx,a; b; c\ny,d; e; f\n", "t.csv")[1] == (2, ["x", "a; b; c"])


def test_line_numbers_count_the_line_breaks_inside_cells():
    assert [line for line, _ in read_grid(b'a,b\n"x\ny",1\nz,2\n', "t.csv")] == [1, 2, 4]


def test_an_open_quote_does_not_swallow_the_rest_of_the_file():
    with pytest.raises(ThetaboardError, match=r"t\.csv, line 2: .*closing quote"):
        read_grid(b'a,b\nx,"1\ny,2\n', "t.csv")


def test_another_encoding_is_named_with_its_line():
    with pytest.raises(ThetaboardError, match=r"line 2: .*UTF-8"):
        read_grid("a,b\né,1\n".encode("cp1252"), "t.csv")


def test_a_workbook_keeps_its_row_numbers_and_gives_text():
    data = workbook(empty=[], scores=[[], ["model", "score", "day"], [4, 0.25, date(2025, 1, 2)], ["x", "#DIV/0!"]])
    assert list(read_grids(data, "t.xlsx")) == ["scores"]
    assert read_grid(data, "t.xlsx")[1:] == [(3, ["4", "0.25", "2025-01-02"]), (4, ["x", "#DIV/0!", ""])]


def test_a_far_off_cell_is_refused_before_the_sheet_is_loaded():
    with pytest.raises(ThetaboardError, match="far-off"):
        read_grid(workbook(scores=[["a"], *[[]] * 2000, {"XFD": 1}]), "t.xlsx")


def test_a_workbook_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("thetaboard.tables.workbook.MAX_UNPACKED_BYTES", 1_000_000)
    file = io.BytesIO(workbook(scores=[["a"]]))
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", b" " * 1_000_000)
    with pytest.raises(ThetaboardError, match="limit of 1 MB"):
        read_grid(file.getvalue(), "t.xlsx")


def test_one_long_text_in_many_cells_counts_towards_the_limit(monkeypatch):
    monkeypatch.setattr("thetaboard.tables.workbook.MAX_UNPACKED_BYTES", 1_000_000)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
        archive.writestr("xl/sharedStrings.xml", f"<sst><si><t>{'x' * 30_000}</t></si></sst>")
        archive.writestr("xl/worksheets/sheet1.xml", '<c r="A1" t="s"><v>0</v></c>' * 40)
    with pytest.raises(ThetaboardError, match="limit of 1 MB"):
        read_grid(file.getvalue(), "t.xlsx")


def test_a_truncated_workbook_is_named():
    with pytest.raises(ThetaboardError, match=r"t\.xlsx is damaged"):
        read_grid(workbook(scores=[["a"]])[:-200], "t.xlsx")


def test_rows_are_read_up_to_the_limit_and_no_further(monkeypatch):
    monkeypatch.setattr(grid, "MAX_ROWS", 3)
    assert len(read_grid(b"a,b\n" * 3, "t.csv")) == 3
    with pytest.raises(ThetaboardError, match="limit of 3 rows"):
        read_grid(b"a,b\n" * 4, "t.csv")
