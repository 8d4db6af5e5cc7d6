import json

import pytest

from tests.sources.mirrors import as_bytes, codes, failures, reader_of, refused

USUAL = "loop_truncated_tools_agent"


def entry(harnesses=(USUAL,), **model):
    results = [{"harness": harness, "score": 40.5 + n, "error": 4} for n, harness in enumerate(harnesses)]
    scores = [{"pass": "mean-score", "score": 90}, {"pass": "pass-1", "score": 1, "harnessScores": results}]
    return {"model": {"modelName": "Wren 1", "effort": "XHigh"} | model, "nSamples": 960, "passScores": scores}


def board(*entries, id="apex-agents", link="https://example.org/apex-agents-v1.1"):
    return {"benchmarkId": id, "dataLink": link, "globalLeaderboard": list(entries or [entry()])}


def read(mirror, *contents):
    for n, content in enumerate(contents):
        (mirror.folder / f"saved {n}").write_bytes(as_bytes(content))
    return mirror.read("mercor", files=tuple(f"saved {n}" for n in range(len(contents))))


def test_it_is_off_until_a_file_is_supplied(tmp_path):
    assert reader_of("mercor", tmp_path).off.code == "source-needs-files"


NEXT_DATA = json.dumps({"props": {"pageProps": {"benchmark": board()}}})


@pytest.mark.parametrize(
    "saved", [board(), "\ufeff" + NEXT_DATA, f'<html><script id="__NEXT_DATA__">{NEXT_DATA}</script>'], ids=range(3)
)
def test_the_page_and_its_json_give_pass_at_one_with_no_standard_error(mirror, saved):
    (run,) = read(mirror, saved).runs
    assert (run.benchmark, run.score, run.stderr, run.setting) == ("mercor-apex-agents-v1-1", 0.405, None, "xhigh")
    assert "saved" not in str(run.origin)


def test_each_harness_is_a_run(mirror):
    runs = read(mirror, board(entry(["react_toolbelt_agent", USUAL]))).runs
    assert [(run.score, run.common_harness) for run in runs] == [(0.405, False), (0.415, True)]


def test_pro_among_the_descriptors_is_part_of_the_name(mirror):
    entries = entry(descriptors=["Max", "Pro"]), entry(modelName="Wren 1 Pro", descriptors=["Pro"])
    assert [run.name for run in read(mirror, board(*entries)).runs] == ["Wren 1 Pro"] * 2


def test_editions_never_share_a_ruler(mirror):
    links = [f"https://example.org/apex-agents{end}" for end in ("", "-v1.1", "-v2.0")]
    table = "Model version,Pass@1 score,Name,Pass@1 Standard Error\nwren-1_unknown,0.3,Wren 1 (High),3.6\n"
    snapshot = read(mirror, *(board(link=link) for link in links), table)
    assert [id.removeprefix("mercor-apex-agents-") for id in snapshot.rows] == ["v1", "v1-1", "v2", "epoch"]
    assert len({each.domain_weighted for each in snapshot.definitions}) == 1
    assert codes(snapshot) == ["source-new-version"]
    assert (snapshot.runs[-1].score, snapshot.runs[-1].setting, snapshot.runs[-1].stderr) == (0.3, "high", None)


def test_apex_swe_is_coding(mirror):
    snapshot = read(mirror, board(entry(["terminus-2"]), id="apex-swe", link=None))
    assert (snapshot.definitions[0].domain_weighted.domain, snapshot.runs[0].common_harness) == ("coding", True)


@pytest.mark.parametrize(
    ("contents", "code"),
    [
        ([board(link=None)], "source-lacks"),
        ([board(id="apex-accounting")], "source-format"),
        ([board(), board()], "source-same-board"),
        (["<html>Sign in"], "source-lacks"),
        ([{"props": {"pageProps": {"leaderboardDict": {}}}}], "source-lacks"),
    ],
)
def test_a_file_that_is_not_clearly_one_board_is_refused(mirror, contents, code):
    with refused(code):
        read(mirror, *contents)


@pytest.mark.parametrize("damaged", ["", "Sign in", "<html>Sign in", board() | {"globalLeaderboard": []}], ids=range(4))
def test_an_unreadable_file_costs_only_the_board_that_it_held(mirror, damaged):
    swe = board(id="apex-swe", link=None)
    read(mirror, board(), swe)
    snapshot = read(mirror, damaged, swe)
    assert (list(failures(snapshot)), list(snapshot.rows)) == (["mercor-apex-agents-v1-1"], ["mercor-apex-swe-v1"])


def test_an_unreadable_entry_costs_only_itself(mirror):
    snapshot = read(mirror, board(entry(), {"model": None}, "text"))
    assert (len(snapshot.runs), snapshot.rows) == (1, {"mercor-apex-agents-v1-1": 3})


def test_a_missing_file_is_named_without_its_folder(mirror):
    with refused("source-file", r"^absent\.html cannot be read"):
        mirror.read("mercor", files=(str(mirror.folder / "absent.html"),))
