import io

import msgspec
import openpyxl
import pytest

from tests.sources.mirrors import as_bytes, codes, read, refused, reply
from thetaboard import sources
from thetaboard.reread.rows import row_fault
from thetaboard.sources.options import OwnSource, SourceOptions
from thetaboard.values.reasons import Refusal, ThetaboardError

BENCHMARK = {"id": "sql", "name": "SQL", "column": "score", "unit": "percent"}
CODING = {"domain": "coding", "family": "sql"}


def declare(benchmark=None, **changes):
    source = {"id": "lab", "evaluator": "Lab", "table": "results.csv", "terms": "open"}
    return msgspec.convert(source | {"benchmarks": [BENCHMARK | (benchmark or {})]} | changes, OwnSource)


def read_table(folder, content, benchmark=None, **changes):
    (folder / "results.csv").write_bytes(as_bytes(content))
    return read(sources.readers({}, [declare(benchmark, **changes)], folder)[-1], folder)


def workbook(*rows):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(data)
    return data.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        "model,score\nWren 1,71.5\n模型,8\n",
        "\ufeffResults, spring\r\n\r\n MODEL ;Score\r\nWren 1;71,5 %\r\n;\r\n模型;8\r\nLark;–\r\n",
        "model\tscore\nWren 1\t71.5\n模型\t8\nLark\tN/A\n".encode("utf-16"),
        workbook(["Our results"], ["Model", "Score"], ["Wren 1", 71.5], ["模型", 8]),
        'model,score\n"\x1b[32mWren\n1\x1b[0m",71.5\n模型\u200b,8\nTotal,179.5\n',
    ],
    ids=["clean", "European", "UTF-16 tabs", "XLSX", "pasted"],
)
def test_a_table_as_people_save_it_gives_the_clean_result(tmp_path, content):
    snapshot = read_table(tmp_path, content)
    assert [(run.name, run.score) for run in snapshot.runs] == [("Wren 1", 0.715), ("模型", 0.08)]
    assert str(tmp_path) not in str(snapshot)
    assert not snapshot.notices


def test_a_long_table_is_split_by_where_and_an_empty_benchmark_is_reported(tmp_path):
    benchmarks = [BENCHMARK | {"id": test, "where": {"test": test}} for test in ("a", "b", "c")]
    snapshot = read_table(tmp_path, "model,test,score\nWren,a,10\nWren,Ｂ.,20\nWren,z,30\n", benchmarks=benchmarks)
    assert [(run.benchmark, run.score) for run in snapshot.runs] == [("a", 0.1), ("b", 0.2)]
    assert codes(snapshot) == ["source-no-rows"]


def test_an_unknown_setting_gets_no_default(tmp_path):
    table = "model,effort,score\nWren,Extra High,30\nWren,,20\nWren,turbo,10\nWren,None,5\n"
    runs = read_table(tmp_path, table, setting_column="effort").runs
    assert [(run.setting, bool(run.excluded)) for run in runs] == [
        ("xhigh", False),
        (None, False),
        (None, True),
        ("none", False),
    ]


@pytest.mark.parametrize(
    ("table", "unit", "code", "text"),
    [
        ("model,score\na,0.7\nb,0.6\nc,0.5\nd,0.4\ne,0.3\n", "percent", "source-table", "no score is above 1"),
        ("model,score\nWren,70\n", "fraction", "source-out-of-range", "70"),
        ("model,score\nWren,70\nWren,71\n", "percent", "source-table", r"70 \(line 2\), 71 \(line 3\)"),
        ("model,score,Score\nWren,70,71\n", "percent", "source-column-twice", "score"),
        ("model,accuracy\nWren,70\n", "percent", "source-lacks", "score"),
        ("model,score\nWren,70 / 71\n", "percent", "source-no-number", "Wren"),
        ('model,score\n"Wren,70\n', "percent", "source-table", "closing quote"),
        ("<!doctype html>Sign in", "percent", "source-web-page", "web page"),
    ],
)
def test_an_ambiguous_table_is_refused_with_its_cause(tmp_path, table, unit, code, text):
    with refused(code, text):
        read_table(tmp_path, table, {"unit": unit})


@pytest.mark.parametrize(
    ("cell", "unit", "score"),
    [("0.5%", "percent", 0.005), ("0.5%", "fraction", 0.005), ("70* ± 2", "percent", 0.7), ("1210", "rating", 1210)],
)
def test_a_cell_is_read_as_in_any_table_and_its_repeat_counts_once(tmp_path, cell, unit, score):
    snapshot = read_table(tmp_path, f"model,score\nWren,{cell}\nWren,{cell}\n", {"unit": unit})
    assert [(run.score, row_fault(run, *snapshot.definitions)) for run in snapshot.runs] == [(score, None)]


def test_a_faulty_row_costs_only_itself(tmp_path):
    snapshot = read_table(tmp_path, "model,score\na,70\nb,0.6\nc,70,5\nd,good\n")
    assert [(run.name, run.excluded and run.excluded.code) for run in snapshot.runs] == [
        ("a", None),
        ("b", "run-odd-unit"),
    ]
    assert snapshot.notices[0].values["count"] == 2


@pytest.mark.parametrize("page", [None, "https://lab.example/results"])
def test_only_the_declared_columns_and_the_page_are_kept(serve, tmp_path, page):
    server = serve(reply("model,run_by,score\nWren,sesame@lab.example,70\n"))
    reader = sources.readers({}, [declare(table=f"{server.url}/d/sesame/t?key=sesame", page=page)], tmp_path)[-1]
    snapshot = read(reader, tmp_path)
    assert server.requests[0].path == "/d/sesame/t?key=sesame"
    assert snapshot.runs[0].row == {"model": "Wren", "score": "70"}
    assert snapshot.runs[0].origin.url == reader.source.page == (page or "")
    assert "sesame" not in f"{snapshot} {reader.source}"


@pytest.mark.parametrize(
    ("table", "answer"),
    [
        ("{}/sesame", reply(status=404)),
        ("{}/sesame", reply(Content_Length=10**9)),
        ("{}/sesame", reply(status=302, Location="/sesame")),
        ("https://lab.example/sesame", reply()),
        ("https://[sesame]/t.csv", reply()),
        ("htps://lab.example/sesame", reply()),
    ],
    ids=["missing", "too large", "redirected", "not mirrored", "malformed", "mistyped"],
)
def test_no_failure_quotes_the_tables_address(serve, tmp_path, table, answer):
    reader = sources.readers({}, [declare(table=table.format(serve(answer).url))], tmp_path)[-1]
    with pytest.raises(Refusal, match="lab table") as raised:
        read(reader, tmp_path)
    assert "sesame" not in repr(raised.value.reason)


@pytest.mark.parametrize(
    ("benchmark", "source", "message"),
    [
        ({"si_iq": CODING}, {"terms": "unlicensed"}, "openly licensed"),
        ({"si_iq": CODING | {"domain": "research"}}, {}, "not one of knowledge"),
        ({"chance": 0.5, "ceiling": 0.5}, {}, "below"),
        ({"id": "../sql"}, {}, "id"),
        ({"colum": "x"}, {}, "unknown field"),
        ({}, {"page": "javascript:alert(1)"}, "page"),
    ],
)
def test_a_wrong_declaration_is_refused_on_load(benchmark, source, message):
    with pytest.raises(msgspec.ValidationError, match=message):
        declare(benchmark, **source)


@pytest.mark.parametrize("clash", [{"id": "epoch"}, {"benchmark": {"id": "aider-polyglot"}}])
def test_an_id_cannot_be_taken_twice(tmp_path, clash):
    with pytest.raises(ThetaboardError, match="already in use"):
        sources.readers({}, [declare(**clash)], tmp_path)


def test_an_own_source_can_be_switched_off(tmp_path):
    assert sources.readers({"lab": SourceOptions(enabled=False)}, [declare()], tmp_path)[-1].off
