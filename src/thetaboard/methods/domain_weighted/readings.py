"""One model on fitted rulers: from its results to readings, kinds, domains and one overall ability.

Every number here is on the calibration scale.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean, median
from typing import Literal

from msgspec import Struct

from thetaboard.methods.rules import WeightedRules
from thetaboard.values.boards import Kind, WeightedBenchmark

Bound = Literal["lower", "upper"]


class Stages(Struct, frozen=True):
    """Every stage of one model's calculation. The first three are by benchmark."""

    bounds: dict[str, Bound]
    """Of the results that say only "at least" or "at most"."""
    readings: dict[str, float]
    counted: dict[str, float]
    kinds: list[Kind]
    level: float
    domains: dict[str, float]
    ability: float


def measure(
    scores: Mapping[str, float],
    rulers: Mapping[str, WeightedBenchmark],
    shares: Mapping[str, float],
    rules: WeightedRules,
) -> Stages:
    """`scores` are fractions, at least one, all on `rulers`. `shares` are the domains' weights, and add up to one."""
    bounds: dict[str, Bound] = {}
    readings = {}
    for name, score in scores.items():
        if score > rules.censor_above:
            bounds[name], score = "lower", rules.censor_above
        elif score < rules.censor_below:
            bounds[name], score = "upper", rules.censor_below
        readings[name] = rulers[name].difficulty + math.log(score / (1 - score)) / rulers[name].slope
    counted = _counted(readings, bounds)
    kinds = _kinds(counted, rulers, rules.cap)
    level = fmean([kind.capped for kind in kinds])
    domains = {domain: _domain_ability(domain, kinds, level, rules) for domain in shares}
    ability = math.fsum(shares[domain] * domains[domain] for domain in shares)
    return Stages(bounds, readings, counted, kinds, level, domains, ability)


def _counted(readings: dict[str, float], bounds: Mapping[str, Bound]) -> dict[str, float]:
    """A lower bound below the median exact reading counts at that median, and so does an upper bound above it."""
    if not (exact := [reading for name, reading in readings.items() if name not in bounds]):
        return readings
    middle = median(exact)
    return readings | {name: (max if bounds[name] == "lower" else min)(readings[name], middle) for name in bounds}


def _kinds(counted: Mapping[str, float], rulers: Mapping[str, WeightedBenchmark], cap: float) -> list[Kind]:
    """Readings of one kind are averaged, and each kind is then held near the median of the others."""
    of_kind = defaultdict(list)
    for name, reading in counted.items():
        of_kind[rulers[name].domain, rulers[name].family].append(reading)
    means = [math.fsum(readings) / len(readings) for readings in of_kind.values()]
    ordered, kinds = sorted(means), []
    for (domain, family), mean in zip(of_kind, means, strict=True):
        others = _median_without(ordered, mean) if len(ordered) > 1 else mean
        capped = mean if abs(mean - others) <= cap else others + math.copysign(cap, mean - others)
        kinds.append(Kind(family=family, domain=domain, reading=mean, capped=capped))
    return kinds


def _domain_ability(domain: str, kinds: Iterable[Kind], level: float, rules: WeightedRules) -> float:
    capped = [kind.capped for kind in kinds if kind.domain == domain]
    return (math.fsum(capped) + rules.level_weight * level) / (len(capped) + rules.level_weight)


def _median_without(ordered: Sequence[float], value: float) -> float:
    """Steps over the value instead of copying the rest, which would take the square of the number of kinds."""
    skipped, count = bisect_left(ordered, value), len(ordered) - 1
    lower, upper = (count - 1) // 2, count // 2
    return (ordered[lower + (lower >= skipped)] + ordered[upper + (upper >= skipped)]) / 2
