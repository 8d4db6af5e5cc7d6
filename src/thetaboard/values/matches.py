"""Which model a source's name stands for."""

from datetime import date

from msgspec import Struct

from thetaboard.values.reasons import Reason
from thetaboard.values.sources import Run, Setting


class Match(Struct, frozen=True, kw_only=True):
    model: str | None
    """A slug."""
    setting: Setting
    version_date: date | None = None
    waiting: bool = False
    """Unmatched, but it may be a model. An agent run, a pair or a moving alias never waits."""
    why: Reason


class NameDecision(Struct, frozen=True, kw_only=True):
    """The operator's word on a name: a model's slug, or None for "this is no model of ours"."""

    name: str
    source: str | None = None
    model: str | None
    setting: Setting | None = None


class MatchedRun(Struct, frozen=True):
    run: Run
    model: str
    setting: Setting
    version_date: date | None = None
    id: str = ""
    """The run's id in a workspace's record."""
    checker: str | None = None
    """The language model that re-read it, if one did."""

    @property
    def score(self) -> float:
        return self.run.score


class Choice(Struct, frozen=True):
    """The run by which a method represents one model on one benchmark, and why each other run does not count."""

    chosen: MatchedRun | None
    passed_over: tuple[tuple[MatchedRun, Reason], ...] = ()
