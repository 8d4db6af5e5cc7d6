"""The `place` command."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from thetaboard.cli.forecasts import percent_range
from thetaboard.cli.options import json_option, reading_options, workspace_option
from thetaboard.cli.output import DEMO_NOTE, emit, percent, plain, progress, say, sentences, table

if TYPE_CHECKING:
    from thetaboard.api.workspace import Workspace
    from thetaboard.methods.interface import Method
    from thetaboard.placement.outcome import Neighbour, Placement
    from thetaboard.values.boards import BoardModel, Bounded

NEXT_SHOWN = 3


@click.command()
@click.argument("inputs", nargs=-1, required=True, metavar="FILE_OR_RESULT...")
@click.option("--name", help="What to call the model. Default: its name in the files.")
@click.option("--model", metavar="NAME", help="The model to take, if the files hold several.")
@click.option("--same-model", is_flag=True, help="The files are of one model, whatever names and efforts they state.")
@click.option(
    "--filter", "answer_filter", metavar="NAME", help="The answer filter or scorer to take, if a task has several."
)
@reading_options
@json_option
@workspace_option
def place(workspace: Workspace, inputs: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Put your own model on the public scales.

    Give results as BENCHMARK=SCORE, in a table, or as the files or log folders of Inspect, lm-evaluation-harness,
    lighteval, EvalScope or Every Eval Ever. Nothing is stored or sent anywhere.

    \b
    Examples:
      thetaboard place gpqa-diamond=71% math-level-5=88% --name "Our model"
      thetaboard place logs/ simpleqa-verified=0.31
      thetaboard place scores.csv --model run-7 --json
    """
    with progress("Placing"):
        placement = workspace.place(*inputs, **options)
    emit(placement, as_json, print_placement)


def print_placement(placement: Placement) -> None:
    from thetaboard.methods.registry import METHODS

    if placement.simulated:
        say(DEMO_NOTE, bold=True)
    say(f"{placement.name}: self-reported, so it has no rank", bold=True)
    for key in placement.neighbours:
        say(f"{METHODS[key].title}: {_score(METHODS[key], placement.scored.get(key) or placement.bounded.get(key))}")
    for warning in (*(each.reason for each in placement.disagreements), *placement.warnings):
        say(f"Warning: {warning}", bold=True)
    _print_inputs(placement)
    for key, model in placement.scored.items():
        _print_neighbours(placement.neighbours[key], placement.name, model.score, METHODS[key].title)
    _print_next(placement)
    names = placement.benchmark_names
    rows = [
        (names[each.benchmark], each.benchmark, percent(each.score), percent_range(each))
        for each in placement.forecasts
    ]
    table(("Benchmark", "Id", ">Forecast", ">90% interval"), rows, "Forecasts (not measurements)")


def _score(method: Method, model: BoardModel | Bounded | None) -> str:
    from thetaboard.views.boards import figure

    if model is None:
        return "no score, since no result is on one of its benchmarks"
    shown = figure(method.display, model)
    if shown.bound:
        return f"no score, only a bound: {plain(shown.text)}. {sentences(model.reasons)}"
    interval = f", 90% interval {plain(shown.span)}" if shown.span else ""
    return f"{plain(shown.text)}{interval} (results: {len(model.results)})"


def _print_inputs(placement: Placement) -> None:
    rows = [(each.benchmark, percent(each.score), each.task, each.filter, each.origin) for each in placement.results]
    table(("Benchmark", ">Score", "Given as", "Filter", "From"), rows, "Results used")
    for result in placement.results:
        for note in result.notes:
            say(f"{result.task}: {note}")
    for assumption in placement.assumptions:
        say(assumption)
    left_out = [(each.task, sentences(each.reasons), each.origin) for each in placement.left_out]
    table(("Task", "Why", "From"), left_out, "Left out")


def _print_neighbours(neighbours: Sequence[Neighbour], name: str, score: float, scale: str) -> None:
    models = [(each.score, str(each.rank or ""), each.name) for each in neighbours] + [(score, "->", name)]
    rows = [(rank, name, f"{score:.1f}") for score, rank, name in sorted(models, key=lambda model: -model[0])]
    table((">Rank", "Model", f">{scale}"), rows, f"Neighbours: {scale}")


def _print_next(placement: Placement) -> None:
    """The best few, and the best that a harness can run, since many benchmarks keep their questions private."""
    runnable = next((each for each in placement.next_benchmarks if each.tasks), None)
    shown = dict.fromkeys(filter(None, (*placement.next_benchmarks[:NEXT_SHOWN], runnable)))
    now = f", now {placement.si_iq.high - placement.si_iq.low:.1f} wide" if placement.si_iq else ""
    rows = [(placement.benchmark_names[each.benchmark], f"{each.width:.1f}", ", ".join(each.tasks)) for each in shown]
    table(("Benchmark", ">Width after", "Harness task"), rows, f"Run next, to narrow the SI-IQ interval most{now}")
