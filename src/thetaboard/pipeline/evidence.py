"""Each matched run, with what became of it."""

from collections.abc import Iterator, Mapping
from datetime import date

from thetaboard.archive.runs import first_seen
from thetaboard.guards.ledger import Book
from thetaboard.methods.registry import METHODS
from thetaboard.pipeline.deciding import Decided
from thetaboard.pipeline.job import Job
from thetaboard.pipeline.register import RunRegister
from thetaboard.values.boards import Board
from thetaboard.values.publication import Evidence
from thetaboard.values.reasons import Reason, reason

Fate = tuple[tuple[str, ...], dict[str, Reason]]
"""The methods that a run counts for, and why it does not count for the others."""


def evidence(job: Job, decided: Decided, boards: Mapping[str, Board]) -> tuple[Evidence, ...]:
    register = decided.register
    seen = first_seen(job.store, register.matched)
    calibrated = {method: {benchmark.id for benchmark in board.benchmarks} for method, board in boards.items()}
    rows = []
    for book in decided.turn.books():
        counting = [method for method in boards if book.definition.id in calibrated[method]]
        rows += [
            _row(register, run, seen.get(run, job.today), fate) for run, fate in _accepted(register, book, counting)
        ]
        rows += [_row(register, run, seen.get(run, job.today), ((), {}), why) for run, why in _withheld(register, book)]
    return tuple(sorted(rows, key=lambda row: (row.model, row.run.benchmark, -row.run.score, row.id)))


def _accepted(register: RunRegister, book: Book, counting: list[str]) -> Iterator[tuple[str, Fate]]:
    uncalibrated = reason("benchmark-not-counted", "This benchmark is not calibrated, so it does not count yet.")
    for listing in book.accepted.values():
        choices = register.choices(book.definition, listing.runs)
        for run in listing.runs:
            matched = register.matched[run]
            chosen = [method for method, choice in choices.items() if choice.chosen is matched]
            passed_over = {
                method: why
                for method, choice in choices.items()
                for other, why in choice.passed_over
                if other is matched
            }
            waiting = [
                method for method in chosen if method not in counting and METHODS[method].benchmark(book.definition)
            ]
            counts_for = tuple(method for method in chosen if method in counting)
            yield run, (counts_for, passed_over | dict.fromkeys(waiting, uncalibrated))


def _withheld(register: RunRegister, book: Book) -> Iterator[tuple[str, Reason]]:
    """The runs that the source lists with a value that is not accepted."""
    accepted = [register.matched[run].run for listing in book.accepted.values() for run in listing.runs]
    published = {(run.name, run.provider, run.score) for run in accepted}
    for run in register.offered.get(book.definition.id, ()):
        matched = register.matched.get(run)
        if matched and (matched.run.name, matched.run.provider, matched.run.score) not in published:
            waits_on = book.freeze or book.held.get(matched.model)
            if why := register.readings[run].rejected or (waits_on.reason if waits_on else None):
                yield run, why


def _row(register: RunRegister, run: str, seen: date, fate: Fate, withheld: Reason | None = None) -> Evidence:
    matched = register.matched[run]
    return Evidence(
        id=run,
        run=matched.run,
        model=matched.model,
        setting=matched.setting,
        seen=seen,
        checked_by=register.readings[run].checked_by,
        withheld=withheld,
        counts_for=fate[0],
        passed_over=fate[1],
    )
