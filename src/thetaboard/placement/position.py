"""Where a model's results put it, with every public parameter frozen."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from thetaboard.forecast.predict import forecast
from thetaboard.methods.si_iq.ability import estimate_all
from thetaboard.methods.si_iq.board import calibration_of
from thetaboard.placement.outcome import Neighbour, NextBenchmark
from thetaboard.placement.tasks import task_names
from thetaboard.values.accuracy import Forecast
from thetaboard.values.boards import Board, SiIqBoard
from thetaboard.values.tables import Model, Result, Table

NEIGHBOURS_EACH_SIDE = 2


def neighbours(board: Board, score: float) -> tuple[Neighbour, ...]:
    """The nearest ranked models above and below, or the nearest of all if the board ranks nobody."""
    models = board.ranked or board.models
    above = sum(model.score >= score for model in models)
    near = models[max(above - NEIGHBOURS_EACH_SIDE, 0) : above + NEIGHBOURS_EACH_SIDE]
    return tuple(Neighbour(name=model.name, slug=model.slug, score=model.score, rank=model.rank) for model in near)


def forecasts(public: Table, model: Model, scores: Mapping[str, float]) -> tuple[Forecast, ...]:
    own = tuple(Result(model.slug, key, score) for key, score in scores.items() if key in public.benchmarks)
    table = Table(public.models | {model.slug: model}, public.benchmarks, public.results + own)
    measured = {result.benchmark for result in public.results}
    cells = [(model.slug, key) for key in sorted(measured - scores.keys())]
    return tuple(replace(each, model=model.name) for each in forecast(table, cells))


def next_benchmarks(
    board: SiIqBoard, scores: Mapping[str, float], expected: Sequence[Forecast]
) -> tuple[NextBenchmark, ...]:
    """The forecast matters, because a score near a benchmark's floor or ceiling says little."""
    runnable = {benchmark.id for benchmark in board.benchmarks if not benchmark.rated}
    options = [each for each in expected if each.benchmark in runnable]
    if not options:
        return ()
    intervals = estimate_all(calibration_of(board), [{**scores, each.benchmark: each.score} for each in options])
    widths = [(after.high - after.low, each.benchmark) for each, after in zip(options, intervals, strict=True) if after]
    return tuple(NextBenchmark(benchmark=key, width=width, tasks=task_names(key)) for width, key in sorted(widths))
