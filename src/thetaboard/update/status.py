"""What is failing, held or frozen: for the status report, for alerts, and for knowing when to look again."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import UTC, datetime, time, timedelta

from thetaboard.guards import revisions
from thetaboard.guards.calibration import next_month
from thetaboard.guards.changes import nearest
from thetaboard.guards.plausibility import is_implausible
from thetaboard.guards.rules import RULES
from thetaboard.guards.states import Fault, Note, Refused, State, Stop, Upstream, by_model
from thetaboard.methods.registry import METHODS
from thetaboard.record.facts import Facts
from thetaboard.update.matching import Matched, in_use
from thetaboard.update.settings import Settings
from thetaboard.update.waiting_names import waiting_runs
from thetaboard.values.boards import Board
from thetaboard.values.reasons import reason
from thetaboard.values.status import (
    Blocked,
    DateStatus,
    FrozenStatus,
    HeldStatus,
    Problem,
    SourceStatus,
    StaleStatus,
    Status,
)

Trouble = tuple[Note, object]
"""An alert, and what stays the same for as long as its cause lasts."""


def status(facts: Facts, matched: Matched, settings: Settings, now: datetime) -> Status:
    state = facts.state
    return Status(
        checked=now,
        sources=tuple(_sources(facts, settings)),
        held=tuple(held(state, matched.upstream)),
        frozen=tuple(frozen(state, matched.upstream, now)),
        stale=tuple(
            StaleStatus(
                source=each.source, benchmark=each.part, since=each.since, reason=each.reason, command=_accept(each)
            )
            for each in facts.faults
            if each.part and each.source in settings.active
        ),
        dates=tuple(_dates(facts, matched)),
        problems=tuple(Problem(note.subject, note.reason) for note, _ in problems(facts, matched, settings, now)),
        calibration=refused_calibration(state, matched.upstream, now),
        publication=stopped_publication(facts.stops, state.settle_after),
        waiting_names=len(waiting_runs(in_use(facts, settings).values(), matched.resolver)),
        releases=state.index.releases if state.index else (),
    )


def held(state: State, upstream: Upstream) -> Iterator[HeldStatus]:
    """One line for each model and benchmark, with its highest held score, or an implausible one."""
    for key, benchmark in state.in_use.items():
        holds, accepted = {hold.run.id: hold for hold in benchmark.held}, by_model(benchmark.accepted)
        for slug, runs in sorted(by_model(hold.run for hold in benchmark.held).items()):
            run = max(runs, key=lambda run: (is_implausible(holds[run.id].reason), run.score))
            hold = holds[run.id]
            published = nearest(run, accepted[slug]) or max(accepted[slug], key=lambda run: run.score, default=None)
            yield HeldStatus(
                source=benchmark.definition.source,
                benchmark=key,
                model=state.models[slug].name,
                slug=slug,
                score=run.score,
                published=published.score if published else None,
                since=min(holds[each.id].since for each in runs),
                settles=None if is_implausible(hold.reason) else state.settles(hold.first_seen),
                reason=hold.reason,
                command=f"thetaboard review release {slug} {key}",
            )


def frozen(state: State, upstream: Upstream, now: datetime) -> Iterator[FrozenStatus]:
    for key, benchmark in state.in_use.items():
        if freeze := benchmark.freeze:
            refused = freeze.refused if revisions.is_ready(state, benchmark, upstream[key], now) else None
            implausible = revisions.implausible(benchmark, upstream[key])
            yield FrozenStatus(
                source=benchmark.definition.source,
                benchmark=key,
                since=freeze.since,
                settles=None if implausible else state.settles(max(freeze.since, upstream[key].seen)),
                changed=len(by_model(revisions.revised(benchmark, upstream[key]))),
                unconfirmed=len(by_model(revisions.unconfirmed(benchmark, upstream[key]))),
                reason=implausible or freeze.reason,
                command=_way_out(refused) if refused else f"thetaboard review approve {key}",
            )


def refused_calibration(state: State, upstream: Upstream, now: datetime) -> Blocked | None:
    """One that the operator can accept comes first."""
    refused = max(revisions.refusals(state, upstream, now), key=lambda each: each.overridable, default=None)
    if refused is None:
        return None
    return Blocked(
        since=refused.since,
        settles=state.settles(refused.since) if refused.overridable else None,
        reasons=refused.reasons,
        command=_way_out(refused) if state.index else None,
    )


def stopped_publication(stops: Collection[Stop], settle_after: timedelta | None) -> Blocked | None:
    if not stops:
        return None
    since, overridable = min(stop.since for stop in stops), all(stop.method for stop in stops)
    return Blocked(
        since=since,
        settles=since + settle_after if settle_after and overridable else None,
        reasons=tuple(why for stop in stops for why in stop.reasons),
        command="thetaboard review accept-publication" if overridable else None,
    )


def problems(facts: Facts, matched: Matched, settings: Settings, now: datetime) -> Iterator[Trouble]:
    """All that is out of date or needs a person, but a stopped publication."""
    failing = {fault.source for fault in facts.faults if fault.part is None}
    for fault in facts.faults:
        if fault.source in settings.active and not (fault.part and fault.source in failing):
            yield Note(" / ".join(filter(None, [fault.source, fault.part])), fault.reason), fault.since
    for each in _dates(facts, matched):
        yield Note(each.model, each.reason), each.reason.text
    kept = reason("row-unreadable", "Its row cannot be read, so the last good value stays.")
    for key, listed in matched.upstream.items():
        current = {run.id for run in listed.runs}
        accepted = facts.state.benchmarks[key].accepted
        stale = {run.model: run.id for run in accepted if run.run.name in listed.unreadable and run.id not in current}
        yield from ((Note(f"{key} / {model}", kept), run) for model, run in sorted(stale.items()))
    yield from needing_a_person(facts.state, matched.upstream, now)


def rejections(matched: Matched) -> Iterator[Trouble]:
    for key, why in matched.rejected.items():
        run = matched.runs[key]
        yield Note(f"{run.run.benchmark} / {run.model}", why), run.score


def needing_a_person(state: State, upstream: Upstream, now: datetime) -> Iterator[Trouble]:
    """What will settle by itself needs nobody, though a new definition is always worth a look."""
    for hold in held(state, upstream):
        subject, days = f"{hold.benchmark} / {hold.slug}", RULES.holds.alert_days
        if is_implausible(hold.reason):
            yield Note(subject, hold.reason), (hold.since, "implausible")
        elif not hold.settles and now - hold.since >= timedelta(days=days):
            why = reason("hold-overdue", "Held for {days} days, and no snapshot has confirmed it.", days=days)
            yield Note(subject, why), hold.since
    for freeze in frozen(state, upstream, now):
        days = RULES.revisions.alert_days
        if is_implausible(freeze.reason):
            yield Note(freeze.benchmark, freeze.reason), (freeze.since, "implausible")
        elif freeze.reason.code == "frozen-definition":
            yield Note(freeze.benchmark, freeze.reason), freeze.since
        elif not freeze.settles and now - freeze.since >= timedelta(days=days):
            why = reason("freeze-overdue", "Frozen for {days} days, and not yet switched.", days=days)
            yield Note(freeze.benchmark, why), freeze.since
    # A retired benchmark refuses recalibrations only until its major version is due.
    pending = state.outdated_since and not state.settled(state.outdated_since, now)
    for refused in revisions.refusals(state, upstream, now):
        if state.to_the_letter or not (refused.overridable or pending):
            yield Note("recalibration", refused.reasons[0]), refused.since


def next_due(
    state: State, upstream: Upstream, boards: Mapping[str, Board], replaced: Iterable[datetime], now: datetime
) -> datetime:
    """No decision and no board can change by time alone before this moment.

    `replaced` are the times of recent snapshots that are no longer current, and will come of age to confirm a value.
    """
    hours, days = timedelta(hours=1), timedelta(days=1)
    expiries = filter(None, (METHODS[key].expiry(board, now.date()) for key, board in boards.items()))
    moments = [next_month(now), *(datetime.combine(day, time(), UTC) for day in expiries)]
    moments += [each.tried + RULES.recalibration.retry_days * days for each in revisions.refusals(state, upstream, now)]
    if any(each.held or each.freeze for each in state.in_use.values()):
        moments += [seen + RULES.holds.confirmation_hours * hours for seen in replaced]
    for benchmark in state.in_use.values():
        moments += [since + RULES.holds.removal_hours * hours for since in benchmark.missing.values()]
        moments += [hold.since + RULES.holds.alert_days * days for hold in benchmark.held]
        moments += [benchmark.freeze.since + RULES.revisions.alert_days * days] if benchmark.freeze else []
    waits = [hold.first_seen for each in state.in_use.values() for hold in each.held]
    waits += [at for key, each in state.in_use.items() if each.freeze for at in (each.freeze.since, upstream[key].seen)]
    moments += filter(None, map(state.settles, filter(None, [*waits, state.outdated_since])))
    return min(moment for moment in moments if moment > now)


def _accept(fault: Fault) -> str | None:
    return f"thetaboard review accept-source {fault.source}" if fault.size else None


def _dates(facts: Facts, matched: Matched) -> Iterator[DateStatus]:
    slugs = {version.id: slug for slug, versions in facts.catalogue.versions.items() for version in versions}
    # A model's versions usually share one mistyped date.
    for each in {each.version.group: each for each in matched.dates}.values():
        slug, moved = slugs.get(each.version.id), each.reason.code == "implausible-date"
        command = f"thetaboard review release {slug}" if slug and moved else None
        yield DateStatus(model=each.version.group, reason=each.reason, command=command)


def _way_out(refused: Refused) -> str:
    return "thetaboard review calibration" if refused.overridable else "thetaboard review major-version"


def _sources(facts: Facts, settings: Settings) -> Iterator[SourceStatus]:
    snapshots = in_use(facts, settings)
    for reader in settings.readers:
        source, off = reader.source.id, settings.off(reader)
        faults = [fault for fault in facts.faults if fault.source == source and not off]
        # A file that cannot be read or is gone is only stale. One that lost rows fails its source, as in the method.
        why = off or next((each.reason for each in faults if each.part is None or (each.size and each.size.rows)), None)
        snapshot = snapshots.get(source)
        yield SourceStatus(
            id=source,
            state="disabled" if off else "failed" if why else "ok",
            reason=why.text if why else None,
            why=why,
            changed=facts.receipts[source].seen if snapshot else None,
            runs=len(snapshot.runs) if snapshot else 0,
            notices=snapshot.notices if snapshot else (),
            command=next(filter(None, map(_accept, faults)), None),
        )
