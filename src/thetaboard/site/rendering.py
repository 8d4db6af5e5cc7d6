"""The template environment of each language."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType

from jinja2 import BytecodeCache, Environment, FileSystemLoader, StrictUndefined
from jinja2.bccache import Bucket

from thetaboard.site.contents import Contents
from thetaboard.site.language import Language, verbatim
from thetaboard.values.numbers import chance, dollars, fixed, percent, result, signed, whole
from thetaboard.values.sources import LIST_PRICES

TEMPLATES = Path(__file__).parent / "templates"
NUMBERS = (fixed, whole, signed, percent, chance, dollars, result)
_WEB_ADDRESS = re.compile(r"https?://\S+", re.IGNORECASE)
MENU = (
    ("boards", "index.html"),
    ("models", "models.html"),
    ("benchmarks", "benchmarks.html"),
    ("compare", "compare.html"),
    ("charts", "charts.html"),
    ("place", "place.html"),
    ("method", "methods/si-iq.html"),
    ("data", "data.html"),
)


class CompiledOnce(BytecodeCache):
    """Shares compiled templates between the languages: compiling costs more than rendering most pages."""

    def __init__(self) -> None:
        self._code: dict[str, CodeType | None] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.code = self._code.get(bucket.key)

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._code[bucket.key] = bucket.code


class RenderedOnce:
    """`{% call wordless(key) %}` renders a block with no words in it for the first language, and repeats it."""

    def __init__(self) -> None:
        self._blocks: dict[tuple[str, ...], str] = {}

    def __call__(self, *key: str, caller: Callable[[], str]) -> str:
        if key not in self._blocks:
            self._blocks[key] = caller()
        return self._blocks[key]


def environments(
    contents: Contents, languages: list[Language], **shared: object
) -> Iterator[tuple[Language, Environment]]:
    """Every template sees `shared`, and the macros of `parts.html` and `plot.html`."""
    compiled, wordless = CompiledOnce(), RenderedOnce()
    for language in languages:
        templates = _environment(contents, language, compiled)
        templates.globals |= {"languages": languages, "wordless": wordless, **shared}
        templates.globals |= {macros: templates.get_template(f"{macros}.html").module for macros in ("parts", "plot")}
        yield language, templates


def _environment(contents: Contents, language: Language, compiled: CompiledOnce) -> Environment:
    templates = Environment(
        loader=FileSystemLoader(TEMPLATES),
        bytecode_cache=compiled,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        optimized=False,
    )
    templates.filters |= {number.__name__: number for number in NUMBERS} | {
        "day": language.day,
        "month": language.month,
        "moment": language.moment,
        "domain": language.domain,
        "standing": language.standing,
        "word": language.word,
        "why": language.why,
        "verbatim": verbatim,
        "web_address": web_address,
    }
    templates.globals |= {
        "t": language.messages,
        "language": language,
        "contents": contents,
        "publication": contents.publication,
        "boards": contents.boards,
        "texts": {method: language.about(view.method) for method, view in contents.boards.items()},
        "menu": MENU,
        "list_prices": LIST_PRICES,
    }
    return templates


def web_address(url: str | None) -> str | None:
    """`url` if it may be linked. A script address or a path on the operator's disk may not."""
    return url if url and _WEB_ADDRESS.fullmatch(url) else None
