"""Stopping a publication in which ranked models vanish or scores move unexplained, and resuming it."""

from datetime import datetime, timedelta

from thetaboard.guards.rules import RULES, exceeds
from thetaboard.guards.states import Stop
from thetaboard.values.boards import Board, BoardModel
from thetaboard.values.reasons import Reason, reason

NAMES_SHOWN = 5


def check(published: Board, new: Board, earlier: Stop | None, now: datetime) -> Stop | None:
    """Why `new` may not replace the published board, or None if it may."""
    before, after = ({model.slug: model for model in each.models} for each in (published, new))
    ranked = [slug for slug, model in before.items() if model.rank]
    vanished = [slug for slug in ranked if slug not in after or after[slug].rank is None]
    same_inputs = {slug for slug in before.keys() & after.keys() if _inputs(before[slug]) == _inputs(after[slug])}
    recalibrated = published.method_version.split(".")[:2] != new.method_version.split(".")[:2]
    if recalibrated and earlier and not earlier.explained:
        # A recalibration moves every score, which would hide the unexplained change without settling it.
        return earlier
    moves = {slug: abs(after[slug].score - before[slug].score) for slug in before if slug in after and not recalibrated}
    drifted = [slug for slug, move in moves.items() if slug in same_inputs and exceeds(move, 0)]
    rules = RULES.publication
    moved = [slug for slug in ranked if exceeds(moves.get(slug, 0), rules.move_points)]
    if len(moved) < max(rules.moved_models, rules.moved_share * len(ranked)):
        moved = []
    affected = frozenset([*vanished, *drifted, *moved])
    if not affected:
        return None
    explained = affected.isdisjoint(same_inputs)
    since, runs, counted = earlier.since if earlier else now, 1, now
    if earlier and earlier.explained and affected <= earlier.affected:
        on_time = now - earlier.counted >= timedelta(minutes=rules.run_spacing_minutes)
        runs, counted = (earlier.runs + 1, now) if on_time else (earlier.runs, earlier.counted)
    if explained and runs >= rules.recovery_runs:
        return None
    reasons = _reasons(*([before[slug].name for slug in slugs] for slugs in (vanished, drifted, moved)))
    return Stop(
        method=new.method,
        reasons=reasons,
        affected=affected,
        explained=explained,
        since=since,
        runs=runs,
        counted=counted,
    )


def _inputs(model: BoardModel) -> set[tuple[object, ...]]:
    return {
        (result.benchmark, result.rating or result.score, getattr(result, "version_date", None))
        for result in model.results
    }


def _reasons(vanished: list[str], drifted: list[str], moved: list[str]) -> tuple[Reason, ...]:
    found = (
        (vanished, reason("ranked-vanished", "Models would lose their rank: {names}.", names=_some(vanished))),
        (drifted, reason("moved-unexplained", "Scores moved with no change of input: {names}.", names=_some(drifted))),
        (moved, reason("many-moved", "Many scores moved without a recalibration: {names}.", names=_some(moved))),
    )
    return tuple(why for names, why in found if names)


def _some(names: list[str]) -> str:
    more = len(names) - NAMES_SHOWN
    return ", ".join(names[:NAMES_SHOWN]) + (f" (+{more})" if more > 0 else "")
