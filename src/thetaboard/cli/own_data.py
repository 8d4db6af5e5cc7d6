"""The commands that take a user's own table or results."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from thetaboard.cli.boards import print_board
from thetaboard.cli.forecasts import print_accuracy, print_forecasts
from thetaboard.cli.options import json_option, method_option, now_option, unused_folder_option, workspace_option
from thetaboard.cli.output import emit, progress, say
from thetaboard.cli.placements import print_placement

if TYPE_CHECKING:
    from thetaboard.api.workspace import Workspace
    from thetaboard.tables.reader import OwnTable

ANY_SIZE = """\
These work on a table of any size:
  thetaboard forecast --table "{table}"     fills its empty cells
  thetaboard place "{table}" --model NAME   puts one of its models on the public scale"""

table_option = click.option(
    "--table",
    type=click.Path(path_type=Path),
    metavar="TABLE",
    help="Use this file or folder instead of the workspace.",
)


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    units = click.Choice(["percent", "fraction", "per-benchmark"], case_sensitive=False)
    command = click.option(
        "--ignore", multiple=True, metavar="NAME", help="Leave out a column, benchmark or task. May be repeated."
    )(command)
    command = click.option("--sheet", metavar="NAME", help="The sheet of a workbook that holds the results.")(command)
    return click.option("--unit", type=units, help="What scores with no % sign are, if they do not show it.")(command)


@click.command()
@click.argument("table", type=click.Path(path_type=Path))
@method_option
@now_option
@click.option(
    "--csv", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE", help="Also write the board as CSV."
)
@click.option(
    "--site", type=click.Path(file_okay=False, path_type=Path), metavar="DIR", help="Also write a browsable site."
)
@reading_options
@json_option
@unused_folder_option
def score(
    table: Path,
    method: str,
    now: datetime | None,
    csv: Path | None,
    site: Path | None,
    as_json: bool,
    **reading: Any,
) -> None:
    """Calibrate and score your own table.

    TABLE is a CSV, TSV or XLSX file, with the columns model, benchmark and score or with a row per model; or a folder
    with results.csv and, optionally, benchmarks.csv and models.csv. No workspace is needed.

    \b
    Examples:
      thetaboard score results.csv
      thetaboard score scores.xlsx --method domain-weighted --csv board.csv
      thetaboard score my-folder --site my-site
    """
    from thetaboard.api import tables
    from thetaboard.values.reasons import Refusal, ThetaboardError

    own = tables.read_table(table, **reading)
    try:
        board = tables.score(own, method, now)
    except Refusal as refusal:
        raise ThetaboardError(f"{refusal}\n{ANY_SIZE.format(table=table)}") from refusal
    if site:
        with progress("Building the site"):
            tables.table_site(own, site, now)
    if csv:
        tables.save_csv(board, csv, own)
    emit(board, as_json, print_board)
    for written in filter(None, (csv, site and site / "index.html")):
        say(f"Wrote {written}", err=True)


@click.command()
@click.argument("model", required=False)
@table_option
@reading_options
@json_option
@workspace_option
def forecast(workspace: Workspace, model: str | None, table: Path | None, as_json: bool, **reading: Any) -> None:
    """Forecast the scores that nobody has measured.

    Each comes with a 90% interval. Without MODEL, every empty cell is forecast.

    \b
    Examples:
      thetaboard forecast "GPT-5 mini"
      thetaboard forecast --table results.csv --json
    """
    if model and not table and Path(model).suffix.lower() in (".csv", ".tsv", ".xlsx"):
        raise click.UsageError(f'To forecast a table of your own, write --table "{model}".')
    own = _read(table, reading)
    with progress("Forecasting"):
        if own:
            from thetaboard.api.tables import forecast_table

            forecasts = forecast_table(own, model)
        else:
            forecasts = workspace.forecast(model)
    emit(forecasts, as_json, print_forecasts)


@click.command()
@table_option
@reading_options
@json_option
@workspace_option
def backtest(workspace: Workspace, table: Path | None, as_json: bool, **reading: Any) -> None:
    """Measure forecasts and indices on held-out results.

    A folder's folds.csv and newcomers.csv say which results to hold out. Otherwise they are drawn by a fixed rule.

    \b
    Examples:
      thetaboard backtest
      thetaboard backtest --table my-folder --json
    """
    own = _read(table, reading)
    with progress("Holding out results and refitting"):
        if own:
            from thetaboard.api.tables import backtest_table

            accuracy = backtest_table(own)
        else:
            accuracy = workspace.backtest()
    emit(accuracy, as_json, print_accuracy)


@click.command()
@click.argument("inputs", nargs=-1, required=True, metavar="FILE_OR_RESULT...")
@click.option("--name", help="What to call the model. Default: its name in the files.")
@click.option("--model", metavar="NAME", help="The model to take, if the files hold several.")
@click.option("--same-model", is_flag=True, help="The files name one model in different ways.")
@click.option(
    "--filter", "answer_filter", metavar="NAME", help="The answer filter or scorer to take, if a task has several."
)
@reading_options
@json_option
@workspace_option
def place(workspace: Workspace, inputs: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Put your own model on the public scales.

    Give results as BENCHMARK=SCORE, in a table, or as the files or log folders of Inspect, lm-evaluation-harness,
    lighteval or Every Eval Ever. Nothing is stored or sent anywhere.

    \b
    Examples:
      thetaboard place gpqa-diamond=71% math-level-5=88% --name "Our model"
      thetaboard place logs/ simpleqa-verified=0.31
      thetaboard place scores.csv --model run-7 --json
    """
    with progress("Placing"):
        placement = workspace.place(*inputs, **options)
    emit(placement, as_json, print_placement)


def _read(table: Path | None, reading: dict[str, Any]) -> OwnTable | None:
    """Forecasts and backtests have no place for assumptions, so those go to standard error."""
    if table is None:
        if given := [option for option, value in reading.items() if value]:
            raise click.UsageError(f"--{given[0]} describes a table, so it needs --table.")
        return None
    from thetaboard.api.tables import read_table

    own = read_table(table, **reading)
    for assumption in own.assumptions:
        say(assumption, err=True)
    return own
