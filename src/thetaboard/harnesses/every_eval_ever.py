"""Every Eval Ever records: one model, with results converted from any harness or leaderboard."""

import re
from collections import defaultdict
from collections.abc import Iterator

import msgspec
from msgspec import Struct, field

from thetaboard.harnesses.runs import LOG_LIKELIHOOD, Measure, TaskRun, freely_named, setting_of
from thetaboard.tables.numbers import fraction_of

_UNIT_TOPS = {"proportion": 1.0, "fraction": 1.0, "percent": 100.0, "percentage": 100.0}
# How the converters of Inspect and lm-evaluation-harness name a task with its scorer or filter.
_CONVERTED_NAMES = (
    re.compile(r"\w+ on (?:inspect_evals/)?(?P<task>\w+) for scorer (?P<filter>\w+)"),
    re.compile(r"inspect_evals/(?P<task>\w+)(?: - (?P<filter>\w+))?"),
    re.compile(r"(?P<task>\w+)/(?P<filter>strict-match|flexible-extract)"),
)


class _ModelInfo(Struct):
    id: str | None = None
    name: str | None = None


class _MetricConfig(Struct):
    metric_id: str | None = None
    metric_name: str | None = None
    evaluation_description: str | None = None
    metric_unit: str | None = None
    lower_is_better: bool = False
    min_score: float | None = None
    max_score: float | None = None


class _Uncertainty(Struct):
    num_samples: int | None = None


class _ScoreDetails(Struct):
    score: float | None = None
    uncertainty: _Uncertainty | None = None


class _Result(Struct):
    evaluation_name: str
    score_details: _ScoreDetails
    metric_config: _MetricConfig = field(default_factory=_MetricConfig)
    generation_config: object = None


class _Record(Struct):
    model_info: _ModelInfo
    evaluation_results: list[_Result]


def read(document: object) -> Iterator[TaskRun]:
    record = msgspec.convert(document, _Record, strict=False)
    model = record.model_info.id or record.model_info.name
    runs: dict[tuple[str, str | None, int | None, bool], list[Measure]] = defaultdict(list)
    for result in record.evaluation_results:
        task, answer_filter = _task_and_filter(result.evaluation_name)
        config, details = result.metric_config, result.score_details
        metric = config.metric_id or config.metric_name or config.evaluation_description or "score"
        questions = details.uncertainty.num_samples if details.uncertainty else None
        generated = not LOG_LIKELIHOOD.search(f"{metric} {config.evaluation_description}")
        measures = runs[task, setting_of(result.generation_config), questions, generated]
        if (score := _fraction(details.score, config)) is not None and not config.lower_is_better:
            measures.append(Measure(freely_named(metric), answer_filter or metric, score))
    for (task, setting, questions, generated), measures in runs.items():
        yield TaskRun(
            model=model,
            setting=setting,
            task=task,
            measures=tuple(measures),
            questions=questions,
            counts_repeats=True,
            generated=generated,
        )


def _task_and_filter(name: str) -> tuple[str, str | None]:
    for pattern in _CONVERTED_NAMES:
        if found := pattern.fullmatch(name):
            return found["task"], found["filter"]
    return name.removesuffix(" (overall)"), None


def _fraction(score: float | None, config: _MetricConfig) -> float | None:
    """None unless the bounds and the unit agree that the score is a share of 1 or of 100."""
    by_unit = _UNIT_TOPS.get(config.metric_unit.casefold()) if config.metric_unit else None
    tops = {top for top in (config.max_score, by_unit) if top is not None}
    if score is None or (config.min_score or 0) < 0 or tops not in ({1}, {100}):
        return None
    return score if tops == {1} else fraction_of(score)
