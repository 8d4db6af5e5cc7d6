"""The operator's side of a workspace. Each decision is logged, and rebuilds the site at once."""

from __future__ import annotations

from collections.abc import Callable
from datetime import date
from typing import TYPE_CHECKING

from msgspec import structs

from thetaboard.archive import log, published
from thetaboard.guards import operator
from thetaboard.guards.recalibration import si_iq_board
from thetaboard.guards.turn import Turn
from thetaboard.guards.waiting import ACCEPT_CALIBRATION
from thetaboard.identity.lookup import find_model
from thetaboard.pipeline import naming
from thetaboard.pipeline.deciding import Order, decide
from thetaboard.pipeline.intake import accept_smaller
from thetaboard.pipeline.job import Job
from thetaboard.pipeline.matching import stored_resolver
from thetaboard.pipeline.settling import settle
from thetaboard.pipeline.slots import good_snapshot
from thetaboard.pipeline.waiting_names import waiting_names
from thetaboard.values.reasons import ThetaboardError
from thetaboard.values.reports import CalibrationPreview, Outcome, Review
from thetaboard.values.sources import Setting, Version
from thetaboard.values.status import Decision
from thetaboard.views.changes import moves

if TYPE_CHECKING:
    from thetaboard.api.workspace import Workspace


class Reviewer:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def __call__(self) -> Review:
        """Everything that waits."""
        with self._workspace.reading() as store:
            status = store.get(published.STATUS)
            listed = {each.id: store.get(good_snapshot(each.id)) for each in status.sources if each.state != "disabled"}
            return Review(**structs.asdict(status), names=waiting_names(listed, stored_resolver(store)[1]))

    def spellings(self, name: str, *, source: str | None = None) -> tuple[str, ...]:
        """The names in the sources' current data that read as `name` does."""
        with self._workspace.reading() as store:
            key = stored_resolver(store)[1].spelling_key
            sources = [source] if source else [each.id for each in store.get(published.STATUS).sources]
            names = {run.name for each in sources for run in store.get(good_snapshot(each)).runs}
        return tuple(sorted(each for each in names if key(each, source) == key(name, source)))

    def log(self, limit: int = 50) -> tuple[Decision, ...]:
        """The newest decisions first."""
        with self._workspace.reading() as store:
            return tuple(log.newest(store, limit))

    def confirm(self, name: str, model: str, *, source: str | None = None, setting: Setting | None = None) -> Outcome:
        return self._decide(lambda job: naming.confirm(job, name, model, source, setting))

    def reject(self, name: str, *, source: str | None = None) -> Outcome:
        return self._decide(lambda job: naming.reject(job, name, source))

    def add(
        self, name: str, *, developer: str | None = None, released: date | None = None, open_weights: bool | None = None
    ) -> Outcome:
        """Adds a model that the catalogue does not list yet."""
        version = Version(id=name, group=name, released=released, developer=developer, open_weights=open_weights)
        return self._decide(lambda job: naming.add(job, version))

    def undo(self, name: str) -> Outcome:
        """Takes back `confirm`, `reject` or `add`."""
        return self._decide(lambda job: naming.undo(job, name))

    def release(self, model: str | None = None, benchmark: str | None = None) -> Outcome:
        """Accepts held values: all of them, or a model's, or one."""

        def act(turn: Turn) -> None:
            operator.release(turn, find_model(turn.situation.models, model).slug if model else None, benchmark)

        return self._decide(order=Order(act=act))

    def approve(self, *benchmarks: str) -> Outcome:
        """Approves the current values of these frozen benchmarks, or of all."""
        return self._decide(order=Order(act=lambda turn: operator.approve(turn, benchmarks or None)))

    def accept_source(self, source: str) -> Outcome:
        """Takes a source's shrunken snapshot as the new normal."""
        return self._decide(lambda job: accept_smaller(job, source))

    def calibration(self) -> CalibrationPreview:
        """What `accept_calibration` would change. Nothing is changed."""
        with self._workspace.writing() as job:
            _require_overridable(job)
            start = job.store.savepoint()
            now = decide(job, None).turn
            job.store.roll_back(start)
            then = decide(job, Order(accept_calibration=True)).turn
        before, after = (si_iq_board(turn.ledger, turn.situation) for turn in (now, then))
        return CalibrationPreview(
            version=after.method_version,
            objections=then.ledger.index.releases[-1].overridden if then.ledger.index else (),
            added=tuple(sorted({each.name for each in after.benchmarks} - {each.name for each in before.benchmarks})),
            moves=moves(before, after),
        )

    def accept_calibration(self) -> Outcome:
        return self._decide(_require_overridable, Order(accept_calibration=True))

    def accept_publication(self) -> Outcome:
        """Publishes although ranked models vanished or many scores moved."""
        return self._decide(_require_stop, Order(accept_publication=True))

    def major_version(self) -> Outcome:
        """Calibrates afresh, archives the last index, and writes a conversion table."""
        return self._decide(order=Order(act=operator.start_major_version, accept_publication=True))

    def _decide(self, prepare: Callable[[Job], None] = lambda job: None, order: Order | None = None) -> Outcome:
        with self._workspace.writing() as job:
            prepare(job)
            return settle(job, order or Order())


def _require_overridable(job: Job) -> None:
    refused = job.store.get(published.STATUS).calibration
    if refused is None:
        raise ThetaboardError("No recalibration is waiting to be accepted.")
    if refused.command != ACCEPT_CALIBRATION:
        way_out = f" The way forward is `{refused.command}`." if refused.command else ""
        raise ThetaboardError(f"This refusal cannot be overridden: {refused.reasons[0]}{way_out}")


def _require_stop(job: Job) -> None:
    stopped = job.store.get(published.STATUS).publication
    if stopped is None:
        raise ThetaboardError("Publication is not stopped.")
    if stopped.command is None:
        raise ThetaboardError(f"This stop cannot be overridden: {stopped.reasons[0]}")
