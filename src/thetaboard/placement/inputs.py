"""Gathers one model's results from typed pairs, tables and harness files."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from itertools import islice
from math import isclose
from pathlib import Path

from msgspec import Struct

from thetaboard.harnesses.files import SUFFIXES, read_runs
from thetaboard.harnesses.runs import ACCURACY, Measure, TaskRun
from thetaboard.placement.benchmarks import Benchmarks
from thetaboard.placement.outcome import OwnResult, Unused
from thetaboard.placement.tasks import identify, judge
from thetaboard.tables.names import fold, listed, tidy
from thetaboard.tables.numbers import fraction_of, is_percent, parse_number
from thetaboard.tables.options import Options
from thetaboard.tables.reader import read_scores
from thetaboard.tables.sheets import Frame, files_of
from thetaboard.values.names import MAX_NAME
from thetaboard.values.reasons import Reason, Refusal, ThetaboardError, reason

Input = str | os.PathLike[str] | Mapping[str, float | str] | Frame
"""`benchmark=score`, a file or folder, scores by benchmark, or a data frame."""

MAX_FILES = 1_000
TYPED = "typed"

_SETTING = re.compile(r" \([^()]*\)$")


class Choices(Struct, frozen=True, kw_only=True):
    """The user's word on whatever the inputs leave open."""

    model: str | None = None
    same_model: bool = False
    answer_filter: str | None = None
    reading: Options

    def ignores(self, name: str) -> bool:
        return self.reading.ignores(name)

    def wants(self, label: str | None) -> bool:
        """A name with no setting asks for the model at any."""
        return not self.model or not label or any(_same(self.model, name) for name in (label, _SETTING.sub("", label)))


class Inputs:
    """Reads every input, and keeps what was left out and how tables were read."""

    def __init__(self, inputs: Sequence[Input], benchmarks: Benchmarks, choices: Choices) -> None:
        self.benchmarks, self.choices = benchmarks, choices
        self.left_out: list[Unused] = []
        self.notes: list[Reason] = []
        self._found: list[OwnResult] = []
        self._labels: set[str | None] = set()
        self._read_typed([pair for given in inputs for pair in _pairs(given) if not choices.ignores(pair[0])])
        for given in inputs:
            if not isinstance(given, Mapping) and not _pairs(given):
                self._read(given)

    def results(self) -> list[OwnResult]:
        """One for each benchmark, all of one model at one setting."""
        kept: dict[str, OwnResult] = {}
        for result in self._of_one_model():
            first = kept.setdefault(result.benchmark, result)
            if not isclose(first.score, result.score, abs_tol=1e-9):
                raise ThetaboardError(
                    f"There are conflicting results for {result.benchmark}: "
                    f"{first.score:.2%} ({first.task}, {first.origin}) and {result.score:.2%} "
                    f"({result.task}, {result.origin}). Give only one, or --ignore a task or file name."
                )
        if not kept:
            lines = [f"  {each.task} ({each.origin}): {' '.join(map(str, each.reasons))}" for each in self.left_out]
            usable = ", ".join(sorted(self.benchmarks.usable())) or "none, since no board is calibrated yet"
            advice = f"Give BENCHMARK=SCORE for any of these: {usable}."
            raise ThetaboardError("\n".join(["No result can be placed.", *lines, *map(str, self.notes), advice]))
        return [kept[key] for key in sorted(kept)]

    def name(self) -> str | None:
        named = [result for result in self._of_one_model() if result.model]
        if not named:
            return self.choices.model
        return _label(named[0]) if len({result.setting for result in named}) == 1 else named[0].model

    def _of_one_model(self) -> list[OwnResult]:
        asked, found = self.choices.model, self._found
        if asked and (labels := sorted(filter(None, self._labels))) and not any(map(self.choices.wants, labels)):
            raise ThetaboardError(f"No file has a model named {asked!r}. They have: {listed(labels, 10)}.")
        if self.choices.same_model:
            return found
        labels = sorted({label for result in found if (label := _label(result))})
        labels = [label for label in labels if asked and _same(asked, label)] or labels
        longest = max(labels, key=len, default="")
        if not all(_same(longest, label) for label in labels):
            raise ThetaboardError(
                f"These are results of different models, or of one at different settings: {listed(labels, 10)}. "
                f"Choose one, as in --model {shlex.quote(labels[0])}, or add --same-model if they are one."
            )
        return [result for result in found if _label(result) in (None, *labels)]

    def _read_typed(self, pairs: list[tuple[str, str]]) -> None:
        scores, unit = [], self.choices.reading.unit
        for name, text in pairs:
            if isinstance(why := identify(name, self.benchmarks), Reason):
                self.left_out.append(Unused(task=name, origin=TYPED, reasons=(why,)))
            else:
                scores.append((name, _number(name, text), is_percent(text)))
        to_hundred = any(number > 1 and not signed for _, number, signed in scores)
        for name, number, signed in scores:
            if not signed and 0 < number <= 1 and to_hundred and unit is None:
                raise ThetaboardError(
                    f"{name}={number:g} may be a fraction or a percentage. Write {number:g}% or {100 * number:g}%."
                )
            if not signed and number > 1 and unit == "fraction":
                raise ThetaboardError(f"{name}={number:g} is above 1, but --unit says that scores are fractions.")
            score = fraction_of(number) if signed or number > 1 or unit == "percent" else number
            self._add(TaskRun(model=None, task=name, measures=(Measure(ACCURACY, None, score),)), TYPED)

    def _read(self, given: str | os.PathLike[str] | Frame) -> None:
        path = Path(given) if isinstance(given, str | os.PathLike) else None
        if path and path.is_dir() and not any(file.stem.casefold() == "results" for file in files_of(path)):
            for file in _logs_in(path):
                self._read_log(file, in_folder=True)
        elif path and not path.is_dir() and path.suffix.casefold() in (*SUFFIXES, ".jsonl"):
            self._read_log(path, in_folder=False)
        else:
            self._read_table(given)

    def _read_log(self, file: Path, in_folder: bool) -> None:
        """Logs lie among listings, settings and half-written files, none of which may stop the rest."""
        if self.choices.ignores(file.name):
            return
        try:
            runs = read_runs(file)
        except ThetaboardError as error:
            if not in_folder and not isinstance(error, Refusal):
                raise
            why = (
                error.reason if isinstance(error, Refusal) else reason("own-damaged-file", "{cause}", cause=str(error))
            )
            self.left_out.append(Unused(task=file.name, origin=str(file), reasons=(why,)))
            return
        for run in runs:
            self._add(run, str(file))

    def _read_table(self, given: str | os.PathLike[str] | Frame) -> None:
        reading = read_scores(given, self.choices.reading, lambda entry: True)
        self.notes += reading.notes
        for entry in reading.entries:
            measures = (Measure(ACCURACY, None, entry.score),)
            self._add(TaskRun(model=entry.model or None, task=entry.benchmark, measures=measures), reading.sheet.name)

    def _add(self, run: TaskRun, origin: str) -> None:
        self._labels.add(_label(run))
        if self.choices.wants(_label(run)) and not self.choices.ignores(run.task):
            match judge(run, origin, self.benchmarks, self.choices.answer_filter):
                case OwnResult() as result:
                    self._found.append(result)
                case Unused() as unused:
                    self.left_out.append(unused)


def _pairs(given: Input) -> list[tuple[str, str]]:
    if isinstance(given, Mapping):
        return [(tidy(str(name))[:MAX_NAME], str(score).strip()) for name, score in given.items()]
    if not isinstance(given, str) or os.path.exists(given):  # noqa: PTH110 (never raises)
        return []
    if "=" not in given:
        raise ThetaboardError(f"There is no file or folder {given}. To type a result, write BENCHMARK=SCORE.")
    name, _, score = given.partition("=")
    return [] if Path(score).suffix[1:].isalpha() else _pairs({name: score})


def _number(name: str, text: str) -> float:
    try:
        number = parse_number(text)
    except ValueError:
        number = -1
    if not 0 <= number <= 100:
        raise ThetaboardError(f"The score for {name} must be from 0 to 100%, as in {name}=71% or {name}=0.71.")
    return number


def _logs_in(folder: Path) -> list[Path]:
    logs = (file for file in folder.rglob("*") if file.suffix.casefold() in SUFFIXES and file.is_file())
    files = sorted(islice(logs, MAX_FILES + 1))
    if not 0 < len(files) <= MAX_FILES:
        raise ThetaboardError(f"{folder} must hold a results.csv, or from 1 to {MAX_FILES:,} .json or .eval files.")
    return files


def _label(run: TaskRun | OwnResult) -> str | None:
    return f"{run.model} ({run.setting})" if run.model and run.setting else run.model


def _same(first: str, second: str) -> bool:
    """Harnesses differ in how much of `organisation/model` they record."""
    shorter, longer = sorted((fold(first), fold(second)), key=len)
    return shorter == longer or longer.endswith(f"/{shorter}")
