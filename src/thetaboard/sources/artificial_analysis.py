"""Artificial Analysis, through its API with the user's own Pro key."""

import os
import re
from collections.abc import Iterator
from datetime import date

import msgspec

from thetaboard.sources.documents import BROKEN, Document, HttpError, Row, as_row, changed_format, read_json
from thetaboard.sources.fetch import Fetcher
from thetaboard.sources.reader import DeclaredReader, Documents
from thetaboard.sources.runs import cell, combine, contained, read_benchmark
from thetaboard.values.reasons import Reason, Refusal, reason
from thetaboard.values.sources import Snapshot

MODELS = "models.json"
MAX_PAGES = 50
# The other fields, speeds above all, change at every call and would make each answer look new.
FIELDS = ("id", "name", "slug", "release_date", "model_creator", "reasoning_model", "evaluations", BROKEN)


class ArtificialAnalysis(DeclaredReader):
    accepts = ("key_env",)

    def lacks(self) -> Reason | None:
        if self.options.key_env:
            return None
        return reason("source-needs-key", "Needs your own Pro key: set key_env under [sources.artificial-analysis].")

    def download(self, fetcher: Fetcher) -> Iterator[Document]:
        # By id, since a model can turn up on two pages when the list changes between calls.
        rows = ({field: row[field] for field in FIELDS if field in row} for row in self._rows(fetcher))
        models = {str(row.get("id", row)): row for row in rows}
        yield Document.of(MODELS, msgspec.json.encode([models[id] for id in sorted(models)]), self.addresses["models"])

    def _rows(self, fetcher: Fetcher) -> Iterator[Row]:
        secret = {"x-api-key": self._key()}
        for page in range(1, MAX_PAGES + 1):
            try:
                body = read_json(MODELS, fetcher.get(f"{self.addresses['models']}?page={page}", secret=secret))
            except HttpError as error:
                raise Refusal(self._explained(error)) from error
            if body.get("tier") == "free":
                raise Refusal(_needs_pro())
            if body["pagination"]["page"] != page:
                raise changed_format(MODELS, f"page ≠ {page}")
            yield from map(as_row, body["data"])
            if not body["pagination"]["has_more"]:
                return
        raise changed_format(MODELS, f"total_pages > {MAX_PAGES}")

    def _key(self) -> str:
        variable = self.options.key_env or ""
        key = os.environ.get(variable, "").strip()
        if not re.fullmatch(r"[!-~]+", key):
            # The variable goes unnamed, in case a key was written in place of its name.
            raise Refusal(reason("source-no-key", "The environment variable that key_env names holds no key."))
        return key

    def _explained(self, error: HttpError) -> Reason:
        return {
            401: reason("source-key-refused", "The key was not accepted (HTTP 401)."),
            403: _needs_pro(),
            410: reason("source-retired", "This version of the API is retired (HTTP 410). Upgrade thetaboard."),
            429: reason("source-quota", "The key's quota is spent (HTTP 429). A later update will try again."),
        }.get(error.status, error.reason)

    def read(self, documents: Documents, today: date) -> Snapshot:
        document = documents[MODELS]
        rows = read_json(MODELS, document.data, list[Row])
        boards = []
        for definition in self.definitions:
            # Null means that the model was not measured: such a row is not this benchmark's.
            measured = [row for row in rows if cell(row, definition.layout.score[0]) is not None]
            broken = [row for row in rows if measured and BROKEN in row]
            boards.append(contained(definition.id, read_benchmark, definition, document, measured + broken))
        return combine(boards)


def _needs_pro() -> Reason:
    return reason("source-needs-pro", "The key is not a Pro key, and only those get scores by benchmark (HTTP 403).")
