"""All the guards on results, in their order. A second pass over the same data changes nothing."""

from collections.abc import Mapping
from datetime import datetime

from thetaboard.guards import calibration, holds, revisions
from thetaboard.guards.states import State, Upstream
from thetaboard.values.matches import MatchedRun


def guard(state: State, upstream: Upstream, matches: Mapping[str, MatchedRun], now: datetime) -> State:
    """`matches` holds today's match of each run in the state, by its id."""
    before = state
    state = holds.follow_names(state, upstream, matches)
    state = holds.follow_sources(state, upstream)
    # A freeze comes first, so that a revision is not held one result at a time.
    state = revisions.freeze_or_thaw(state, upstream, now)
    state = holds.accept_or_hold(state, upstream, now)
    state = calibration.patch_if_corrected(before, state, upstream, matches, now)
    return switch_and_recalibrate(state, upstream, now)


def switch_and_recalibrate(state: State, upstream: Upstream, now: datetime, override: bool = False) -> State:
    """With `override`, the operator accepts a recalibration that only moves the board more than expected."""
    after = revisions.switch_ready(state, upstream, now, override)
    after = calibration.recalibrate_if_due(after, now, override)
    # A switch leaves later arrivals unchecked, and a new calibration expects other scores.
    unchanged = (after.benchmarks, after.index) == (state.benchmarks, state.index)
    return after if unchanged else holds.accept_or_hold(after, upstream, now)
