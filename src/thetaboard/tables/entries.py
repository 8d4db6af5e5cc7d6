"""The filled cells of a long or wide sheet, each with its model and benchmark. Runs that differ are kept apart."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from math import isclose, nan
from statistics import fmean

from msgspec import Struct

from thetaboard.tables.headings import condition_kind, is_no_score, is_total
from thetaboard.tables.names import fold, keyword, label, listed, tidy, without_unit
from thetaboard.tables.numbers import are_numbers, is_blank
from thetaboard.tables.options import Doubt, Options, Setting
from thetaboard.tables.sheets import KEYS, Sheet
from thetaboard.values.names import MAX_NAME
from thetaboard.values.reasons import Reason, reason

FACTS = {
    "benchmark": ("domain", "family", "evaluator", "items", "chance", "ceiling", "scale", "better"),
    "model": ("developer", "released", "reference"),
}


class Entry(Struct, gc=False):
    line: int
    model: str
    """With what sets this run apart, as in `Alder (high)`. Empty if the table has no model column."""
    typed_model: str
    test: str
    """The benchmark as typed."""
    benchmark: str
    """The test, and what sets this run of it apart."""
    heading: str
    """All that the table says of the number: `Quiz score (%)`."""
    conditions: dict[str, str]
    """The row's other filled cells, by the keyword of their heading."""
    text: str
    number: float = nan
    score: float = nan
    """From 0 to 1, and higher is better."""
    wanted: bool = True


class Reading:
    """One pass over a sheet of results. It goes on after a doubt, to find the others."""

    def __init__(self, sheet: Sheet, options: Options) -> None:
        self.sheet, self.options = sheet, options
        self.entries: list[Entry] = []
        self.notes: list[Reason] = []
        self.doubts: list[Doubt] = []
        self.no_scores: list[str] = []
        self.marked: set[int] = set()
        self.lower_is_better: set[str] = set()
        self.names = set(map(label, sheet.headings))
        """The labels that an option may name."""

    def doubt(self, cause: str, setting: Setting, otherwise: str = "") -> None:
        self.doubts.append(Doubt(cause, setting, otherwise))


def read_entries(reading: Reading) -> list[Entry]:
    sheet = reading.sheet
    _select_rows(reading)
    scored = _score_columns(reading)
    entries = list(_entries(reading, scored))
    for field, across in ("benchmark", "model"), ("model", "benchmark"):
        _join_lookalikes(entries, field, across, reading.notes)
    for entry in entries:
        entry.typed_model, entry.test = entry.model, entry.test if len(scored) > 1 else entry.benchmark
    facts = [sheet.columns.get(field) for key in KEYS if key in sheet.columns for field in (key, *FACTS[key])]
    others = [heading for at, heading in enumerate(sheet.headings) if heading and at not in {*scored, *facts}]
    reading.no_scores += [heading for heading in others if not _keep_apart(entries, heading, reading)]
    reading.names |= {label(name) for entry in entries for name in (entry.test, entry.benchmark)}
    return entries


def settle_repeats(entries: list[Entry], reading: Reading) -> list[Entry]:
    """One entry for each model and benchmark."""
    cells = defaultdict(list)
    for entry in entries:
        cells[entry.model, entry.benchmark].append(entry)
    repeated = [runs for runs in cells.values() if len(runs) > 1]
    differing = [runs for runs in repeated if not all(isclose(run.score, runs[0].score) for run in runs)]
    rule = reading.options.repeats
    if differing and not rule:
        _doubt_repeats(differing, reading)
    if repeated:
        lines = listed(sorted({run.line for runs in repeated for run in runs}), 30)
        how = f"--repeats {rule}" if differing else "="
        reading.notes.append(
            reason("table-repeats", "Repeated results count once ({rule}; lines {lines}).", rule=how, lines=lines)
        )
    for runs in differing if rule == "mean" else ():
        runs[0].score = fmean(run.score for run in runs)
    return [runs[-1 if rule == "last" else 0] for runs in cells.values()]


def _doubt_repeats(differing: list[list[Entry]], reading: Reading) -> None:
    first, *others = differing[0]
    second = next(run for run in others if not isclose(run.score, first.score))
    cause = (
        f"{first.model or 'The model'} has {first.text} on {first.benchmark} (line {first.line}) and {second.text} "
        f"(line {second.line}). Results with such a duplicate: {len(differing)}"
    )
    for heading in reading.no_scores:
        word = keyword(heading)
        values = [{run.conditions.get(word, "") for run in runs} for runs in differing]
        is_repeat = re.search(r"seed|run|trial|repeat|attempt|date|time|url|link|stderr|std", word)
        if any(len(each) > 1 for each in values) and not is_repeat and not are_numbers(set().union(*values)):
            reading.doubt(f"{cause}. They differ in {heading!r}", ("split", heading), "Or take one kind with --where.")
            return
    reading.doubt(cause, ("repeats", "mean"), "Or take --repeats first or last, or --split COLUMN to keep them apart.")


def _select_rows(reading: Reading) -> None:
    sheet, chosen = reading.sheet, defaultdict(set)
    for heading, _, value in (text.partition("=") for text in reading.options.where):
        chosen[sheet.position(heading)].add(fold(value))
    if chosen:
        count = len(sheet.rows)
        sheet.rows[:] = [row for row in sheet.rows if all(fold(row[1][at]) in chosen[at] for at in chosen)]
        reading.notes.append(reason("table-where", "--where left out {count} rows.", count=count - len(sheet.rows)))


def _score_columns(reading: Reading) -> list[int]:
    """Also settles which columns name the models and the benchmarks."""
    sheet, options = reading.sheet, reading.options
    columns, headings = sheet.columns, sheet.headings
    numeric = [at for at in range(len(headings)) if are_numbers(sheet.column(at))]
    if columns.get("benchmark") in numeric and "score" not in columns:
        del columns["benchmark"]
    if not columns.keys() & KEYS:
        _find_names(reading, numeric)
    if "benchmark" in columns and "score" in columns:
        if "model" not in columns and (named := [at for at, each in enumerate(headings) if "model" in fold(each)]):
            columns["model"] = named[0]
        return [columns["score"]]
    known = [columns.get(field) for key in KEYS if key in columns for field in (key, *FACTS[key])]
    stated = options.by_name("scale") | options.by_name("better") | options.by_name("number")
    split = {label(text.partition("=")[0]) for text in options.split}

    def holds_scores(at: int) -> bool:
        heading = headings[at]
        if at in known or options.ignores(heading) or label(heading) in split or not (at or heading):
            return False
        if not heading:
            sheet.fail(sheet.line, f"column {at + 1} has numbers but no heading")
        is_condition = condition_kind(heading) and keyword(heading) not in ("reasoning", "language", "precision")
        return label(heading) in stated or not (is_no_score(heading) or is_condition)

    scored = list(filter(holds_scores, numeric))
    if twice := [name for name, count in Counter(headings[at] for at in scored).items() if count > 1]:
        sheet.fail(sheet.line, f"two columns are named {twice[0]!r}. Rename one, or leave both out with --ignore")
    return scored


def _find_names(reading: Reading, numeric: Collection[int]) -> None:
    """With no known heading, a column of distinct texts names models, unless the headings look more like models."""
    sheet = reading.sheet
    texts = [at for at in range(len(sheet.headings)) if at not in numeric and any(sheet.column(at))]
    if not texts:
        sheet.fail(sheet.line, "no column names the models. Say which does with --column model=HEADING")
    variety = {at: len(set(sheet.column(at))) for at in texts}
    varied = [at for at in texts if 2 * variety[at] > max(variety.values())]
    at = sheet.columns["model"] = max(varied, key=lambda at: "model" in fold(sheet.headings[at]))
    heading = sheet.headings[at]
    if "model" not in fold(heading) and _numbered(sheet.column(at)) < _numbered(sheet.headings[at] for at in numeric):
        reading.doubt(f"Column {at + 1} may name models or benchmarks", ("column", f"MODEL_OR_BENCHMARK={heading}"))
    reading.notes.append(reason("table-model-column", "Column {column} was read as the models.", column=at + 1))


def _numbered(names: Iterable[str]) -> float:
    """The share of names with a digit, which most models have and most benchmarks lack."""
    return fmean([any(map(str.isdigit, name)) for name in names] or [0])


def _entries(reading: Reading, scored: list[int]) -> Iterator[Entry]:
    sheet = reading.sheet
    model_at, test_at = map(sheet.columns.get, KEYS)
    models_across = model_at is None and "score" not in sheet.columns
    others = {keyword(each): at for at, each in enumerate(sheet.headings) if at not in (model_at, test_at, *scored)}
    name = cache(lambda text: "" if is_blank(text) else without_unit(tidy(text)))
    skipped, test = [], ""
    for line, cells in sheet.rows:
        conditions = {word: cells[at] for word, at in others.items() if cells[at]}
        model = "" if model_at is None else name(cells[model_at])
        # Harnesses print a task's name on its first metric only.
        test = "" if test_at is None else cells[test_at] or (test if "metric" in conditions else "")
        filled = [at for at in scored if not is_blank(cells[at])]
        lacking = (
            "model"
            if model_at is not None and not model
            else "benchmark"
            if test_at is not None and not name(test)
            else ""
        )
        if lacking and not is_total(model) and are_numbers(cells[at] for at in filled):
            cause = f"Line {line} has scores but no {lacking}"
            if reading.options.odd != "skip":
                reading.doubt(cause, ("odd", "skip"), "Fill in the name to count them.")
        if lacking or not filled or is_total(model):
            skipped.append(line)
            continue
        for at in filled:
            heading = sheet.headings[at]
            typed = heading if test_at is None else test
            benchmark = name(typed) + (f" ({name(heading)})" if test and len(scored) > 1 and not models_across else "")
            said = heading if test_at is None else f"{test} {conditions.get('metric', '')} {heading}"
            model = name(heading) if models_across else model
            if len(model) > MAX_NAME or len(benchmark) > MAX_NAME:
                sheet.fail(line, f"a name is longer than the limit of {MAX_NAME} characters")
            if not is_total(model):
                yield Entry(line, model, model, name(typed), benchmark, said, conditions, cells[at])
    reading.no_scores += [sheet.headings[at] for at in scored if models_across and is_total(sheet.headings[at])]
    if skipped:
        reading.notes.append(
            reason(
                "table-lines-skipped",
                "Lines with a total, a unit, a note or no score were skipped: {lines}.",
                lines=listed(skipped, 30),
            )
        )


def _keep_apart(entries: list[Entry], heading: str, reading: Reading) -> bool:
    """Adds a column's value to the names of the models or benchmarks whose runs differ in it. Whether any do."""
    asked = {label(name): side for name, _, side in (text.partition("=") for text in reading.options.split)}
    kind, word = condition_kind(heading), keyword(heading)
    if reading.options.ignores(heading) or not (kind or label(heading) in asked):
        return False

    def varying(field: str) -> set[str]:
        pairs = {(getattr(entry, field), fold(entry.conditions.get(word, ""))) for entry in entries}
        return {name for name, count in Counter(name for name, _ in pairs).items() if count > 1}

    of_test = kind == "test" or (kind == "setup" and "benchmark" in reading.sheet.columns)
    field = asked.get(label(heading)) or (
        "benchmark" if kind == "metric" or (of_test and varying("model")) else "model"
    )
    if field not in KEYS:
        reading.sheet.fail(reading.sheet.line, f"--split {heading}= takes model or benchmark, not {field!r}")
    names, spellings = varying(field), dict[str, str]()
    for entry in entries:
        if (name := getattr(entry, field)) in names and (value := tidy(entry.conditions.get(word, ""))[:60]):
            value = spellings.setdefault(fold(value), f"{heading} {value}" if value.isdigit() else value)
            setattr(entry, field, f"{name} ({value})".lstrip())
    if names:
        reading.notes.append(
            reason(
                "table-runs-apart",
                "Runs that differ in {column} were kept apart: {names}.",
                column=heading,
                names=listed(sorted(names), 30),
            )
        )
    return bool(names)


def _join_lookalikes(entries: list[Entry], field: str, across: str, notes: list[Reason]) -> None:
    """Two spellings are one name, unless both have a score in the same place."""
    places, spellings = defaultdict(set), defaultdict(list)
    for entry in entries:
        places[getattr(entry, field)].add(getattr(entry, across))
    for name in places:
        spellings[fold(name)].append(name)
    usual: dict[str, str] = {}
    for group in (group for group in spellings.values() if len(group) > 1):
        names, name = listed(group), max(group, key=lambda name: len(places[name]))
        if sum(len(places[name]) for name in group) > len(set().union(*(places[name] for name in group))):
            notes.append(reason("table-names-apart", "These names look alike, but stay apart: {names}.", names=names))
        else:
            usual |= dict.fromkeys(group, name)
            notes.append(reason("table-names-joined", "{names} were all read as {name}.", names=names, name=name))
    for entry in entries if usual else ():
        setattr(entry, field, usual.get(getattr(entry, field), getattr(entry, field)))
