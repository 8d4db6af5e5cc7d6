"""Reads a user's table, says how, and gives a stated default to whatever it leaves out."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct

from thetaboard.identity.slugs import slugs_for
from thetaboard.tables.entries import FACTS, Entry, Reading, read_entries
from thetaboard.tables.facts import Facts, read_facts
from thetaboard.tables.names import label, listed
from thetaboard.tables.options import Doubt, Doubts, Options
from thetaboard.tables.scales import Scales
from thetaboard.tables.sheets import Files, Sheet, TableSource, check_shape, files_of, load, parts_of_table
from thetaboard.values.reasons import Reason, ThetaboardError, reason
from thetaboard.values.tables import Benchmark, Model, Result, Table

MAX_MODELS = 20_000
MAX_BENCHMARKS = 2_000
_DEFAULTS = {"domain": "general", "family": "itself", "evaluator": "unknown", "items": 100, "chance": 0, "ceiling": 1}

Wanted = Callable[[Entry], bool]
Read = TypeVar("Read")


class OwnTable(Struct, frozen=True, kw_only=True):
    table: Table
    reference: tuple[str, ...]
    """The slugs of the models that the table marks as its reference group."""
    unstated: frozenset[str]
    """The fields that some benchmark lacks."""
    assumptions: tuple[Reason, ...]
    lower_is_better: frozenset[str]
    """The benchmarks whose scores were reversed."""
    files: tuple[Path, ...]
    parts: dict[str, Sheet]
    options: Options


def read_table(source: TableSource, **options: Any) -> OwnTable:
    """Takes the fields of `Options`. Raises `Doubts` if the table can be read in more than one way."""
    paths = tuple(files_of(source))
    return _settled(load(source), Options(**options), lambda parts, reading: _table(parts, reading, paths))


def read_scores(source: TableSource, options: Options, wanted: Wanted) -> Reading:
    """The `wanted` entries, which the caller knows to be shares of right answers. The others raise no doubt."""

    def read(parts: dict[str, Sheet], reading: Reading) -> Reading:
        read_sheet(reading, parts.get("benchmarks"), wanted)
        return reading

    return _settled(load(source), options, read)


def read_sheet(reading: Reading, benchmarks: Sheet | None = None, wanted: Wanted | None = None) -> Facts:
    """Fills the reading, and returns the facts about its benchmarks."""
    sheet, entries = reading.sheet, read_entries(reading)
    models, names = {entry.model for entry in entries}, {entry.benchmark for entry in entries}
    if not entries and not reading.doubts:
        others = f" ({listed(reading.no_scores, 30)}). To count one, state its --scale" if reading.no_scores else ""
        sheet.fail(sheet.line, f"there are no scores under the header{others}")
    if len(models) > MAX_MODELS or len(names) > MAX_BENCHMARKS:
        raise ThetaboardError(
            f"{sheet.name} is past the limit of {MAX_MODELS:,} models or {MAX_BENCHMARKS:,} benchmarks."
        )
    for entry in entries if wanted else ():
        entry.wanted = wanted is not None and wanted(entry)
    fields = ("scale", "better") if wanted else FACTS["benchmark"]
    facts = read_facts("benchmark", fields, names | {entry.test for entry in entries}, benchmarks, reading)
    reading.entries = Scales(reading, facts, shares=wanted is not None).read(entries)
    if others := ", ".join(name for name in reading.no_scores if not reading.options.ignores(name)):
        reading.notes.append(reason("table-no-scores", "Not counted, as no scores: {names}.", names=others))
    if ignored := ", ".join(name for name in reading.options.ignore if label(name) in reading.names):
        reading.notes.append(reason("table-ignored", "Left out by --ignore: {names}.", names=ignored))
    if lines := listed(sorted(reading.marked)):
        reading.notes.append(reason("table-marks", "Footnote marks were passed over (lines {lines}).", lines=lines))
    return facts


def _settled(files: Files, options: Options, read: Callable[[dict[str, Sheet], Reading], Read]) -> Read:
    """Tries its own advice until the table reads, so that one doubt hides no other and the advice is known to work."""
    name, doubts = files["results"][0], list[Doubt]()
    while True:
        try:
            parts = parts_of_table(files, options)
            for sheet in parts.values():
                check_shape(sheet)
            reading = Reading(parts["results"], options)
            result = read(parts, reading)
            found = reading.doubts
        except Doubts as error:
            found = list(error.doubts)
        except ThetaboardError as error:
            if doubts:
                raise ThetaboardError(f"{Doubts(name, doubts).questions()}\nWithout those: {error}") from None
            raise
        if not (found or doubts):
            return result
        new = [doubt for doubt in found if doubt.setting not in {known.setting for known in doubts}]
        doubts += new
        if not new or any(doubt.open for doubt in new):
            raise Doubts(name, doubts)
        for doubt in new:
            options = options.adding(*doubt.setting)


def _table(parts: dict[str, Sheet], reading: Reading, files: tuple[Path, ...]) -> OwnTable:
    sheet, options = reading.sheet, reading.options
    stated = read_sheet(reading, parts.get("benchmarks"))
    known = reading.names | {label(heading) for part in parts.values() for heading in part.headings}
    named = (*options.ignore, *(text.partition("=")[0] for text in options.split))
    for name in (*named, *options.by_name("scale"), *options.by_name("better"), *options.by_name("number")):
        if name and label(name) not in known:
            raise ThetaboardError(f"{sheet.name} has no column or benchmark named {name!r}, which an option names.")
    if not (reading.entries or reading.doubts):
        sheet.fail(sheet.line, "no scores are left to count")
    if not all(entry.model for entry in reading.entries):
        sheet.fail(sheet.line, "the header has no column named 'model'. Say which it is with --column model=HEADING")
    entries = sorted(reading.entries, key=lambda entry: (entry.model, entry.benchmark))
    slugs = slugs_for(sorted({entry.model for entry in entries}))
    about = read_facts(
        "model", FACTS["model"], {*slugs, *(e.typed_model for e in entries)}, parts.get("models"), reading
    )
    of_models = {entry.model: about[entry.typed_model] | about[entry.model] for entry in entries}
    tests = dict(sorted({entry.benchmark: entry.test for entry in entries}.items()))
    of_benchmarks = {name: stated[test] | stated[name] for name, test in tests.items()}
    lacking = {field: sum(field not in facts for facts in of_benchmarks.values()) for field in _DEFAULTS}
    defaults = [
        reason(
            "table-default",
            "Benchmarks with no {field} ({count}) have the default: {value}.",
            field=field,
            count=count,
            value=str(_DEFAULTS[field]),
        )
        for field, count in lacking.items()
        if count
    ]
    table = Table(
        models={
            slugs[name]: Model(
                slug=slugs[name], name=name, developer=facts.get("developer"), released=facts.get("released")
            )
            for name, facts in of_models.items()
        },
        benchmarks={name: _benchmark(name, tests[name], facts) for name, facts in of_benchmarks.items()},
        results=tuple(Result(slugs[entry.model], entry.benchmark, entry.score) for entry in entries),
    )
    return OwnTable(
        table=table,
        reference=tuple(slugs[name] for name, facts in of_models.items() if facts.get("reference")),
        unstated=frozenset(field for field, count in lacking.items() if count),
        assumptions=(*reading.notes, *defaults),
        lower_is_better=frozenset(reading.lower_is_better),
        files=files,
        parts=parts,
        options=options,
    )


def _benchmark(name: str, test: str, facts: dict[str, Any]) -> Benchmark:
    """The versions of one test are one family."""
    defaults: dict[str, Any] = {"domain": _DEFAULTS["domain"], "family": test, "evaluator": _DEFAULTS["evaluator"]}
    return Benchmark(id=name, name=name, **defaults | {field: facts[field] for field in _DEFAULTS if field in facts})
