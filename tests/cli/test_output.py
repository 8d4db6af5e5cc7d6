import subprocess

import pytest

from thetaboard.cli import output

WHY = "The score changed by 12.3 points, which is more than this benchmark's guard lets through unchecked."
ARGUMENTS = ["review", "release", "Orla 5 (thinking preview)", "a-benchmark-with-a-long-id", "--source", "north"]
COMMAND = "thetaboard review release 'Orla 5 (thinking preview)' a-benchmark-with-a-long-id --source north"
HELD = ("Model", ">Held", "Why", "Next"), [("Orla 5", "66.0%", WHY, COMMAND), ("Noor 4", "7.0%", None, None)]


def terminal(monkeypatch, width):
    """With no width, a pipe."""
    if width:
        monkeypatch.setenv("COLUMNS", str(width))
    monkeypatch.setattr(output, "on_terminal", lambda err: width is not None)


@pytest.fixture
def printed(capsys, monkeypatch):
    def lines(width, write, *arguments):
        terminal(monkeypatch, width)
        write(*arguments)
        return capsys.readouterr().out.splitlines()

    return lines


def test_a_pipe_gets_the_width_that_columns_asks_for(printed, monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    assert max(map(len, printed(None, output.table, *HELD))) <= 60


def test_a_pipe_gets_one_line_for_each_row(printed):
    header, _, first, second = printed(None, output.table, *HELD)
    assert header.split() == ["Model", "Held", "Why", "Next"]
    assert first == f"Orla 5  66.0%  {WHY}  {COMMAND}"
    assert second == "Noor 4   7.0%"


@pytest.mark.parametrize("width", [40, 60, 80, 120])
@pytest.mark.parametrize("columns", [3, 4])
def test_a_terminal_gets_every_word_within_its_width(printed, width, columns):
    lines = printed(width, output.table, HELD[0][:columns], [row[:columns] for row in HELD[1]])
    assert max(map(len, lines)) <= width
    assert {*WHY.split(), "66.0%", "7.0%"} <= set(" ".join(lines).split())


@pytest.mark.parametrize("width", [40, 60, 80])
@pytest.mark.parametrize("write", [lambda: output.table(HELD[0], HELD[1][:1]), lambda: output.say(f"Next: {COMMAND}")])
def test_a_long_command_still_runs_when_it_is_copied(printed, width, write):
    shown = "\n".join(printed(width, write))
    script = f'thetaboard() {{ printf "%s\\n" "$@"; }}\n{shown[shown.index("thetaboard") :]}'
    assert subprocess.check_output(["bash", "-c", script], text=True).splitlines() == ARGUMENTS


def test_a_command_within_a_sentence_stays_on_one_line(printed):
    lines = printed(40, output.say, "Names are waiting: settle one with `thetaboard review add NAME`.")
    assert lines[1] == "`thetaboard review add NAME`."


@pytest.mark.parametrize("length", [35, 55, 120])
def test_a_path_is_never_broken(printed, length):
    path = "/tmp/" + "a-b/" * (length // 4)
    assert any(path in line for line in printed(80, output.say, f"{WHY} {path} {WHY}"))
    rows = [("north", WHY, f"Cannot read {path} today.")]
    assert any(path in line for line in printed(80, output.table, ("Source", "Why", "Cause"), rows))


def test_the_name_stays_beside_its_numbers_and_brackets_stay_text(printed):
    lines = printed(42, output.table, (">Rank", "Model", ">Professional"), [(1, "[b]Orla 5 235B A22B Thinking", 70.1)])
    assert lines[2].split() == ["1", "[b]Orla", "5", "235B", "A22B", "70.1"]
    assert max(map(len, lines)) <= 42


@pytest.mark.parametrize("width", range(20, 70, 7))
def test_a_number_is_never_cut(printed, width):
    rows = [(104, "Orla-5-235B-A22B-Thinking (July)", "112-119", 13.8, "Birch Labs of the North")]
    lines = printed(width, output.table, (">Rank", "Model", ">90% interval", ">Mean move", "Developer"), rows)
    assert {"104", "112-119", "13.8"} <= set(" ".join(lines).split())
    assert max(map(len, lines)) <= max(width, 44)


def test_wide_characters_keep_columns_aligned(printed):
    assert printed(80, output.table, ("Model", ">N"), [("模型", 1), ("Orla", 2)])[2:] == ["模型   1", "Orla   2"]


def test_no_command_prints_past_80_columns(run, world, monkeypatch):
    world.scores["test-0"]["Orla 5"] += 0.15
    world.scores["test-1"]["A model that no catalogue has ever heard of, with a very long name"] = 0.5
    world.update()
    terminal(monkeypatch, 80)
    outputs = [
        *(run(command) for command in ("status", "review", "board", "forecast", "backtest")),
        run("review", "log"),
        run("board", "--method", "domain-weighted", "--all"),
        run("show", "Orla 5"),
        run("compare", "Orla 5", "Noor 4"),
        run("show", "Orla 55", code=1),
    ]
    assert [line for text in outputs for line in text.splitlines() if len(line) > 80] == []
