"""Every model and benchmark that has a page, with all that the publication says about it in one place."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import cast

from msgspec import Struct

from thetaboard.methods.domain_weighted.board import printed
from thetaboard.methods.registry import METHODS
from thetaboard.methods.rules import DOMAIN_WEIGHTED
from thetaboard.site.addresses import file_stem
from thetaboard.values.boards import (
    Board,
    LeftOut,
    SiIqBenchmark,
    SiIqBoard,
    SiIqModel,
    WeightedBenchmark,
    WeightedBoard,
    WeightedModel,
)
from thetaboard.values.publication import Evidence, Publication
from thetaboard.values.sources import Definition, Price, Source
from thetaboard.values.status import FrozenStatus
from thetaboard.values.tables import Benchmark, Model

INPUT_SHARE = 0.75
"""A blended price assumes three input tokens for each output token."""


class ModelEntry(Model, frozen=True, kw_only=True):
    path: str
    price: Price | None
    blended: float | None
    si_iq: SiIqModel | None
    weighted: WeightedModel | None
    evidence: list[Evidence]


class BenchmarkEntry(Struct, frozen=True, kw_only=True):
    id: str
    name: str
    evaluator: str
    rated: bool
    path: str
    rows_path: str
    definition: Definition | None
    source: Source | None
    roles: dict[str, Benchmark]
    """The methods that are offered it. With none, it is shown for reference only."""
    si_iq: SiIqBenchmark | None
    weighted: WeightedBenchmark | None
    left_out: dict[str, LeftOut]
    frozen: FrozenStatus | None
    unavailable: bool
    evidence: list[Evidence]

    def counts(self, method: str) -> bool:
        return (self.si_iq if method == "si-iq" else self.weighted) is not None

    def state(self, method: str) -> str:
        if self.counts(method):
            return "counted"
        if method not in self.roles:
            return "unused"
        return "excluded" if method in self.left_out and not self.left_out[method].waiting else "waiting"


Standings = Sequence[tuple[ModelEntry, SiIqModel | WeightedModel]]
"""The models of either board, best first."""


class Register:
    def __init__(self, publication: Publication) -> None:
        self.publication = publication
        self.models = _models(publication)
        self.benchmarks = _benchmarks(publication)
        self.si_iq = [(self.models[model.slug], model) for model in cast(SiIqBoard, publication.boards["si-iq"]).models]
        self.weighted = [
            (self.models[model.slug], model)
            for model in cast(WeightedBoard, publication.boards["domain-weighted"]).models
        ]
        self.si_iq_ranked = [(entry, model) for entry, model in self.si_iq if model.rank]
        self.weighted_ranked = [(entry, model) for entry, model in self.weighted if model.rank]

    def printed(self, ability: float) -> float:
        scale = self.publication.boards["domain-weighted"].calibration
        return printed(ability, scale) if scale else DOMAIN_WEIGHTED.centre


def blended(price: Price) -> float:
    return INPUT_SHARE * price.input + (1 - INPUT_SHARE) * price.output


def _models(publication: Publication) -> dict[str, ModelEntry]:
    si_iq = {model.slug: model for model in cast(SiIqBoard, publication.boards["si-iq"]).models}
    weighted = {model.slug: model for model in cast(WeightedBoard, publication.boards["domain-weighted"]).models}
    evidence = _grouped((row.model, row) for row in publication.evidence)
    entries = {}
    for slug, model in {**weighted, **si_iq, **publication.models}.items():
        price = next(iter(publication.prices.get(slug, ())), None)
        entries[slug] = ModelEntry(
            slug=slug,
            name=model.name,
            developer=model.developer,
            released=model.released,
            open_weights=model.open_weights,
            path=f"models/{file_stem(slug)}.html",
            price=price,
            blended=blended(price) if price else None,
            si_iq=si_iq.get(slug),
            weighted=weighted.get(slug),
            evidence=evidence[slug],
        )
    return entries


def _benchmarks(publication: Publication) -> dict[str, BenchmarkEntry]:
    roles: dict[str, dict[str, Benchmark]] = {key: {} for key in publication.definitions}
    boards: dict[str, Board] = {
        "si-iq": publication.boards["si-iq"],
        "domain-weighted": publication.boards["domain-weighted"],
    }
    for method, board in boards.items():
        declared = filter(
            None, (METHODS[method].benchmark(definition) for definition in publication.definitions.values())
        )
        for role in (*declared, *board.left_out, *board.benchmarks):
            roles.setdefault(role.id, {})[method] = role
    evidence = _grouped((row.run.benchmark, row) for row in publication.evidence)
    frozen = {status.benchmark: status for status in publication.status.frozen}
    down = {status.id for status in publication.status.sources if status.state == "failed"}
    entries = {}
    for key, offered in roles.items():
        definition = publication.definitions.get(key)
        named = definition or next(iter(offered.values()))
        si_iq, weighted = offered.get("si-iq"), offered.get("domain-weighted")
        entries[key] = BenchmarkEntry(
            id=key,
            name=named.name,
            evaluator=named.evaluator,
            rated=named.rated,
            path=f"benchmarks/{file_stem(key)}.html",
            rows_path=f"rows/{file_stem(key)}.html",
            definition=definition,
            source=publication.sources.get(definition.source) if definition else None,
            roles=offered,
            si_iq=si_iq if isinstance(si_iq, SiIqBenchmark) else None,
            weighted=weighted if isinstance(weighted, WeightedBenchmark) else None,
            left_out={method: role for method, role in offered.items() if isinstance(role, LeftOut)},
            frozen=frozen.get(key),
            unavailable=definition is not None and definition.source in down,
            evidence=evidence[key],
        )
    return entries


def _grouped(rows: Iterable[tuple[str, Evidence]]) -> defaultdict[str, list[Evidence]]:
    groups = defaultdict(list)
    for key, row in rows:
        groups[key].append(row)
    return groups
