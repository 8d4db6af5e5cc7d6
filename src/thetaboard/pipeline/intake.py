"""Deciding, for each source, whether what arrived becomes its last good snapshot."""

from collections.abc import Mapping

from msgspec import Struct, structs

from thetaboard.archive.runs import keep_runs, run_id
from thetaboard.archive.store import Slot
from thetaboard.guards import shrink
from thetaboard.pipeline.fetching import Arrival, Fetched
from thetaboard.pipeline.job import Job
from thetaboard.pipeline.matching import resolver_for, snapshots
from thetaboard.pipeline.slots import INTAKES, Intake, good_snapshot
from thetaboard.values.reasons import Reason, ThetaboardError, reason
from thetaboard.values.sources import CATALOGUE


class Shrunk(Struct, frozen=True):
    arrival: Arrival
    shrink: shrink.Shrink


def _shrunk(source: str) -> Slot[Shrunk | None]:
    return Slot(f"shrunk/{source}", Shrunk | None, None)


def admit(job: Job, fetched: Mapping[str, Fetched]) -> None:
    arrivals = {source: _completed(job, source, each) for source, each in fetched.items() if isinstance(each, Arrival)}
    too_small = _too_small(job, arrivals)
    for source, outcome in fetched.items():
        if isinstance(outcome, Reason):
            _fail(job, source, outcome, shrunk=False)
        elif source in too_small:
            job.store.put(_shrunk(source), too_small[source])
            _fail(job, source, too_small[source].shrink.reason, shrunk=True)
        else:
            _accept(job, source, arrivals.get(source))


def accept_smaller(job: Job, source: str) -> None:
    """The operator's word that a shrunken snapshot is right."""
    waiting = job.store.get(_shrunk(source))
    if waiting is None:
        raise ThetaboardError(f"No smaller snapshot of {source} is waiting. `thetaboard status` shows each source.")
    job.log(source, reason("smaller-accepted", "The smaller data is the new normal."), "operator")
    _accept(job, source, waiting.arrival)


def _completed(job: Job, source: str, arrival: Arrival) -> Arrival:
    """With the last good values of each part that failed."""
    new, failed = arrival.snapshot, arrival.snapshot.failed
    if not failed:
        return arrival
    good = snapshots(job).get(source, new)
    snapshot = structs.replace(
        new,
        definitions=(*new.definitions, *(each for each in good.definitions if each.id in failed)),
        runs=(*new.runs, *(run for run in good.runs if run.benchmark in failed)),
        rows=new.rows | {id: rows for id, rows in good.rows.items() if id in failed},
        versions=good.versions if CATALOGUE in failed else new.versions,
        notices=(*new.notices, *failed.values()),
    )
    return structs.replace(arrival, snapshot=snapshot)


def _too_small(job: Job, arrivals: Mapping[str, Arrival]) -> dict[str, Shrunk]:
    good = snapshots(job) if arrivals else {}
    if not arrivals.keys() & good.keys():
        return {}
    # Both snapshots are matched with the newest catalogue, so that only the source's own change shows.
    _, resolver = resolver_for(job.store, good | {source: arrival.snapshot for source, arrival in arrivals.items()})
    found = {}
    for source in arrivals.keys() & good.keys():
        earlier = job.store.get(_shrunk(source))
        verdict = shrink.check(
            good[source],
            arrivals[source].snapshot,
            lambda run: resolver.match(run).model is not None,
            earlier.shrink if earlier else None,
            job.now,
        )
        if verdict:
            found[source] = Shrunk(arrivals[source], verdict)
    return found


def _fail(job: Job, source: str, why: Reason, shrunk: bool) -> None:
    last = job.store.get(INTAKES).get(source, Intake())
    if last.failure != why:
        job.log(source, why)
    _save(job, source, structs.replace(last, failure=why, failing_since=last.failing_since or job.now, shrunk=shrunk))


def _accept(job: Job, source: str, arrival: Arrival | None) -> None:
    last = job.store.get(INTAKES).get(source, Intake())
    intake = structs.replace(last, checked=job.now, failure=None, failing_since=None, shrunk=False)
    if last.failure:
        job.store.put(_shrunk(source), None)
        why = reason("source-recovered", "The source's data is accepted again.")
        job.log(source, why)
    if arrival:
        snapshot = arrival.snapshot
        job.store.put(good_snapshot(source), snapshot)
        keep_runs(job.store, {run_id(run): run for run in snapshot.runs}, job.today)
        intake = structs.replace(
            intake,
            digest=arrival.digest,
            recipe=arrival.recipe,
            terms=arrival.terms,
            changed=last.changed if arrival.digest == last.digest else job.now,
            runs=len(snapshot.runs),
            notices=snapshot.notices,
        )
    _save(job, source, intake)


def _save(job: Job, source: str, intake: Intake) -> None:
    job.store.put(INTAKES, job.store.get(INTAKES) | {source: intake})
