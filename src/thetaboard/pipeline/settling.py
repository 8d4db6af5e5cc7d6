"""From the last good snapshots to a checked site, in one transaction."""

from datetime import UTC, datetime, time

from msgspec import structs

from thetaboard.archive import log
from thetaboard.archive.published import SI_IQ_BOARD, STATUS
from thetaboard.archive.store import Slot
from thetaboard.folders import intact, staged_folder, stamp_of
from thetaboard.guards import publication as publication_guard
from thetaboard.guards import waiting
from thetaboard.guards.recalibration import si_iq_board
from thetaboard.methods.registry import METHODS
from thetaboard.pipeline import reporting
from thetaboard.pipeline.assembly import assemble
from thetaboard.pipeline.deciding import Order, decide
from thetaboard.pipeline.finishing import finish, inputs_digest
from thetaboard.pipeline.history import history
from thetaboard.pipeline.job import Job, code_digest, digest
from thetaboard.pipeline.slots import SETTLED, SITE_STAMP, Settled
from thetaboard.values.boards import SiIqBoard
from thetaboard.values.publication import Publication
from thetaboard.values.reasons import Reason, Refusal, ThetaboardError, reason
from thetaboard.values.reports import Outcome
from thetaboard.values.status import Blocked, Decision, Status

STOP = Slot[publication_guard.Stop | None]("publication-stop", publication_guard.Stop | None, None)
PROBLEMS_SHOWN = 5


def settle(job: Job, order: Order | None = None) -> Outcome:
    """`order` is None for an update, and set for a decision of the operator's."""
    try:
        decided = decide(job, order)
    except Refusal as refusal:
        if order is None:
            _stop_unchecked(job, refusal.reason)
        raise
    log.record(job.store, decided.turn.decisions)
    status = reporting.status(job, decided)
    alerts = log.raise_once(job.store, reporting.alerts(job, decided))
    if not any(book.accepted for book in decided.turn.books()) and job.store.get(SITE_STAMP) is None:
        finish(job, status, alerts, rebuilt=False)
        raise ThetaboardError(_nothing_to_show(status))
    points = history(job, decided)
    si_iq = si_iq_board(decided.turn.ledger, decided.turn.situation)
    if blocked := _stopped(job, si_iq, order):
        return _keep_site(job, structs.replace(status, publication=blocked), alerts)

    before_publishing, published = job.store.savepoint(), job.store.get(SI_IQ_BOARD)
    publication = assemble(job, decided, si_iq, status, points)
    stamp, due = _stamp(publication), min(waiting.next_due(decided.turn), _next_retirement(publication))
    job.store.put(SETTLED, Settled(inputs_digest(job), due))
    job.store.put(SITE_STAMP, stamp)
    if stamp == stamp_of(job.home.site) and intact(job.home.site):
        return finish(job, status, alerts, rebuilt=False)
    files, problems = _build(job, publication, published)
    if problems:
        job.store.roll_back(before_publishing)
        return _keep_site(job, structs.replace(status, publication=_blocked_by(job, problems)), alerts)
    job.store.put(STATUS, status)
    with staged_folder(job.home.site, files, stamp):
        job.store.commit()
    return finish(job, status, alerts, rebuilt=True)


def _stopped(job: Job, new: SiIqBoard, order: Order | None) -> Blocked | None:
    """What the operator has just decided explains its own effect, but not a stop that was there before."""
    published, earlier = job.store.get(SI_IQ_BOARD), job.store.get(STOP)
    stop = publication_guard.check(published, new, earlier, job.now) if published else None
    if stop and order and (order.accept_publication or (earlier is None and stop.explained)):
        stop = None
    job.store.put(STOP, stop)
    if earlier and not stop:
        job.log("site", reason("publication-resumed", "Publication resumed."), "operator" if order else "automatic")
    if stop is None:
        return None
    return Blocked(since=stop.since, reasons=stop.reasons, command="thetaboard review accept-publication")


def _build(
    job: Job, publication: Publication, published: SiIqBoard | None
) -> tuple[dict[str, bytes], tuple[Reason, ...]]:
    from thetaboard import datafiles
    from thetaboard.site.build import pages
    from thetaboard.verify.site import verify

    job.progress("Building the site")
    files = pages(publication) | datafiles.files(publication)
    job.progress("Verifying the site")
    # Older points were checked when they were new, and change only with the version. This keeps an update's time flat.
    rescored = published is None or published.method_version != publication.boards["si-iq"].method_version
    problems = verify(files, whole_history=rescored).problems[:PROBLEMS_SHOWN]
    return files, tuple(
        reason("site-unsound", "The new site failed a check: {problem}", problem=each) for each in problems
    )


def _keep_site(job: Job, status: Status, alerts: list[Decision]) -> Outcome:
    job.store.put(SETTLED, None)
    if blocked := status.publication:
        key, alert = reporting.alert(job, "site", blocked.since, blocked.reasons[0])
        alerts = alerts + log.raise_once(job.store, {key: alert})
    return finish(job, status, alerts, rebuilt=False)


def _stop_unchecked(job: Job, why: Reason) -> None:
    """Without its checker the whole update is dropped. Only the news of that is kept."""
    job.store.roll_back()
    _keep_site(job, structs.replace(job.store.get(STATUS), publication=_blocked_by(job, (why,))), [])


def _blocked_by(job: Job, reasons: tuple[Reason, ...]) -> Blocked:
    earlier = job.store.get(STATUS).publication
    return Blocked(since=earlier.since if earlier and not earlier.command else job.now, reasons=reasons)


def _stamp(publication: Publication) -> str:
    """The time of the run alone is no reason to rebuild."""
    status = structs.replace(publication.status, checked=None)
    return digest(code_digest(), structs.replace(publication, generated=None, status=status))


def _next_retirement(publication: Publication) -> datetime:
    """The first midnight at which a model could be too old for the domain-weighted board."""
    days = (METHODS[key].expiry(board, publication.generated.date()) for key, board in publication.boards.items())
    return datetime.combine(min(filter(None, days)), time(), UTC)


def _nothing_to_show(status: Status) -> str:
    failures = [f"  {source.id}: {source.reason}" for source in status.sources if source.state == "failed"]
    if any(source.state == "ok" for source in status.sources):
        cause = "No result could be matched to a model, and there is no earlier data. Epoch AI's list names the models."
    else:
        cause = "No source could be reached, and there is no earlier data."
    return "\n".join([cause, *failures, "To try thetaboard on simulated data, run `thetaboard up --demo`."])
