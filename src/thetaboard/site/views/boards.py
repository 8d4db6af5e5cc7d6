"""The two boards, the board of each domain, and the directory of all models."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from thetaboard.site.addresses import file_stem
from thetaboard.site.charts import axes
from thetaboard.site.register import ModelEntry, Register
from thetaboard.site.views.page import Page
from thetaboard.values.boards import WeightedModel

BOARD_SIZE = 30

PICKS: dict[str, Callable[[ModelEntry], bool]] = {
    "leader": lambda entry: True,
    "under_five": lambda entry: entry.blended is not None and entry.blended <= 5,
    "under_one": lambda entry: entry.blended is not None and entry.blended <= 1,
    "open": lambda entry: bool(entry.open_weights),
}


def board_pages(register: Register) -> Iterator[Page]:
    scale = register.publication.boards["domain-weighted"].calibration
    weights = scale.weights if scale else {}
    paths = {domain: f"domains/{file_stem(domain)}.html" for domain in weights}
    yield Page("index.html", "board-si-iq.html", "boards", _si_iq_board(register) | {"domain_paths": paths})
    for domain, path in ((None, "domain-weighted.html"), *paths.items()):
        view = _weighted_board(register, domain) | {"weights": weights, "domain_paths": paths}
        yield Page(path, "board-weighted.html", "boards", view)
    listed = sorted(register.models.values(), key=lambda entry: entry.name.casefold())
    yield Page("models.html", "directory.html", "models", {"entries": listed, "filters": _filters(listed)})


def si_iq_domains(register: Register) -> dict[str, int]:
    """How many ranked models have a score in each domain, the best covered first."""
    scored = Counter(domain for _, model in register.si_iq_ranked for domain in model.domains)
    present = {benchmark.domain for benchmark in register.publication.boards["si-iq"].benchmarks}
    return {domain: scored[domain] for domain in sorted(present, key=lambda domain: (-scored[domain], domain))}


def _si_iq_board(register: Register) -> dict[str, object]:
    ranked = register.si_iq_ranked
    return {
        "ranked": ranked,
        "unranked": [(entry, model) for entry, model in register.si_iq if not model.rank],
        "axis": axes.linear((end for _, model in ranked for end in (model.low, model.high)), most_ticks=8),
        "domains": {domain: count for domain, count in si_iq_domains(register).items() if count},
        "picks": _picks([entry for entry, _ in ranked]),
        "filters": _filters(entry for entry, _ in register.si_iq),
    }


def _weighted_board(register: Register, domain: str | None) -> dict[str, object]:
    def score(model: WeightedModel) -> float:
        return model.domains[domain].score if domain else model.score

    def provisional(model: WeightedModel) -> float | None:
        """With no result in the domain, its score there would only repeat its overall level."""
        return None if domain and not model.domains[domain].kinds else score(model)

    ranked = register.weighted_ranked
    if domain:
        ranked = sorted(ranked, key=lambda pair: -score(pair[1]))
    waiting = [(entry, model) for entry, model in register.weighted if model.standing == "not-ranked-yet"]
    waiting.sort(key=lambda pair: (provisional(pair[1]) is None, -score(pair[1])))
    rows = [(rank, entry, model, score(model)) for rank, (entry, model) in enumerate(ranked, 1)]
    return {
        "domain": domain,
        "size": BOARD_SIZE,
        "rows": rows,
        "unranked": [(entry, model, provisional(model)) for entry, model in waiting],
        "axis": axes.linear(score(model) for _, model in ranked),
        "picks": _picks([entry for entry, _ in ranked]),
        "filters": _filters(entry for entry, _ in ranked + waiting),
    }


def _picks(ranked: list[ModelEntry]) -> list[tuple[str, ModelEntry]]:
    """The best model for each common need that some ranked model meets."""
    best = ((need, next(filter(meets, ranked), None)) for need, meets in PICKS.items())
    return [(need, entry) for need, entry in best if entry]


def _filters(listed: Iterable[ModelEntry]) -> dict[str, object]:
    """A filter, and its column, appear only where some model has the fact."""
    entries = list(listed)
    return {
        "developers": sorted({entry.developer for entry in entries if entry.developer}, key=str.casefold),
        "priced": any(entry.price for entry in entries),
        "dated": any(entry.released for entry in entries),
        "open": any(entry.open_weights for entry in entries),
    }
