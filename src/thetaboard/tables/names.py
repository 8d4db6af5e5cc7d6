"""Names stay as typed, except for differences that nobody means."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

_HIDDEN = re.compile(r"\x1b\[[\d;]*m|[\0-\x08\x0e-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]")
_UNIT_MARK = re.compile(r"[ ,]?[(\[（]? ?(in )?(?<!\d)[%％] ?[)\]）]?$| ?[(\[]0 ?[-–] ?1(00)?[)\]]$")


def tidy(text: str) -> str:
    """Single spaces, composed accents, and nothing that could steer a terminal."""
    return " ".join(unicodedata.normalize("NFC", _HIDDEN.sub("", text)).split())


@lru_cache(maxsize=50_000)
def fold(name: str) -> str:
    """The same for names that differ only in letter case, width or a final full stop."""
    return unicodedata.normalize("NFKC", tidy(name)).casefold().removesuffix(".")


def keyword(text: str) -> str:
    """Letters and digits alone, so that `Release Date` and `release_date` agree."""
    return "".join(filter(str.isalnum, fold(text)))


def without_unit(heading: str) -> str:
    """`Quiz (%)` is the benchmark Quiz."""
    return _UNIT_MARK.sub("", heading)


@lru_cache(maxsize=10_000)
def label(name: str) -> str:
    """The same for a heading and for the ways in which an option may name it."""
    return fold(without_unit(tidy(name)))


def listed(names: Iterable[object], most: int = 5) -> str:
    texts = [str(name) for name in names]
    return ", ".join(texts[:most]) + (f" … (+{len(texts) - most})" if len(texts) > most else "")
