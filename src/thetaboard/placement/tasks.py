"""Decides whether a run is a result on one of the benchmarks, and which of its numbers that is."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from math import isnan
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from thetaboard import data
from thetaboard.harnesses.runs import ACCURACY, NO_CHAIN_OF_THOUGHT, Measure, TaskRun
from thetaboard.placement.benchmarks import Benchmarks, unknown
from thetaboard.placement.outcome import OwnResult, Unused
from thetaboard.tables.names import keyword, listed
from thetaboard.tables.options import Doubt, Doubts
from thetaboard.values.reasons import Reason, ThetaboardError, reason

SAME_SCORE = 0.005
"""Filters that agree this closely leave nothing to choose."""
MAX_MISSING = 0.02
"""The share of a test that a run may lack. It can move the score by no more than that."""
_PLAIN_PROTOCOL = re.compile(
    r"\s*\(([ ,]*(pass@1|avg@\d+|acc\.?|accuracy|em|resolved|cot|\d+-shot))+\)$", re.IGNORECASE
)
"""What papers write after a benchmark's name, and which leaves it the same test."""


class Task(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    harness: str = ""
    names: tuple[str, ...] = ()
    metrics: tuple[str, ...] = (ACCURACY,)
    filter: str | None = None
    arguments: dict[str, str] = {}
    answer_only: bool = False


class SameTest(Struct, frozen=True, forbid_unknown_fields=True):
    questions: Annotated[int, Meta(gt=0)]
    tasks: tuple[Task, ...]


TESTS = data.load("tasks.toml", dict[str, SameTest])
_TASKS = [(key, task) for key, test in TESTS.items() for task in test.tasks]


def task_names(benchmark: str) -> tuple[str, ...]:
    return tuple(f"{task.harness} {task.names[0]}" for key, task in _TASKS if key == benchmark and not task.answer_only)


def identify(name: str, benchmarks: Benchmarks, harness: str | None = None) -> tuple[str, Task] | Reason:
    """The benchmark behind a harness's task, or behind a bare name, which cannot stand for a task with arguments."""
    name = _PLAIN_PROTOCOL.sub("", name)
    for key, task in _TASKS:
        if harness == task.harness and name in task.names:
            return benchmarks.fault(key) or (key, task)
        by_name = not harness and key in benchmarks.calibrated and task.arguments.keys() <= {"subset"}
        if by_name and keyword(name) in map(keyword, task.names):
            return key, replace(task, metrics=(ACCURACY,))
    found = unknown() if harness else benchmarks.find(name)
    return found if isinstance(found, Reason) else benchmarks.fault(found) or (found, Task())


def judge(run: TaskRun, origin: str, benchmarks: Benchmarks, answer_filter: str | None) -> OwnResult | Unused | None:
    """None for a part of a group that is of no use by itself: the group is reported in its place."""

    def unused(*reasons: Reason) -> Unused:
        return Unused(task=run.task, origin=origin, reasons=reasons, model=run.model)

    found = identify(run.task, benchmarks, run.harness)
    if isinstance(found, Reason):
        return None if run.in_group else unused(found, *_run_faults(run))
    benchmark, task = found
    questions = TESTS[benchmark].questions if benchmark in TESTS else benchmarks.questions(benchmark)
    missing, gaps = _gaps(run, questions)
    faults = [*_run_faults(run), *_other_questions(run, task, questions), *(gaps if missing > MAX_MISSING else ())]
    matches = ([each for each in run.measures if fnmatchcase(each.metric, pattern)] for pattern in task.metrics)
    measures = next(filter(None, matches), [])
    if not measures and (run.measures or not faults):
        others = listed(dict.fromkeys(each.metric for each in run.measures)) or "none"
        faults.append(
            reason(
                "own-no-metric",
                "It has no accuracy of one try on a stated scale. Its metrics: {metrics}.",
                metrics=others,
            )
        )
    if faults:
        return unused(*faults)
    chosen = _chosen(measures, answer_filter, task, run, origin)
    if not 0 <= chosen.score <= 1:
        return unused(reason("own-out-of-range", "Its score is not a number within its scale."))
    return OwnResult(
        benchmark=benchmark,
        score=chosen.score,
        task=run.task,
        origin=origin,
        model=run.model,
        setting=run.setting,
        filter=chosen.filter,
        notes=(*gaps, *_notes(run, task, chosen, measures)),
    )


def _run_faults(run: TaskRun) -> Iterator[Reason]:
    yield from run.faults
    if not run.generated:
        yield reason("own-log-likelihood", "It was scored by log-likelihood, not by a generated answer.")


def _other_questions(run: TaskRun, task: Task, questions: int | None) -> Iterator[Reason]:
    for name, pattern in task.arguments.items():
        if name in run.arguments and not fnmatchcase(run.arguments[name].casefold(), pattern):
            yield reason(
                "own-other-questions",
                "It ran other questions: its {argument} must be {value}.",
                argument=name,
                value=pattern.lstrip("*/"),
            )
    asked = run.questions or 0
    if questions and asked > questions and (asked % questions or not run.counts_repeats):
        yield reason(
            "own-other-count",
            "It has {asked} questions, but the benchmark has {questions}.",
            asked=asked,
            questions=questions,
        )


def _gaps(run: TaskRun, questions: int | None) -> tuple[float, list[Reason]]:
    """The share of the test that the score does not cover, and why."""
    missing, gaps = run.unscored, []
    if run.unscored:
        gaps.append(reason("own-run-unscored", "{share} of its samples have no score.", share=f"{run.unscored:.2%}"))
    asked = min((count for count in (run.questions, run.limit) if count is not None), default=None)
    if questions and asked is not None and asked < questions:
        missing += 1 - asked / questions
        gaps.append(
            reason("own-partial", "A partial run: {asked} of {questions} questions.", asked=asked, questions=questions)
        )
    return missing, gaps


def _chosen(measures: list[Measure], asked: str | None, task: Task, run: TaskRun, origin: str) -> Measure:
    named = [each for each in measures if each.filter == asked] if asked else []
    if asked and not named and len({each.filter for each in measures}) > 1:
        raise ThetaboardError(f"{run.task} in {origin} has no filter {asked!r}. It has {_scores(measures)}.")
    most = max(each.repeats for each in measures)
    steadiest = [each for each in measures if each.repeats == most]
    candidates = named or [each for each in measures if each.filter == task.filter] or steadiest
    if all(abs(each.score - candidates[0].score) <= SAME_SCORE for each in candidates[1:]):
        return candidates[0]
    cause = f"{run.task} in {origin} has several scores: {_scores(candidates)}"
    can_choose = len({each.filter for each in candidates}) > 1
    otherwise = "Choose one with --filter NAME." if can_choose else "Type the one you mean."
    raise Doubts(origin, [Doubt(cause, "ignore", run.task, otherwise)])


def _notes(run: TaskRun, task: Task, chosen: Measure, measures: list[Measure]) -> Iterator[Reason]:
    if others := [each for each in measures if each.filter != chosen.filter]:
        yield reason(
            "own-filter",
            "The score used is {used}. The same run also has {others}; choose another with --filter.",
            used=_scores([chosen]),
            others=_scores(others),
        )
    if task.answer_only or NO_CHAIN_OF_THOUGHT in (run.setting or ""):
        yield reason(
            "own-answer-only",
            "Its prompt asks for the answer alone. The public runs ask for the working too, "
            "which helps a model that does not reason by itself.",
        )


def _scores(measures: list[Measure]) -> str:
    return listed(
        f"{each.filter or each.metric} ({'no score' if isnan(each.score) else f'{each.score:.1%}'})"
        for each in measures
    )
