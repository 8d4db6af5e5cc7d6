"""What every source does: collect its files, then parse them. `data/` declares those that come with the product."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from datetime import date
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import asdict, replace

from thetaboard import data
from thetaboard.sources.documents import FAILED, Document, empty, expected_shape
from thetaboard.sources.options import SourceOptions
from thetaboard.values.reasons import Reason, Refusal, reason
from thetaboard.values.sources import Definition, Snapshot, Source

if TYPE_CHECKING:
    from thetaboard.sources.fetch import Fetcher


class Documents(dict[str, Document]):
    """By name. Looking up a file that could not be fetched raises the reason."""

    def __getitem__(self, name: str) -> Document:
        document = super().__getitem__(name)
        if document.name.endswith(FAILED):
            raise Refusal(msgspec.json.decode(document.data, type=Reason))
        return document


class Reader(ABC):
    """`collect` and `parse` raise only `Refusal`, and only if nothing of the source can be read."""

    def __init__(self, source: Source, definitions: Iterable[Definition], off: Reason | None = None) -> None:
        self.source = source
        self.definitions = tuple(definitions)
        self.off = off

    def collect(self, fetcher: "Fetcher") -> tuple[Document, ...]:
        """The files that `parse` needs. They stay the same for as long as the source's content and failures do."""
        with expected_shape(self.source.name):
            return tuple(self.download(fetcher))

    def parse(self, documents: Sequence[Document], today: date) -> Snapshot:
        with expected_shape(self.source.name):
            snapshot = self.read(Documents({each.name.removesuffix(FAILED): each for each in documents}), today)
        if not (snapshot.runs or snapshot.prices or snapshot.versions):
            raise Refusal([*snapshot.failed.values(), *snapshot.notices, empty(self.source.name).reason][0])
        declared = {definition.id for definition in self.definitions}
        new = (
            reason("source-new-version", "{benchmark} is new. It is read as a benchmark of its own.", benchmark=d.name)
            for d in snapshot.definitions
            if d.id not in declared
        )
        return replace(snapshot, notices=(*snapshot.notices, *new))

    @abstractmethod
    def download(self, fetcher: "Fetcher") -> Iterable[Document]: ...

    @abstractmethod
    def read(self, documents: Documents, today: date) -> Snapshot: ...


class DeclaredSource(Source, frozen=True, kw_only=True, forbid_unknown_fields=True):
    addresses: dict[str, str]
    lookups: dict[str, dict[str, str]]


class DeclaredBenchmark(Definition, frozen=True, kw_only=True, forbid_unknown_fields=True):
    key: str = ""
    """What the source calls it, where the layout does not say."""
    stderr: str | None = None
    """The column that holds a true standard error."""


@cache
def declarations() -> dict[str, tuple[DeclaredSource, list[DeclaredBenchmark]]]:
    declared = {}
    for id, entry in data.load("sources.toml", dict[str, Any]).items():
        source = msgspec.convert({"id": id, "addresses": {}, "lookups": {}} | entry, DeclaredSource)
        file = f"benchmarks/{id}.toml"
        entries = data.load(file, dict[str, Any]) if (data.FOLDER / file).is_file() else {}
        common = {"source": id, "evaluator": source.name, "page": source.page, "layout": {}} | entries.pop("common", {})
        benchmarks = [
            common | own | {"id": key, "layout": common["layout"] | own.get("layout", {})}
            for key, own in entries.items()
        ]
        declared[id] = source, msgspec.convert(benchmarks, list[DeclaredBenchmark])
    return declared


def switched_off() -> Reason:
    return reason("source-switched-off", "Switched off in thetaboard.toml.")


class DeclaredReader(Reader):
    """A source that comes with the product."""

    accepts: tuple[str, ...] = ()
    """The options that mean something to it, besides `enabled`."""

    def __init__(self, id: str, options: SourceOptions, folder: Path) -> None:
        source, benchmarks = declarations()[id]
        self.addresses, self.lookups = source.addresses, source.lookups
        self.declared = {benchmark.id: benchmark for benchmark in benchmarks}
        self.options, self.folder = options, folder
        super().__init__(
            msgspec.convert(asdict(source), Source),
            msgspec.convert([asdict(benchmark) for benchmark in benchmarks], list[Definition]),
            self.lacks() if options.enabled else switched_off(),
        )

    def lacks(self) -> Reason | None:
        """What the config must still supply."""
        return None

    def download(self, fetcher: "Fetcher") -> Iterable[Document]:
        """Unless the parser says otherwise, the source is one file in a repository, at the address `table`."""
        url = self.addresses["table"]
        return [fetcher.pinned(url.rpartition("/")[2], url)]
