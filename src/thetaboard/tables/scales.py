"""Which benchmarks count, and each one's scale and direction: from the user, the heading, or else the numbers."""

import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from math import inf, isnan
from typing import Any

from msgspec import Struct

from thetaboard.tables import headings
from thetaboard.tables.entries import Entry, Reading, settle_repeats
from thetaboard.tables.facts import Facts, parse_fact
from thetaboard.tables.headings import Range
from thetaboard.tables.names import label, listed
from thetaboard.tables.numbers import FOOTNOTE_MARKS, are_numbers, is_blank, is_percent, parse_number, parts_of
from thetaboard.tables.options import written
from thetaboard.values.reasons import reason

PERCENT, FRACTION = (0.0, 100.0), (0.0, 1.0)
_ROUNDING = 1e-9
_PLAINLY_FALLS = -0.7
"""A benchmark that larger models fail at falls too, but not as steadily as an error rate."""


class Series(Struct, kw_only=True):
    """One benchmark's entries."""

    name: str
    entries: list[Entry]
    facts: dict[str, Any]
    """What an option or `benchmarks.csv` states about it. With any, it counts."""
    scale: Range | None = None
    lower: bool = False

    @property
    def heading(self) -> str:
        return self.entries[0].heading

    def bare(self) -> list[float]:
        return [entry.number for entry in self.entries if not isnan(entry.number) and not is_percent(entry.text)]


class Scales:
    """`shares` says that the wanted entries are known to be shares of right answers."""

    def __init__(self, reading: Reading, facts: Facts, shares: bool) -> None:
        self.reading, self.options, self.facts, self.shares = reading, reading.options, facts, shares
        self.stated = {
            option: {name: parse_fact(option, text) for name, text in self.options.by_name(option).items()}
            for option in ("scale", "better", "number")
        }
        self.summaries: list[str] = []
        self.odd: list[tuple[Entry, str]] = []

    def read(self, entries: list[Entry]) -> list[Entry]:
        series = self._counted(entries)
        series = [each for each in series if self._read_numbers(each)]
        series = self._scaled(series)
        lowest = {entry.model: entry.number for entry in _above_one(series)}
        for each in series:
            self._convert(each, lowest)
        series = [each for each in series if each.entries]
        if series and not self.shares:
            series = self._compared(series)
        self._report(series)
        return settle_repeats([entry for each in series for entry in each.entries], self.reading)

    def _counted(self, entries: list[Entry]) -> list[Series]:
        groups = defaultdict(list)
        for entry in entries:
            groups[entry.benchmark].append(entry)
        counted, summaries = list[Series](), list[Series]()
        for name, group in groups.items():
            names = group[0].test, name
            facts = self.facts.get(names[0], {}) | self.facts.get(name, {})
            facts |= {option: by[label(n)] for option, by in self.stated.items() for n in names if label(n) in by}
            series = Series(name=name, entries=group, facts=facts)
            if any(map(self.options.ignores, names)):
                continue
            if facts or (self.shares and any(entry.wanted for entry in group)):
                counted.append(series)
            elif headings.is_no_score(name) or not are_numbers(entry.text for entry in group) or _is_label(group):
                self.reading.no_scores.append(name)
            else:
                (summaries if headings.is_summary(name) else counted).append(series)
        self.summaries = [each.name for each in summaries if counted]
        return counted or summaries

    def _context(self) -> str:
        """What is said of the whole table: `Average WER` makes its other columns word error rates."""
        return " ".join([self.reading.sheet.title, *self.summaries])

    def _leave_out(self, series: Series, cause: str, *ways_in: tuple[str, str]) -> bool:
        if any(entry.wanted for entry in series.entries):
            ways = " or ".join(written(option, f"{series.name}={value}") for option, value in ways_in)
            self.reading.doubt(f"{series.name!r} {cause}", ("ignore", series.name), ways and f"To count it: {ways}.")
        return False

    def _read_numbers(self, series: Series) -> bool:
        cells = [parts_of(entry.text) for entry in series.entries]
        chosen = series.facts.get("number", self.stated["number"].get(""))
        several = [entry for entry, parts in zip(series.entries, cells, strict=True) if len(parts) > 1 and entry.wanted]
        totals = {re.sub(r"^[\d.,]+ ?/ ?(\d+)$", r"\1 ", entry.text) for entry in series.entries}
        if several and not chosen and len(totals) == 1 < len(cells) and (total := min(totals)).endswith(" "):
            series.scale = 0.0, float(total)
        elif several and not chosen:
            cause = f"has more than one value in a cell, such as {several[0].text!r} (line {several[0].line})"
            # The first of `45/50` or `45 (90%)` is a count.
            if all(parts_of(entry.text)[0].isdecimal() for entry in several):
                return self._leave_out(series, cause, ("number", "1"), ("number", "2"))
            otherwise = "--number takes the first below; 2 would take the second."
            self.reading.doubt(f"{series.name!r} {cause}", ("number", f"{series.name}=1"), otherwise)
        index = (chosen or 1) - 1
        for entry, parts in zip(series.entries, cells, strict=True):
            if not set(FOOTNOTE_MARKS).isdisjoint(entry.text) and entry.wanted:
                self.reading.marked.add(entry.line)
            entry.text = parts[index] if index < len(parts) else ""
            with suppress(ValueError):
                entry.number = parse_number(entry.text)
        series.entries = [entry for entry in series.entries if not is_blank(entry.text)]
        return bool(series.entries)

    def _scaled(self, series: list[Series]) -> list[Series]:
        unit = {"percent": PERCENT, "fraction": FRACTION}.get(self.options.unit or "")
        for each in series:
            said = each.facts.get("scale") or each.scale or headings.stated_range(each.heading)
            said = said or (PERCENT if headings.says_percent(each.heading) and not unit else None)
            each.scale = said or self.stated["scale"].get("") or unit or headings.stated_range(self._context())
        with_points = any("." in entry.text for each in series for entry in each.entries)
        series = [each for each in series if self._in_range(each, with_points)]
        large = [each for each in series if max(each.bare(), default=0) > 1 + _ROUNDING]
        small = [each for each in series if not each.scale and 0 < max(each.bare(), default=0) <= 1 + _ROUNDING]
        under_one = [number for each in series if each.scale == PERCENT for number in each.bare() if number]
        if len(under_one) >= 5 and not (large or unit or self.options.scale):
            cause = "The headings say percent, but no score is above 1, as when a spreadsheet formats fractions"
            self.reading.doubt(cause, ("unit", "fraction"), "If they are all under 1%, write --unit percent.")
        doubted = {each.name for each in large if not each.scale and self._may_be_points(each)}
        if len(doubted) == len(series) > 0:
            top = max(max(each.bare()) for each in series)
            cause = f"No score is above {top:g}, and nothing says what they are out of"
            self.reading.doubt(cause, ("scale", "MAX"), "Write --scale 10, --scale 1-5, or --scale 100 for percent.")
            return []
        for each in (each for each in series if each.name in doubted):
            cause = f"has no score above {max(each.bare()):g}, and nothing says what it is out of"
            self._leave_out(each, cause, ("scale", "10"), ("scale", "1-5"), ("scale", "100"))
        large = [each for each in large if each.name not in doubted and each.scale in (None, PERCENT)]
        if large and small and not self.options.unit:
            if len(large) < len(small) and not self.shares:
                for each in (each for each in large if not each.scale):
                    self._leave_out(each, f"reaches {max(each.bare()):g} among fractions", ("scale", "100"))
                    doubted.add(each.name)
            else:
                for each in small:
                    cause = f"may hold fractions or percentages: it stays under 1, unlike {large[0].name!r}"
                    self._leave_out(each, cause, ("scale", "1"), ("scale", "100"))
                    doubted.add(each.name)
        return [each for each in series if each.name not in doubted]

    def _in_range(self, series: Series, with_points: bool) -> bool:
        """A few numbers below 0, or outside a scale that the user states, are odd cells and no fault of the series."""
        if "scale" in series.facts or self.shares:
            return "scale" in series.facts or any(e.wanted for e in series.entries) or max([0, *series.bare()]) <= 100
        low, high = series.scale or PERCENT
        numbers = [entry.number for entry in series.entries if not isnan(entry.number)]
        below = [number for number in numbers if number < low]
        if max(series.bare(), default=0) > high + _ROUNDING or (len(set(below)) > 1 and 3 * len(below) > len(numbers)):
            cause = f"runs from {min(numbers):g} to {max(numbers):g}, which is outside {low:g} to {high:g}"
            return self._leave_out(series, cause, ("scale", "MIN-MAX"))
        if with_points and (grouped := [e for e in series.entries if re.fullmatch(r"[1-9]\d?,\d{3}", e.text)]):
            return self._leave_out(series, f"has {grouped[0].text}, where the comma may mark thousands or decimals")
        return True

    def _may_be_points(self, series: Series) -> bool:
        """Marks out of 5 or 10 keep away from 0, where the percentages of a hard benchmark crowd."""
        bare = series.bare()
        if self.shares or self.options.unit or len(bare) < len(series.entries) / 2:
            return False
        if headings.is_count(series.heading) and all(number.is_integer() for number in bare):
            return True
        is_share = "chance" in series.facts or headings.is_share(f"{series.heading} {self._context()}")
        return max(bare) <= 10 and 3 * sum(number < 1 for number in bare) < len(bare) and not is_share

    def _convert(self, series: Series, lowest: dict[str, float]) -> None:
        """`lowest` is each model's lowest number above 1."""
        above_one = [entry.number for entry in _above_one([series])]
        signs = any(is_percent(entry.text) for entry in series.entries)
        guessed = not (series.scale and (self.options.unit or "scale" in series.facts))
        low, high = series.scale = series.scale or (
            PERCENT if above_one or (not any(series.bare()) and signs) else FRACTION
        )
        better = series.facts.get("better")
        said = None if self.shares else headings.is_lower_better(series.heading)
        general = self.stated["better"].get("")
        context = None if self.shares else headings.is_lower_better(self._context())
        series.lower = next((each for each in (better, said, general, context) if each is not None), False)
        kept = []
        for entry in (entry for entry in series.entries if entry.wanted):
            share = entry.number / 100 if is_percent(entry.text) else (entry.number - low) / (high - low)
            # To 15 digits, 60.4% is the very float that 0.604 is.
            entry.score = float(f"{min(max(share, 0), 1):.15g}")
            small = guessed and 0 < entry.number < 1 and not is_percent(entry.text)
            # Among fractions a model would have no other score above 1, and as percentages other low ones.
            alone = above_one and lowest.get(entry.model, inf) >= 10 and above_one[-1] >= 10
            if isnan(share):
                self.odd.append((entry, "is not a number"))
            elif not -_ROUNDING <= share <= 1 + _ROUNDING:
                kept += self._odd(entry, "is off the scale, and may mean that it was not run")
            elif small and (alone or (signs and not above_one and high == 1)):
                kept += self._odd(entry, "may be a fraction or a percentage")
            else:
                kept.append(entry)
        series.entries = kept
        if series.lower:
            _reverse(series)

    def _odd(self, entry: Entry, why: str) -> list[Entry]:
        if self.options.odd == "keep":
            return [entry]
        self.odd.append((entry, why))
        return []

    def _compared(self, series: list[Series]) -> list[Series]:
        """Reads what the benchmarks show about each other."""
        import numpy as np

        from thetaboard.tables import evidence

        rows = {model: row for row, model in enumerate({e.model: 0 for each in series for e in each.entries})}

        def matrix(value: Callable[[Entry], float]) -> evidence.Scores:
            values = np.full((len(rows), len(series)), np.nan)
            for at, each in enumerate(series):
                values[[rows[entry.model] for entry in each.entries], at] = list(map(value, each.entries))
            return values

        found = {at for at in evidence.summaries(matrix(lambda entry: entry.score)) if not series[at].facts}
        self.summaries += [series[at].name for at in sorted(found)]
        series = [each for at, each in enumerate(series) if at not in found]
        self._turn(series, evidence.agreement(matrix(lambda entry: entry.score)).tolist())
        strays = set(evidence.stray_zeros(matrix(lambda entry: entry.score), matrix(lambda entry: entry.number) == 0))
        why = "is far from what weaker models score, and may mean that it was not run"
        for at, each in enumerate(series):
            each.entries = [
                entry
                for entry in each.entries
                if entry.number or (rows[entry.model], at) not in strays or self._odd(entry, why)
            ]
        return series

    def _turn(self, series: list[Series], agreements: list[float]) -> None:
        """Reverses the few that plainly fall as the others rise."""
        if "" in self.stated["better"]:
            return
        falling = [(each, r) for each, r in zip(series, agreements, strict=True) if r < -0.4]
        falling = [(each, r) for each, r in falling if "better" not in each.facts]
        unmarked = [each for each in series if headings.is_lower_better(each.heading) is None]
        unmarked_names = {each.name for each in unmarked if "better" not in each.facts}
        marked = [each for each, _ in falling if each.name not in unmarked_names]
        if falling and unmarked_names and (marked or 2 * len(falling) >= len(series)):
            cause = f"Some scores fall as the others rise: {listed(repr(each.name) for each, _ in falling)}"
            otherwise = "Say which way the unmarked ones go, and name any exception, as in --better NAME=lower."
            self.reading.doubt(cause, ("better", "HIGHER_OR_LOWER"), otherwise)
            return
        for each, r in (pair for pair in falling if pair[0].name in unmarked_names):
            if r > _PLAINLY_FALLS:
                self._leave_out(each, "tends to fall as the others rise", ("better", "lower"), ("better", "higher"))
            else:
                each.lower = not each.lower
                _reverse(each)

    def _report(self, series: list[Series]) -> None:
        notes, kinds, odd = self.reading.notes, defaultdict(list), defaultdict(list)
        for each in series:
            kinds[each.scale, each.lower].append(each.name)
        self.reading.lower_is_better = {each.name for each in series if each.lower}
        for (scale, lower), names in kinds.items():
            assert scale
            values = {"low": f"{scale[0]:g}", "high": f"{scale[1]:g}", "names": ", ".join(names)}
            notes.append(
                reason("table-lower", "From {low} to {high}, lower is better, so reversed: {names}.", **values)
                if lower
                else reason("table-higher", "From {low} to {high}, higher is better: {names}.", **values)
            )
        if names := self.summaries:
            notes.append(reason("table-summaries", "Not counted, as sums of others: {names}.", names=", ".join(names)))
        for entry, why in self.odd:
            odd[why].append(f"{entry.text[:40]!r} ({entry.model or '–'}, {entry.benchmark}, line {entry.line})")
        for why, cells in odd.items():
            if self.options.odd == "skip":
                notes.append(reason("table-odd", "Odd cells were left out: {cells}.", cells=listed(cells, 30)))
            else:
                otherwise = "Correct it" + ("." if "not a number" in why else ", or count it with --odd keep.")
                self.reading.doubt(f"This {why}: {listed(cells, 10)}", ("odd", "skip"), otherwise)


def _above_one(series: list[Series]) -> list[Entry]:
    """The entries above 1 with no percent sign, highest first."""
    entries = (entry for each in series for entry in each.entries)
    return sorted((e for e in entries if e.number > 1 + _ROUNDING and not is_percent(e.text)), key=lambda e: -e.number)


def _reverse(series: Series) -> None:
    for entry in series.entries:
        entry.score = 1 - entry.score


def _is_label(entries: list[Entry]) -> bool:
    """The same number for all, or one that the models' names repeat, such as 7 for `Alder 7B`."""
    sample = entries[:100]
    texts = [entry.text.removesuffix(".0") for entry in sample]
    named = sum(text in re.findall(r"[\d.]+(?=[bBmM]\b)", e.model) for text, e in zip(texts, sample, strict=True))
    return len(sample) >= 8 and (
        2 * named > len(sample) or (len(set(texts)) == 1 and texts[0] not in ("0", "1", "100"))
    )
