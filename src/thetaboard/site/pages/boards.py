"""Each method's board, the board of each weighted domain, and the directory of all models."""

from collections.abc import Callable, Iterable, Iterator

from thetaboard.site.charts import axes
from thetaboard.site.contents import Contents, ModelEntry, Page
from thetaboard.views.boards import BoardView

PICKS: dict[str, Callable[[ModelEntry], bool]] = {
    "leader": lambda entry: True,
    "under_five": lambda entry: entry.blended is not None and entry.blended <= 5,
    "under_one": lambda entry: entry.blended is not None and entry.blended <= 1,
    "open": lambda entry: bool(entry.open_weights),
}
"""Common needs, and the models that meet them."""


def board_pages(contents: Contents) -> Iterator[Page]:
    for view in contents.boards.values():
        yield _board_page(contents, view)
        yield from (_board_page(contents, view.in_domain(domain), domain) for domain in view.weights)
    listed = sorted(contents.models.values(), key=lambda entry: entry.name.casefold())
    yield Page("models.html", "directory.html", "models", {"entries": listed, "filters": _filters(listed)})


def _board_page(contents: Contents, view: BoardView, domain: str | None = None) -> Page:
    best = {
        need: next((each for each in view.ranked if meets(contents.models[each.slug])), None)
        for need, meets in PICKS.items()
    }
    ends = (end for each in view.ranked for end in each.figure.ends)
    shown: dict[str, object] = {
        "view": view,
        "domain": domain,
        "columns": {name: count for name, count in view.domains.items() if count},
        "axis": axes.linear(ends, most_ticks=8 if view.has_intervals else 6),
        "picks": {need: standing for need, standing in best.items() if standing},
        "filters": _filters(contents.models[each.slug] for each in view.ranked + view.waiting),
    }
    return Page(contents.board_path(view.method.id, domain), "board.html", "boards", shown)


def _filters(listed: Iterable[ModelEntry]) -> dict[str, object]:
    """A filter, and its column, appear only where some model has the fact."""
    entries = list(listed)
    return {
        "developers": sorted({entry.developer for entry in entries if entry.developer}, key=str.casefold),
        "priced": any(entry.price for entry in entries),
        "dated": any(entry.released for entry in entries),
        "open": any(entry.open_weights for entry in entries),
    }
