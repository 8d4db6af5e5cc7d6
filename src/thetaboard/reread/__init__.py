"""Reads each number again from its source row before it is accepted."""

from collections.abc import MutableMapping, Sequence

from msgspec import Struct

from thetaboard.reread.identity import identity_fault
from thetaboard.reread.options import CheckerOptions
from thetaboard.reread.rows import Claim, row_fault
from thetaboard.values.reasons import Reason

__all__ = ["CheckerOptions", "Claim", "Rereading", "reread"]


class Rereading(Struct, frozen=True):
    checked_by: tuple[str, ...]
    rejected: Reason | None = None


def reread(
    claims: Sequence[Claim], checker: CheckerOptions | None, opinions: MutableMapping[str, bytes]
) -> list[Rereading]:
    """One for each claim, in order. A language model is asked only about what the deterministic re-read confirms.

    Its opinions are looked up in, and added to, `opinions`. Raises `Refusal` if it is unavailable.
    """
    done = [Rereading(("deterministic",), row_fault(c.run, c.definition) or identity_fault(c)) for c in claims]
    confirmed = [number for number, each in enumerate(done) if each.rejected is None]
    if checker and confirmed:
        # Imported here because the HTTP client is slow to load, and every command reads the options.
        from thetaboard.reread.checker import second_opinions

        rejections = second_opinions([claims[number] for number in confirmed], checker, opinions)
        for number, rejected in zip(confirmed, rejections, strict=True):
            done[number] = Rereading((*done[number].checked_by, checker.model), rejected)
    return done
