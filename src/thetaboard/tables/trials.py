"""The cells that a table's `folds` and `newcomers` parts hold out in a backtest."""

from collections.abc import Callable

from thetaboard.tables.facts import name_finder
from thetaboard.tables.names import fold
from thetaboard.tables.numbers import is_blank
from thetaboard.tables.reader import OwnTable

Cell = tuple[str, str]

_ROLES = ("known", "hidden")


def read_folds(own: OwnTable) -> dict[Cell, int] | None:
    """Folds may be numbered or named."""
    if "folds" not in own.parts:
        return None
    labels = [_label(text) for _, (text,) in own.parts["folds"].cells("fold")]
    numbered = 2 * sum(map(str.isdecimal, labels)) > len(labels)
    is_valid, valid = (str.isdecimal, "a number, like the others") if numbered else (_is_name, "a number or a name")
    folds = _labels(own, "folds", "fold", is_valid, valid)
    numbers = {label: number for number, label in enumerate(sorted(set(folds.values())))}
    if len(numbers) < 2 and len(folds) in (0, len(own.table.results)):
        own.parts["folds"].fail(own.parts["folds"].line, "the results must be divided among at least two folds")
    return {cell: numbers[label] for cell, label in folds.items()}


def read_newcomers(own: OwnTable) -> dict[Cell, str] | None:
    """Each listed cell's role. The others take no part in the trial."""
    return (
        _labels(own, "newcomers", "role", _ROLES.__contains__, "known or hidden") if "newcomers" in own.parts else None
    )


def _is_name(label: str) -> bool:
    return not is_blank(label)


def _label(text: str) -> str:
    """Data frames write the fold 1 as 1.0."""
    return fold(text).removesuffix(".0")


def _labels(own: OwnTable, part: str, field: str, is_valid: Callable[[str], bool], valid: str) -> dict[Cell, str]:
    sheet, table = own.parts[part], own.table
    slugs: dict[str | None, str] = {model.name: slug for slug, model in table.models.items()}
    find_model = name_finder({model.name for model in table.models.values()})
    find_benchmark = name_finder(table.benchmarks)
    results = {(result.model, result.benchmark) for result in table.results}
    labels: dict[Cell, str] = {}
    for line, (model, benchmark, text) in sheet.cells("model", "benchmark", field):
        cell, label = (slugs.get(find_model(model), ""), find_benchmark(benchmark) or ""), _label(text)
        if cell not in results:
            if own.options.ignores(benchmark):
                continue
            sheet.fail(line, f"the results have no score for {model!r} on {benchmark!r}")
        if not is_valid(label):
            sheet.fail(line, f"the {field} must be {valid}, not {text!r}")
        if labels.setdefault(cell, label) != label:
            sheet.fail(line, f"{model} on {benchmark} has the {field} {label} here, but {labels[cell]} earlier")
    return labels
