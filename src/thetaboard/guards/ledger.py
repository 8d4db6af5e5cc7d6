"""What the guards remember from one update to the next, and what they are shown at each."""

from datetime import datetime
from typing import Literal

from msgspec import Struct, structs

from thetaboard.methods.registry import METHODS
from thetaboard.values.boards import Calibration
from thetaboard.values.reasons import Reason
from thetaboard.values.sources import Definition, Source
from thetaboard.values.status import Release
from thetaboard.values.tables import Model, Result, Table

Scores = dict[str, float]


class Listing(Struct, frozen=True):
    """One model's runs on one benchmark, and the result that each method takes from them."""

    runs: tuple[str, ...]
    results: dict[str, Result]

    @property
    def scores(self) -> Scores:
        return {method: result.score for method, result in self.results.items()}


class Offer(Struct, frozen=True, kw_only=True):
    """A source's last good snapshot. Its timers run by `checked`, so they stand still while the source fails."""

    source: Source
    digest: str
    checked: datetime
    definitions: dict[str, Definition]
    listings: dict[str, dict[str, Listing]]
    """By benchmark, then by model."""


class Situation(Struct, frozen=True, kw_only=True):
    now: datetime
    models: dict[str, Model]
    declared: dict[str, Definition]
    offers: dict[str, Offer]
    """By source. What was accepted from a source with no offer is kept, but not used."""


class Sighting(Struct, frozen=True):
    """What one snapshot of a source showed, from the time it was first seen."""

    digest: str
    seen: datetime
    scores: dict[str, dict[str, Scores]]


class Hold(Struct, frozen=True, kw_only=True):
    listing: Listing
    reason: Reason
    since: datetime
    first_seen: datetime
    """When the snapshot that brought the value was first seen."""


class Refused(Struct, frozen=True, kw_only=True):
    """A recalibration that was tried and refused."""

    since: datetime
    tried: datetime
    reasons: tuple[Reason, ...]
    overridable: bool


class Freeze(Struct, frozen=True, kw_only=True):
    kind: Literal["revision", "definition"]
    reason: Reason
    since: datetime
    first_seen: datetime
    """When the snapshot that caused it was first seen."""
    listed: frozenset[str]
    """The models that the source listed at the freeze. Later arrivals do not delay the switch."""
    approved: str | None = None
    """A digest of the values that the operator approved."""
    refused: Refused | None = None


class Book(Struct, kw_only=True):
    """One benchmark's state. The mappings are by model."""

    definition: Definition
    accepted: dict[str, Listing] = {}
    held: dict[str, Hold] = {}
    missing: dict[str, datetime] = {}
    freeze: Freeze | None = None
    set_aside: tuple[tuple[str, str], ...] = ()
    """A model and a run that was accepted for it, but no longer matches it. The run returns if it does again."""

    def runs(self) -> list[str]:
        accepted = {run for listing in self.accepted.values() for run in listing.runs}
        return sorted(accepted.union(run for _, run in self.set_aside))

    def copy(self) -> "Book":
        return structs.replace(self, accepted=dict(self.accepted), held=dict(self.held), missing=dict(self.missing))


class Index(Struct, frozen=True, kw_only=True):
    """The SI-IQ calibration in force."""

    calibration: Calibration
    calibrated: datetime
    reference_chosen: datetime
    version: tuple[int, int, int]
    releases: tuple[Release, ...]


class Ledger(Struct, kw_only=True):
    books: dict[str, Book] = {}
    sightings: dict[str, tuple[Sighting, ...]] = {}
    index: Index | None = None
    refused: Refused | None = None
    """The first or the monthly calibration, while it is being refused."""

    def copy(self) -> "Ledger":
        books = {benchmark: book.copy() for benchmark, book in self.books.items()}
        return structs.replace(self, books=books, sightings=dict(self.sightings))

    def in_use(self, situation: Situation) -> dict[str, Book]:
        return {key: book for key, book in sorted(self.books.items()) if book.definition.source in situation.offers}

    def definitions(self, situation: Situation) -> dict[str, Definition]:
        return situation.declared | {key: book.definition for key, book in self.in_use(situation).items()}

    def table(self, situation: Situation, method: str) -> Table:
        """The accepted results, as the method sees them."""
        definitions = self.definitions(situation).items()
        benchmarks = {
            key: benchmark for key, definition in definitions if (benchmark := METHODS[method].benchmark(definition))
        }
        results = tuple(
            listing.results[method]
            for key, book in self.in_use(situation).items()
            if key in benchmarks
            for _, listing in sorted(book.accepted.items())
            if method in listing.results
        )
        return Table({result.model: situation.models[result.model] for result in results}, benchmarks, results)
