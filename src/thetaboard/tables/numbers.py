"""Numbers as people type them. Each parser raises ValueError for text that is no number."""

import math
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from itertools import filterfalse, islice

_BLANKS = {"", "n/a", "n.a.", "na", "nan", "null", "none", "nil", "<na>", "nat", "#n/a", "?", "/", "tbd", "无", "暂无"}
_DASHES = "-‐‑‒–—―−－ "
_DECIMAL = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.ASCII | re.IGNORECASE)
_GROUPED = re.compile(r"[1-9]\d{0,2}([,. '’]\d{3})+", re.ASCII)
_ERROR = re.compile(r"(±|\+/?-) ?[\d.,]+%?")
_BETWEEN = re.compile(r"[/|@;()\[\]]+")
_DATE = re.compile(r"(19|20)\d\d[-/]\d\d?\b.*|(\d\d?/){1,2}(19|20)\d\d")
FOOTNOTE_MARKS = "*†‡§⁰¹²³⁴⁵⁶⁷⁸⁹ᵃᵇᶜᵈ"


def is_blank(text: str) -> bool:
    """Whether a cell says that there is no value: empty, `N/A`, a dash."""
    return text.strip(_DASHES).casefold() in _BLANKS


def is_percent(text: str) -> bool:
    return text.endswith(("%", "％"))


def parse_number(text: str) -> float:
    """The number as written, so 71.5 for `71,5 %`. A comma is a decimal mark: scores have no thousands."""
    digits = text if text.isascii() else unicodedata.normalize("NFKC", text).replace("−", "-")
    digits = digits.removesuffix("%").strip()
    if not _DECIMAL.fullmatch(digits) or not math.isfinite(number := float(digits.replace(",", "."))):
        raise ValueError(f"{text!r} is not a number")
    return number


@lru_cache(maxsize=50_000)
def parts_of(cell: str) -> tuple[str, ...]:
    """The values in a cell, without errors and footnote marks: 71.5 and 60 in `71.5* ± 0.3 / 60`."""
    if _DECIMAL.fullmatch(cell) or _DATE.fullmatch(cell) or cell[:1].isalpha() or cell.startswith("#"):
        return (cell,)
    parts = (part.strip().strip(FOOTNOTE_MARKS).strip() for part in _BETWEEN.split(_ERROR.sub("", cell)))
    return tuple(filter(None, parts)) or (cell,)


@lru_cache(maxsize=50_000)
def number_in(text: str) -> float:
    """NaN for text that is no number."""
    with suppress(ValueError):
        return parse_number(text)
    return math.nan


def are_numbers(cells: Iterable[str]) -> bool:
    """Whether most filled cells start with a number, so that a mistyped score is reported and not passed over."""
    firsts = (parts_of(cell)[0] for cell in cells if not is_blank(cell))
    numeric = [not math.isnan(number_in(first)) for first in islice(filterfalse(is_blank, firsts), 100)]
    return 0 < sum(numeric) >= len(numeric) / 2


def parse_count(text: str) -> int:
    """A whole number, so 1319 for `1,319`, `1.319` or `1319.0`."""
    digits = unicodedata.normalize("NFKC", text).strip()
    number = parse_number(re.sub(r"\D", "", digits) if _GROUPED.fullmatch(digits) else digits)
    if is_percent(digits) or not number.is_integer():
        raise ValueError(f"{text!r} is not a whole number")
    return int(number)


def fraction_of(percent: float) -> float:
    """60.4 becomes the very float that `0.604` is, which plain division misses by a last bit."""
    return float(f"{percent / 100:.15g}")
