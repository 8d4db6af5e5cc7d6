"""The two pages that compute in the browser, compare and the calculator, and the numbers that they work on."""

from collections.abc import Iterator

import msgspec

from thetaboard.methods.comparison import lead
from thetaboard.methods.rules import SI_IQ
from thetaboard.site import numbers
from thetaboard.site.register import ModelEntry, Register
from thetaboard.site.views.boards import si_iq_domains
from thetaboard.site.views.page import Page

LEADERS = 8


def tool_pages(register: Register) -> Iterator[Page]:
    leaders = register.si_iq_ranked[:LEADERS]
    odds = [
        (entry, [None if other is model else lead(model, other).probability for _, other in leaders])
        for entry, model in leaders
    ]
    yield Page("compare.html", "compare.html", "compare", {"odds": odds})
    lines = sorted(register.publication.boards["si-iq"].benchmarks, key=lambda line: line.name.casefold())
    fields = {domain: [line for line in lines if line.domain == domain] for domain in si_iq_domains(register)}
    yield Page("place.html", "place.html", "place", {"fields": fields})


def published_script(register: Register) -> bytes:
    """A script rather than JSON, because a page opened from disk may not fetch."""
    board = register.publication.boards["si-iq"]
    published = {
        "rules": SI_IQ,
        "scale": board.calibration,
        "lines": board.benchmarks,
        "domains": list(si_iq_domains(register)),
        "benchmarks": [
            {"id": entry.id, "name": entry.name, "path": entry.path}
            for entry in sorted(register.benchmarks.values(), key=lambda entry: entry.name.casefold())
        ],
        "models": [_model(entry) for entry in register.models.values() if entry.si_iq or entry.weighted],
    }
    return b"const PUBLISHED = " + msgspec.json.encode(published) + b";\n"


def _model(entry: ModelEntry) -> dict[str, object]:
    facts: dict[str, object] = {
        "slug": entry.slug,
        "name": entry.name,
        "path": entry.path,
        "developer": entry.developer,
        "released": entry.released,
        "open": entry.open_weights,
        "price": entry.price and [numbers.dollars(entry.price.input), numbers.dollars(entry.price.output)],
    }
    if si_iq := entry.si_iq:
        facts["siIq"] = {name: getattr(si_iq, name) for name in ("score", "low", "high", "rank", "domains")} | {
            "results": {result.benchmark: round(result.score, 5) for result in si_iq.results}
        }
    if weighted := entry.weighted:
        facts["weighted"] = {
            "score": weighted.score,
            "rank": weighted.rank,
            "domains": {domain: round(part.score, 5) for domain, part in weighted.domains.items() if part.kinds},
            "results": {result.benchmark: round(result.score, 5) for result in weighted.results},
        }
    return facts
