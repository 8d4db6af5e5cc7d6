"""What is failing, held or frozen: for the status report, for alerts, and for knowing when to look again."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import UTC, datetime, time, timedelta

from thetaboard.guards import revisions
from thetaboard.guards.calibration import next_month
from thetaboard.guards.checks import nearest
from thetaboard.guards.rules import RULES
from thetaboard.guards.states import Note, Refused, State, Stop, Upstream, by_model
from thetaboard.methods.registry import METHODS
from thetaboard.record.facts import Facts
from thetaboard.update.matching import Matched, in_use, waiting_runs
from thetaboard.update.settings import Settings
from thetaboard.values.boards import Board
from thetaboard.values.reasons import reason
from thetaboard.values.status import Blocked, FrozenStatus, HeldStatus, SourceStatus, StaleStatus, Status

Trouble = tuple[Note, object]
"""An alert, and what stays the same for as long as its cause lasts."""


def status(facts: Facts, matched: Matched, settings: Settings, now: datetime) -> Status:
    state = facts.state
    return Status(
        checked=now,
        sources=tuple(_sources(facts, settings)),
        held=tuple(held(state, matched.upstream)),
        frozen=tuple(frozen(state, matched.upstream)),
        stale=tuple(
            StaleStatus(source=fault.source, benchmark=fault.part, since=fault.since, reason=fault.reason)
            for fault in facts.faults
            if fault.part and fault.source in settings.active and not fault.size
        ),
        calibration=refused_calibration(state, matched.upstream),
        publication=stopped_publication(facts.stops),
        waiting_names=len(waiting_runs(in_use(facts, settings).values(), matched.resolver)),
        releases=state.index.releases if state.index else (),
    )


def held(state: State, upstream: Upstream) -> Iterator[HeldStatus]:
    """One line for each model and benchmark, with its highest held score."""
    for key, benchmark in state.in_use.items():
        holds, accepted = {hold.run.id: hold for hold in benchmark.held}, by_model(benchmark.accepted)
        for slug, runs in sorted(by_model(hold.run for hold in benchmark.held).items()):
            run = max(runs, key=lambda run: run.score)
            published = nearest(run, accepted[slug]) or max(accepted[slug], key=lambda run: run.score, default=None)
            yield HeldStatus(
                source=benchmark.definition.source,
                benchmark=key,
                model=state.models[slug].name,
                slug=slug,
                score=run.score,
                published=published.score if published else None,
                since=min(holds[each.id].since for each in runs),
                reason=holds[run.id].reason,
                command=f"thetaboard review release {slug} {key}",
            )


def frozen(state: State, upstream: Upstream) -> Iterator[FrozenStatus]:
    for key, benchmark in state.in_use.items():
        if freeze := benchmark.freeze:
            refused = freeze.refused if revisions.is_ready(benchmark, upstream[key]) else None
            yield FrozenStatus(
                source=benchmark.definition.source,
                benchmark=key,
                since=freeze.since,
                changed=len(by_model(revisions.revised(benchmark, upstream[key]))),
                unconfirmed=len(by_model(revisions.unconfirmed(benchmark, upstream[key]))),
                reason=freeze.reason,
                command=_way_out(refused) if refused else f"thetaboard review approve {key}",
            )


def refused_calibration(state: State, upstream: Upstream) -> Blocked | None:
    """One that the operator can accept comes first."""
    refused = max(revisions.refusals(state, upstream), key=lambda each: each.overridable, default=None)
    command = _way_out(refused) if refused and state.index else None
    return Blocked(since=refused.since, reasons=refused.reasons, command=command) if refused else None


def stopped_publication(stops: Collection[Stop]) -> Blocked | None:
    if not stops:
        return None
    return Blocked(
        since=min(stop.since for stop in stops),
        reasons=tuple(why for stop in stops for why in stop.reasons),
        command="thetaboard review accept-publication" if all(stop.method for stop in stops) else None,
    )


def troubles(facts: Facts, matched: Matched, settings: Settings, now: datetime) -> Iterator[Trouble]:
    """Everything but a stopped publication that deserves an alert now."""
    failing = {fault.source for fault in facts.faults if fault.part is None}
    for fault in facts.faults:
        if fault.source in settings.active and not (fault.part and fault.source in failing):
            yield Note(" / ".join(filter(None, [fault.source, fault.part])), fault.reason), fault.since
    for key, why in matched.rejected.items():
        run = matched.runs[key]
        yield Note(f"{run.run.benchmark} / {run.model}", why), run.score
    yield from overdue(facts.state, matched.upstream, now)


def overdue(state: State, upstream: Upstream, now: datetime) -> Iterator[Trouble]:
    for hold in held(state, upstream):
        if now - hold.since >= timedelta(days=(days := RULES.holds.alert_days)):
            why = reason("hold-overdue", "Held for {days} days, and no snapshot has confirmed it.", days=days)
            yield Note(f"{hold.benchmark} / {hold.slug}", why), hold.since
    for key, benchmark in state.in_use.items():
        if (freeze := benchmark.freeze) and freeze.kind == "definition":
            yield Note(key, freeze.reason), freeze.since
        elif freeze and now - freeze.since >= timedelta(days=(days := RULES.revisions.alert_days)):
            why = reason("freeze-overdue", "Frozen for {days} days, and not yet switched.", days=days)
            yield Note(key, why), freeze.since
    for refused in revisions.refusals(state, upstream):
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
    moments += [each.tried + RULES.recalibration.retry_days * days for each in revisions.refusals(state, upstream)]
    if any(each.held or each.freeze for each in state.in_use.values()):
        moments += [seen + RULES.holds.confirmation_hours * hours for seen in replaced]
    for benchmark in state.in_use.values():
        moments += [since + RULES.holds.removal_hours * hours for since in benchmark.missing.values()]
        moments += [hold.since + RULES.holds.alert_days * days for hold in benchmark.held]
        moments += [benchmark.freeze.since + RULES.revisions.alert_days * days] if benchmark.freeze else []
    return min(moment for moment in moments if moment > now)


def _way_out(refused: Refused) -> str:
    return "thetaboard review calibration" if refused.overridable else "thetaboard review major-version"


def _sources(facts: Facts, settings: Settings) -> Iterator[SourceStatus]:
    snapshots = in_use(facts, settings)
    for reader in settings.readers:
        source, off = reader.source.id, settings.off(reader)
        faults = [fault for fault in facts.faults if fault.source == source and not off]
        why = off or next((fault.reason for fault in faults if fault.part is None), None)
        snapshot = snapshots.get(source)
        yield SourceStatus(
            id=source,
            state="disabled" if off else "failed" if why else "ok",
            reason=why.text if why else None,
            why=why,
            changed=facts.receipts[source].seen if snapshot else None,
            runs=len(snapshot.runs) if snapshot else 0,
            notices=snapshot.notices if snapshot else (),
            command=f"thetaboard review accept-source {source}" if any(fault.size for fault in faults) else None,
        )
