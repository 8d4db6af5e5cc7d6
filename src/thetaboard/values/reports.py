"""What the workspace's commands report."""

from datetime import date

from msgspec import Struct

from thetaboard.values.boards import Lead, SharedResult, SiIqModel, SiIqScale, WeightedModel
from thetaboard.values.reasons import Reason
from thetaboard.values.sources import Price, Setting
from thetaboard.values.status import Decision, StaleStatus, Status
from thetaboard.values.tables import Model


class Outcome(Status, frozen=True, kw_only=True):
    """The status after an update or a decision. If `publication` is set, the earlier site is still the one in place."""

    rebuilt: bool
    ranked: dict[str, int]
    alerts: tuple[Decision, ...] = ()
    """Those raised by this run."""


class Resolution(Struct, frozen=True, kw_only=True):
    name: str
    model: str | None
    """The catalogue's name."""
    slug: str | None
    setting: Setting
    why: Reason
    suggestions: tuple[str, ...] = ()


class WaitingName(Struct, frozen=True, kw_only=True):
    name: str
    sources: tuple[str, ...]
    benchmarks: int
    impact: float
    """Each scored benchmark adds from a half, for its lowest score, to one and a half, for its highest."""
    why: Reason
    suggestions: tuple[str, ...]
    command: str


class Review(Status, frozen=True, kw_only=True):
    names: tuple[WaitingName, ...]


class Move(Struct, frozen=True, kw_only=True):
    """One model under two calibrations."""

    model: str
    slug: str
    score_before: float | None
    score_after: float | None
    rank_before: int | None
    rank_after: int | None


class CalibrationPreview(Struct, frozen=True, kw_only=True):
    version: str
    objections: tuple[Reason, ...]
    added: tuple[str, ...]
    """The benchmarks that would join the index."""
    moves: tuple[Move, ...]


class RunSummary(Struct, frozen=True, kw_only=True):
    benchmark: str
    name: str
    score: float
    setting: Setting
    seen: date
    url: str
    counts_for: tuple[str, ...]
    reasons: tuple[Reason, ...]


class Profile(Model, frozen=True, kw_only=True):
    """One model on both boards."""

    method_version: str
    simulated: bool
    calibration: SiIqScale | None
    si_iq: SiIqModel | None
    domain_weighted: WeightedModel | None
    prices: tuple[Price, ...]
    runs: tuple[RunSummary, ...]
    stale: tuple[StaleStatus, ...]
    """Those of its benchmarks that keep their last good values."""


class SideBySide(Struct, frozen=True, kw_only=True):
    """Two models and, if both have an SI-IQ, the lead of `a` over `b`."""

    a: Profile
    b: Profile
    gap: float | None = None
    probability: float | None = None
    within_noise: bool | None = None
    domains: dict[str, Lead] = {}
    shared: tuple[SharedResult, ...] = ()
