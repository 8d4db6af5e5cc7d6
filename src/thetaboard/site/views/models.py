"""A model's page: its scores, the results behind them, the runs that did not count, and forecasts."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from heapq import nlargest
from typing import Literal

from thetaboard.methods.comparison import lead
from thetaboard.site.charts import axes
from thetaboard.site.charts.axes import Axis
from thetaboard.site.charts.plots import Dot, frontier, history_plot
from thetaboard.site.register import BenchmarkEntry, ModelEntry, Register, Standings
from thetaboard.site.views.boards import si_iq_domains
from thetaboard.site.views.page import Page
from thetaboard.values.accuracy import Forecast
from thetaboard.values.boards import SiIqModel, SiIqResult, WeightedResult
from thetaboard.values.publication import Evidence, HistoryPoint
from thetaboard.values.reasons import Reason

NOTABLE_GAP = 0.05
"""A result this far from its prediction is named as a strength or weakness..."""
NOTABLE_FROM = 4
"""...once the prediction rests on this many results."""
HISTORY_POINTS = 24
"""A rating drifts daily, and drawing every day would make each update slower than the last."""

Verdict = tuple[str | Literal["withheld", "excluded"], Reason | None]
"""The method that leaves a run out, or what keeps it from both, and why (None: its benchmark is still waiting)."""


def model_pages(register: Register) -> Iterator[Page]:
    names = {key: benchmark.name.casefold() for key, benchmark in register.benchmarks.items()}
    forecasts: defaultdict[str, list[tuple[BenchmarkEntry, Forecast]]] = defaultdict(list)
    for forecast in sorted(register.publication.forecasts, key=lambda forecast: names[forecast.benchmark]):
        forecasts[forecast.model].append((register.benchmarks[forecast.benchmark], forecast))
    domains, si_iq, weighted = si_iq_domains(register), Field(register.si_iq_ranked), Field(register.weighted_ranked)
    priced = (Dot(entry, entry.blended, model.score, "") for entry, model in register.si_iq_ranked if entry.blended)
    efficient = [dot.entry for dot in frontier(priced)]
    held = Counter(each.slug for each in register.publication.status.held)
    for entry in register.models.values():
        whole_history = register.publication.history.get(entry.slug, ())
        history = _thinned(whole_history)
        view = {
            "entry": entry,
            "held": held[entry.slug],
            "domains": domains,
            "si_iq_field": entry.si_iq and si_iq.around(_si_iq_ends(entry.si_iq)),
            "weighted_field": entry.weighted and weighted.around(d.score for d in entry.weighted.domains.values()),
            "bargains": _bargains(entry, efficient),
            "si_iq_rows": _si_iq_rows(register, entry),
            "weighted_rows": _weighted_rows(register, entry),
            "prices": register.publication.prices.get(entry.slug, ()),
            "history": history,
            "history_days": len(whole_history),
            "history_plot": history_plot(history, register.publication.generated.date()) if history[1:] else None,
            "forecasts": forecasts[entry.slug],
            **_surprises(register, entry),
            **_other_runs(register, entry),
        }
        yield Page(entry.path, "model.html", "models", view)


class Field:
    """The ranked models of a board, as the backdrop of one model's bars."""

    def __init__(self, ranked: Standings) -> None:
        self._scores = [model.score for _, model in ranked]
        self._rugs: dict[Axis, str] = {}

    def around(self, own: Iterable[float]) -> tuple[Axis, str]:
        """An axis that holds the field and `own`, and an SVG path with a tick for each ranked model."""
        values = [*self._scores[:1], *self._scores[-1:], *own]
        # Rounded ends let most pages share an axis, and with it a rug.
        axis = axes.linear([10 * math.floor(min(values) / 10), 10 * math.ceil(max(values) / 10)], most_ticks=7)
        if axis not in self._rugs:
            halves = sorted({round(2 * axis.at(score)) for score in self._scores})
            self._rugs[axis] = "".join(f"M{half / 2:g} 0v1" for half in halves)
        return axis, self._rugs[axis]


def _thinned(history: Sequence[HistoryPoint]) -> Sequence[HistoryPoint]:
    """Evenly spread points from first to last, which show a slow drift, and the largest changes between them."""
    if len(history) <= HISTORY_POINTS:
        return history
    half = HISTORY_POINTS // 2
    spread = {step * (len(history) - 1) // (half - 1) for step in range(half)}
    jumps = nlargest(half, range(1, len(history)), key=lambda at: abs(history[at].score - history[at - 1].score))
    return [history[at] for at in sorted({*spread, *jumps})]


def _si_iq_ends(model: SiIqModel) -> list[float]:
    return [model.low, model.high, *(end for part in model.domains.values() for end in (part.low, part.high))]


def _bargains(entry: ModelEntry, efficient: list[ModelEntry]) -> list[tuple[ModelEntry, float]]:
    """Cheaper models that it is not clearly ahead of, the cheapest first, each with its chance of being ahead."""
    if not (entry.si_iq and entry.si_iq.rank and entry.blended):
        return []
    cheaper = (other for other in efficient if other.blended and other.blended < entry.blended)
    leads = ((other, lead(other.si_iq, entry.si_iq)) for other in cheaper if other.si_iq)
    return [(other, odds.probability) for other, odds in leads if odds.within_noise or odds.gap > 0][:3]


def _counted_runs(entry: ModelEntry, method: str) -> dict[str, Evidence]:
    return {row.run.benchmark: row for row in entry.evidence if method in row.counts_for}


def _si_iq_rows(
    register: Register, entry: ModelEntry
) -> list[tuple[BenchmarkEntry, SiIqResult, Evidence | None, float]]:
    """Each result with its share of the score, the heaviest first."""
    if not entry.si_iq:
        return []
    runs = _counted_runs(entry, "si-iq")
    rows = []
    for result in entry.si_iq.results:
        benchmark = register.benchmarks[result.benchmark]
        if benchmark.si_iq:
            share = result.weight * benchmark.si_iq.alpha**2 / entry.si_iq.precision_sum
            rows.append((benchmark, result, runs.get(result.benchmark), share))
    return sorted(rows, key=lambda row: -row[3])


def _weighted_rows(register: Register, entry: ModelEntry) -> dict[str, list[tuple[object, ...]]]:
    """By domain: each result with its reading, what it counted as, and its kind's value if that was capped."""
    if not entry.weighted:
        return {}
    runs = _counted_runs(entry, "domain-weighted")
    capped = {
        (kind.domain, kind.family): register.printed(kind.capped)
        for kind in entry.weighted.kinds
        if kind.capped != kind.reading
    }
    rows: dict[str, list[tuple[object, ...]]] = {domain: [] for domain in entry.weighted.domains}
    for result in entry.weighted.results:
        benchmark = register.benchmarks[result.benchmark]
        role = benchmark.roles["domain-weighted"]
        moved = register.printed(result.counted) if result.counted != result.reading else None
        reading = register.printed(result.reading)
        row = (benchmark, result, runs.get(result.benchmark), reading, moved, capped.get((role.domain, role.family)))
        rows.setdefault(role.domain, []).append(row)
    return {domain: results for domain, results in rows.items() if results}


def _surprises(register: Register, entry: ModelEntry) -> dict[str, object]:
    results: dict[str, SiIqResult | WeightedResult] = {}
    for model in (entry.weighted, entry.si_iq):
        if model and len(model.results) >= NOTABLE_FROM:
            results |= {result.benchmark: result for result in model.results}
    gaps = sorted((result.score - result.expected, key) for key, result in results.items())
    notable = [(register.benchmarks[key], results[key], 100 * gap) for gap, key in gaps if abs(gap) >= NOTABLE_GAP]
    return {
        "strengths": [row for row in reversed(notable) if row[2] > 0][:3],
        "weaknesses": [row for row in notable if row[2] < 0][:3],
    }


def _other_runs(register: Register, entry: ModelEntry) -> dict[str, object]:
    uncounted, reference = [], []
    for row in sorted(entry.evidence, key=lambda row: (row.run.benchmark, -row.run.score)):
        benchmark = register.benchmarks[row.run.benchmark]
        if found := verdicts(benchmark, row):
            uncounted.append((benchmark, row, found))
        elif not benchmark.roles:
            reference.append((benchmark, row))
    return {"uncounted": uncounted, "reference": reference}


def verdicts(benchmark: BenchmarkEntry, row: Evidence) -> list[Verdict]:
    if row.withheld:
        return [("withheld", row.withheld)]
    if row.run.excluded:
        return [("excluded", row.run.excluded)]
    found: list[Verdict] = []
    for method in benchmark.roles:
        if not benchmark.counts(method):
            found.append((method, benchmark.left_out[method].reason if method in benchmark.left_out else None))
        elif method in row.passed_over:
            found.append((method, row.passed_over[method]))
    return found
