"""The attribution and notices that the sources' licences ask for."""

from importlib.resources import files

from thetaboard.methods.registry import METHODS
from thetaboard.values.publication import Publication
from thetaboard.values.sources import Source

_PREFACE = """\
Credits for the data on this site ({versions})

The rows in evidence.jsonl are as their sources published them. Everywhere else the numbers have been selected,
converted and combined. No source endorses the outcome. If you reuse the data, keep this file with it."""
_SIMULATED = "These results are simulated and the names invented. They describe no real model."
_NOT_OPEN = "These results have no open licence. Ask their publisher before you republish them."
_LICENCE_PAGES = {"CC BY 4.0": "https://creativecommons.org/licenses/by/4.0/"}
# These two must travel in full with a copy; for Creative Commons a link is enough.
_LICENCE_TEXTS = {"MIT": "mit.txt", "Apache-2.0": "apache-2.0.txt"}


def credit_lines(publication: Publication) -> tuple[str, ...]:
    return tuple(dict.fromkeys(line for board in publication.boards.values() for line in board.credits))


def credits_text(publication: Publication) -> str:
    sources = publication.sources.values()
    versions = (f"{METHODS[method].title} {board.method_version}" for method, board in publication.boards.items())
    parts = [_PREFACE.format(versions=", ".join(versions))]
    if publication.kind == "demo":
        parts.append(_SIMULATED)
    parts += [_entry(source) for source in sources]
    parts += [line for line in credit_lines(publication) if not any(source.credit in line for source in sources)]
    for licence, name in _LICENCE_TEXTS.items():
        if covered := [source.name for source in sources if source.licence == licence]:
            text = (files(__package__) / "licences" / name).read_text(encoding="utf-8")
            parts += [f"----- {licence}, for {', '.join(covered)} -----", text.strip("\n")]
    return "\n\n".join(parts) + "\n"


def _entry(source: Source) -> str:
    lines = [source.name, source.credit, source.page]
    if source.licence:
        lines.append(f"Licence: {source.licence} {_LICENCE_PAGES.get(source.licence, '')}".rstrip())
    if source.terms != "open":
        lines.append(_NOT_OPEN)
    return "\n    ".join(lines)
