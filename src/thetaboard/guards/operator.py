"""What the operator may decide, having checked a value at its source."""

from collections.abc import Collection
from datetime import datetime

from msgspec.structs import replace

from thetaboard.guards import calibration, holds, revisions
from thetaboard.guards.guard import switch_and_recalibrate
from thetaboard.guards.states import BenchmarkState, State, Upstream
from thetaboard.values.reasons import ThetaboardError, reason


def release(state: State, upstream: Upstream, model: str | None, benchmark: str | None) -> State:
    """Accepts the held values of a model, or of all models, on one benchmark or on all."""

    def released(each: BenchmarkState) -> BenchmarkState:
        models = {hold.run.model for hold in each.held if model in (None, hold.run.model)}
        rest = [hold for hold in each.held if hold.run.model not in models]
        why = reason("hold-released", "The held value was released.")
        return holds.with_accepted(each, upstream[each.definition.id], rest).noting(why, models, "operator")

    wanted = [
        each
        for key, each in state.in_use.items()
        if benchmark in (None, key) and any(model in (None, hold.run.model) for hold in each.held)
    ]
    return state.updated(map(released, wanted))


def approve(state: State, upstream: Upstream, benchmarks: Collection[str]) -> State:
    """Stands in for the confirming snapshot, on these benchmarks or all. A switch still needs its recalibration."""
    freezes = {key: each.freeze for key, each in state.in_use.items() if each.freeze}
    if not freezes:
        raise ThetaboardError("No benchmark is frozen.")
    if unknown := sorted(set(benchmarks) - freezes.keys()):
        raise ThetaboardError(f"Not frozen: {', '.join(unknown)}. Frozen now: {', '.join(freezes)}.")

    def approved(key: str) -> BenchmarkState:
        values = frozenset((run.run.name, run.score) for run in upstream[key].runs)
        why = reason("revision-approved", "The source's current values were approved.")
        freeze = replace(freezes[key], approved=values, refused=None)
        return replace(state.benchmarks[key], freeze=freeze).noting(why, by="operator")

    return state.updated(map(approved, sorted(set(benchmarks) or freezes)))


def accept_calibration(state: State, upstream: Upstream, now: datetime) -> State:
    refusals = revisions.refusals(state, upstream, now)
    if not refusals:
        raise ThetaboardError("No recalibration is waiting to be accepted.")
    if not any(each.overridable for each in refusals):
        way_out = " The way forward is `thetaboard review major-version`." if state.index else ""
        raise ThetaboardError(f"This refusal cannot be overridden: {refusals[0].reasons[0]}{way_out}")
    return switch_and_recalibrate(state, upstream, now, override=True)


def start_major_version(state: State, upstream: Upstream, now: datetime) -> State:
    """Takes in the revisions that are ready, since a switch that no recalibration allows has no other way in."""
    if state.index is None:
        raise ThetaboardError("SI-IQ has not been calibrated yet, so there is no version to follow.")
    frozen = {key: each for key, each in state.in_use.items() if each.freeze}
    ready = [key for key, each in frozen.items() if revisions.is_ready(state, each, upstream[key], now)]
    return calibration.major_version(revisions.switched(state, upstream, ready, now), state.index, now, "operator")
