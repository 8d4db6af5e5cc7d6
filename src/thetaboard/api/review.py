"""The operator's side of a workspace. Each decision is logged, and rebuilds the site at once."""

from collections.abc import Callable
from datetime import date, datetime

from msgspec.structs import asdict, replace

from thetaboard.api.stored import StoredWorkspace
from thetaboard.guards import operator
from thetaboard.guards.calibration import index_board
from thetaboard.guards.guard import guard
from thetaboard.guards.states import Note, State, Upstream
from thetaboard.identity.lookup import find_model
from thetaboard.identity.resolver import Resolver
from thetaboard.record import log
from thetaboard.record.facts import Facts, Receipt, Record
from thetaboard.update import intake, matching, steps
from thetaboard.values.matches import NameDecision
from thetaboard.values.names import MAX_NAME
from thetaboard.values.reasons import Reason, ThetaboardError, reason
from thetaboard.values.reports import CalibrationPreview, Outcome, Review
from thetaboard.values.sources import Setting, Snapshot, Version
from thetaboard.values.status import Decision
from thetaboard.views.changes import moves


class Reviewer:
    def __init__(self, workspace: StoredWorkspace) -> None:
        self._workspace = workspace

    def __call__(self) -> Review:
        """Everything that waits."""
        snapshots, resolver = self._listed()
        return Review(**asdict(self._workspace.status()), names=matching.waiting_names(snapshots.values(), resolver))

    def spellings(self, name: str, *, source: str | None = None) -> tuple[str, ...]:
        """The names in the sources' current data that read as `name` does."""
        snapshots, resolver = self._listed()
        names = {run.name for key, each in snapshots.items() if source in (None, key) for run in each.runs}
        key = resolver.spelling_key
        return tuple(sorted(each for each in names if key(each, source) == key(name, source)))

    def log(self, limit: int = 50) -> tuple[Decision, ...]:
        """The newest decisions first."""
        with self._workspace.reading() as database:
            return log.newest(database, limit)

    def confirm(self, name: str, model: str, *, source: str | None = None, setting: Setting | None = None) -> Outcome:
        self._workspace.require_source(source)
        return self._on_facts(lambda facts: _confirmed(facts, name, model, source, setting))

    def reject(self, name: str, *, source: str | None = None) -> Outcome:
        self._workspace.require_source(source)
        decision = NameDecision(name=_checked(name), source=source, model=None)
        why = reason("operator-rejected", "Rejected: it matches no model.")
        return self._on_facts(lambda facts: _decided(facts, decision, why))

    def add(
        self, name: str, *, developer: str | None = None, released: date | None = None, open_weights: bool | None = None
    ) -> Outcome:
        """Adds a model that the catalogue does not list yet."""
        version = Version(id=name, group=name, released=released, developer=developer, open_weights=open_weights)
        return self._on_facts(lambda facts: _added(facts, version))

    def undo(self, name: str) -> Outcome:
        """Takes back `confirm`, `reject` or `add`."""
        return self._on_facts(lambda facts: _undone(facts, name))

    def release(self, model: str | None = None, benchmark: str | None = None) -> Outcome:
        """Accepts held values: all of them, or a model's, or one."""

        def release(state: State, upstream: Upstream, now: datetime) -> State:
            return operator.release(state, upstream, model and find_model(state.models, model).slug, benchmark)

        return self._on_results(release)

    def approve(self, *benchmarks: str) -> Outcome:
        """Approves the current values of these frozen benchmarks, or of all."""
        return self._on_results(lambda state, upstream, now: operator.approve(state, upstream, benchmarks))

    def accept_source(self, source: str) -> Outcome:
        """Takes a source's shrunken snapshot as the new normal."""
        with self._workspace.writing() as (database, settings, now):
            record = Record(database)
            facts, smaller = record.read(), database.cached(f"shrunk/{source}", tuple[Receipt, Snapshot])
            if not (smaller and any(fault.source == source and fault.size for fault in facts.faults)):
                raise ThetaboardError(
                    f"No smaller snapshot of {source} is waiting. `thetaboard status` shows each source."
                )
            facts = _noted(facts, source, reason("smaller-accepted", "The smaller data is the new normal."))
            facts = intake.with_snapshot(facts, *smaller, (), now)
            return steps.decide(record, facts, _nothing, settings, now, self._workspace.progress)

    def calibration(self) -> CalibrationPreview:
        """What `accept_calibration` would change. Nothing is changed."""
        with self._workspace.writing() as (database, settings, now):
            record = Record(database)
            facts, matched = matching.match(record, record.read(), settings, now)
        state = guard(facts.state, matched.upstream, matched.runs, now)
        accepted = operator.accept_calibration(state, matched.upstream, now)
        before, after = index_board(state), index_board(accepted)
        return CalibrationPreview(
            version=after.method_version,
            objections=accepted.index.releases[-1].overridden if accepted.index else (),
            added=tuple(sorted({each.name for each in after.benchmarks} - {each.name for each in before.benchmarks})),
            moves=moves(before, after),
        )

    def accept_calibration(self) -> Outcome:
        return self._on_results(operator.accept_calibration)

    def accept_publication(self) -> Outcome:
        """Publishes although ranked models vanished or many scores moved."""
        return self._decide(_require_stop, _nothing, accept_publication=True)

    def major_version(self) -> Outcome:
        """Calibrates afresh, archives the last index, and writes a conversion table."""
        return self._decide(lambda facts: facts, operator.start_major_version, accept_publication=True)

    def _listed(self) -> tuple[dict[str, Snapshot], Resolver]:
        switched_on = {each.id for each in self._workspace.status().sources if each.state != "disabled"}
        with self._workspace.reading() as database:
            record = Record(database)
            snapshots = {source: each for source, each in record.snapshots().items() if source in switched_on}
            return snapshots, Resolver(record.catalogue(), record.decisions())

    def _on_facts(self, change: Callable[[Facts], Facts]) -> Outcome:
        return self._decide(change, _nothing)

    def _on_results(self, decision: Callable[[State, Upstream, datetime], State]) -> Outcome:
        return self._decide(lambda facts: facts, decision)

    def _decide(
        self,
        change: Callable[[Facts], Facts],
        decision: Callable[[State, Upstream, datetime], State],
        accept_publication: bool = False,
    ) -> Outcome:
        with self._workspace.writing() as (database, settings, now):
            record, progress = Record(database), self._workspace.progress
            return steps.decide(record, change(record.read()), decision, settings, now, progress, accept_publication)


def _nothing(state: State, upstream: Upstream, now: datetime) -> State:
    return state


def _confirmed(facts: Facts, name: str, model: str, source: str | None, setting: Setting | None) -> Facts:
    found = find_model(facts.catalogue.models, model)
    decision = NameDecision(name=_checked(name), source=source, model=found.slug, setting=setting)
    return _decided(facts, decision, reason("operator-confirmed", "Confirmed as {model}.", model=found.name))


def _decided(facts: Facts, new: NameDecision, why: Reason) -> Facts:
    others = (each for each in facts.decisions if (each.name, each.source) != (new.name, new.source))
    return _noted(replace(facts, decisions=(*others, new)), new.name, why)


def _added(facts: Facts, version: Version) -> Facts:
    if slug := Resolver(facts.catalogue, facts.decisions).resolve(_checked(version.id)).model:
        raise ThetaboardError(f"The catalogue has this model already, as {facts.catalogue.models[slug].name} ({slug}).")
    why = reason("operator-added", "Added to the catalogue.")
    return _noted(replace(facts, added=(*facts.added, version)), version.id, why)


def _undone(facts: Facts, name: str) -> Facts:
    wanted = name.strip().casefold()
    decisions = tuple(each for each in facts.decisions if each.name.casefold() != wanted)
    added = tuple(each for each in facts.added if each.id.strip().casefold() != wanted)
    if (decisions, added) == (facts.decisions, facts.added):
        decided = ", ".join([*(each.name for each in decisions), *(each.id for each in added)])
        raise ThetaboardError(f"There is no decision on {name}. Decided so far: {decided or 'nothing'}.")
    why = reason("operator-undid", "The decision on this name was undone.")
    return _noted(replace(facts, decisions=decisions, added=added), name, why)


def _require_stop(facts: Facts) -> Facts:
    if not facts.stops:
        raise ThetaboardError("Publication is not stopped.")
    for stop in facts.stops:
        if stop.method is None:
            raise ThetaboardError(f"This stop cannot be overridden: {stop.reasons[0]}")
    return facts


def _noted(facts: Facts, subject: str, why: Reason) -> Facts:
    return replace(facts, state=facts.state.noting(Note(subject, why, "operator")))


def _checked(name: str) -> str:
    if not 0 < len(name.strip()) <= MAX_NAME:
        raise ThetaboardError(f"A name has from 1 to {MAX_NAME} characters.")
    return name.strip()
