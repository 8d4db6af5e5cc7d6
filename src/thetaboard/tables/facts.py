"""What a table says about its models and benchmarks, in sheets of their own or beside the scores."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection
from functools import cache
from typing import Any

from thetaboard.tables.dates import day_comes_first, lacks_day, parse_date
from thetaboard.tables.entries import Reading
from thetaboard.tables.names import fold, keyword, label, listed, tidy
from thetaboard.tables.numbers import fraction_of, is_blank, is_percent, parse_count, parse_number
from thetaboard.tables.sheets import Sheet
from thetaboard.values.reasons import ThetaboardError, reason

Facts = dict[str, dict[str, Any]]
"""By name, the fields that were given."""

MAX_ITEMS = 10**9
_YES_OR_NO = dict.fromkeys(("true", "yes", "y", "1", "x", "✓", "✔", "是", "wahr", "vrai", "verdadero"), True)
_YES_OR_NO |= dict.fromkeys(("false", "no", "n", "0", "否", "falsch", "faux", "falso"), False)
_DOMAINS = {
    "math": "maths mathematics 数学",
    "coding": "code programming 编程",
    "agentic": "agent agents 智能体",
    "reasoning": "推理",
    "knowledge": "知识 knowledgeandaccuracy",
    "research": "researchandreasoning",
    "professional": "professionalwork",
    "preference": "humanpreference",
}
_DOMAIN_SPELLINGS = {spelling: domain for domain, others in _DOMAINS.items() for spelling in (domain, *others.split())}
_SCALE = re.compile(r"(?:(-?[\d.]+) ?(?:[-–]|to) ?)?([\d.]+)")


def name_finder(names: Collection[str]) -> Callable[[str], str | None]:
    """Finds a name of the results from its spelling in another sheet."""
    labels = {label(name): name for name in names}
    return cache(lambda text: tidy(text) if tidy(text) in names else labels.get(label(text)))


def read_facts(key: str, fields: Collection[str], names: Collection[str], own: Sheet | None, reading: Reading) -> Facts:
    """`key` is `model` or `benchmark`, and `own` is the sheet that lists them."""
    facts: Facts = defaultdict(dict)
    find = name_finder(names)
    if own and (unknown := [tidy(name) for _, (name,) in own.cells(key) if name and not find(name)]):
        reading.notes.append(
            reason("table-without-results", "Listed with no result, and left out: {names}.", names=listed(unknown))
        )
    for sheet in filter(None, (reading.sheet if key in reading.sheet.columns else None, own)):
        for field in filter(sheet.columns.__contains__, fields):
            heading = sheet.headings[sheet.columns[field]]
            if (fault := _gather(facts, sheet, key, field, find, reading)) and sheet is own:
                sheet.fail(fault[0], f"in the column {heading!r}, {fault[1]}")
            elif fault:
                reading.doubt(f"Under {heading!r} on line {fault[0]}, {fault[1]}", ("ignore", heading))
    return facts


def _gather(
    facts: Facts, sheet: Sheet, key: str, field: str, find: Callable[[str], str | None], reading: Reading
) -> tuple[int, str] | None:
    """Adds one column to `facts`, and returns the line and cause of its first fault."""
    lines: dict[tuple[str, str], int] = {}
    for line, (typed, text) in sheet.cells(key, field):
        if not is_blank(text) and (name := find(typed)):
            lines.setdefault((name, text), line)
    day_first, spellings = day_comes_first(text for _, text in lines), dict[str, str]()
    for (name, text), line in lines.items():
        try:
            value = parse_fact(field, spellings.setdefault(fold(text), tidy(text)), day_first)
        except ThetaboardError as error:
            return line, str(error).removesuffix(".")
        if (earlier := facts[name].setdefault(field, value)) != value:
            return line, f"{name} has {text!r} here, but {str(earlier)!r} earlier"
        if facts[name].get("chance", 0) >= facts[name].get("ceiling", 1):
            return line, f"the chance level of {name} must be below its ceiling"
    if field == "released" and (rough := listed(sorted({text for _, text in lines if lacks_day(text)}))):
        reading.notes.append(
            reason(
                "table-rough-dates", "A month stands for its first day, and a year for 1 July: {dates}.", dates=rough
            )
        )
    return None


def parse_fact(field: str, text: str, day_first: bool | None = None) -> Any:
    """`better` gives whether lower is better."""
    try:
        match field:
            case "released":
                return parse_date(text, day_first)
            case "reference" if fold(text) in _YES_OR_NO:
                return _YES_OR_NO[fold(text)]
            case "items" | "number" if 1 <= (count := parse_count(text)) <= MAX_ITEMS:
                return count
            case "chance" | "ceiling" if 0 <= (number := parse_number(text)) <= 100:
                return fraction_of(number) if is_percent(text) or number > 1 else number
            case "scale" if (ends := _SCALE.fullmatch(text)) and float(ends[1] or 0) < parse_number(ends[2]):
                return float(ends[1] or 0), float(ends[2])
            case "better" if (word := fold(text).partition(" ")[0]) in ("lower", "higher", "↓", "↑"):
                return word in ("lower", "↓")
            case "domain":
                return _DOMAIN_SPELLINGS.get(keyword(text), fold(text))
            case "family" | "evaluator" | "developer":
                return text
    except ValueError as error:
        raise ThetaboardError(f"{error}.") from None
    expected = {
        "reference": "true or false",
        "items": "a count of questions",
        "number": "a place in a cell, such as 1 or 2",
        "scale": "a scale, such as 10 or 1-5",
        "better": "higher or lower",
    }
    raise ThetaboardError(f"{text!r} is not {expected.get(field, 'from 0 to 100')}.")
