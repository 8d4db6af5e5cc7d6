"""Score against price, score against release date, and one method against the other."""

from collections.abc import Callable
from statistics import linear_regression

import numpy as np
from msgspec import Struct

from thetaboard.site.charts import axes
from thetaboard.site.charts.plots import Dot, Line, Plot, frontier, scatter, steps
from thetaboard.site.numbers import dollars, fixed, whole
from thetaboard.site.register import Register, Standings
from thetaboard.site.views.page import Page

Print = Callable[[float], str]


class Chart(Struct, frozen=True):
    kind: str
    method: str
    """The one on the vertical axis."""
    plot: Plot
    dots: list[Dot]
    leading: set[str]
    """The slugs on a frontier."""


def charts_page(register: Register) -> Page:
    boards: dict[str, tuple[Standings, Print]] = {
        "si-iq": (register.si_iq_ranked, whole),
        "domain-weighted": (register.weighted_ranked, fixed),
    }
    charts = [draw(method, *board) for draw in (_by_price, _by_date) for method, board in boards.items()]
    return Page("charts.html", "charts.html", "charts", {"charts": list(filter(None, [*charts, _by_method(register)]))})


def _by_price(method: str, ranked: Standings, show: Print) -> Chart | None:
    dots = [
        Dot(entry, entry.blended, model.score, f"{show(model.score)} · {dollars(entry.blended)}")
        for entry, model in ranked
        if entry.blended
    ]
    if not dots:
        return None
    x, best = axes.prices(dot.x for dot in dots), frontier(dots)
    lines: dict[str, Line] = {"frontier": steps([(dot.x, dot.y) for dot in best], x.high)}
    plot = scatter(x, axes.linear(dot.y for dot in dots), dots, lines, named=best[::-1] + dots)
    return Chart("price", method, plot, dots, {dot.entry.slug for dot in best})


def _by_date(method: str, ranked: Standings, show: Print) -> Chart | None:
    dots = [
        Dot(entry, entry.released.toordinal(), model.score, f"{show(model.score)} · {entry.released}")
        for entry, model in ranked
        if entry.released
    ]
    if not dots:
        return None
    x = axes.days(entry.released for entry, _ in ranked if entry.released)
    frontiers = {
        "closed": frontier(dot for dot in dots if not dot.entry.open_weights),
        "open": frontier(dot for dot in dots if dot.entry.open_weights),
    }
    lines: dict[str, Line] = {
        style: steps([(dot.x, dot.y) for dot in best], x.high) for style, best in frontiers.items()
    }
    latest = [best[-1] for best in frontiers.values() if best]
    leading = sorted((dot for best in frontiers.values() for dot in best), key=lambda dot: -dot.y)
    plot = scatter(x, axes.linear(dot.y for dot in dots), dots, lines, named=latest + leading)
    return Chart("date", method, plot, dots, {dot.entry.slug for dot in leading})


def _by_method(register: Register) -> Chart | None:
    dots = [
        Dot(entry, entry.si_iq.score, model.score, f"{whole(entry.si_iq.score)} · {fixed(model.score)}")
        for entry, model in register.weighted_ranked
        if entry.si_iq and entry.si_iq.rank
    ]
    across = [dot.x for dot in dots]
    if len(set(across)) < 2:
        return None
    slope, intercept = linear_regression(across, [dot.y for dot in dots])
    # In short segments, because labels keep clear of each segment's box.
    line = [(x, slope * x + intercept) for x in np.linspace(min(across), max(across)).tolist()]
    disputed = sorted(dots, key=lambda dot: -abs(dot.y - slope * dot.x - intercept))
    y = axes.linear([*(dot.y for dot in dots), *(end for _, end in line)])
    leaders = [max(dots, key=lambda dot: dot.x), *dots[:3]]
    plot = scatter(axes.linear(across), y, dots, {"frontier": line}, named=leaders + disputed)
    return Chart("methods", "domain-weighted", plot, dots, set())
