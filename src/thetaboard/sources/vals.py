"""Vals AI: a page for each benchmark, holding or naming its JSON view.

A slug can pass from one version to the next, so it is the version stated in the view that decides the benchmark.
"""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from thetaboard.sources.astro import island_props
from thetaboard.sources.declarations import DeclaredReader
from thetaboard.sources.documents import Document, Row, lacking, read_json
from thetaboard.sources.fetch import Fetcher, same_site
from thetaboard.sources.reader import Documents
from thetaboard.sources.runs import (
    Details,
    combine,
    commonest,
    new_version,
    not_published,
    positive,
    read_benchmark,
    setting,
    with_layout,
)
from thetaboard.tables.names import keyword
from thetaboard.values.reasons import Reason, Refusal, reason
from thetaboard.values.sources import Definition, Snapshot, version_number

VersionNumber = tuple[int, ...]

MAX_NEW_PAGES = 40
SHARED_ROUTES = 3
_LINK = re.compile(rb"/benchmarks/([\w-]+)")


class _Heading(Struct):
    metadata: Row = {}


class _Page(Struct, frozen=True):
    slug: str
    view: bytes
    version: VersionNumber
    """Empty if the view states none."""
    links: frozenset[str]


class Vals(DeclaredReader):
    def download(self, fetcher: Fetcher) -> Iterator[Document]:
        declared = {self.declared.keys[definition.id]: definition for definition in self.definitions}
        pages = [page for page in fetcher.each(lambda slug: self._page(fetcher, slug), declared) if page]
        links = self._index(fetcher).union(*(page.links for page in pages))
        found: dict[str, _Page] = {}
        # If two pages serve one version, its own page wins, and one that states the version beats one that does not.
        for page in sorted(
            pages, key=lambda p: (bool(p.version), p.version == version_number(declared[p.slug].version))
        ):
            found[self._edition(declared[page.slug], page.version).layout.file] = page
        for page, sibling in self._later_versions(fetcher, sorted(links - declared.keys())):
            found.setdefault(self._edition(sibling, page.version).layout.file, page)
        if not found:
            raise Refusal(not_published(self.source.name))
        for file, page in sorted(found.items()):
            yield Document.of(file, page.view, self.addresses["page"].format(slug=page.slug))

    def _page(self, fetcher: Fetcher, slug: str) -> _Page | None:
        url = self.addresses["page"].format(slug=slug)
        if (html := fetcher.find(url)) is None:
            return None
        props = island_props(url, html, "benchmarkView")
        if link := props.get("benchmarkViewUrl"):
            view = fetcher.get(same_site(url, link))
        elif inline := props.get("benchmarkView"):
            view = msgspec.json.encode(inline.get("default", inline))
        else:
            raise lacking(url, "benchmarkView")
        return _Page(slug, view, version_number(read_json(url, view, _Heading).metadata.get("version")), _links(html))

    def _index(self, fetcher: Fetcher) -> frozenset[str]:
        with suppress(Refusal):
            return _links(fetcher.get(self.source.page))
        return frozenset()

    def _later_versions(self, fetcher: Fetcher, slugs: list[str]) -> Iterator[tuple[_Page, Definition]]:
        """Pages such as `emb-v1-2`: a known slug, then a later version than ours, which the view confirms."""
        candidates = {
            slug: (sibling, version_number(suffix[1]))
            for slug in slugs
            for sibling in self.definitions
            if (suffix := re.fullmatch(rf"{self._stem(sibling)}[-_]?v?(\d[\d_-]*)", slug))
            and version_number(suffix[1]) > version_number(sibling.version)
        }

        def readable_page(slug: str) -> _Page | None:
            with suppress(Refusal):
                return self._page(fetcher, slug)
            return None

        for page in fetcher.each(readable_page, list(candidates)[:MAX_NEW_PAGES]):
            if page and page.version in ((), candidates[page.slug][1]):
                sibling, version = candidates[page.slug]
                yield replace(page, version=version), sibling

    def _stem(self, definition: Definition) -> str:
        slug = self.declared.keys[definition.id]
        return slug.removesuffix(_dashed(version_number(definition.version))).removesuffix("v").removesuffix("-")

    def _edition(self, sibling: Definition, version: VersionNumber) -> Definition:
        """That version of the sibling's test: as declared, or else a new benchmark with the same roles."""
        if not version:
            return sibling
        id = f"{_test(sibling.id)}-v{_dashed(version)}"
        if declared := next((definition for definition in self.definitions if definition.id == id), None):
            return declared
        dotted = ".".join(map(str, version))
        name = f"{sibling.name.removesuffix(f' {sibling.version}')} {dotted}"
        return with_layout(replace(sibling, id=id, name=name, version=dotted, items=None), file=f"{id}.json")

    def read(self, documents: Documents, today: date) -> Snapshot:
        missing = [not_published(each.name) for each in self.definitions if each.layout.file not in documents]
        return combine(map(self._board, documents.values()), missing)

    def _board(self, document: Document) -> Snapshot:
        id = document.name.removesuffix(".json")
        sibling = [definition for definition in self.definitions if _test(definition.id) == _test(id)][-1]
        definition = self._edition(sibling, version_number(id.removeprefix(_test(id))))
        notices = [] if definition in self.definitions else [new_version(definition)]
        view = read_json(document.name, document.data)
        if (task := _task(view, definition.layout.where["task"])) is None:
            return Snapshot()
        rows = [result | {"model": name, "task": task} for name, result in view["tasks"][task].items()]
        common = commonest(keyword(row.get("harness") or "") for row in rows)
        usual = {common, *_shared_harnesses(rows)}
        stderr = self.declared.stderr_columns.get(id)

        def details(row: Row) -> Details:
            effort = setting(row.get("reasoning_effort")) or setting(row.get("compute_effort"))
            harness = row.get("harness") or None
            return Details(
                stderr=positive(row.get(stderr)) if stderr else None,
                setting=effort or ("thinking" if row.get("reasoning") is True else None),
                harness=harness,
                common_harness=keyword(harness or "") == common,
                excluded=self._foreign_agent(harness, _route(row), usual),
            )

        definition = with_layout(replace(definition, page=document.url), where={"task": task})
        return combine([read_benchmark(definition, document, rows, details)], notices)

    def _foreign_agent(self, harness: str | None, route: str, usual: set[str]) -> Reason | None:
        """An agent that is neither usual on the board nor known to be neutral is taken for a vendor's."""
        patterns, name = self.declared.lookups["harnesses"], keyword(harness or "")
        if harness:
            foreign = re.match(patterns["vendor"], name) or not (name in usual or re.match(patterns["neutral"], name))
        else:
            foreign = bool(re.fullmatch(patterns["agent_routes"], route))
        if not foreign:
            return None
        return reason(
            "run-vendor-agent", "Run inside {harness}, not the evaluator's usual agent.", harness=harness or route
        )


def _route(row: Row) -> str:
    return str(row["model"]).partition("/")[0]


def _shared_harnesses(rows: list[Row]) -> set[str]:
    """Those that ran models from many routes. They are the evaluator's own, even if most rows name no harness."""
    routes = Counter(harness for harness, _ in {(keyword(row.get("harness") or ""), _route(row)) for row in rows})
    return {harness for harness, count in routes.items() if count >= SHARED_ROUTES}


def _task(view: Row, wanted: str) -> str | None:
    """Every view has `overall`. Any other task may be missing, and is known by its key or its label."""
    if wanted == "overall" or wanted in view["tasks"]:
        return wanted
    labels = view.get("metadata", {}).get("tasks", {})
    word = re.compile(rf"(?<![a-z]){wanted}(es|ing)?(?![a-z])", re.IGNORECASE)
    keys = [key for key in view["tasks"] if key != "overall" and word.search(f"{key} {labels.get(key, '')}")]
    return keys[0] if len(keys) == 1 else None


def _dashed(version: VersionNumber) -> str:
    return "-".join(map(str, version))


def _test(id: str) -> str:
    return id.rpartition("-v")[0]


def _links(html: bytes) -> frozenset[str]:
    return frozenset(slug.decode() for slug in _LINK.findall(html))
