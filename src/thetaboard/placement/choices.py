"""The user's word on what the inputs leave open: which model, and which of several results."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from math import isclose
from statistics import fmean

from msgspec import Struct
from msgspec.structs import replace

from thetaboard.harnesses.runs import TaskRun
from thetaboard.placement.outcome import OwnResult
from thetaboard.tables.names import fold, listed
from thetaboard.tables.options import Doubt, Doubts, Options
from thetaboard.values.reasons import reason

INPUT = "The input"
_SETTING = re.compile(r" \([^()]*\)$")


class Choices(Struct, frozen=True, kw_only=True):
    model: str | None = None
    same_model: bool = False
    answer_filter: str | None = None
    reading: Options

    def adding(self, option: str, value: str) -> "Choices":
        if option == "model":
            return replace(self, model=value)
        return replace(self, reading=self.reading.adding(option, value))

    def wants(self, label: str | None) -> bool:
        """A name with no setting asks for the model at any."""
        return not self.model or not label or any(_same(self.model, name) for name in (label, _SETTING.sub("", label)))

    def one_model(self, labels: Iterable[str | None], in_one_table: bool = False) -> Collection[str | None]:
        """The labels that are the chosen model. Within a table, two spellings are two models."""
        wanted = sorted({label for label in labels if label and self.wants(label)})
        if self.same_model:
            return {None, *wanted}
        exact = [label for label in wanted if label == self.model and in_one_table]
        wanted = exact or [label for label in wanted if self.model and _same(self.model, label)] or wanted
        longest = max(wanted, key=len, default="")
        if len(wanted) > 1 and (in_one_table or not all(_same(longest, label) for label in wanted)):
            cause = f"These are different models, or one at different settings: {listed(wanted, 10)}"
            otherwise = "--model takes the first below. Name another, or add --same-model if they are one."
            raise Doubts(INPUT, [Doubt(cause, "model", wanted[0], otherwise)])
        return {None, *wanted}

    def one_each(self, results: Iterable[OwnResult]) -> list[OwnResult]:
        """Repeated results count as they do within a table."""
        groups = defaultdict(list)
        for result in results:
            groups[result.benchmark].append(result)
        return [self._one(groups[key]) for key in sorted(groups)]

    def _one(self, runs: list[OwnResult]) -> OwnResult:
        if all(isclose(run.score, runs[0].score, abs_tol=1e-9) for run in runs):
            return runs[0]
        scores, rule = listed(f"{run.score:.2%} ({run.task}, {run.origin})" for run in runs), self.reading.repeats
        if rule is None:
            cause = f"There are conflicting results for {runs[0].benchmark}: {scores}"
            otherwise = "Or take --repeats first or last, or --ignore a task or file name."
            raise Doubts(INPUT, [Doubt(cause, "repeats", "mean", otherwise)])
        kept = runs[-1 if rule == "last" else 0]
        note = reason(
            "own-repeats", "Repeated results count once (--repeats {rule}): {scores}.", rule=rule, scores=scores
        )
        score = fmean(run.score for run in runs) if rule == "mean" else kept.score
        return replace(kept, score=score, notes=(*kept.notes, note))


def label_of(run: TaskRun | OwnResult) -> str | None:
    return f"{run.model} ({run.setting})" if run.model and run.setting else run.model


def _same(first: str, second: str) -> bool:
    """Harnesses differ in how much of `organisation/model` they record."""
    shorter, longer = sorted((fold(first), fold(second)), key=len)
    return shorter == longer or longer.endswith(f"/{shorter}")
