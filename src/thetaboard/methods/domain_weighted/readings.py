"""One model on fitted rulers: from its results to readings, kinds, domains and one overall ability.

Every number here is on the calibration scale.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import median
from typing import Literal

from msgspec import Struct

from thetaboard.methods.rules import WeightedRules
from thetaboard.values.boards import Kind, WeightedBenchmark


class Reading(Struct, frozen=True):
    """A result read off its ruler."""

    ruler: WeightedBenchmark
    score: float
    ability: float
    bound: Literal["lower", "upper"] | None


class Profile(Struct, frozen=True, kw_only=True):
    """Every stage of one model's calculation."""

    readings: list[Reading]
    counted: list[float]
    """What each reading counts as."""
    kinds: list[Kind]
    level: float
    domains: dict[str, float]
    ability: float


def profile(
    scores: Mapping[str, float],
    rulers: Mapping[str, WeightedBenchmark],
    shares: Mapping[str, float],
    rules: WeightedRules,
) -> Profile:
    """`scores` are fractions, at least one, all on `rulers`. `shares` are the domains' weights, and add up to one."""
    readings = [read(rulers[name], score, rules) for name, score in scores.items()]
    counted = _counted(readings)
    kinds = _kinds(readings, counted, rules)
    level = _mean([kind.capped for kind in kinds])
    domains = {domain: _domain_ability(domain, kinds, level, rules) for domain in shares}
    ability = math.fsum(shares[domain] * domains[domain] for domain in shares)
    return Profile(readings=readings, counted=counted, kinds=kinds, level=level, domains=domains, ability=ability)


def read(ruler: WeightedBenchmark, score: float, rules: WeightedRules) -> Reading:
    bound: Literal["lower", "upper"] | None = None
    share = score
    if score > rules.censor_above:
        bound, share = "lower", rules.censor_above
    elif score < rules.censor_below:
        bound, share = "upper", rules.censor_below
    return Reading(ruler, score, ruler.difficulty + math.log(share / (1 - share)) / ruler.slope, bound)


def _counted(readings: Sequence[Reading]) -> list[float]:
    """A lower bound below the median exact reading counts at that median, and so does an upper bound above it."""
    exact = [reading.ability for reading in readings if not reading.bound]
    if not exact:
        return [reading.ability for reading in readings]
    middle = median(exact)
    return [
        (max if reading.bound == "lower" else min)(reading.ability, middle) if reading.bound else reading.ability
        for reading in readings
    ]


def _kinds(readings: Iterable[Reading], counted: Iterable[float], rules: WeightedRules) -> list[Kind]:
    """Readings of one kind are averaged, and each kind is then held near the median of the others."""
    of_kind = defaultdict(list)
    for reading, ability in zip(readings, counted, strict=True):
        of_kind[reading.ruler.domain, reading.ruler.family].append(ability)
    means = {kind: _mean(abilities) for kind, abilities in of_kind.items()}
    ordered = sorted(means.values())
    kinds = []
    for (domain, family), mean in means.items():
        others = _median_without(ordered, mean) if len(ordered) > 1 else mean
        capped = min(max(mean, others - rules.cap), others + rules.cap)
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


def _mean(values: Sequence[float]) -> float:
    return math.fsum(values) / len(values)
