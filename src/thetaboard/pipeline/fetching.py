"""Reading all sources side by side, and archiving what is new. One source's failure is its own."""

from concurrent.futures import ThreadPoolExecutor

from msgspec import Struct

from thetaboard.archive.store import Store
from thetaboard.pipeline.job import Job, code_digest, digest
from thetaboard.pipeline.slots import INTAKES, Intake
from thetaboard.sources import Document, Reader
from thetaboard.sources.fetch import Cached, Fetcher
from thetaboard.values.reasons import Reason, Refusal, reason
from thetaboard.values.sources import Snapshot, Terms


class Arrival(Struct, frozen=True):
    """A snapshot that differs from the source's last good one."""

    digest: str
    recipe: str
    terms: Terms
    snapshot: Snapshot


Fetched = Arrival | Reason | None
"""Something new, a failure, or no change."""


class Responses:
    """The last answer from each address, for conditional requests. In memory, so that threads can share it."""

    def __init__(self, store: Store) -> None:
        self._stored = {url: Cached(*answer) for url, *answer in store.read("SELECT * FROM responses")}
        self._used: set[str] = set()
        self._new: dict[str, Cached] = {}

    def get(self, url: str) -> Cached | None:
        self._used.add(url)
        return self._stored.get(url)

    def put(self, url: str, cached: Cached) -> None:
        if cached != self.get(url):
            self._new[url] = cached

    def save(self, store: Store) -> None:
        """Dated and pinned addresses are asked for only until the next appears, so the unused ones go."""
        store.write("DELETE FROM responses WHERE url = ?", ((url,) for url in self._stored.keys() - self._used))
        rows = ((url, new.etag, new.last_modified, new.data) for url, new in self._new.items())
        store.write("INSERT OR REPLACE INTO responses VALUES (?, ?, ?, ?)", rows)


def fetch_all(job: Job, mirror: str | None) -> dict[str, Fetched]:
    intakes, responses, readers = job.store.get(INTAKES), Responses(job.store), job.active()
    settings = digest(code_digest(), job.config.sources, job.config.own_sources)
    with Fetcher(mirror, responses) as fetcher, ThreadPoolExecutor(max(len(readers), 1)) as pool:
        reads = {
            (key := reader.source.id): pool.submit(_read, job, reader, fetcher, intakes.get(key, Intake()), settings)
            for reader in readers
        }
    responses.save(job.store)
    fetched = {}
    for source, read in reads.items():
        fetched[source], documents = read.result()
        if isinstance(arrival := fetched[source], Arrival):
            if arrival.snapshot.prices:
                _forget_files(job, source)
            _archive(job, source, documents)
    return fetched


def _read(
    job: Job, reader: Reader, fetcher: Fetcher, last: Intake, settings: str
) -> tuple[Fetched, tuple[Document, ...]]:
    try:
        documents = reader.collect(fetcher)
        content = digest(sorted((document.name, document.sha256) for document in documents))
        recipe = digest(settings, sorted(document.url for document in documents))
        if (content, recipe) == (last.digest, last.recipe):
            return None, ()
        return Arrival(content, recipe, reader.source.terms, reader.parse(documents, job.today)), documents
    except Refusal as refusal:
        return refusal.reason, ()
    except Exception as error:
        # Only the type: the message of an error that nobody foresaw could hold a key.
        return reason("source-crashed", "It could not be read ({error}).", error=type(error).__name__), ()


def _forget_files(job: Job, source: str) -> None:
    """A price table is megabytes, changes several times a day and enters no score, so only the newest is kept."""
    for (sha256,) in job.store.read("SELECT sha256 FROM files WHERE source = ?", source):
        job.home.archived(sha256).unlink(missing_ok=True)
    job.store.write("DELETE FROM files WHERE source = ?", [(source,)])


def _archive(job: Job, source: str, documents: tuple[Document, ...]) -> None:
    for document in documents:
        job.home.archive(document.sha256, document.data)
    rows = ((source, each.name, each.url, each.sha256, job.now.isoformat()) for each in documents)
    job.store.write("INSERT OR IGNORE INTO files VALUES (?, ?, ?, ?, ?)", rows)
