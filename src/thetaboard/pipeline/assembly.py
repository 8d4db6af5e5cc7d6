"""Putting together everything that the site shows."""

from collections import defaultdict
from collections.abc import Mapping

import msgspec
from msgspec import structs

from thetaboard import __version__
from thetaboard.archive import log, published
from thetaboard.archive.store import Slot
from thetaboard.methods.ratings import fractions
from thetaboard.methods.registry import configured
from thetaboard.pipeline import forecasting
from thetaboard.pipeline.deciding import Decided
from thetaboard.pipeline.evidence import evidence
from thetaboard.pipeline.job import Job
from thetaboard.pipeline.slots import RANKED
from thetaboard.values.boards import Board, SiIqBoard
from thetaboard.values.publication import Evidence, HistoryPoint, News, Publication
from thetaboard.values.status import Status
from thetaboard.values.tables import Table
from thetaboard.views.changes import major_version_files, news

NEWS = Slot[tuple[News, ...]]("news", tuple[News, ...], ())
ARCHIVE = Slot[dict[str, bytes]]("major-versions", dict[str, bytes], {})
NEWS_KEPT = 200
DECISIONS_SHOWN = 200


def assemble(
    job: Job, decided: Decided, si_iq: SiIqBoard, status: Status, history: Mapping[str, tuple[HistoryPoint, ...]]
) -> Publication:
    """Also stages what the reading commands answer from."""
    store, ledger, situation = job.store, decided.turn.ledger, decided.turn.situation
    tables = {method: ledger.table(situation, method) for method in configured({})}
    scored = {
        key: si_iq if key == si_iq.method else method.board(tables[key], job.today)
        for key, method in configured(job.config.weights).items()
    }
    boards = {
        key: structs.replace(board, credits=_credits(job, decided, board), simulated=job.demo)
        for key, board in scored.items()
    }
    before = published.boards(store)
    rows = evidence(job, decided, boards)
    models = {slug: situation.models[slug] for slug in sorted({row.model for row in rows if not row.withheld})}
    prices = decided.resolver.prices(price for snapshot in decided.snapshots.values() for price in snapshot.prices)
    table = fractions(tables, boards)
    publication = Publication(
        generated=job.now,
        product_version=__version__,
        kind="demo" if job.demo else "public" if job.config.public else "private",
        base_url=job.config.base_url,
        boards=boards,
        models=models,
        prices={slug: prices[slug] for slug in models if slug in prices},
        sources={reader.source.id: reader.source for reader in job.readers},
        definitions=ledger.definitions(situation),
        evidence=tuple(row for row in rows if row.model in models),
        history={slug: history[slug] for slug in models if slug in history},
        forecasts=forecasting.forecasts(job, table),
        accuracy=forecasting.accuracy(job, table, tables, si_iq, boards),
        status=status,
        news=(*news(before, boards, job.now), *store.get(NEWS))[:NEWS_KEPT],
        decisions=tuple(log.newest(store, DECISIONS_SHOWN)),
        archive=store.get(ARCHIVE) | major_version_files(before.get("si-iq", si_iq), boards["si-iq"]),
    )
    _stage(job, publication, tables)
    return publication


def _credits(job: Job, decided: Decided, board: Board) -> tuple[str, ...]:
    """The sources of the board's results, and of the catalogue that names its models."""
    used = {decided.turn.ledger.books[benchmark.id].definition.source for benchmark in board.benchmarks}
    used |= {source for source, snapshot in decided.snapshots.items() if snapshot.versions}
    return tuple(reader.source.credit for reader in job.readers if reader.source.id in used)


def _stage(job: Job, publication: Publication, tables: dict[str, Table]) -> None:
    store = job.store
    for method, board in publication.boards.items():
        store.put(published.board(method), board)
    store.put(published.MODELS, publication.models)
    store.put(published.PRICES, publication.prices)
    store.put(published.EVIDENCE, _by_model(publication.evidence))
    store.put(published.TABLES, tables)
    store.put(RANKED, {method: len(board.ranked) for method, board in publication.boards.items()})
    store.put(NEWS, publication.news)
    store.put(ARCHIVE, publication.archive)


def _by_model(rows: tuple[Evidence, ...]) -> dict[str, msgspec.Raw]:
    by_model = defaultdict(list)
    for row in rows:
        by_model[row.model].append(row)
    return {model: msgspec.Raw(msgspec.json.encode(runs)) for model, runs in by_model.items()}
