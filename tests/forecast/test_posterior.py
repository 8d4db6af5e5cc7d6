"""The structured, single-precision algebra against the textbook formulas."""

import numpy as np
import pytest

from tests.forecast.simulation import simulate
from thetaboard.forecast.estimate import Estimator
from thetaboard.forecast.grid import Grid, Link
from thetaboard.forecast.posterior import JITTER, Posterior, Window
from thetaboard.forecast.prior import NOISES, TERMS

WEIGHTS = np.array([*TERMS.values(), *NOISES.values()])


class Textbook:
    def __init__(self):
        table, empty = simulate(20, 8, quirks=0.3, skills=0.3)
        grid = self.grid = Grid.of(table)
        prior = self.prior = Estimator.of(grid, Link.of(grid)).refine(WEIGHTS).prior
        self.known, self.empty = (grid.model, grid.benchmark), grid.locate(list(empty))
        self.residual = prior.link.logit(grid.score, grid.benchmark) - prior.mean[self.known]
        self.noises = prior.noises(grid.benchmark, prior.traits.logits[self.known]) * prior.traits.distrust
        window = Window(np.arange(20), np.arange(8), np.arange(len(grid.score)))
        self.posterior = Posterior(prior, WEIGHTS, window)
        self.jitter = JITTER * np.diag(self.between(self.known, self.known))

    def between(self, these, those, weights=WEIGHTS):
        models, benchmarks = self.prior.model_kernels(np.arange(20)), self.prior.benchmark_kernels
        return sum(
            weight * models[m][np.ix_(these[0], those[0])] * benchmarks[b][np.ix_(these[1], those[1])]
            for (b, m), weight in zip(TERMS, weights, strict=False)
        )

    def covariance(self, weights=WEIGHTS):
        noise = weights[len(TERMS) :] @ self.noises
        return self.between(self.known, self.known, weights) + np.diag(noise + self.jitter)

    def deviations(self, weights):
        return self.between(self.empty, self.known, weights) @ np.linalg.solve(self.covariance(weights), self.residual)


@pytest.fixture(scope="module")
def book():
    return Textbook()


def test_means_and_variances_are_those_of_a_gaussian_process(book):
    cross = book.between(book.empty, book.known)
    gain = cross @ np.linalg.inv(book.covariance())
    variances = np.diag(book.between(book.empty, book.empty) - gain @ cross.T)
    assert book.posterior.logits(*book.empty) == pytest.approx(
        book.prior.mean[book.empty] + gain @ book.residual, abs=1e-3
    )
    assert book.posterior.variances(*book.empty) == pytest.approx(variances, abs=1e-3)


def test_pull_over_precision_is_the_leave_one_out_error(book):
    covariance = book.covariance()
    miss = book.residual[0] - covariance[0, 1:] @ np.linalg.solve(covariance[1:, 1:], book.residual[1:])
    assert (book.posterior.pull / book.posterior.precision())[0] == pytest.approx(miss, abs=1e-3)


def test_sensitivities_match_finite_differences(book):
    nudges = np.exp(1e-3 * np.eye(len(WEIGHTS)))
    slopes = [(book.deviations(WEIGHTS * n) - book.deviations(WEIGHTS / n)) / 2e-3 for n in nudges]
    assert book.posterior.sensitivities(*book.empty) == pytest.approx(np.transpose(slopes), abs=1e-3)
