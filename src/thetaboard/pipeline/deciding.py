"""Bringing the last good snapshots before the guards."""

from collections.abc import Callable
from dataclasses import dataclass

from thetaboard.archive.store import Slot
from thetaboard.guards.ledger import Ledger, Offer, Situation
from thetaboard.guards.rematch import rematch
from thetaboard.guards.step import advance
from thetaboard.guards.turn import Turn
from thetaboard.identity.resolver import Resolver
from thetaboard.pipeline.job import Job
from thetaboard.pipeline.matching import CATALOGUE, resolver_for, snapshots
from thetaboard.pipeline.register import RunRegister, register
from thetaboard.pipeline.slots import INTAKES
from thetaboard.values.sources import Snapshot

LEDGER = Slot[Ledger]("ledger", Ledger, Ledger())


@dataclass(frozen=True, kw_only=True)
class Order:
    """What the operator asks of this pass."""

    act: Callable[[Turn], None] = lambda turn: None
    accept_calibration: bool = False
    accept_publication: bool = False


@dataclass(frozen=True)
class Decided:
    turn: Turn
    register: RunRegister
    resolver: Resolver
    snapshots: dict[str, Snapshot]


def decide(job: Job, order: Order | None) -> Decided:
    job.progress("Matching names and re-reading rows")
    listed, ledger = snapshots(job), job.store.get(LEDGER)
    catalogue, resolver = resolver_for(job.store, listed)
    runs = register(job, listed, ledger, catalogue, resolver)

    job.progress("Checking results and calibrating")
    declared = {definition.id: definition for reader in job.readers for definition in reader.definitions}
    situation = Situation(now=job.now, models=catalogue.models, declared=declared, offers=_offers(job, listed, runs))
    turn = Turn(ledger, situation)
    rematch(turn, runs.listings)
    if order:
        order.act(turn)
    advance(turn, override=bool(order and order.accept_calibration))
    job.store.put(CATALOGUE, catalogue)
    job.store.put(LEDGER, turn.ledger)
    return Decided(turn, runs, resolver, listed)


def _offers(job: Job, listed: dict[str, Snapshot], runs: RunRegister) -> dict[str, Offer]:
    offers = {}
    for reader in job.readers:
        if snapshot := listed.get(reader.source.id):
            intake = job.store.get(INTAKES)[reader.source.id]
            offers[reader.source.id] = Offer(
                source=reader.source,
                digest=intake.digest or "",
                checked=intake.checked or job.now,
                definitions={each.id: each for each in snapshot.definitions},
                listings={each.id: runs.listings(each, runs.offered.get(each.id, ())) for each in snapshot.definitions},
            )
    return offers
