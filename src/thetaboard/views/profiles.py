"""One model on every board, with the results behind its scores, and two models side by side."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from msgspec.structs import asdict

from thetaboard.methods.interface import Display
from thetaboard.methods.registry import METHODS
from thetaboard.methods.rules import SI_IQ
from thetaboard.values.boards import Board, BoardModel, Bounded, Interval, LeftOut
from thetaboard.values.publication import Evidence
from thetaboard.values.reasons import Reason
from thetaboard.values.reports import Lead, Profile, ResultRow, RunSummary, SharedResult, SideBySide, Workings
from thetaboard.values.sources import Price
from thetaboard.values.status import StaleStatus
from thetaboard.values.tables import Benchmark, Model
from thetaboard.views.boards import models_on, roles, standing


def profile(
    model: Model,
    boards: Mapping[str, Board],
    prices: tuple[Price, ...],
    evidence: Iterable[Evidence],
    stale: Iterable[StaleStatus],
) -> Profile:
    """`prices` and `evidence` are the model's own."""
    first, offered = next(iter(boards.values())), roles(boards)
    placed = {method: own for method, board in boards.items() if (own := models_on(board).get(model.slug))}
    scored: dict[str, Any] = {method: own for method, own in placed.items() if isinstance(own, BoardModel)}
    runs = tuple(_summary(row, offered[row.run.benchmark]) for row in evidence)
    return Profile(
        **asdict(model),
        method_version=first.method_version,
        simulated=first.simulated,
        calibration=first.calibration,
        si_iq=scored.get("si-iq"),
        domain_weighted=scored.get("domain-weighted"),
        workings={method: workings(boards[method], own) for method, own in placed.items()},
        prices=prices,
        runs=runs,
        stale=tuple(each for each in stale if any(run.benchmark == each.benchmark for run in runs)),
    )


def workings(board: Board, model: BoardModel | Bounded) -> Workings:
    """A bound has results, but no calculation. Where domains are weighted, results stand in their order."""
    method, results = METHODS[board.method], {result.benchmark: result for result in model.results}
    display = Display() if isinstance(model, Bounded) else method.display
    domains = {benchmark.id: benchmark.domain for benchmark in board.benchmarks}
    rows = [
        ResultRow(
            benchmark=key,
            domain=domains[key],
            score=results[key].score,
            rating=results[key].rating,
            expected=getattr(results[key], "expected", None),
            part=part,
        )
        for key, part in display.parts(board, model).items()
    ]
    if weights := method.display.weights(board):
        order = [*weights, *(row.domain for row in rows)]
        rows.sort(key=lambda row: order.index(row.domain))
    return Workings(
        title=method.title,
        version=board.method_version,
        standing=standing(method, model),
        results=tuple(rows),
        part_heading=display.part_heading,
        calculation=display.calculation(board, model),
    )


def objections(row: Evidence, offered: Mapping[str, Benchmark]) -> dict[str, Reason]:
    """Why a run does not count: by method, or under `withheld` or `excluded` what keeps it from all of them."""
    if row.withheld:
        return {"withheld": row.withheld}
    if row.run.excluded:
        return {"excluded": row.run.excluded}
    return {
        method: why
        for method, role in offered.items()
        if (why := role.reason if isinstance(role, LeftOut) else row.passed_over.get(method))
    }


def _summary(row: Evidence, offered: Mapping[str, Benchmark]) -> RunSummary:
    return RunSummary(
        benchmark=row.run.benchmark,
        name=row.run.name,
        score=row.run.score,
        setting=row.setting,
        seen=row.seen,
        url=row.run.origin.url,
        counts_for=row.counts_for,
        reasons=tuple(objections(row, offered).values()),
    )


def compare(first: Profile, second: Profile) -> SideBySide:
    """The lead is that on the first board which gives both models an interval."""
    both = {key: (ours, second.workings[key]) for key, ours in first.workings.items() if key in second.workings}
    shared = _shared(both.values())
    for method, (ours, theirs) in both.items():
        one, other = ours.standing, theirs.standing
        if one.figure.interval and other.figure.interval:
            domains = {
                name: lead(part.interval, rival.interval)
                for name, part in one.domains.items()
                if part.interval and (rival := other.domains.get(name)) and rival.interval
            }
            overall = asdict(lead(one.figure.interval, other.figure.interval))
            return SideBySide(a=first, b=second, method=method, **overall, domains=domains, shared=shared)
    return SideBySide(a=first, b=second, shared=shared)


def lead(a: Interval, b: Interval) -> Lead:
    """From the published intervals alone.

    SE = (high − low) / (2 · 1.644854)        P(a ahead of b) = Φ((a − b) / √(SE_a² + SE_b²))
    """
    gap, error = a.score - b.score, math.hypot(a.high - a.low, b.high - b.low) / (2 * SI_IQ.z90)
    probability = math.erfc(-gap / error / math.sqrt(2)) / 2
    return Lead(gap=gap, probability=probability, within_noise=abs(gap) <= SI_IQ.z90 * error)


def _shared(both: Iterable[tuple[Workings, Workings]]) -> tuple[SharedResult, ...]:
    """Methods may choose different runs, so a benchmark takes both results from the first that has them."""
    shared: dict[str, SharedResult] = {}
    for ours, theirs in both:
        rivals = {row.benchmark: row.score for row in theirs.results}
        for row in ours.results:
            if row.benchmark in rivals and row.benchmark not in shared:
                shared[row.benchmark] = SharedResult(row.benchmark, row.score, rivals[row.benchmark], bool(row.rating))
    return tuple(shared[key] for key in sorted(shared))
