"""Find the model that a user means. Light to import: it knows nothing of the matching rules."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from heapq import nlargest

from thetaboard.values.reasons import ThetaboardError
from thetaboard.values.tables import MAX_NAME, Model

_ALIKE = 0.35
"""The share of letter triples that two names must have in common to be worth suggesting."""


def find_model(models: Mapping[str, Model], text: str) -> Model:
    """By name or slug, then regardless of case, punctuation and word order. Part of a name is never enough."""
    text = text.strip()
    forms: tuple[Callable[[str], object], ...] = (str.strip, str.casefold, spelling, _words_in_any_order)
    for form in forms:
        wanted = form(text)
        found = [model for model in models.values() if form(model.name) == wanted]
        found = found or [model for model in models.values() if form(model.slug) == wanted]
        if wanted and len(found) == 1:
            return found[0]
        if wanted and found:
            raise ThetaboardError(f"“{text}” fits several models. Give one of: {_choices(found)}.")
    close = _lookalikes(models.values(), text[:MAX_NAME])
    hint = f"Did you mean: {_choices(close)}?" if close else "Give a name or slug from the board."
    raise ThetaboardError(f"No model is called “{text[:MAX_NAME]}”. {hint}")


def spelling(text: str) -> list[str]:
    """Words and numbers, whatever the case and punctuation. Numbers stay apart, so that GPT-5.1 is not GPT-51."""
    return re.findall(r"\d+|[^\W\d_]+", unaccented(text).replace("+", " plus "))


def unaccented(name: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", name).casefold() if not unicodedata.combining(c))


def _words_in_any_order(text: str) -> list[str]:
    """Numbers keep their order, so that Opus 4.5 is not Opus 5.4."""
    words = spelling(text)
    return sorted(word for word in words if not word.isdigit()) + [word for word in words if word.isdigit()]


def _lookalikes(models: Iterable[Model], text: str) -> list[Model]:
    """Up to five, most alike first."""
    wanted = _triples(text)

    def likeness(model: Model) -> float:
        own = _triples(model.name)
        return 2 * len(wanted & own) / (len(wanted) + len(own) or 1)

    return [model for model in nlargest(5, models, key=likeness) if likeness(model) >= _ALIKE]


def _triples(text: str) -> set[str]:
    padded = f" {' '.join(spelling(text))} "
    return {padded[start : start + 3] for start in range(len(padded) - 2)}


def _choices(models: list[Model]) -> str:
    return ", ".join(f"{model.name} ({model.slug})" for model in models)
