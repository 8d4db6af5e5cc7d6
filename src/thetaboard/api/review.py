"""The operator's side of a workspace. Each decision is logged, and rebuilds the site at once."""

from msgspec.structs import asdict

from thetaboard.api.decisions import Decisions
from thetaboard.api.stored import StoredWorkspace
from thetaboard.guards import operator
from thetaboard.guards.calibration import index_board
from thetaboard.guards.guard import guard
from thetaboard.identity.resolver import Resolver
from thetaboard.record import log
from thetaboard.record.facts import Record
from thetaboard.update import steps
from thetaboard.update.matching import match
from thetaboard.update.waiting_names import waiting_names
from thetaboard.values.reports import CalibrationPreview, Outcome, Review
from thetaboard.values.sources import Snapshot
from thetaboard.values.status import Decision
from thetaboard.views.changes import moves


class Batch(Decisions[None]):
    """Decisions that `apply` makes together, with one rebuild. If one is refused, none is made."""

    def __init__(self, workspace: StoredWorkspace) -> None:
        super().__init__(workspace)
        self._actions: list[steps.Action] = []

    def apply(self) -> Outcome:
        with self._workspace.writing() as (database, settings, now):
            return steps.decide(Record(database), self._actions, settings, now, self._workspace.progress)

    def _decide(self, action: steps.Action) -> None:
        self._actions.append(action)


class Reviewer(Decisions[Outcome]):
    def __call__(self) -> Review:
        """Everything that waits."""
        snapshots, resolver = self._listed()
        return Review(**asdict(self._workspace.status()), names=waiting_names(snapshots.values(), resolver))

    def batch(self) -> Batch:
        return Batch(self._workspace)

    def spellings(self, name: str, *, source: str | None = None) -> tuple[str, ...]:
        """The names in the sources' current data that read as `name` does."""
        snapshots, resolver = self._listed()
        names = {run.name for key, each in snapshots.items() if source in (None, key) for run in each.runs}
        wanted = resolver.spelling_key(name, source)
        return tuple(sorted(each for each in names if resolver.spelling_key(each, source) == wanted))

    def log(self, limit: int = 50) -> tuple[Decision, ...]:
        """The newest decisions first."""
        with self._workspace.reading() as database:
            return log.newest(database, limit)

    def calibration(self) -> CalibrationPreview:
        """What `accept_calibration` would change. Nothing is changed."""
        with self._workspace.writing() as (database, settings, now):
            record = Record(database)
            facts, matched = match(record, record.read(), settings, now)
        state = guard(facts.state, matched.upstream, matched.runs, now)
        accepted = operator.accept_calibration(state, matched.upstream, now)
        before, after = index_board(state), index_board(accepted)
        return CalibrationPreview(
            version=after.method_version,
            objections=accepted.index.releases[-1].overridden if accepted.index else (),
            added=tuple(sorted({each.name for each in after.benchmarks} - {each.name for each in before.benchmarks})),
            moves=moves(before, after),
        )

    def _listed(self) -> tuple[dict[str, Snapshot], Resolver]:
        switched_on = {each.id for each in self._workspace.status().sources if each.state != "disabled"}
        with self._workspace.reading() as database:
            record = Record(database)
            snapshots = {source: each for source, each in record.snapshots().items() if source in switched_on}
            return snapshots, Resolver(record.catalogue(), record.decisions())

    def _decide(self, action: steps.Action) -> Outcome:
        batch = self.batch()
        batch._decide(action)
        return batch.apply()
