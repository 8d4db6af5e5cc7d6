"""A table's cells as runs. Tables are often a harness's summary, whose other columns say how each score came about."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from msgspec.structs import replace

from thetaboard.harnesses.runs import LOG_LIKELIHOOD, Measure, TaskRun, freely_named, setting_of
from thetaboard.tables.entries import Entry
from thetaboard.tables.names import fold, keyword, meanings
from thetaboard.tables.numbers import parse_count
from thetaboard.values.reasons import reason

_QUESTIONS = re.compile(
    r"(n|num)?(questions|items|samples|examples|instances)(run|asked|evaluated)?|n|num|limit|\w*(条数|题数|样本数)"
)
_ACCURACY = re.compile(r"acc|(pass|avg|mean) ?@|exact.match", re.IGNORECASE)
_WHOLE = ("all", "default", "full", "none", "overall", "total")


def runs_of(entries: Iterable[Entry]) -> list[TaskRun]:
    """A model's scores on one test are one run, as its filters are in a harness's file."""
    groups, runs = defaultdict(list), []
    for entry in entries:
        groups[entry.model, entry.test].append(entry)
    for group in groups.values():
        # Beside a column that is called an accuracy, one of another name is something else.
        named = [entry for entry in group if _ACCURACY.search(entry.heading.removeprefix(entry.test))]
        each = [run_of(entry, entry.score) for entry in named or group]
        runs.append(replace(each[0], measures=tuple(run.measures[0] for run in each)))
    return runs


def run_of(entry: Entry, score: float) -> TaskRun:
    cells = entry.conditions
    kinds = {word: meanings("conditions").get(word) for word in cells if "version" not in word}
    setup = [cells[word] for word, kind in kinds.items() if kind in ("metric", "setup") or word == "outputtype"]
    # Where the columns are the models, a heading such as `best-7b` says nothing about the metric, but `pass@8` does.
    heading = f"{entry.heading} {entry.typed_model}" if re.match(r"\w+ ?@ ?\d+$", entry.typed_model) else entry.heading
    metric = " ".join(dict.fromkeys([*heading.removeprefix(entry.test).split(), *" ".join(setup).split()]))
    variant = entry.benchmark.removeprefix(entry.test)[2:-1] or cells.get("filter")
    part = cells.get("subset") or cells.get("subtask") or ""
    whole = keyword(part) in _WHOLE or keyword(part) in keyword(entry.test)
    return TaskRun(
        model=entry.model or None,
        setting=setting_of({word: fold(cells[word]) for word in cells}) if entry.model == entry.typed_model else None,
        task=entry.test,
        measures=(Measure(freely_named(metric), variant, score),),
        questions=_questions(cells),
        counts_repeats=True,
        generated=not LOG_LIKELIHOOD.search(metric),
        faults=() if whole else (reason("own-subset", "It covers only a part of the test: {part}.", part=part),),
    )


def _questions(cells: dict[str, str]) -> int | None:
    with suppress(ValueError):
        return min(parse_count(text) for word, text in cells.items() if _QUESTIONS.fullmatch(word))
    return None
