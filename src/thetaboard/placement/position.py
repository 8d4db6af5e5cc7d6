"""Where a model's results put it, with every public parameter frozen."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from thetaboard.forecast.predict import forecast
from thetaboard.methods.si_iq.board import calibration_of, estimate_all
from thetaboard.placement.outcome import Neighbour, NextBenchmark
from thetaboard.placement.tasks import task_names
from thetaboard.values.accuracy import Forecast
from thetaboard.values.boards import Board, SiIqBoard
from thetaboard.values.reasons import Reason, reason
from thetaboard.values.tables import Model, Result, Table

NEIGHBOURS_EACH_SIDE = 2
BELOW_CHANCE = 3.0
"""Standard deviations of guessing."""
USUAL_ZEROS = 0.05
"""Where this share of the public models score 0, another 0 is no surprise."""


def neighbours(board: Board, score: float) -> tuple[Neighbour, ...]:
    """The nearest ranked models above and below, or the nearest of all if the board ranks nobody."""
    models = board.ranked or board.models
    above = sum(model.score >= score for model in models)
    near = models[max(above - NEIGHBOURS_EACH_SIDE, 0) : above + NEIGHBOURS_EACH_SIDE]
    return tuple(Neighbour(name=model.name, slug=model.slug, score=model.score, rank=model.rank) for model in near)


def unread_answers(public: Table, scores: Mapping[str, float]) -> Iterator[Reason]:
    """A model that answers at all does not score 0 on an easy test, nor far less than guessing would."""
    for key in sorted(scores.keys() & public.benchmarks.keys()):
        benchmark, others = public.benchmarks[key], [each.score for each in public.results if each.benchmark == key]
        guessing = (benchmark.chance * (1 - benchmark.chance) / (benchmark.items or 1)) ** 0.5
        rare_zero = scores[key] == 0 and others.count(0) < USUAL_ZEROS * len(others)
        if rare_zero or scores[key] < benchmark.chance - BELOW_CHANCE * guessing:
            yield reason(
                "own-unread-answers",
                "{score} on {benchmark} usually means that answer extraction failed. "
                "Read some of the run's outputs, and check its chat template and token limit.",
                score=f"{scores[key]:.1%}",
                benchmark=benchmark.name,
            )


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
