"""The `board` command, and a board as a terminal table."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING

import click

from thetaboard.cli.options import json_option, method_option, workspace_option
from thetaboard.cli.output import DEMO_NOTE, emit, say, sentences, span, table, terminal_width

if TYPE_CHECKING:
    from thetaboard.api.workspace import Workspace
    from thetaboard.values.boards import Board
    from thetaboard.values.reports import Standing
    from thetaboard.views.boards import BoardView

UNRANKED_SHOWN = 10
ROOMY = 92
"""In a narrower terminal, developers and the full names of domains would leave the models' names too little room."""


@click.command()
@method_option
@click.option("--all", "everything", is_flag=True, help="List every model, with or without a rank.")
@click.option(
    "--as-of",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="DATE",
    help="The board as it was published on this day (UTC).",
)
@json_option
@workspace_option
def board(workspace: Workspace, method: str, as_of: datetime | None, everything: bool, as_json: bool) -> None:
    """Print the current board, or that of an earlier day.

    \b
    Examples:
      thetaboard board
      thetaboard board --method domain-weighted --json
      thetaboard board --as-of 2026-11-01
    """
    emit(
        workspace.board(method, as_of.date() if as_of else None), as_json, lambda board: print_board(board, everything)
    )


def print_board(board: Board, everything: bool = True) -> None:
    from thetaboard.views.boards import board_view

    view = board_view(board)
    if board.simulated:
        say(DEMO_NOTE, bold=True)
    if board.refusal:
        say(f"This board is empty. {board.refusal}")
    elif not view.ranked:
        say("No model meets this board's conditions for a rank.")
    ranked = view.ranked[: None if everything else view.method.display.size]
    waiting = view.waiting[: None if everything else UNRANKED_SHOWN]
    _print_ranked(view, ranked)
    _print_rest(len(view.ranked) - len(ranked))
    _print_unranked(view, waiting, "Not ranked")
    if everything:
        _print_unranked(view, view.unlisted, "Not listed on this board")
        table(("Benchmark", "Why"), [(left.name, left.reason) for left in board.left_out], "Not counted")
    else:
        _print_rest(len(view.waiting) - len(waiting) + len(view.unlisted))
    if board.assumptions:
        say("\nAssumed", bold=True)
        for assumption in board.assumptions:
            say(f"- {assumption}")


def _print_ranked(view: BoardView, ranked: Sequence[Standing]) -> None:
    cramped = (terminal_width() or ROOMY) < ROOMY
    labels = (f"{name[:4]}." if cramped and len(name) > len("coding") else name for name in view.weights)
    details = [f">{label.capitalize()}" for label in labels] or [">Results", "Developer"]
    rows = []
    for each in ranked:
        model, rank_range = view.models[each.slug], each.rank_range and span(*each.rank_range)
        developer = None if cramped else model.developer
        more = [each.domains[name].text for name in view.weights] if view.weights else (each.results, developer)
        rows.append((each.rank, model.name, each.figure.text, each.figure.span, rank_range, *more))
    display = view.method.display
    headers = (">Rank", "Model", f">{display.score_heading}", ">90% interval", ">Ranks", *details)
    table(headers, rows, f"{view.method.title} {view.board.method_version} {display.caveat}".rstrip())


def _print_unranked(view: BoardView, unranked: Sequence[Standing], title: str) -> None:
    rows = [(view.models[each.slug].name, each.figure.text, sentences(each.reasons)) for each in unranked]
    table(("Model", ">Provisional", "Why it has no rank"), rows, title)


def _print_rest(count: int) -> None:
    if count:
        say(f"... and {count} more: add --all.")
