"""The runs in play, each matched to a model and re-read, and grouped as the guards and the methods take them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from thetaboard.archive.runs import run_id, stored_runs
from thetaboard.archive.store import Slot
from thetaboard.archive.verdicts import Verdicts
from thetaboard.guards.ledger import Ledger, Listing
from thetaboard.identity.catalogue import Catalogue
from thetaboard.identity.explanations import is_vouched
from thetaboard.identity.resolver import Resolver
from thetaboard.methods.registry import METHODS, configured
from thetaboard.pipeline.job import Job
from thetaboard.reread import Claim, Rereading, reread
from thetaboard.values.matches import Choice, Match, MatchedRun
from thetaboard.values.sources import Definition, Run, Snapshot
from thetaboard.values.tables import Result

READINGS = Slot[dict[str, tuple[str, Rereading]]]("readings", dict[str, tuple[str, Rereading]], {})
"""By run: the model that it was re-read for, and the outcome."""


@dataclass(frozen=True)
class RunRegister:
    matched: dict[str, MatchedRun]
    readings: dict[str, Rereading]
    offered: dict[str, list[str]]
    """By benchmark, the runs in its source's last good snapshot."""

    def listings(self, definition: Definition, runs: Iterable[str]) -> dict[str, Listing]:
        """By model. A model whose runs were all rejected on re-reading has an empty listing."""
        by_model = defaultdict(list)
        for run in sorted({run for run in runs if run in self.matched}):
            by_model[self.matched[run].model].append(run)
        return {model: self._listing(definition, of_model) for model, of_model in by_model.items()}

    def choices(self, definition: Definition, runs: Sequence[str]) -> dict[str, Choice]:
        """A benchmark shown for reference takes its one number by the fixed order of settings too."""
        matched = [self.matched[run] for run in runs]
        using = {key: method for key, method in configured({}).items() if method.benchmark(definition)}
        using = using or {"domain-weighted": METHODS["domain-weighted"]}
        return {key: method.choose(matched) for key, method in using.items()}

    def _listing(self, definition: Definition, runs: list[str]) -> Listing:
        confirmed = tuple(run for run in runs if not self.readings[run].rejected)
        results = {
            method: Result(chosen.model, definition.id, chosen.run.score, chosen.run.stderr, chosen.version_date)
            for method, choice in self.choices(definition, confirmed).items()
            if (chosen := choice.chosen)
        }
        return Listing(confirmed, results)


def register(
    job: Job, snapshots: Mapping[str, Snapshot], ledger: Ledger, catalogue: Catalogue, resolver: Resolver
) -> RunRegister:
    current = {run_id(run): run for snapshot in snapshots.values() for run in snapshot.runs}
    books = [book for book in ledger.books.values() if book.definition.source in snapshots]
    earlier = stored_runs(job.store, {run for book in books for run in book.runs()} - current.keys())
    matches = {key: (run, resolver.match(run)) for key, run in (earlier | current).items()}
    matched = {
        key: MatchedRun(run, match.model, match.setting, match.version_date)
        for key, (run, match) in matches.items()
        if match.model
    }
    # A row that the source no longer lists keeps its reading: the source's columns may have changed since.
    readings = {
        key: reading
        for key, (model, reading) in job.store.get(READINGS).items()
        if key in earlier and key in matched and matched[key].model == model
    }
    offered_definitions = {each.id: each for snapshot in snapshots.values() for each in snapshot.definitions}
    accepted_definitions = {book.definition.id: book.definition for book in books}
    claims = {
        key: _claim(*matches[key], offered_definitions if key in current else accepted_definitions, catalogue)
        for key in matched
        if key not in readings
    }
    readings |= zip(claims, reread(list(claims.values()), job.config.checker, Verdicts(job.store)), strict=True)
    job.store.put(READINGS, {key: (matched[key].model, reading) for key, reading in readings.items()})
    offered = defaultdict(list)
    for key, run in current.items():
        offered[run.benchmark].append(key)
    return RunRegister(matched, readings, offered)


def _claim(run: Run, match: Match, definitions: Mapping[str, Definition], catalogue: Catalogue) -> Claim:
    slug = match.model or ""
    names = (name for version in catalogue.versions[slug] for name in (version.id, version.display_name) if name)
    return Claim(
        run=run,
        definition=definitions[run.benchmark],
        model=catalogue.models[slug],
        setting=match.setting,
        versions=tuple(names),
        vouched=is_vouched(match.why),
    )
