"""The cells that a table's `folds` and `newcomers` parts hold out in a backtest."""

from collections.abc import Callable

from thetaboard.tables.facts import name_finder
from thetaboard.tables.names import fold
from thetaboard.tables.numbers import are_numbers, is_blank
from thetaboard.tables.reader import OwnTable

Cell = tuple[str, str]


def read_folds(own: OwnTable) -> dict[Cell, int] | None:
    """Folds may be numbered or named."""
    if not (sheet := own.reading.parts.get("folds")):
        return None
    numbered = are_numbers(text for _, (text,) in sheet.cells("fold"))
    folds = _labels(own, "folds", "fold", "a number or a name, like the others", str.isdecimal if numbered else bool)
    numbers = {label: number for number, label in enumerate(sorted(set(folds.values())))}
    if len(numbers) < 2 and len(folds) in (0, len(own.table.results)):
        sheet.fail(sheet.line, "the results must be divided among at least two folds")
    return {cell: numbers[label] for cell, label in folds.items()}


def read_newcomers(own: OwnTable) -> dict[Cell, str] | None:
    """Each listed cell's role. The others take no part in the trial."""
    is_role = ("known", "hidden").__contains__
    return _labels(own, "newcomers", "role", "known or hidden", is_role) if "newcomers" in own.reading.parts else None


def _labels(own: OwnTable, part: str, field: str, valid: str, is_valid: Callable[[str], bool]) -> dict[Cell, str]:
    sheet, table, labels = own.reading.parts[part], own.table, dict[Cell, str]()
    results = {(table.models[each.model].name, each.benchmark): (each.model, each.benchmark) for each in table.results}
    find_model, find_benchmark = name_finder({name for name, _ in results}), name_finder(table.benchmarks)
    for line, (model, benchmark, text) in sheet.cells("model", "benchmark", field):
        # Data frames write the fold 1 as 1.0.
        cell, label = results.get((find_model(model), find_benchmark(benchmark))), fold(text).removesuffix(".0")
        if not cell and not own.reading.options.ignores(benchmark):
            sheet.fail(line, f"the results have no score for {model!r} on {benchmark!r}")
        if is_blank(label) or not is_valid(label):
            sheet.fail(line, f"the {field} must be {valid}, not {text!r}")
        if cell and labels.setdefault(cell, label) != label:
            sheet.fail(line, f"{model} on {benchmark} has the {field} {label} here, but {labels[cell]} earlier")
    return labels
