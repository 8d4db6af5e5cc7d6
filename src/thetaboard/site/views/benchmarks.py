"""The list of benchmarks, each one's page with its fitted curves, and the page of its source rows."""

import html
import math
from collections import defaultdict
from collections.abc import Iterator
from typing import cast

import msgspec
import numpy as np
from markupsafe import Markup
from msgspec import Struct

from thetaboard.methods.cells import Floats, logistic
from thetaboard.methods.rules import SI_IQ
from thetaboard.methods.si_iq.ability import prepare
from thetaboard.methods.si_iq.board import calibration_of
from thetaboard.methods.si_iq.transform import scores_at
from thetaboard.site.charts import axes
from thetaboard.site.charts.axes import Axis
from thetaboard.site.charts.plots import Dot, Plot, scatter
from thetaboard.site.numbers import percent
from thetaboard.site.register import BenchmarkEntry, ModelEntry, Register, Standings
from thetaboard.site.views.models import verdicts
from thetaboard.site.views.page import Page
from thetaboard.values.boards import SiIqBoard, SiIqResult, WeightedResult

STEEP = math.log(4)
"""Within this many logits of its middle, a curve climbs from 20% to 80%."""
CURVE_POINTS = 40

Taken = list[tuple[ModelEntry, float, SiIqResult | WeightedResult]]
"""Each model with its score on a board and its result on one benchmark."""


class Reach(Struct, frozen=True):
    """Where on a method's scale a benchmark tells models apart."""

    low: float
    middle: float
    high: float


def benchmark_pages(register: Register) -> Iterator[Page]:
    boards: dict[str, Standings] = {"si-iq": register.si_iq, "domain-weighted": register.weighted}
    scales = {method: axes.linear(model.score for _, model in board) for method, board in boards.items()}
    taken: defaultdict[tuple[str, str], Taken] = defaultdict(list)
    for method, board in boards.items():
        for entry, model in board:
            for result in model.results:
                taken[result.benchmark, method].append((entry, model.score, result))

    listed = defaultdict(list)
    for benchmark in sorted(register.benchmarks.values(), key=lambda benchmark: benchmark.name.casefold()):
        reaches = _reaches(register, benchmark)
        results = {method: taken[benchmark.id, method] for method in reaches}
        rows = _result_rows(register, benchmark, results)
        plots = {
            method: _plot(register, benchmark, method, results[method], scales[method], reach)
            for method, reach in reaches.items()
        }
        view = {"benchmark": benchmark, "reaches": reaches, "plots": plots, "rows": rows}
        yield Page(benchmark.path, "benchmark.html", "benchmarks", view)
        if benchmark.evidence:
            yield _rows_page(register, benchmark)
        group = "counted" if reaches else "waiting" if benchmark.roles else "reference"
        listed[group].append((benchmark, len(rows), reaches))
    yield Page("benchmarks.html", "benchmarks.html", "benchmarks", {"listed": dict(listed), "scales": scales})


def _reaches(register: Register, benchmark: BenchmarkEntry) -> dict[str, Reach]:
    logits = (-STEEP, 0, STEEP)
    reaches: dict[str, Reach] = {}
    if line := benchmark.si_iq:
        reaches["si-iq"] = Reach(*(SI_IQ.centre + SI_IQ.spread * (logit - line.beta) / line.alpha for logit in logits))
    if ruler := benchmark.weighted:
        reaches["domain-weighted"] = Reach(*(register.printed(ruler.difficulty + y / ruler.slope) for y in logits))
    return reaches


def _plot(register: Register, benchmark: BenchmarkEntry, method: str, taken: Taken, scale: Axis, reach: Reach) -> Plot:
    dots = [Dot(entry, score, result.score, percent(result.score)) for entry, score, result in taken]
    scores = np.linspace(scale.low, scale.high, CURVE_POINTS)
    logits = STEEP * (scores - reach.middle) / (reach.high - reach.middle)
    curve = _si_iq_curve(register, benchmark, logits) if method == "si-iq" else logistic(logits)
    low, high = scale.within(reach.low), scale.within(reach.high)
    lines = {"band": [(low, 0.0), (low, 1.0), (high, 1.0), (high, 0.0)], "frontier": zip(scores, curve, strict=True)}
    return scatter(scale, axes.FRACTIONS, dots, lines, named=sorted(dots, key=lambda dot: -dot.y)[:1])


def _si_iq_curve(register: Register, benchmark: BenchmarkEntry, logits: Floats) -> Floats:
    lines, blank, _ = prepare(
        calibration_of(cast(SiIqBoard, register.publication.boards["si-iq"])), [{benchmark.id: 0.0}] * len(logits)
    )
    return scores_at(logits, blank.cells, lines)


def _result_rows(
    register: Register, benchmark: BenchmarkEntry, results: dict[str, Taken]
) -> list[tuple[ModelEntry, list[float | None]]]:
    """Each model's published number under each method that counts it; if none does, its best accepted run."""
    columns = [{entry.slug: result.rating or result.score for entry, _, result in taken} for taken in results.values()]
    if not columns:
        accepted = (row for row in benchmark.evidence if not row.withheld and not row.run.excluded)
        columns = [{row.model: row.run.score for row in sorted(accepted, key=lambda row: row.run.score)}]
    first = {slug: score for column in reversed(columns) for slug, score in column.items()}
    order = sorted(first, key=lambda slug: (-first[slug], slug))
    return [(register.models[slug], [column.get(slug) for column in columns]) for slug in order]


def _rows_page(register: Register, benchmark: BenchmarkEntry) -> Page:
    files = defaultdict(list)
    for row in sorted(benchmark.evidence, key=lambda row: (row.model, row.id)):
        cells = msgspec.json.format(msgspec.json.encode(row.run.row), indent=0).decode()
        # Between tags a quotation mark needs no escape, and escaping the many in JSON would double the page.
        text = Markup(html.escape(cells, quote=False))
        files[row.run.origin].append((row, register.models[row.model], text, verdicts(benchmark, row)))
    return Page(benchmark.rows_path, "rows.html", "benchmarks", {"benchmark": benchmark, "files": dict(files)})
