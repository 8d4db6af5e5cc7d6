"""From accepted runs to the table that a method scores."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from thetaboard.methods.interface import Method
from thetaboard.values.matches import Choice, MatchedRun
from thetaboard.values.sources import Definition
from thetaboard.values.tables import Model, Result, Table

Choices = dict[tuple[str, str], Choice]
"""By benchmark and model."""


def choose_all(method: Method, runs: Iterable[MatchedRun]) -> Choices:
    cells = defaultdict(list)
    for matched in runs:
        cells[matched.run.benchmark, matched.model].append(matched)
    return {cell: method.choose(cells[cell]) for cell in sorted(cells)}


def chosen_table(
    method: Method, models: Mapping[str, Model], definitions: Mapping[str, Definition], runs: Iterable[MatchedRun]
) -> tuple[Table, Choices]:
    benchmarks = {key: benchmark for key, each in definitions.items() if (benchmark := method.benchmark(each))}
    choices = choose_all(method, (matched for matched in runs if matched.run.benchmark in benchmarks))
    results = tuple(
        Result(model, benchmark, chosen.score, chosen.run.stderr, chosen.version_date)
        for (benchmark, model), choice in choices.items()
        if (chosen := choice.chosen)
    )
    return Table({result.model: models[result.model] for result in results}, benchmarks, results), choices
