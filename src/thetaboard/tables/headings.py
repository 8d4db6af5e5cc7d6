"""What a heading says about the numbers under it. The lists are short, since the numbers are asked as well."""

import re
from functools import lru_cache

from thetaboard.tables.names import fold, keyword, label

Range = tuple[float, float]

_TOTAL = r"((grand|global|weighted) ?)?(totals?|sum|average|avg|mean|median|overall|aggregate)|平均分?|合计|总分"
_SUMMARY = re.compile(rf"\W*(({_TOTAL})(?!@| precision| recall)\b.*|score\W*)")
_TOTAL_ROW = re.compile(rf"({_TOTAL})(score)?")
_NO_SCORE = re.compile(
    r"#.*|no|id|index|unnamed: 0|context( window| size)?|temperature|seed|epochs?|排名|序号|(n|num|number of) .*"
    r"|.*\b(rank|price|cost|params?|parameters|size|latency|stderr|std|stdev|ci|standard (error|dev\w*)|elo)\b.*"
    r"|(.* )?(length|count|tokens|year|date|cutoff|version|time|seconds|samples|se|sd|sem|loss|perplexity)"
    r"|.*([$±]|\((in )?([kmbt]|[mg]i?b|m?s|sec|min|\w+/s(ec)?|[mb]illions?|usd)\)).*"
)
_ERROR_RATE = r"\b(wer|cer|ece|mae|r?mse|brier|errors?(?! [a-z])|(error|hallucination|failure) rate)\b"
_LOWER = re.compile(rf"[↓⬇▼🔽]|\b(lower|smaller|less) (is |the )?better|越低越好|{_ERROR_RATE}")
_HIGHER = re.compile(r"[↑⬆▲🔼]|\b(higher|larger|more) (is |the )?better|越高越好|\b(acc|accuracy)\b|pass ?@")
_PERCENT = re.compile(r"(?<!\d)[%％]|\bpercent")
_RANGE = re.compile(r"(?:[(\[]|scale )(?:scale )?([01]) ?(?:[-–~,]|to) ?([1-9]\d*)(?: scale)?(?:[)\]]|$)")
_OUT_OF = re.compile(r"(?:(?<![\d/])/ ?|\bout of |\bmax )([1-9]\d*)[)\]]?(?:$| )")
_SHARE = re.compile(r"\b(wer|cer|rate|acc|accuracy)\b|pass ?@")
_COUNT = re.compile(r"\b(correct|passed|solved|points|wins)\b")

# What a column that tells runs apart describes: the test, the model, or (a setup) whichever its values follow.
_CONDITIONS = {
    "metric": "metric metrics metricname measure benchmarkversion datasetversion taskversion",
    "test": "subset subtask split language lang filter",
    "setup": "version shots shot nshot nshots fewshot numfewshot mode prompt prompting setting config",
    "model": "precision dtype quantization quantisation quant effort reasoningeffort reasoning thinking revision "
    "checkpoint step",
}
_CONDITION_KINDS = {word: kind for kind, words in _CONDITIONS.items() for word in words.split()}


def condition_kind(heading: str) -> str | None:
    return _CONDITION_KINDS.get(keyword(heading))


@lru_cache(maxsize=10_000)
def is_total(name: str) -> bool:
    """Whether a row's name is no model's."""
    return bool(_TOTAL_ROW.fullmatch(keyword(name)))


def is_summary(heading: str) -> bool:
    return bool(_SUMMARY.fullmatch(_words(label(heading))))


def is_no_score(heading: str) -> bool:
    """Sizes, prices, errors and counts."""
    return bool(_NO_SCORE.fullmatch(_words(heading)) or _NO_SCORE.fullmatch(_words(heading.partition(" (")[0])))


def is_lower_better(heading: str) -> bool | None:
    lower, higher = (bool(pattern.search(_words(heading))) for pattern in (_LOWER, _HIGHER))
    return None if lower == higher else lower


def stated_range(heading: str) -> Range | None:
    if found := _RANGE.search(_words(heading)):
        return float(found[1]), float(found[2])
    return (0.0, float(found[1])) if (found := _OUT_OF.search(_words(heading))) else None


def says_percent(heading: str) -> bool:
    return bool(_PERCENT.search(_words(heading)))


def is_share(heading: str) -> bool:
    """A rate runs to 1 or to 100, never to 5 or 10."""
    return bool(_SHARE.search(_words(heading)))


def is_count(heading: str) -> bool:
    return bool(_COUNT.search(_words(heading)))


def _words(heading: str) -> str:
    return fold(heading[:500]).replace("_", " ")
