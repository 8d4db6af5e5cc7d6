"""What `place` reports."""

from msgspec import Struct

from thetaboard.values.accuracy import Forecast
from thetaboard.values.boards import BoardModel, Bounded, Disagreement, SiIqModel, WeightedModel
from thetaboard.values.reasons import Reason


class OwnResult(Struct, frozen=True, kw_only=True):
    benchmark: str
    score: float
    task: str
    """As the user or the harness named it."""
    origin: str
    model: str | None = None
    setting: str | None = None
    """How much the model was allowed to reason, if the file says."""
    filter: str | None = None
    notes: tuple[Reason, ...] = ()


class Unused(Struct, frozen=True, kw_only=True):
    task: str
    origin: str
    reasons: tuple[Reason, ...]
    model: str | None = None


class Neighbour(Struct, frozen=True, kw_only=True):
    name: str
    slug: str
    score: float
    rank: int | None


class NextBenchmark(Struct, frozen=True, kw_only=True):
    """The width of the SI-IQ interval once the model has scored its forecast on this benchmark."""

    benchmark: str
    width: float
    tasks: tuple[str, ...]
    """The harness tasks that run it, if we know any."""


class Placement(Struct, frozen=True, kw_only=True):
    name: str
    self_reported: bool = True
    simulated: bool
    results: tuple[OwnResult, ...]
    left_out: tuple[Unused, ...]
    scored: dict[str, BoardModel]
    """By method. A method is missing if it gives a bound, or if no result is on one of its benchmarks."""
    bounded: dict[str, Bounded]
    """By method, where the results say only "at most this" or "at least this"."""
    neighbours: dict[str, tuple[Neighbour, ...]]
    """For every method; empty without a score."""
    si_iq: SiIqModel | None
    """This and the next are in `scored` too."""
    domain_weighted: WeightedModel | None
    disagreements: tuple[Disagreement, ...]
    warnings: tuple[Reason, ...]
    """About results that look like a broken run."""
    forecasts: tuple[Forecast, ...]
    next_benchmarks: tuple[NextBenchmark, ...]
    """The one that narrows the interval most comes first."""
    benchmark_names: dict[str, str]
    assumptions: tuple[Reason, ...]
