"""What a heading says about the cells under it."""

import re
from functools import cache, lru_cache
from typing import Any

from thetaboard.data import load
from thetaboard.tables.names import fold

WORDS = load("headings.toml", dict[str, Any])
_RANGE = re.compile(r"(?:[(\[]|scale )(?:scale )?([01]) ?(?:[-–~,]|to) ?([1-9]\d*)(?: scale)?(?:[)\]]|$)")
_OUT_OF = re.compile(r"()(?:(?<![\d/])/ ?|\bout of |\bmax )([1-9]\d*)[)\]]?(?:$| )")


@cache
def meanings(section: str) -> dict[str, str]:
    """Each spelling's meaning, the preferred spellings first."""
    return {word: meaning for meaning, words in WORDS[section].items() for word in words.split()}


@lru_cache(maxsize=50_000)
def says(pattern: str, heading: str) -> bool:
    return any(re.search(each, fold(heading[:500]).replace("_", " ")) for each in WORDS["patterns"][pattern])


def is_lower_better(heading: str) -> bool | None:
    """None if the heading says neither, or both."""
    return None if (lower := says("lower", heading)) == says("higher", heading) else lower


def stated_range(heading: str) -> tuple[float, float] | None:
    found = _RANGE.search(fold(heading)) or _OUT_OF.search(fold(heading))
    return (float(found[1] or 0), float(found[2])) if found else None
