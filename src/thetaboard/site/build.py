"""Every file of the site except the data files."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from thetaboard.site.feeds import feed, sitemap
from thetaboard.site.language import languages
from thetaboard.site.register import Register
from thetaboard.site.rendering import environments
from thetaboard.site.views.benchmarks import benchmark_pages
from thetaboard.site.views.boards import board_pages
from thetaboard.site.views.charts import charts_page
from thetaboard.site.views.documents import document_pages
from thetaboard.site.views.models import model_pages
from thetaboard.site.views.page import Page
from thetaboard.site.views.tools import published_script, tool_pages
from thetaboard.values.publication import Publication

ASSETS = Path(__file__).parent / "assets"


def pages(publication: Publication) -> dict[str, bytes]:
    """Contents by relative POSIX path. Links are relative, so the files work under any base path and from disk."""
    register = Register(publication)
    assets = {path.name: path.read_bytes() for path in sorted(ASSETS.iterdir())}
    assets["published.js"] = published_script(register)
    files = {f"assets/{name}": body for name, body in assets.items()}
    # A changed asset gets a new address, so that no cache pairs an old script with a new page.
    addresses = {name: f"assets/{name}?{hashlib.sha256(body).hexdigest()[:8]}" for name, body in assets.items()}
    base_url = publication.base_url.rstrip("/") + "/" if publication.base_url else None
    site_pages, spoken = list(_site_pages(register)), languages()

    for language, templates in environments(register, spoken):
        templates.globals |= {"assets": addresses, "base_url": base_url}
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
        files[f"{language.prefix}feed.xml"] = feed(register, language, base_url)
    if base_url:
        files["sitemap.xml"] = sitemap(base_url + each.prefix + page.path for each in spoken for page in site_pages)
    return files


def _site_pages(register: Register) -> Iterator[Page]:
    yield from board_pages(register)
    yield charts_page(register)
    yield from tool_pages(register)
    yield from document_pages(register)
    yield from benchmark_pages(register)
    yield from model_pages(register)
