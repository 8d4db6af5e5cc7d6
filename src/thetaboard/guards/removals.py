"""What becomes of a result that its source no longer lists."""

from collections.abc import Iterable
from datetime import timedelta

from thetaboard.guards.ledger import Book
from thetaboard.guards.rules import RULES
from thetaboard.guards.turn import Turn
from thetaboard.values.reasons import reason
from thetaboard.values.sources import Definition, supersedes


def remove_missing(turn: Turn) -> None:
    for book in turn.open_books():
        checked = turn.offer(book).checked
        book.missing = {model: book.missing.get(model, checked) for model in withdrawn(turn, book)}
        for model, since in list(book.missing.items()):
            if checked - since >= timedelta(hours=RULES.holds.removal_hours):
                del book.accepted[model], book.missing[model]
                turn.log(f"{book.definition.id} / {model}", reason("result-removed", "The source removed this result."))


def keeps_last_values(turn: Turn, book: Book) -> bool:
    """A result that leaves this benchmark has only expired, or been superseded with it."""
    offer, definition = turn.offer(book), book.definition
    retired = definition.id not in offer.definitions and (
        not definition.scored or superseded(definition, offer.definitions.values())
    )
    return offer.source.keeps_expired or retired


def withdrawn(turn: Turn, book: Book) -> list[str]:
    """The models whose accepted result the source took back."""
    if keeps_last_values(turn, book):
        return []
    offered = turn.offered(book)
    return sorted(
        model
        for model, listing in book.accepted.items()
        if model not in offered or (listing.results and not offered[model].results)
    )


def superseded(old: Definition, others: Iterable[Definition]) -> bool:
    return any(supersedes(new, old) for new in others)
