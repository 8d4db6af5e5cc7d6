"""The workspace's forecasts and accuracy figures, computed again only when they could differ."""

from collections.abc import Mapping

from thetaboard.archive.published import FORECASTS, FRACTIONS
from thetaboard.archive.store import Slot
from thetaboard.methods.checks import index_checks
from thetaboard.methods.registry import configured
from thetaboard.pipeline.job import Job, code_digest, digest
from thetaboard.values.accuracy import Accuracy, Forecast
from thetaboard.values.boards import Board, SiIqBoard
from thetaboard.values.tables import Table

FORECAST_INPUTS = Slot[str | None]("forecast-inputs", str, None)
ACCURACY = Slot[tuple[str, Accuracy] | None]("accuracy", tuple[str, Accuracy], None)


def forecasts(job: Job, table: Table) -> tuple[Forecast, ...]:
    inputs = digest(code_digest(), table)
    if job.store.get(FORECAST_INPUTS) != inputs:
        from thetaboard.forecast.predict import forecast

        job.progress("Forecasting")
        job.store.put(FORECASTS, forecast(table))
        job.store.put(FRACTIONS, table)
        job.store.put(FORECAST_INPUTS, inputs)
    return job.store.get(FORECASTS)


def accuracy(
    job: Job, table: Table, tables: Mapping[str, Table], si_iq: SiIqBoard, boards: Mapping[str, Board]
) -> Accuracy:
    """Measured once for each calibration, and again if a source joins or leaves."""
    evaluators = sorted({benchmark.evaluator for benchmark in table.benchmarks.values()})
    occasion = digest(code_digest(), si_iq.minor_version, evaluators)
    stored = job.store.get(ACCURACY)
    if stored is None or stored[0] != occasion:
        from thetaboard.forecast.backtest import backtest

        job.progress("Measuring accuracy")
        checks = index_checks(tables, boards, job.today, configured(job.config.weights))
        errors = backtest(table, quick=True) if len(table.results) > 1 else ()
        stored = occasion, Accuracy(errors=errors, index=checks)
        job.store.put(ACCURACY, stored)
    return stored[1]
