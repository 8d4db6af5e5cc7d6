"""What the benchmarks show about each other: which sum others up, which run backwards, and which zeros are strays."""

import numpy as np
from numpy.typing import NDArray

from thetaboard.tables.entries import Reading, Series
from thetaboard.tables.headings import is_lower_better, says
from thetaboard.tables.names import listed
from thetaboard.tables.numbers import number_in

Scores = NDArray[np.float64]
"""A row per model and a column per benchmark, with NaN for no result."""

_PLAINLY_FALLS = 0.7
"""A benchmark that larger models fail at falls too, but not as steadily as an error rate."""


def compare(series: list[Series], reading: Reading) -> list[Series]:
    _follow_ranks(series, reading)
    scores = _matrix(series)[0]
    sums = [not e.is_stated() and _is_sum(scores, at, says("average", e.name)) for at, e in enumerate(series)]
    # In scores with no noise every column follows from the others, which shows nothing.
    if 2 * sum(sums) < len(series):
        reading.summaries += [each for each, is_sum in zip(series, sums, strict=True) if is_sum]
        series = [each for each, is_sum in zip(series, sums, strict=True) if not is_sum]
    if not any("=" not in text for text in reading.options.better):
        _turn(series, reading)
    _drop_stray_zeros(series, reading)
    return [each for each in series if each.entries]


def _is_sum(scores: Scores, at: int, suspected: bool) -> bool:
    """Whether a column is, to its rounding, the mean of its neighbours or a weighted sum of any others."""
    rows = scores[np.flatnonzero(scores[:, at] > 0)[:200], max(at - 60, 0) : at + 61]
    left, target, right = np.split(rows, [min(at, 60), min(at, 60) + 1], axis=1)
    tolerance = 0.0076 if suspected or np.allclose(target * 100, np.round(target * 100)) else 0.0011
    if len(target) < 4 or target.std() < 5 * tolerance:
        return False
    others, fits = np.hstack([left, right]), []
    for columns in left[:, ::-1], right, others:
        counts = np.cumsum(~np.isnan(columns), axis=1)
        fits.append(np.nancumsum(columns, axis=1) / np.where(counts > 1, counts, np.nan))
    full = others[:, np.isnan(others).mean(axis=0) < 0.2]
    if (whole := ~np.isnan(full).any(axis=1)).sum() >= 2 * full.shape[1] + 5 and full.shape[1] > 1:
        weights = np.linalg.lstsq(full[whole], target[whole], rcond=1e-3)[0]
        fits += [full @ weights] if weights.min() > -0.02 and weights.max() < 0.9 * weights.sum() else []
    return bool((np.mean(abs(np.hstack(fits) - target) <= tolerance, axis=0) >= 0.85).any())


def _follow_ranks(series: list[Series], reading: Reading) -> None:
    """If the table's own rank or win rate worsens as the columns rise, the unmarked ones are errors."""
    ranks = [each for name, each in reading.no_scores.items() if each and says("rank", name)]
    ranks = [each for each in ranks if 2 * len({entry.text for entry in each.entries}) > len(each.entries)]
    for guide in *ranks, *(each for each in reading.summaries if is_lower_better(each.name) is not None):
        for entry in guide.entries:
            entry.score = number_in(entry.text) * (-1 if guide in ranks or is_lower_better(guide.name) else 1)
        if _falls([guide, *series])[0] > (_PLAINLY_FALLS if guide in ranks else 0):
            for each in (each for each in series if each.lower is None):
                each.reverse()


def _turn(series: list[Series], reading: Reading) -> None:
    """Reverses the few that plainly fall as the others rise. If they are not few, or are marked, it is unclear."""
    falling = [(e, fall) for e, fall in zip(series, _falls(series), strict=True) if fall and "better" not in e.facts]
    unmarked = {each for each in series if is_lower_better(each.heading) is None and "better" not in each.facts}
    if unmarked and (2 * len(falling) >= len(series) or any(e not in unmarked and fall > 0.5 for e, fall in falling)):
        cause = f"Some scores fall as the others rise: {listed(each.name for each, _ in falling)}"
        otherwise = "Say which way the unmarked ones go, and name any exception, as in --better NAME=lower."
        reading.doubt(cause, "better", "HIGHER_OR_LOWER", otherwise, open=True)
        return
    for each, fall in ((each, fall) for each, fall in falling if each in unmarked):
        if fall >= _PLAINLY_FALLS:
            each.reverse()
        else:
            reading.leave_out(each, "tends to fall as the others rise", "better", "lower", "higher")


def _falls(series: list[Series]) -> list[float]:
    """How steadily each benchmark falls as the others rise, from 0 to 1, or 0 where chance could explain it."""
    ranks, levels = _standings(_matrix(series)[0])
    known, correlations = ~np.isnan(ranks + levels), np.zeros(len(series))
    for at in np.flatnonzero((counts := known.sum(axis=0)) >= 5):
        if (pair := np.array([ranks[known[:, at], at], levels[known[:, at], at]])).std(axis=1).all():
            correlations[at] = np.corrcoef(pair)[0, 1]
    # Where the others plainly agree, a fall that chance could just explain is enough for a question.
    deviations, agreed = -correlations * np.sqrt(counts), known.mean() > 0.75 and np.median(abs(correlations)) > 0.5
    weak = np.where(agreed & (deviations > 1.8), np.minimum(-correlations, 0.6), 0)
    return list(np.where(correlations > -0.25, 0, np.where(deviations > 3, -correlations, weak)))


def _drop_stray_zeros(series: list[Series], reading: Reading) -> None:
    """A table with many gaps has another way to say that a test was not run."""
    scores, rows = _matrix(series)
    zeros = {at: [rows[e.model] for e in each.entries if e.number == 0] for at, each in enumerate(series)}
    if not any(zeros.values()) or (gaps := np.isnan(scores).mean()) > 0.25:
        return
    for at, own in zeros.items():
        scores[own, at] = np.nan
    levels, why = _standings(scores)[1], "are far from what the others suggest, and may mean that a test was not run"
    for at, each in enumerate(series):
        known = np.flatnonzero(~np.isnan(scores[:, at] + levels[:, at]))
        known = known[np.argsort(levels[known, at])]
        places = np.searchsorted(levels[known, at], np.nan_to_num(levels[zeros[at], at]))
        # No errors at all is odd if every other model makes some. No right answer is odd if weaker models have many.
        errors, far = 1 - scores[known, at], 0.35 if (scores[known, at] < 0.08).any() else 0.2
        flawless = gaps < 0.05 and len(known) >= 3 and errors.min() >= max(0.01, np.median(errors) / 4)
        weaker = (np.sort(scores[known[max(place - 10, 0) : place], at]) for place in places)
        odd = (flawless if each.lower else len(near) >= 3 and near[len(near) // 4] >= far for near in weaker)
        each.entries = [e for e in each.entries if e.number != 0 or reading.believes(e, why if next(odd) else "")]


def _matrix(series: list[Series]) -> tuple[Scores, dict[str, int]]:
    """Also each model's row."""
    rows = {model: row for row, model in enumerate({entry.model: 0 for each in series for entry in each.entries})}
    scores = np.full((len(rows), len(series)), np.nan)
    for at, each in enumerate(series):
        scores[[rows[entry.model] for entry in each.entries], at] = [entry.score for entry in each.entries]
    return scores, rows


def _standings(scores: Scores) -> tuple[Scores, Scores]:
    """Each score's rank in its column, from 0 to 1, and its model's mean rank in the other columns."""
    ranks, known = np.full(scores.shape, np.nan), ~np.isnan(scores)
    for at in range(scores.shape[1]):
        values = scores[known[:, at], at]
        below, up_to = (np.searchsorted(np.sort(values), values, side) for side in ("left", "right"))
        ranks[known[:, at], at] = (below + up_to) / (2 * len(values))
    counts = known.sum(axis=1, keepdims=True) - known
    return ranks, (np.nansum(ranks, axis=1, keepdims=True) - np.nan_to_num(ranks)) / np.where(counts, counts, np.nan)
