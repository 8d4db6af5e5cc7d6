"""Every data file of one publication."""

from hashlib import sha256
from typing import Any

from msgspec.json import encode
from msgspec.json import format as indent
from msgspec.structs import asdict

from thetaboard.datafiles import documents
from thetaboard.datafiles.credits import credit_lines, credits_text
from thetaboard.datafiles.spreadsheet import board_csv, results_csv
from thetaboard.values.publication import Evidence, Publication


def files(publication: Publication) -> dict[str, bytes]:
    """Contents by POSIX path, relative to the site's root. Every kind of publication has the same files."""
    version = next(iter(publication.boards.values())).method_version
    header: dict[str, Any] = {
        "method_version": version,
        "credits": credit_lines(publication),
        "simulated": publication.kind == "demo",
    }
    sealed = _sealed_files(publication, header)
    manifest = documents.ManifestFile(
        **header,
        domain_weighted_version=publication.boards["domain-weighted"].method_version,
        product_version=publication.product_version,
        generated=publication.generated,
        kind=publication.kind,
        base_url=publication.base_url,
        sha256={path: sha256(content).hexdigest() for path, content in sealed.items()},
    )
    return sealed | {
        **{documents.board_path(board): encode(board) for board in publication.boards.values()},
        "data/history.json": encode(documents.HistoryFile(**header, models=publication.history)),
        "data/manifest.json": indent(encode(manifest)),
        "status.json": encode(publication.status),
    }


def _sealed_files(publication: Publication, header: dict[str, Any]) -> dict[str, bytes]:
    """The files that the manifest vouches for, since no computation can."""
    version = header["method_version"]
    catalogue = documents.CatalogueFile(
        **header,
        models=publication.models,
        prices=publication.prices,
        sources=publication.sources,
        benchmarks=publication.definitions,
    )
    changes = documents.ChangesFile(**header, news=publication.news, decisions=publication.decisions)
    return {
        **{f"data/{method}.csv": board_csv(board, publication.prices) for method, board in publication.boards.items()},
        "data/results.csv": results_csv(publication),
        "data/evidence.jsonl": b"".join(_evidence_line(evidence, version) for evidence in publication.evidence),
        "data/forecasts.json": encode(documents.ForecastsFile(**header, forecasts=publication.forecasts)),
        "data/accuracy.json": encode(documents.AccuracyFile(**header, accuracy=publication.accuracy)),
        "data/catalogue.json": encode(catalogue),
        "data/changes.json": encode(changes),
        "data/schema.json": indent(encode(documents.schema(version, publication.boards.values()))),
        "data/credits.txt": credits_text(publication).encode(),
    } | {f"data/archive/{name}": content for name, content in publication.archive.items()}


def _evidence_line(evidence: Evidence, method_version: str) -> bytes:
    facts = asdict(evidence.run) | asdict(evidence.run.origin) | asdict(evidence) | {"method_version": method_version}
    return encode({field: facts[field] for field in documents.EvidenceLine.__struct_fields__}) + b"\n"
