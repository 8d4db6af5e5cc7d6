"""The pages that explain the site: methods, accuracy, downloads and status."""

from collections.abc import Iterator

from thetaboard.methods.registry import METHODS
from thetaboard.site.register import Register
from thetaboard.site.views.page import Page

DOWNLOADS = {
    "boards": ("data/index.json", "data/domain-weighted.json", "data/schema.json"),
    "spreadsheets": ("data/si-iq.csv", "data/domain-weighted.csv", "data/results.csv"),
    "records": ("data/evidence.jsonl", "data/history.json", "data/changes.json", "data/catalogue.json"),
    "estimates": ("data/forecasts.json", "data/accuracy.json"),
    "upkeep": ("status.json", "data/manifest.json", "data/credits.txt"),
}


def document_pages(register: Register) -> Iterator[Page]:
    for method in METHODS:
        yield Page(f"methods/{method}.html", "method.html", "method", {"method": method})
    yield Page("accuracy.html", "accuracy.html", "method")
    yield Page("data.html", "data.html", "data", {"downloads": DOWNLOADS})
    yield Page("status.html", "status.html", "data")
