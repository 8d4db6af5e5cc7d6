"""The commands about single models and names."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import click

from thetaboard.cli.options import json_option, source_option, workspace_option
from thetaboard.cli.output import emit, plain, say, score_text, sentences, span, table, terminal_width
from thetaboard.values.numbers import chance

if TYPE_CHECKING:
    from thetaboard.api.workspace import Workspace
    from thetaboard.values.reports import Calculation, Profile, Resolution, SideBySide, Workings

TERMS_ACROSS = 6
"""A terminal has room for this many columns of a calculation beside a name."""


@click.command()
@click.argument("model")
@json_option
@workspace_option
def show(workspace: Workspace, model: str, as_json: bool) -> None:
    """Show one MODEL on every board, with its worked calculation.

    \b
    Examples:
      thetaboard show "GPT-5"
      thetaboard show claude-opus-4-5 --json
    """
    emit(workspace.show(model), as_json, print_profile)


@click.command()
@click.argument("a")
@click.argument("b")
@json_option
@workspace_option
def compare(workspace: Workspace, a: str, b: str, as_json: bool) -> None:
    """Compare two models, with the probability that A is ahead of B.

    \b
    Example:
      thetaboard compare "GPT-5" "Claude Opus 4.5"
    """
    emit(workspace.compare(a, b), as_json, print_side_by_side)


@click.command()
@click.argument("names", nargs=-1, required=True)
@source_option
@json_option
@workspace_option
def resolve(workspace: Workspace, names: tuple[str, ...], source: str | None, as_json: bool) -> None:
    """Explain how NAMES would be matched to models.

    \b
    Example:
      thetaboard resolve --source arena "DeepSeek-R1 (0528)" "gpt-5-high"
    """
    emit(workspace.resolve(*names, source=source), as_json, _print_resolutions)


def print_profile(model: Profile) -> None:
    say(f"{model.name}{' (simulated demo data)' if model.simulated else ''}", bold=True)
    weights = {True: "open weights", False: "closed weights", None: None}[model.open_weights]
    say(", ".join(filter(None, (model.developer, f"released {model.released}" if model.released else None, weights))))
    for price in model.prices:
        say(f"${price.input:g} in, ${price.output:g} out per million tokens ({price.seller})")
    for method, workings in model.workings.items():
        _print_workings(workings, {run.benchmark: run.setting for run in model.runs if method in run.counts_for})
    rows = [
        (run.benchmark, score_text(run.score), run.setting, sentences(run.reasons[:1]) or "For reference only.")
        for run in model.runs
        if not run.counts_for
    ]
    table(("Benchmark", ">Score", "Setting", "Why"), rows, "Runs that do not count")
    stale = [(each.benchmark, each.since.date(), each.reason) for each in model.stale]
    table(("Benchmark", "Since", "Why"), stale, "Stale benchmarks, which keep their last good results")


def _print_workings(workings: Workings, settings: Mapping[str, str]) -> None:
    title, standing = workings.title, workings.standing
    interval = f", 90% interval {standing.figure.span}" if standing.figure.span else ""
    rank = f"rank {standing.rank}" if standing.rank else f"not ranked. {sentences(standing.reasons)}"
    rank_range = f" (range {span(*standing.rank_range)})" if standing.rank_range else ""
    rows = [
        (
            each.benchmark,
            settings.get(each.benchmark),
            score_text(each.score),
            score_text(each.expected),
            each.part.text,
        )
        for each in workings.results
    ]
    headers = ("Benchmark", "Setting", ">Score", ">Expected", f">{workings.part_heading}")
    table(headers, rows, f"{title} {plain(standing.figure.text + interval)}, {rank}{rank_range}")
    for each in workings.results:
        if each.part.notes:
            say(f"{each.benchmark}: {'; '.join(map(str, each.part.notes))}")
    domains = [(name, it.text, it.span, None if it.measured else "No results") for name, it in standing.domains.items()]
    table(("Domain", ">Score", ">90% interval", "Note"), domains, f"{title} by domain")
    if workings.calculation:
        _print_calculation(workings.calculation, f"{title} {workings.version}, worked out")


def _print_calculation(calculation: Calculation, title: str) -> None:
    texts, (label, *totals) = calculation.text_columns, calculation.total
    headers = [heading if place < texts else f">{heading}" for place, heading in enumerate(calculation.headings)]
    rows = [*calculation.rows, (label, *[""] * (len(headers) - len(totals) - 1), *totals)]
    across = TERMS_ACROSS if terminal_width() else len(headers)
    say(f"\n{title}", bold=True)
    say(calculation.key)
    for start in range(texts, len(headers), across):
        shown, *cells = ([*row[:texts], *row[start : start + across]] for row in (headers, *rows))
        say()
        table(shown, [row for row in cells if any(row[texts:])])
    say("".join(f"\n  {plain(step)}" for step in calculation.steps))


def print_side_by_side(both: SideBySide) -> None:
    a, b = both.a, both.b
    title = a.workings[both.method].title if both.method else None
    chances = {f"{title} {domain}": chance(lead.probability) for domain, lead in both.domains.items()}
    rows: list[tuple[object, ...]] = [("Released", a.released, b.released, None)]
    rows.append(("$ per million, in / out", _price(a), _price(b), None))
    for method in a.workings | b.workings:
        ours, theirs = (_facts(model.workings[method]) if method in model.workings else {} for model in (a, b))
        rows += [(label, ours.get(label), theirs.get(label), chances.get(label)) for label in ours | theirs]
    table(("", f">{a.name}", f">{b.name}", ">First is ahead"), rows)
    shared = [
        (each.benchmark + " (win rate)" * each.win_rate, score_text(each.a), score_text(each.b)) for each in both.shared
    ]
    table(("Benchmark", f">{a.name}", f">{b.name}"), shared, "Shared benchmarks")
    for model in (a, b):
        for workings in model.workings.values():
            if workings.standing.figure.bound:
                say(f"\n{model.name}, {workings.title}: {sentences(workings.standing.reasons)}")
    if both.probability is None:
        say("\nA probability needs a score with an interval for both.")
    else:
        noise = "within the noise" if both.within_noise else "larger than the noise"
        say(f"\n{a.name} is ahead with probability {chance(both.probability)}.")
        say(f"The {title} gap of {both.gap:+.1f} is {noise}.")


def _price(model: Profile) -> str | None:
    return next((f"{price.input:g} / {price.output:g}" for price in model.prices), None)


def _facts(workings: Workings) -> dict[str, object]:
    title, standing = workings.title, workings.standing
    return {
        title: standing.figure.text + (f" ({standing.figure.span})" if standing.figure.span else ""),
        f"{title} rank": standing.rank or "not ranked",
        **{f"{title} {domain}": part.text for domain, part in standing.domains.items() if part.measured},
    }


def _print_resolutions(resolutions: tuple[Resolution, ...]) -> None:
    for each in resolutions:
        say(f"{each.name} -> {f'{each.model} ({each.setting})' if each.model else 'no match'}", bold=True)
        say(f"  {each.why}")
        if each.suggestions:
            say(f"  Perhaps: {', '.join(each.suggestions)}")
