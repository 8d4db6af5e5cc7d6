"""The prior conditioned on results. With K their covariance and r their residuals from the mean:

    pull = K⁻¹ r        logit = mean + k · pull        variance = k₀ - k K⁻¹ k

where k is a cell's covariance with the results and k₀ its own variance. Single precision halves time and memory.
A large table is cut into overlapping windows, so that the cost of solving it grows only with their number.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from msgspec import Struct
from scipy.linalg import blas, lapack

from thetaboard.forecast.grid import Flags, Floats, Grid, Indices
from thetaboard.forecast.prior import TERMS, Prior

JITTER = 2e-4
"""A share of each result's variance added as noise, well above what rounding can take away."""
BATCH = 1024


class Sizes(Struct, frozen=True):
    """In results: the most that stay in one piece, and past that the most in a tile and in its window."""

    whole: int
    tile: int
    window: int


FOR_LOGITS = Sizes(whole=3500, tile=900, window=1500)
FOR_VARIANCES = Sizes(whole=1000, tile=300, window=700)
"""A cell's variance costs the square of its window, and hardly depends on distant results."""


class Window(Struct, frozen=True):
    """Answers for the cells of `models` x `benchmarks`, from `results`: those in that tile and the closest outside."""

    models: Indices
    benchmarks: Indices
    results: Indices

    def holds(self, model: Indices, benchmark: Indices) -> Flags:
        return np.isin(model, self.models) & np.isin(benchmark, self.benchmarks)


def cut_windows(grid: Grid, ability: Floats, kinship: Floats, sizes: Sizes) -> list[Window]:
    """`kinship` is a benchmark-by-benchmark similarity. A table that is small enough is one window."""
    models = np.lexsort((ability, np.array([model.developer or "" for model in grid.models])))
    benchmarks = np.lexsort(([b.name.casefold() for b in grid.benchmarks], [b.domain for b in grid.benchmarks]))
    if len(grid.score) <= sizes.whole:
        return [Window(models, benchmarks, np.arange(len(grid.score)))]
    taken = np.zeros((len(models), len(benchmarks)), bool)
    taken[grid.model, grid.benchmark] = True
    tiles = _tiles(taken, sizes.tile, models, benchmarks)
    return [Window(*tile, np.sort(_closest(grid, ability, kinship, *tile)[: sizes.window])) for tile in tiles]


def _tiles(taken: Flags, size: int, models: Indices, benchmarks: Indices) -> Iterator[tuple[Indices, Indices]]:
    """Cuts the longer side in two, with a whole number of tiles' results on each side, until one tile is left."""
    tile = taken[np.ix_(models, benchmarks)]
    count = int(np.ceil(tile.sum() / size))
    if count <= 1:
        yield models, benchmarks
        return
    by_model = 2 * len(models) >= len(benchmarks) and len(models) > 1
    running = np.cumsum(tile.sum(axis=1 if by_model else 0))
    cut = np.clip(np.searchsorted(running, running[-1] * (count // 2) / count), 1, len(running) - 1)
    for side in (slice(cut), slice(cut, None)):
        half = (models[side], benchmarks) if by_model else (models, benchmarks[side])
        yield from _tiles(taken, size, *half)


def _closest(grid: Grid, ability: Floats, kinship: Floats, models: Indices, benchmarks: Indices) -> Indices:
    """The tile's results, then in turns one more for each of its benchmarks and each of its models."""
    own_model, own_benchmark = np.isin(grid.model, models), np.isin(grid.benchmark, benchmarks)
    gap = np.abs(ability[:, None] - ability[models]).min(axis=1)[grid.model]
    remoteness = -kinship[benchmarks].mean(axis=0)[grid.benchmark]
    turn = np.full(len(grid.score), len(grid.score))
    turn[own_benchmark] = _place_in_group(grid.benchmark[own_benchmark], np.where(own_model, -1, gap)[own_benchmark])
    turn[own_model] = _place_in_group(grid.model[own_model], np.where(own_benchmark, -1, remoteness)[own_model])
    turn[own_model & own_benchmark] = -1
    return np.lexsort((gap, turn))


def _place_in_group(group: Indices, distance: Floats) -> Indices:
    order = np.lexsort((distance, group))
    place = np.empty_like(order)
    place[order] = np.arange(len(order)) - np.searchsorted(group[order], group[order])
    return place


class Posterior:
    """`weights` are those of TERMS and then NOISES. Results come in the window's order, which is by benchmark."""

    def __init__(self, prior: Prior, weights: Floats, window: Window) -> None:
        grid, traits = prior.grid, prior.traits
        model, benchmark = grid.model[window.results], grid.benchmark[window.results]
        self._models, self._benchmarks = np.union1d(window.models, model), np.union1d(window.benchmarks, benchmark)
        self._row, self._column = self._locate(model, benchmark)

        # Terms that share a benchmark kernel are summed into one layer.
        kernels, among = prior.model_kernels(self._models), np.ix_(self._benchmarks, self._benchmarks)
        layers = list(prior.benchmark_kernels)
        self._terms = [
            (layers.index(layer), weight, kernels[kernel])
            for (layer, kernel), weight in zip(TERMS, weights[: len(TERMS)].tolist(), strict=True)
        ]
        self._by_benchmark = np.array([kernel[among] for kernel in prior.benchmark_kernels.values()], np.float32)
        self._by_model = np.zeros((len(layers), len(self._models), len(self._models)), np.float32)
        for layer, weight, kernel in self._terms:
            self._by_model[layer] += weight * kernel
        self._model_to_results = self._by_model.transpose(1, 0, 2).take(self._row, axis=2)

        self._noises = prior.noises(benchmark, traits.logits[model, benchmark])
        self._noises *= weights[len(TERMS) :, None] * traits.distrust[window.results]
        covariance = self._covariance(self._row, self._column)
        np.fill_diagonal(covariance, covariance.diagonal() * (1 + JITTER) + self._noises.sum(axis=0))
        self._factor, failed = lapack.spotrf(covariance.T, lower=1, overwrite_a=1)
        if failed:
            raise np.linalg.LinAlgError("The covariance of the results is not positive definite.")

        self._mean = prior.mean[np.ix_(self._models, self._benchmarks)]
        self._residual = prior.link.logit(grid.score[window.results], benchmark) - prior.mean[model, benchmark]
        self.pull: Floats = lapack.spotrs(self._factor, self._residual, lower=1)[0]
        self._pulls = np.zeros(self._mean.shape, np.float32)
        self._pulls[self._row, self._column] = self.pull

    def logits(self, model: Indices, benchmark: Indices) -> Floats:
        table: Floats = self._mean + np.sum(self._by_model @ self._pulls @ self._by_benchmark, axis=0)
        return table[self._locate(model, benchmark)]

    def variances(self, model: Indices, benchmark: Indices) -> Floats:
        """Of the logits, without noise. Fastest with cells in order of benchmark."""
        row, column = self._locate(model, benchmark)
        variance: Floats = np.sum(self._by_model[:, row, row] * self._by_benchmark[:, column, column], axis=0)
        for start in range(0, len(row), BATCH):
            batch = slice(start, start + BATCH)
            covariance = self._covariance(row[batch], column[batch])
            white = blas.strsm(1, self._factor, covariance.T, lower=1, overwrite_b=1)
            variance[batch] -= _squared_lengths(white)
        return np.maximum(variance, 0)

    def precision(self) -> Floats:
        """The diagonal of K⁻¹. Left out and predicted from the rest, a result is missed by pull / precision."""
        inverse = lapack.strtri(self._factor, lower=1)[0]
        return _squared_lengths(inverse)

    def sensitivities(self, model: Indices, benchmark: Indices) -> Floats:
        """Cells by weights: how a logit moves with a log weight. With ⱼ marking its part, kⱼ pull - k K⁻¹ Kⱼ pull."""
        row, column = self._locate(model, benchmark)
        spread = self._pulls @ self._by_benchmark
        terms = np.array([weight * kernel @ spread[layer] for layer, weight, kernel in self._terms])
        on_results = np.vstack([terms[:, self._row, self._column], self._noises * self.pull])
        moves: Floats = -self._covariance(row, column) @ lapack.spotrs(self._factor, on_results.T, lower=1)[0]
        moves[:, : len(terms)] += terms[:, row, column].T
        return moves

    def _covariance(self, row: Indices, column: Indices) -> Floats:
        """Cells by results."""
        covariance = np.empty((len(row), len(self._row)), np.float32)
        for run in _runs(column):
            by_benchmark = self._by_benchmark[:, column[run.start]].take(self._column, axis=1)
            np.einsum("mln,ln->mn", self._model_to_results[row[run]], by_benchmark, out=covariance[run])
        return covariance

    def _locate(self, model: Indices, benchmark: Indices) -> tuple[Indices, Indices]:
        return np.searchsorted(self._models, model), np.searchsorted(self._benchmarks, benchmark)


def _squared_lengths(columns: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->j", columns, columns))


def _runs(column: Indices) -> list[slice]:
    """The stretches of cells that share a benchmark."""
    return [slice(*ends) for ends in pairwise([0, *(np.flatnonzero(np.diff(column)) + 1).tolist(), len(column)])]
