"""What a benchmark's scores show beside the others'. `scores` has a row per model, and NaN for no result."""

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]

_SAMPLE = 200
_NEIGHBOURS = 60
_FAR_FROM_ZERO = 0.25


def summaries(scores: Scores) -> list[int]:
    """The columns that are, to their rounding, a mean or a sum of others."""
    found = [at for at in range(scores.shape[1]) if _is_summary(scores, at)]
    # In scores with no noise every column follows from the others, which shows nothing.
    return found if 2 * len(found) < scores.shape[1] else []


def agreement(scores: Scores) -> Scores:
    """Each column's rank correlation with the models' level on the others, or 0 where chance could explain it."""
    agreements = np.zeros(scores.shape[1])
    ranks = _ranks(scores)
    for at, level in enumerate(_levels(ranks).T):
        both = ~np.isnan(ranks[:, at] + level)
        if both.sum() > 5 and ranks[both, at].std() > 0 < level[both].std():
            r = np.corrcoef(ranks[both, at], level[both])[0, 1]
            agreements[at] = r if r**2 * (both.sum() - 2) > 12 * (1 - r**2) else 0
    return agreements


def stray_zeros(scores: Scores, zeros: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """The rows and columns of the zeros that lie far below what models no stronger have scored."""
    # A table with many gaps has another way to say that a test was not run.
    if np.isnan(scores).mean() > 0.25:
        return []
    others = np.where(zeros, np.nan, scores)
    levels = _levels(_ranks(others))
    strays = []
    for at in np.flatnonzero(zeros.any(axis=0)):
        known = np.flatnonzero(~np.isnan(others[:, at] + levels[:, at]))
        known = known[np.argsort(levels[known, at])]
        for row in np.flatnonzero(zeros[:, at] & ~np.isnan(levels[:, at])):
            weaker = others[known[: np.searchsorted(levels[known, at], levels[row, at])][-10:], at]
            if len(weaker) >= 3 and np.quantile(abs(weaker - scores[row, at]), 0.25) >= _FAR_FROM_ZERO:
                strays.append((int(row), int(at)))
    return strays


def _is_summary(scores: Scores, at: int) -> bool:
    rows = scores[np.flatnonzero(scores[:, at] > 0)[:_SAMPLE]]
    target = rows[:, at]
    rounding = 0.0076 if np.allclose(target * 100, np.round(target * 100)) else 0.0011
    if len(target) < 4 or target.std() < 5 * rounding:
        return False
    sides = rows[:, :at][:, ::-1][:, :_NEIGHBOURS], rows[:, at + 1 :][:, :_NEIGHBOURS]
    others = np.hstack(sides)
    # The mean of the next two, three or more columns, then any weighted sum if there are rows enough to tell.
    fits = [_running_means(side)[:, 1:] for side in (*sides, others)]
    full = others[:, np.isnan(others).mean(axis=0) < 0.2]
    if (whole := ~np.isnan(full).any(axis=1)).sum() >= 2 * full.shape[1] + 5 and full.shape[1] > 1:
        weights = np.linalg.lstsq(full[whole], target[whole])[0]
        if weights.min() > -0.02 and weights.max() < 0.9 * weights.sum():
            fits.append((full @ weights)[:, None])
    return bool((np.mean(abs(np.hstack(fits) - target[:, None]) <= rounding, axis=0) >= 0.85).any())


def _running_means(columns: Scores) -> Scores:
    counts = np.cumsum(~np.isnan(columns), axis=1)
    return np.nancumsum(columns, axis=1) / np.where(counts > 1, counts, np.nan)


def _ranks(scores: Scores) -> Scores:
    """From 0 to 1 within each column."""
    ranks = np.full(scores.shape, np.nan)
    for at, column in enumerate(scores.T):
        values = column[known := ~np.isnan(column)]
        below, up_to = (np.searchsorted(np.sort(values), values, side) for side in ("left", "right"))
        ranks[known, at] = (below + up_to) / (2 * len(values))
    return ranks


def _levels(ranks: Scores) -> Scores:
    """For each cell, the mean of its row's other cells."""
    counts = (~np.isnan(ranks)).sum(axis=1, keepdims=True) - ~np.isnan(ranks)
    levels: Scores = (np.nansum(ranks, axis=1, keepdims=True) - np.nan_to_num(ranks)) / np.where(counts, counts, np.nan)
    return levels
