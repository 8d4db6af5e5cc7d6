"""One task as a harness or a table reported it, before it is matched to a benchmark."""

import json
import math
import re

from msgspec import Struct

from thetaboard.tables.numbers import parse_number
from thetaboard.values.reasons import Reason

ACCURACY = "accuracy"
"""The share of questions that one try gets right, whatever the file calls it."""
NO_CHAIN_OF_THOUGHT = "no chain of thought"
LOG_LIKELIHOOD = re.compile(r"acc_norm|log.?(likelihood|prob)|multiple_choice|perplexity|\bppl\b|\bll\b", re.IGNORECASE)

_NO_ACCURACY = re.compile(
    r"(?<![a-z])(std|error|deviation|cost|latency|token|length|loss|calibration|attempted|f1|f.score|extract.rate"
    r"|(pass|maj|cons|best|top)[-@^_ :=a-z]*(?!1(?!\d))\d)",
    re.IGNORECASE,
)
_SETTING = re.compile(
    r"(?<![\w/-])((?:reasoning_?)?effort|(?:enable_)?thinking|reasoning|(?:reasoning|budget)_tokens|thinking_budget|cot)"
    r"\W{0,4}[=:]\W{0,6}(?:type\W{1,8})?(none|minimal|low|medium|x?high|max|[Tt]rue|[Ff]alse|enabled|disabled|\d{1,6})\b"
)


class Measure(Struct, frozen=True):
    metric: str
    filter: str | None
    """What tells it from the run's other scores: lm-evaluation-harness's filter, Inspect's scorer."""
    score: float
    repeats: int = 1
    """How many tries at each question it averages."""


class TaskRun(Struct, frozen=True, kw_only=True):
    harness: str | None = None
    """None if the task is known by its name alone."""
    model: str | None
    setting: str | None = None
    """How much the model was allowed to reason, if the file says."""
    task: str
    measures: tuple[Measure, ...] = ()
    questions: int | None = None
    """The questions that were asked, if the file says."""
    counts_repeats: bool = False
    """`questions` may count each several times."""
    limit: int | None = None
    """A cap on the questions that the run was started with."""
    unscored: float = 0.0
    """The share of its samples that have no score."""
    generated: bool = True
    """False if the answer was picked by log-likelihood."""
    arguments: dict[str, str] = {}
    """Those that choose the questions."""
    faults: tuple[Reason, ...] = ()
    in_group: bool = False


def as_score(value: object) -> float:
    """NaN for what is no number. It stays in sight, so that another filter's score is not taken for the only one."""
    try:
        return parse_number(str(value))
    except ValueError:
        return math.nan


def freely_named(metric: str) -> str:
    """A metric that people name as they like is an accuracy, unless it is an error, a cost or the best of several."""
    return metric if _NO_ACCURACY.search(metric[:200]) else ACCURACY


def checkpoint(model: str | None, revision: object) -> str | None:
    """Two revisions of one repository are two models."""
    return f"{model}@{revision}" if model and isinstance(revision, str) and revision not in ("", "main") else model


def setting_of(*options: object) -> str | None:
    """Providers nest these options in many ways, and harnesses keep some as text, so they are searched for as text.

    Only known words and short numbers are taken, which no key can be. The last value of an option counts.
    """
    stated = set()
    for option, value in dict(_SETTING.findall(json.dumps(options))).items():
        if value.casefold() in ("none", "false", "disabled", "0"):
            stated.add(NO_CHAIN_OF_THOUGHT if option == "cot" else "no reasoning")
        elif option != "cot":
            switched_on = value.casefold() in ("true", "enabled")
            stated.add("reasoning" if switched_on else f"{value} reasoning tokens" if value.isdigit() else value)
    return ", ".join(sorted(stated - {"reasoning"} or stated)) or None
