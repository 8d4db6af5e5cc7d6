"""Whether the published rulers are where the domain-weighted fit comes to rest.

One more round must move nothing: the abilities that the rulers give, once standardized, must leave each ruler at the
minimum of its own error. That is tested on the gradient, which needs no second solver.
"""

from collections import defaultdict
from math import log
from statistics import fmean, median, pstdev

from thetaboard.verify.findings import Findings, Json
from thetaboard.verify.results import listed_models

NO_SPREAD = 1e-6

_LOW, _HIGH = 0.05, 0.95
_MIN_SLOPE, _MAX_SLOPE = 0.2, 6.0
_ABILITY_PRIOR, _SLOPE_PRIOR = 0.1, 1.0
_MIN_MODELS = 20
_AT_REST = 1e-5


def bound_of(score: float) -> str | None:
    return "lower" if score > _HIGH else "upper" if score < _LOW else None


def clipped_logit(score: float) -> float:
    clipped = min(max(score, _LOW), _HIGH)
    return log(clipped / (1 - clipped))


def check_rulers(board: Json, benchmarks: dict[str, Json], findings: Findings) -> None:
    models = listed_models(board)
    abilities = [_ability(model["results"], benchmarks) for model in models]
    group = [ability for ability, model in zip(abilities, models, strict=True) if len(model["results"]) >= 3]
    if not group or pstdev(group) < NO_SPREAD:
        group = abilities
    mean, deviation = fmean(group), pstdev(group)
    if deviation < NO_SPREAD:
        deviation = 1
    takers = defaultdict(list)
    for ability, model in zip(abilities, models, strict=True):
        for result in model["results"]:
            takers[result["benchmark"]].append((result, (ability - mean) / deviation))
    for key, ruler in benchmarks.items():
        with findings.at(key):
            findings.compare(ruler, {"models": len(takers[key])})
            findings.require(len(takers[key]) >= _MIN_MODELS, "too few models took it")
            if ruler["rated"]:
                findings.compare(ruler, {"anchor": float(median(result["rating"] for result, _ in takers[key]))})
            findings.require(_MIN_SLOPE <= ruler["slope"] <= _MAX_SLOPE, "the slope is out of bounds")
            findings.require(_is_at_rest(ruler, takers[key]), "its difficulty and slope are not those of the fit")


def _weighted_miss(score: float, ability: float, ruler: Json) -> tuple[float, float]:
    """A result's weight and its residual. A bound that the curve respects has no weight."""
    miss = clipped_logit(score) - ruler["slope"] * (ability - ruler["difficulty"])
    if (score > _HIGH and miss < 0) or (score < _LOW and miss > 0):
        return 0.0, miss
    clipped = min(max(score, _LOW), _HIGH)
    return 4 * clipped * (1 - clipped), miss


def _ability(results: list[Json], benchmarks: dict[str, Json]) -> float:
    """Newton's method on a convex error, with a bracket so that it cannot cycle as bounds switch on and off."""
    ability, low, high = 0.0, -1e6, 1e6
    for _ in range(100):
        pull, stiffness = -_ABILITY_PRIOR * ability, _ABILITY_PRIOR
        for result in results:
            ruler = benchmarks[result["benchmark"]]
            weight, miss = _weighted_miss(result["score"], ability, ruler)
            pull += weight * ruler["slope"] * miss
            stiffness += weight * ruler["slope"] ** 2
        if abs(pull / stiffness) < 1e-12:
            break
        low, high = (ability, high) if pull > 0 else (low, ability)
        ability += pull / stiffness
        if not low < ability < high:
            ability = (low + high) / 2
    return ability


def _is_at_rest(ruler: Json, takers: list[tuple[Json, float]]) -> bool:
    slope = ruler["slope"]
    lift, tilt = 0.0, _SLOPE_PRIOR * (1 - slope)
    for result, ability in takers:
        weight, miss = _weighted_miss(result["score"], ability, ruler)
        lift += weight * miss
        tilt += weight * miss * ability
    if (slope <= _MIN_SLOPE + _AT_REST and tilt < 0) or (slope >= _MAX_SLOPE - _AT_REST and tilt > 0):
        tilt = 0
    return bool(max(abs(lift), abs(tilt)) <= _AT_REST * len(takers))
