"""The boards and their results as CSV that a spreadsheet opens as data, never as formulas."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import asdict

from thetaboard.datafiles.credits import credit_lines
from thetaboard.values.boards import Board, BoardModel, Bounded, SiIqBoard, SiIqModel, WeightedModel
from thetaboard.values.publication import Evidence, Publication
from thetaboard.values.sources import Price

Cells = dict[str, object]

# Where the comma is the decimal mark, a spreadsheet also starts a new cell after a semicolon.
_FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])""")
_MODEL = ("developer", "released", "open_weights", "price_input", "price_output", "price_source", "not_ranked_because")
_RESULT = ("method", "slug", "name", "benchmark", "domain", "family", "evaluator", "score", "rating")
_ORIGIN = ("setting", "source", "url", "sha256")


def board_csv(board: Board, prices: Mapping[str, Sequence[Price]] | None = None) -> bytes:
    """A row per model, best first. `prices` are by slug, the preferred one first."""
    spread = ("low", "high", "rank_best", "rank_worst") if isinstance(board, SiIqBoard) else ("standing",)
    domains = sorted({domain for model in board.models for domain in model.domains})
    columns = ["rank", "name", "slug", "score", *spread, *(f"domain_{domain}" for domain in domains), "results"]
    rows = (
        _model_cells(model) | _price_cells((prices or {}).get(model.slug, ())) | _version_cells(board)
        for model in board.models
    )
    bounded = (asdict(model) | {"results": len(model.results)} | _version_cells(board) for model in board.bounded)
    return _csv([*columns, *_MODEL, "at_most", "at_least"], [*rows, *bounded], board.credits)


def results_csv(publication: Publication) -> bytes:
    """A row per result that counts, per method: the two methods may choose different runs of one model."""
    origins: dict[tuple[str, str, str], Cells] = {
        (method, evidence.model, evidence.run.benchmark): _origin_cells(evidence)
        for evidence in publication.evidence
        for method in evidence.counts_for
    }
    rows = [
        *_result_rows("si-iq", publication.boards["si-iq"], origins),
        *_result_rows("domain-weighted", publication.boards["domain-weighted"], origins),
    ]
    return _csv([*_RESULT, *_ORIGIN], rows, credit_lines(publication))


def _model_cells(model: BoardModel) -> Cells:
    cells: Cells = {
        "rank": model.rank,
        "name": model.name,
        "slug": model.slug,
        "score": model.score,
        "results": len(model.results),
        "developer": model.developer,
        "released": model.released,
        "open_weights": model.open_weights,
        "not_ranked_because": " ".join(why.text for why in model.reasons),
    }
    cells |= {f"domain_{domain}": value.score for domain, value in model.domains.items()}
    if isinstance(model, WeightedModel):
        return cells | {"standing": model.standing}
    assert isinstance(model, SiIqModel)
    best, worst = model.rank_range or (None, None)
    return cells | {"low": model.low, "high": model.high, "rank_best": best, "rank_worst": worst}


def _price_cells(prices: Sequence[Price]) -> Cells:
    if not prices:
        return {}
    return {"price_input": prices[0].input, "price_output": prices[0].output, "price_source": prices[0].source}


def _origin_cells(evidence: Evidence) -> Cells:
    run = evidence.run
    return {"setting": evidence.setting, "source": run.source, "url": run.origin.url, "sha256": run.origin.sha256}


def _version_cells(board: Board) -> Cells:
    return {"method_version": board.method_version, "simulated": board.simulated}


def _result_rows(method: str, board: Board, origins: Mapping[tuple[str, str, str], Cells]) -> Iterable[Cells]:
    benchmarks = {benchmark.id: benchmark for benchmark in board.benchmarks}
    models: list[BoardModel | Bounded] = [*board.models, *board.bounded]
    for model in models:
        for result in model.results:
            benchmark = benchmarks[result.benchmark]
            yield {
                "method": method,
                "slug": model.slug,
                "name": model.name,
                "benchmark": benchmark.id,
                "domain": benchmark.domain,
                "family": benchmark.family,
                "evaluator": benchmark.evaluator,
                "score": result.score,
                "rating": result.rating,
                **origins.get((method, model.slug, benchmark.id), {}),
                **_version_cells(board),
            }


def _csv(columns: Sequence[str], rows: Iterable[Cells], credits: Sequence[str]) -> bytes:
    """CSV has no place for a note, so the credits stand in the last cell of the first row."""
    columns = [*columns, "method_version", "simulated"]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_inert, [*columns, "credits"]))
    for number, row in enumerate(rows):
        writer.writerow([*map(_inert, map(row.get, columns)), _inert(" | ".join(credits)) if number == 0 else None])
    # Without the byte-order mark, Excel takes the file for the local legacy encoding.
    return text.getvalue().encode("utf-8-sig")


def _inert(cell: object) -> object:
    return _FORMULA.sub(r"\1'", cell) if isinstance(cell, str) else cell
