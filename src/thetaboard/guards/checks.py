"""Which new runs are in doubt: jumps, outliers and new leaders; and what confirms them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from statistics import median
from typing import get_args

from msgspec import Struct

from thetaboard.guards.calibration import SI_IQ, index_board
from thetaboard.guards.rules import RULES, exceeds
from thetaboard.guards.states import BenchmarkState, Hold, Listed, State, Upstream, by_model
from thetaboard.methods.interface import Method
from thetaboard.methods.ratings import fraction
from thetaboard.methods.results import choose_all
from thetaboard.methods.si_iq.ability import estimate
from thetaboard.methods.si_iq.surprise import Predictor
from thetaboard.values.boards import Calibration
from thetaboard.values.matches import MatchedRun
from thetaboard.values.reasons import Reason, reason
from thetaboard.values.sources import Setting

SETTINGS = get_args(Setting)
Gap = Callable[[float, float], float]


class Change(Struct, frozen=True, kw_only=True):
    """A listed run whose value is not accepted yet."""

    run: MatchedRun
    previous: MatchedRun | None
    """The nearest accepted run of the same model, setting and host."""
    hold: Hold | None
    """The nearest held one."""
    jump: float
    outranked: bool
    """The model scored higher at a setting that comes earlier in the fixed order, so a low score is natural."""
    confirmed_by: MatchedRun | None
    """The same value in an earlier snapshot."""
    replicated: bool
    """Another evaluator's run of the same questions, such as the two of GPQA Diamond, shows the same value."""

    @property
    def benchmark(self) -> str:
        return self.run.run.benchmark

    @property
    def confirmed(self) -> bool:
        return bool(self.confirmed_by) or self.replicated


def series(run: MatchedRun) -> tuple[str, Setting, str | None]:
    """What stays the same when a source changes a number, or respells a name."""
    return run.model, run.setting, run.run.provider


def nearest(run: MatchedRun, others: Iterable[MatchedRun]) -> MatchedRun | None:
    alike = (other for other in others if series(other) == series(run))
    return min(alike, key=lambda other: abs(other.score - run.score), default=None)


def gap_on(benchmark: BenchmarkState, listed: Listed) -> Gap:
    """How far apart two scores are. Ratings are compared as win rates against their board's median."""
    ratings = [run.score for run in benchmark.accepted or listed.runs] if benchmark.definition.rated else []
    anchor = median(ratings) if ratings else None
    return lambda one, other: abs(fraction(one, anchor) - fraction(other, anchor))


def agree(gap: Gap, one: MatchedRun, other: MatchedRun) -> bool:
    return not exceeds(gap(one.score, other.score), RULES.holds.confirmation_tolerance)


def new_values(benchmark: BenchmarkState, listed: Listed) -> list[MatchedRun]:
    """The listed runs with a score that is not accepted. A run that its own row excludes has none to judge."""
    accepted = {(series(run), run.score) for run in benchmark.accepted}
    return [run for run in listed.runs if (series(run), run.score) not in accepted and not run.run.excluded]


def changes_on(benchmark: BenchmarkState, state: State, upstream: Upstream) -> list[Change]:
    listed = upstream[benchmark.definition.id]
    gap, holds = gap_on(benchmark, listed), {hold.run.id: hold for hold in benchmark.held}
    accepted = by_model(run for run in benchmark.accepted if not run.run.excluded)
    current, held = by_model(listed.runs), by_model(hold.run for hold in benchmark.held)
    earlier = by_model(listed.earlier.runs if listed.earlier else ())
    replicas = by_model(_replicas(benchmark, state, upstream))

    def change(run: MatchedRun) -> Change:
        previous, was_held = nearest(run, accepted[run.model]), nearest(run, held[run.model])
        hold, shown = holds[was_held.id] if was_held else None, nearest(run, earlier[run.model])
        old_enough = hold and listed.earlier and listed.earlier.seen >= hold.first_seen
        outranked = any(_precedes(other, run) and other.score > run.score for other in current[run.model])
        return Change(
            run=run,
            previous=previous,
            hold=hold,
            jump=gap(run.score, previous.score) if previous else _beyond(gap, run, accepted[run.model], outranked),
            outranked=outranked,
            confirmed_by=shown if old_enough and shown and agree(gap, run, shown) else None,
            replicated=any(agree(gap, run, other) for other in replicas[run.model]),
        )

    return [change(run) for run in new_values(benchmark, listed)]


def doubts(changes: Sequence[Change], state: State) -> dict[str, Reason]:
    """By run id, why some of the changes have to wait."""
    found = {each.run.id: why for each in changes if not each.confirmed and (why := _still_held(each) or _jump(each))}
    if not (changes and state.index):
        return found
    calibration, accepted = state.index.calibration, by_model(state.accepted)
    ranked = {model.slug: model.score for model in index_board(state).models if model.rank}
    surprise = Predictor(calibration).surprise
    of_models = defaultdict(list)
    for change in changes:
        if change.benchmark in calibration.benchmarks:
            of_models[change.run.model].append(change)
    for model, own in of_models.items():
        while outlier := _worst_outlier(SI_IQ, surprise, accepted[model], own, found):
            found |= outlier
        found |= _new_leader(calibration, ranked, accepted[model], own, found)
    return found


def is_leader(why: Reason) -> bool:
    return why.code == "held-new-leader"


def _replicas(benchmark: BenchmarkState, state: State, upstream: Upstream) -> Iterable[MatchedRun]:
    ours = benchmark.definition
    for key, other in state.in_use.items():
        same_questions = ours.si_iq and ours.items and other.definition.si_iq == ours.si_iq
        independent = other.definition.evaluator != ours.evaluator and not other.freeze
        if same_questions and other.definition.items == ours.items and independent:
            yield from upstream[key].runs


def _precedes(one: MatchedRun, other: MatchedRun) -> bool:
    return SETTINGS.index(one.setting) < SETTINGS.index(other.setting)


def _beyond(gap: Gap, run: MatchedRun, accepted: Sequence[MatchedRun], outranked: bool) -> float:
    """How far a run at a new setting or host lies outside the model's accepted scores."""
    scores = [each.score for each in accepted] or [run.score]
    lowest = min(*scores, run.score) if outranked else min(scores)
    return gap(run.score, min(max(run.score, lowest), max(scores)))


def _standing(change: Change) -> Reason | None:
    """A held value stays held until it is confirmed, even if it would pass today."""
    return change.hold.reason if change.hold and change.hold.run.score == change.run.score else None


def _still_held(change: Change) -> Reason | None:
    return why if (why := _standing(change)) and not is_leader(why) else None


def _jump(change: Change) -> Reason | None:
    if not exceeds(change.jump, RULES.holds.jump):
        return None
    return reason("held-jump", "The score changed by {points} points.", points=round(100 * change.jump, 1))


def _with(accepted: Iterable[MatchedRun], new: Sequence[MatchedRun]) -> list[MatchedRun]:
    """One model's runs if the new ones were accepted."""
    replaced = {(run.run.benchmark, series(run)) for run in new}
    return [*new, *(run for run in accepted if (run.run.benchmark, series(run)) not in replaced)]


def _results(method: Method, runs: Iterable[MatchedRun]) -> dict[str, float]:
    return {key: choice.chosen.score for (key, _), choice in choose_all(method, runs).items() if choice.chosen}


def _worst_outlier(
    method: Method,
    surprise: Callable[[Mapping[str, float], str, float], float | None],
    accepted: Sequence[MatchedRun],
    changes: Sequence[Change],
    doubted: Collection[str],
) -> dict[str, Reason]:
    """Only the worst, so that one wild value casts no doubt on the model's other results."""
    passing = [change for change in changes if change.run.id not in doubted]
    runs = _with(accepted, [change.run for change in passing])
    results, limit = _results(method, runs), RULES.holds.outlier_deviations

    def deviations(change: Change, run: MatchedRun) -> float:
        alike = (
            _results(method, (each for each in runs if each.setting == run.setting)) if change.outranked else results
        )
        return abs(surprise(alike, change.benchmark, run.score) or 0)

    far = [
        (size, change.run.id)
        for change in passing
        if not change.confirmed and (size := deviations(change, change.run)) > limit
        if not (change.previous and deviations(change, change.previous) > limit)
    ]
    if not far:
        return {}
    size, worst = max(far)
    why = reason(
        "held-outlier",
        "It lies {deviations} standard deviations from what the model's other results predict.",
        deviations=round(size, 1),
    )
    return {worst: why}


def _new_leader(
    calibration: Calibration,
    ranked: Mapping[str, float],
    accepted: Sequence[MatchedRun],
    changes: Sequence[Change],
    doubted: Collection[str],
) -> dict[str, Reason]:
    """A model without a rank that would lead by a wide margin waits until all its changes are confirmed."""

    def score(new: Sequence[MatchedRun]) -> float:
        found = estimate(calibration, _results(SI_IQ, _with(accepted, new)))
        return found.score if found else 0

    passing = [change for change in changes if change.run.id not in doubted]
    runs, leads = [change.run for change in passing], None
    if passing and ranked and runs[0].model not in ranked:
        lead = score(runs) - max(ranked.values())
        if exceeds(lead, RULES.holds.leader_margin_points):
            leads = reason(
                "held-new-leader",
                "The model had no rank, and would lead the board by {points} points.",
                points=round(lead, 1),
            )
    waiting = {
        change.run.id: why
        for change in passing
        if (why := standing if (standing := _standing(change)) and is_leader(standing) else leads)
    }
    unconfirmed = [change for change in passing if change.run.id in waiting and not change.confirmed_by]
    if not waiting or unconfirmed or len(passing) < len(changes):
        return waiting
    earlier = score([change.confirmed_by or change.run for change in passing])
    return waiting if exceeds(abs(score(runs) - earlier), RULES.holds.leader_steadiness_points) else {}
