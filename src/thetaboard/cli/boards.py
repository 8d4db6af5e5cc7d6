"""The `board` command, and a board as a terminal table."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from thetaboard.cli.options import json_option, method_option, workspace_option
from thetaboard.cli.output import DEMO_NOTE, emit, say, sentences, span, table, terminal_width

if TYPE_CHECKING:
    from thetaboard.api.workspace import Workspace
    from thetaboard.values.boards import Board, SiIqBoard, WeightedBoard

UNRANKED_SHOWN = 10
ROOM_FOR_DOMAINS = 92
"""In a narrower terminal, the full names of the domains would leave the models' names too little room."""


@click.command()
@method_option
@click.option("--all", "everything", is_flag=True, help="List every unranked model too.")
@json_option
@workspace_option
def board(workspace: Workspace, method: str, everything: bool, as_json: bool) -> None:
    """Print the current board.

    \b
    Examples:
      thetaboard board
      thetaboard board --method domain-weighted --json
    """
    emit(workspace.board(method), as_json, lambda board: print_board(board, everything))


def print_board(board: Board, everything: bool = True) -> None:
    from thetaboard.values.boards import SiIqBoard, WeightedBoard

    if board.simulated:
        say(DEMO_NOTE, bold=True)
    if board.refusal:
        say(f"This board is empty. {board.refusal}")
    elif not any(model.rank for model in board.models):
        say("No model meets this board's conditions for a rank.")
    if isinstance(board, SiIqBoard):
        _print_si_iq(board)
    elif isinstance(board, WeightedBoard):
        _print_weighted(board)
    unranked = [model for model in board.models if model.rank is None]
    shown = unranked if everything else unranked[:UNRANKED_SHOWN]
    rows = [(model.name, f"{model.score:.0f}", sentences(model.reasons)) for model in shown]
    table(("Model", ">Provisional", "Why it has no rank"), rows, "Not ranked")
    if len(shown) < len(unranked):
        say(f"... and {len(unranked) - len(shown)} more: add --all.")
    table(("Benchmark", "Why"), [(left.name, left.reason) for left in board.left_out if everything], "Not counted")
    if board.assumptions:
        say("\nAssumed", bold=True)
        for assumption in board.assumptions:
            say(f"- {assumption}")


def _print_si_iq(board: SiIqBoard) -> None:
    rows = [
        (
            model.rank,
            model.name,
            round(model.score),
            span(model.low, model.high),
            span(*model.rank_range),
            len(model.results),
            model.developer,
        )
        for model in board.models
        if model.rank_range
    ]
    headers = (">Rank", "Model", ">SI-IQ", ">90% interval", ">Rank range", ">Results", "Developer")
    table(headers, rows, f"SI-IQ {board.method_version} (not a human IQ)")


def _print_weighted(board: WeightedBoard) -> None:
    domains = list(board.calibration.weights) if board.calibration else []
    rows = [
        (model.rank, model.name, f"{model.score:.1f}", *(f"{model.domains[domain].score:.1f}" for domain in domains))
        for model in board.models
        if model.rank
    ]
    cramped = (terminal_width() or ROOM_FOR_DOMAINS) < ROOM_FOR_DOMAINS
    labels = (f"{domain[:4]}." if cramped and len(domain) > len("coding") else domain for domain in domains)
    headers = (">Rank", "Model", ">Score", *(f">{label.capitalize()}" for label in labels))
    table(headers, rows, f"Domain-weighted {board.method_version}")
