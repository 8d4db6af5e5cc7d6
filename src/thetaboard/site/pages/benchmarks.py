"""The list of benchmarks, each one's page with its fitted curves, and the page of its source rows."""

import html
from collections import defaultdict
from collections.abc import Iterator

import msgspec
import numpy as np
from markupsafe import Markup

from thetaboard.methods.interface import Reach
from thetaboard.site import axes
from thetaboard.site.axes import Axis
from thetaboard.site.contents import BenchmarkEntry, Contents, ModelEntry, Page
from thetaboard.site.plots import Dot, Plot, Polyline, scatter
from thetaboard.values.boards import BoardResult
from thetaboard.values.numbers import percent
from thetaboard.values.tables import Benchmark
from thetaboard.views.boards import BoardView
from thetaboard.views.profiles import objections

CURVE_POINTS = 40

Taken = dict[str, BoardResult]
"""By slug, the results on one benchmark that one method counts."""


def benchmark_pages(contents: Contents) -> Iterator[Page]:
    scales = {key: axes.linear(model.score for model in view.board.models) for key, view in contents.boards.items()}
    taken: defaultdict[tuple[str, str], Taken] = defaultdict(dict)
    for method, view in contents.boards.items():
        for slug, model in view.models.items():
            for result in model.results:
                taken[result.benchmark, method][slug] = result

    listed = defaultdict(list)
    for benchmark in contents.benchmarks.values():
        reaches, plots = {}, {}
        for method, role in benchmark.roles.items():
            if benchmark.state(method) == "counted":
                view = contents.boards[method]
                reaches[method] = reach = view.method.display.reach(view.board, role)
                plots[method] = _plot(contents, view, role, taken[benchmark.id, method], scales[method], reach)
        rows = _result_rows(contents, benchmark, [taken[benchmark.id, method] for method in plots])
        shown = {"benchmark": benchmark, "reaches": reaches, "plots": plots, "rows": rows}
        yield Page(benchmark.path, "benchmark.html", "benchmarks", shown)
        if benchmark.evidence:
            yield _rows_page(contents, benchmark)
        group = "counted" if plots else "waiting" if benchmark.roles else "reference"
        listed[group].append((benchmark, len(rows), reaches))
    yield Page("benchmarks.html", "benchmarks.html", "benchmarks", {"listed": dict(listed), "scales": scales})


def _plot(contents: Contents, view: BoardView, role: Benchmark, taken: Taken, scale: Axis, reach: Reach | None) -> Plot:
    dots = [
        Dot(contents.models[slug], figure.value, result.score, percent(result.score))
        for slug, result in taken.items()
        if not (figure := view.standings[slug].figure).bound
    ]
    lines: dict[str, Polyline] = {}
    if reach:
        scores = np.linspace(scale.low, scale.high, CURVE_POINTS).tolist()
        curve = view.method.display.curve(view.board, role, [reach.logit(score) for score in scores])
        low, high = scale.within(reach.low), scale.within(reach.high)
        lines = {"band": [(low, 0), (low, 1), (high, 1), (high, 0)], "frontier": zip(scores, curve, strict=True)}
    return scatter(scale, axes.FRACTIONS, dots, lines, named=sorted(dots, key=lambda dot: -dot.y)[:1])


def _result_rows(
    contents: Contents, benchmark: BenchmarkEntry, counted: list[Taken]
) -> list[tuple[ModelEntry, list[float | None]]]:
    """Each model's published number under each method that counts it; if none does, its best accepted run."""
    columns = [{slug: result.rating or result.score for slug, result in taken.items()} for taken in counted]
    if not columns:
        accepted = (row for row in benchmark.evidence if not row.withheld and not row.run.excluded)
        columns = [{row.model: row.run.score for row in sorted(accepted, key=lambda row: row.run.score)}]
    first = {slug: score for column in reversed(columns) for slug, score in column.items()}
    order = sorted(first, key=lambda slug: (-first[slug], slug))
    return [(contents.models[slug], [column.get(slug) for column in columns]) for slug in order]


def _rows_page(contents: Contents, benchmark: BenchmarkEntry) -> Page:
    files = defaultdict(list)
    for row in sorted(benchmark.evidence, key=lambda row: (row.model, row.id)):
        cells = msgspec.json.format(msgspec.json.encode(row.run.row), indent=0).decode()
        # Between tags a quotation mark needs no escape, and escaping the many in JSON would double the page.
        text = Markup(html.escape(cells, quote=False))
        files[row.run.origin].append((row, contents.models[row.model], text, objections(row, benchmark.roles)))
    return Page(benchmark.rows_path, "rows.html", "benchmarks", {"benchmark": benchmark, "files": dict(files)})
