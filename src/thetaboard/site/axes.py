"""Scales from values to percentages, with ticks at round numbers."""

import math
from collections.abc import Iterable
from datetime import date

from msgspec import Struct

from thetaboard.values.numbers import dollars, fixed, percent


class Axis(Struct, frozen=True):
    low: float
    high: float
    ticks: tuple[tuple[float, str | date], ...]
    """Values and their labels. A date is left for each language to print."""
    logarithmic: bool = False

    def at(self, value: float) -> float:
        if self.logarithmic:
            return round(100 * math.log(value / self.low, self.high / self.low), 1)
        return round(100 * (value - self.low) / (self.high - self.low), 1)

    def within(self, value: float) -> float:
        return min(max(value, self.low), self.high)

    def span(self, low: float, score: float, high: float) -> str:
        """The style that places an interval bar."""
        return "--low:{}%;--at:{}%;--high:{}%".format(*(self.at(self.within(value)) for value in (low, score, high)))


FRACTIONS = Axis(0, 1, tuple((quarter / 4, percent(quarter / 4, 0)) for quarter in range(5)))


def linear(values: Iterable[float], most_ticks: int = 6) -> Axis:
    """For scores, where a tick finer than one point would say nothing."""
    low, high = _padded(list(values) or [0.0], least=2)
    rough = (high - low) / most_ticks
    unit = 10 ** max(0, math.floor(math.log10(rough)))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
    ticks = range(math.ceil(low / step) * step, math.floor(high) + 1, step)
    return Axis(low, high, tuple((tick, fixed(tick, 0)) for tick in ticks))


def prices(values: Iterable[float]) -> Axis:
    low, high = _padded([math.log10(value) for value in values], least=0.2)
    factors = (1,) if high - low > 3.2 else (1, 3) if high - low > 1.5 else (1, 2, 5)
    ticks = [factor * 10.0**power for power in range(math.floor(low), math.ceil(high)) for factor in factors]
    shown = tuple((tick, dollars(tick)) for tick in ticks if low <= math.log10(tick) <= high)
    return Axis(10**low, 10**high, shown, logarithmic=True)


def days(values: Iterable[date]) -> Axis:
    """Its values are day ordinals."""
    ordinals = [day.toordinal() for day in values]
    low, high = _padded(ordinals, least=20)
    first, last = date.fromordinal(min(ordinals)), date.fromordinal(max(ordinals))
    months = range(12 * first.year + first.month - 1, 12 * last.year + last.month)
    step = next((step for step in (1, 2, 3, 6) if len(months) <= 4 * step), 12 * math.ceil(len(months) / 72))
    starts = [date(month // 12, month % 12 + 1, 1) for month in months if month % step == 0]
    shown = [day for day in starts if day.toordinal() >= low] or [first]
    return Axis(low, high, tuple((day.toordinal(), str(day.year) if step >= 12 else day) for day in shown))


def _padded(values: list[float] | list[int], least: float) -> tuple[float, float]:
    low, high = min(values), max(values)
    margin = max(0.04 * (high - low), least)
    return low - margin, high + margin
