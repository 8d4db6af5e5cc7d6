"""The catalogue and the resolver that follow from the sources' snapshots and the operator's decisions."""

from collections.abc import Mapping, Sequence

from thetaboard.archive.published import STATUS
from thetaboard.archive.store import Slot, Store
from thetaboard.identity.catalogue import Catalogue, build_catalogue
from thetaboard.identity.resolver import Resolver
from thetaboard.pipeline.job import Job
from thetaboard.pipeline.slots import INTAKES, NAMES, good_snapshot
from thetaboard.values.reasons import ThetaboardError
from thetaboard.values.reports import Resolution
from thetaboard.values.sources import Snapshot

CATALOGUE = Slot[Catalogue | None]("catalogue", Catalogue, None)


def snapshots(job: Job) -> dict[str, Snapshot]:
    """The last good snapshot of each source that is switched on."""
    intakes = job.store.get(INTAKES)
    sources = [reader.source.id for reader in job.active()]
    return {key: job.store.get(good_snapshot(key)) for key in sources if key in intakes and intakes[key].digest}


def resolver_for(store: Store, listed: Mapping[str, Snapshot]) -> tuple[Catalogue, Resolver]:
    names = store.get(NAMES)
    versions = [version for snapshot in listed.values() for version in snapshot.versions]
    catalogue = build_catalogue([*versions, *names.added], store.get(CATALOGUE))
    return catalogue, Resolver(catalogue, names.decisions)


def stored_resolver(store: Store) -> tuple[Catalogue, Resolver]:
    catalogue = store.get(CATALOGUE) or Catalogue()
    return catalogue, Resolver(catalogue, store.get(NAMES).decisions)


def resolve(store: Store, names: Sequence[str], source: str | None) -> tuple[Resolution, ...]:
    require_source(store, source)
    catalogue, resolver = stored_resolver(store)
    matches = ((name, resolver.resolve(name, source)) for name in names)
    return tuple(
        Resolution(
            name=name,
            model=catalogue.models[match.model].name if match.model else None,
            slug=match.model,
            setting=match.setting,
            why=match.why,
            suggestions=resolver.suggest(name, source) if match.waiting else (),
        )
        for name, match in matches
    )


def require_source(store: Store, source: str | None) -> None:
    known = [each.id for each in store.get(STATUS).sources]
    if source is not None and source not in known:
        raise ThetaboardError(f"There is no source {source!r}. The sources are {', '.join(known)}.")
