"""Every file of the site except the data files."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from thetaboard.site.contents import Contents, Page
from thetaboard.site.feeds import feed, sitemap
from thetaboard.site.language import languages
from thetaboard.site.pages.benchmarks import benchmark_pages
from thetaboard.site.pages.boards import board_pages
from thetaboard.site.pages.charts import charts_page
from thetaboard.site.pages.models import model_pages
from thetaboard.site.pages.tools import published_script, tool_pages
from thetaboard.site.rendering import environments
from thetaboard.values.publication import Publication
from thetaboard.views.profiles import workings

ASSETS = Path(__file__).parent / "assets"


def pages(publication: Publication) -> dict[str, bytes]:
    """Contents by relative POSIX path. Links are relative, so the files work under any base path and from disk."""
    contents = Contents(publication)
    assets = {path.name: path.read_bytes() for path in sorted(ASSETS.iterdir())}
    assets["published.js"] = published_script(contents)
    files = {f"assets/{name}": body for name, body in assets.items()}
    # A changed asset gets a new address, so that no cache pairs an old script with a new page.
    addresses = {name: f"assets/{name}?{hashlib.sha256(body).hexdigest()[:8]}" for name, body in assets.items()}
    base_url = publication.base_url.rstrip("/") + "/" if publication.base_url else None
    site_pages, spoken = list(_site_pages(contents)), languages()

    for language, templates in environments(contents, spoken, assets=addresses, base_url=base_url):
        for page in site_pages:
            path = language.prefix + page.path
            place = {"page": page, "up": "../" * page.path.count("/"), "root": "../" * path.count("/")}
            files[path] = templates.get_template(page.template).render(page.view | place).encode()
        # A host shows this page at any depth, so it carries its own style and links absolutely where it can.
        root = base_url or "../" * language.prefix.count("/")
        lost = templates.get_template("404.html").render(
            page=Page("index.html", "404.html", ""),
            up=base_url + language.prefix if base_url else "",
            root=root,
            style=assets["site.css"].decode(),
        )
        files[f"{language.prefix}404.html"] = lost.encode()
        files[f"{language.prefix}feed.xml"] = feed(contents, language, base_url)
    if base_url:
        files["sitemap.xml"] = sitemap(base_url + each.prefix + page.path for each in spoken for page in site_pages)
    return files


def _site_pages(contents: Contents) -> Iterator[Page]:
    yield from board_pages(contents)
    yield charts_page(contents)
    yield from tool_pages(contents)
    for method, view in contents.boards.items():
        example = next((workings(view.board, model) for model in view.board.ranked or view.board.models), None)
        yield Page(f"methods/{method}.html", "method.html", "method", {"view": view, "example": example})
    yield Page("accuracy.html", "accuracy.html", "method")
    yield Page("data.html", "data.html", "data", {"downloads": _downloads(contents)})
    yield Page("status.html", "status.html", "data")
    yield from benchmark_pages(contents)
    yield from model_pages(contents)


def _downloads(contents: Contents) -> dict[str, tuple[str, ...]]:
    return {
        "boards": (*(f"data/{view.method.document}.json" for view in contents.boards.values()), "data/schema.json"),
        "spreadsheets": (*(f"data/{method}.csv" for method in contents.boards), "data/results.csv"),
        "records": ("data/evidence.jsonl", "data/history.json", "data/changes.json", "data/catalogue.json"),
        "estimates": ("data/forecasts.json", "data/accuracy.json"),
        "upkeep": ("status.json", "data/manifest.json", "data/credits.txt"),
    }
