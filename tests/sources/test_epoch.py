import io
import zipfile

import pytest

from tests.sources.mirrors import as_csv, codes, failures, refused
from thetaboard.sources import epoch

URL = "https://epoch.ai/data/benchmark_data.zip"
GPQA = "epoch-gpqa-diamond"
BEST = "Best score (across scorers)"
MODELS = (
    "model_version,model_group,date,display_name,organization,accessibility\n,,,,,\n"
    "wren-1_high,Wren 1,2026-01-02,,Aviary,API access\n"
    "wren-open,Wren Open,,,,Open weights (non-commercial)\n"
    ",Wren Beta,,,,\n"
)


def run(score="0.5", name="wren-1_high", **more):
    return {
        "Model version": name,
        "mean_score": "0.4",
        BEST: score,
        "stderr": "0.02",
        "Started at": "",
        "id": "a",
    } | more


def metadata(**changes):
    row = {"source_file": "gpqa_diamond.csv", "score_column": BEST, "scale": "1.0"}
    return as_csv([row | {"random_baseline": "0.25", "score_ceiling": "1.0"} | changes])


def bundle(*runs, year=2026, **files):
    members = {"model_metadata": MODELS, "benchmark_metadata": metadata(), "gpqa_diamond": as_csv(runs or [run()])}
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, text in (members | files).items():
            if text is not None:
                archive.writestr(zipfile.ZipInfo(f"{name}.csv", (year, 1, 1, 0, 0, 0)), text, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def reported(snapshot):
    """The bundles here lack most of the declared files."""
    return [code for code in codes(snapshot) if code != "source-not-published"]


@pytest.fixture
def read(mirror):
    def read(*runs, **files):
        mirror.put(URL, bundle(*runs, **files))
        return mirror.read("epoch")

    return read


def test_every_run_is_kept_with_its_row_and_the_best_score_column(read):
    rows = [run("0.7", notes='two\n"lines"'), run("0.6", notes=""), run("0.093", "wren-1_low", notes="")]
    snapshot = read(*rows)
    assert [(each.score, each.row) for each in snapshot.runs] == list(zip([0.7, 0.6, 0.093], rows, strict=True))


def test_rows_without_a_name_or_score_are_counted_but_not_kept(read):
    snapshot = read(run(), run(""), run(name=""))
    assert (len(snapshot.runs), snapshot.rows) == (1, {"epoch-gpqa-diamond": 3})


@pytest.mark.parametrize(("given", "kept"), [("0.02", 0.02), ("0.0", None), ("", None), ("nan", None), ("7", None)])
def test_only_an_informative_standard_error_is_kept(read, given, kept):
    assert read(run(stderr=given)).runs[0].stderr == kept


@pytest.mark.parametrize("score", ["0", "1"])
def test_scores_at_the_ends_of_the_range_count(read, score):
    assert read(run(score)).runs[0].score == float(score)


@pytest.mark.parametrize(
    ("score", "code"),
    [("1.001", "source-out-of-range"), ("-0.001", "source-out-of-range")]
    + [(text, "source-no-number") for text in ("NaN", "inf", "1e999", "high")],
)
def test_an_impossible_score_is_skipped_counted_and_reported_by_name(read, score, code):
    snapshot = read(run(), run(score, "wren-2"))
    assert (len(snapshot.runs), snapshot.rows, snapshot.failed) == (1, {GPQA: 2}, {})
    assert reported(snapshot) == ["source-rows-skipped", code]
    assert "GPQA Diamond: wren-2" in str(snapshot.notices[1])


def test_a_row_with_a_cell_too_many_or_an_endless_name_is_not_read(read):
    snapshot = read(gpqa_diamond=as_csv([run(), run(name="w" * 5000)]) + "wren,2,0.4,0.5,0.02,,a\r\n")
    assert (len(snapshot.runs), snapshot.rows) == (1, {GPQA: 3})


def test_many_bad_rows_make_few_notices(read):
    snapshot = read(run(), *[run("NaN")] * 100)
    assert (len(reported(snapshot)), snapshot.notices[0].values["count"]) == (6, 100)


def test_when_the_unit_changes_the_scores_that_stay_in_range_are_not_believed(read):
    assert failures(read(run("71"), run("55"), run("0.9"), run("0"), run("0"))) == {GPQA: "source-out-of-range"}


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("", "source-truncated"),
        (as_csv([run()]).splitlines(keepends=True)[0], "source-empty"),
        (as_csv([run("")]), "source-no-scores"),
        ("<html>", "source-web-page"),
        (b"\xff\xfe", "source-format"),
        (as_csv([{"Model version": "wren-1", BEST: "0.5", "Source": "the developer"}]), "source-lacks"),
    ],
    ids=["empty", "header only", "blanks", "page", "not text", "collected from others"],
)
def test_an_unreadable_file_costs_only_its_benchmark(read, text, code):
    snapshot = read(gpqa_diamond=text, chess_puzzles=as_csv([run()]))
    assert failures(snapshot) == {GPQA: code}
    assert [each.id for each in snapshot.definitions] == list(snapshot.rows) == ["epoch-chess-puzzles"]
    assert len(snapshot.versions) == 3


def test_a_retired_file_is_reported_and_absent(read):
    snapshot = read(gpqa_diamond=None)
    assert (snapshot.rows, snapshot.failed, len(snapshot.versions)) == ({}, {}, 3)
    assert "GPQA Diamond cannot be found at its address." in map(str, snapshot.notices)


@pytest.mark.parametrize("text", [None, "", MODELS.splitlines(keepends=True)[0], "a,b\n1,2\n"])
def test_an_unreadable_catalogue_costs_no_result(read, text):
    snapshot = read(model_metadata=text)
    assert (list(snapshot.failed), snapshot.versions, len(snapshot.runs)) == (["models"], (), 1)


def test_an_unreadable_catalogue_row_costs_only_itself(read):
    snapshot = read(model_metadata=MODELS + "lark,Lark\nlark,Lark, 2,2026-01-02,,Aviary,API access\n")
    assert (len(snapshot.versions), reported(snapshot)[1:]) == (3, ["source-bad-row"] * 2)


@pytest.mark.parametrize("text", [None, "", "a,b\n1,2\n"])
def test_without_the_metadata_benchmarks_stay_as_declared(read, text):
    snapshot = read(benchmark_metadata=text)
    assert (snapshot.definitions, len(reported(snapshot))) == (read().definitions, 1)


def test_the_source_fails_only_if_nothing_can_be_read(read):
    with refused("source-truncated", "gpqa_diamond"):
        read(gpqa_diamond="", model_metadata="")


def test_only_declared_own_runs_count_and_a_new_file_is_reported(read):
    table = as_csv([run()])
    snapshot = read(hle_external=table, swe_bench_bash=table, spireclimb_sts2_a10=table, origami=table)
    assert list(snapshot.rows) == ["epoch-gpqa-diamond"]
    assert (reported(snapshot), snapshot.notices[-1].values) == (["source-new-file"], {"file": "origami.csv"})


@pytest.mark.parametrize(
    ("id", "by_hand"),
    [("wren-manual-run", True), ("wren-web-app", True), ("manual_wren_frankenstein", False), ("pre-release", False)],
)
def test_a_run_by_hand_is_marked(read, id, by_hand):
    assert read(run(id=id)).runs[0].by_hand == by_hand


def test_the_definition_is_what_the_metadata_states_now(read):
    snapshot = read(benchmark_metadata=metadata(random_baseline="0.2", score_ceiling="0.9", score_column="mean_score"))
    (definition,) = snapshot.definitions
    assert (definition.chance, definition.ceiling, definition.layout.score) == (0.2, 0.9, ("mean_score",))
    assert snapshot.runs[0].score == 0.4


def test_a_file_that_the_metadata_does_not_list_stays_as_declared(read):
    assert read(benchmark_metadata=metadata(source_file="other.csv", random_baseline="0")).definitions[0].chance == 0.25


@pytest.mark.parametrize(("scale", "score", "stderr"), [("0.01", "50", "2"), ("0.1", "5", "0.2")])
def test_the_scale_applies_to_the_error_too(read, scale, score, stderr):
    (kept,) = read(run(score, stderr=stderr), benchmark_metadata=metadata(scale=scale)).runs
    assert (kept.score, kept.stderr) == pytest.approx((0.5, 0.02))


@pytest.mark.parametrize("change", [{"score_column": "absent"}, {"scale": "100"}, {"score_ceiling": "NaN"}])
def test_a_definition_that_its_file_does_not_fit_stops_that_benchmark_alone(read, change):
    snapshot = read(benchmark_metadata=metadata(**change), chess_puzzles=as_csv([run()]))
    assert {each.benchmark for each in snapshot.runs} == {"epoch-chess-puzzles"}
    assert list(snapshot.failed) == [GPQA]


def test_the_catalogue_skips_empty_rows_and_leaves_the_unknown_unknown(read):
    snapshot = read()
    listed = [(each.id, each.open_weights, each.developer) for each in snapshot.versions]
    assert listed == [("wren-1_high", False, "Aviary"), ("wren-open", True, None), ("Wren Beta", None, None)]
    assert not reported(snapshot)


def test_a_rebuilt_zip_or_a_change_in_others_tables_is_no_change(mirror):
    mirror.put(URL, bundle())
    before = mirror.collect("epoch")
    mirror.put(URL, bundle(year=2027, hle_external="new"))
    assert mirror.collect("epoch") == before


@pytest.mark.parametrize(("limit", "member"), [("MAX_BYTES", "chess_puzzles"), ("MAX_UNPACKED", "hle_external")])
def test_a_zip_that_unpacks_past_the_limit_is_refused(read, monkeypatch, limit, member):
    monkeypatch.setattr(epoch, limit, 10_000)
    assert read().runs
    with refused("source-too-large"):
        read(**{member: "0" * 10_000})


def test_a_member_that_understates_its_size_is_refused(mirror):
    size = 1_234_567
    mirror.put(URL, bundle(chess_puzzles="0" * size).replace(size.to_bytes(4, "little"), (9).to_bytes(4, "little")))
    assert "CRC" in str(mirror.read("epoch").failed["epoch-chess-puzzles"])
