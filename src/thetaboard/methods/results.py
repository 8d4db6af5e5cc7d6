"""From accepted runs to the table that a method scores, with one run for each model on each benchmark."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

import msgspec

from thetaboard.methods.interface import Method
from thetaboard.values.matches import Choice, MatchedRun
from thetaboard.values.reasons import Reason
from thetaboard.values.sources import Definition
from thetaboard.values.tables import Model, Result, Table

ChosenRuns = dict[tuple[str, str], Choice]
"""By benchmark and model."""

PassedOver = list[tuple[MatchedRun, Reason]]


def choose_all(method: Method, runs: Iterable[MatchedRun]) -> ChosenRuns:
    cells = defaultdict(list)
    for matched in runs:
        cells[matched.run.benchmark, matched.model].append(matched)
    return {cell: method.choose(cells[cell]) for cell in sorted(cells)}


def chosen_table(
    method: Method, models: Mapping[str, Model], definitions: Mapping[str, Definition], runs: Iterable[MatchedRun]
) -> tuple[Table, ChosenRuns]:
    benchmarks = {key: benchmark for key, each in definitions.items() if (benchmark := method.benchmark(each))}
    choices = choose_all(method, (matched for matched in runs if matched.run.benchmark in benchmarks))
    results = tuple(
        Result(model, benchmark, chosen.score, chosen.run.stderr, chosen.version_date)
        for (benchmark, model), choice in choices.items()
        if (chosen := choice.chosen)
    )
    return Table({result.model: models[result.model] for result in results}, benchmarks, results), choices


def sift(
    runs: Sequence[MatchedRun], objection: Callable[[MatchedRun], Reason | None]
) -> tuple[list[MatchedRun], PassedOver]:
    """The runs that draw no objection and the others, in an order that does not depend on the source's."""
    ordered = sorted(runs, key=_identity) if len(runs) > 1 else runs
    judged = [(matched, objection(matched)) for matched in ordered]
    return [matched for matched, why in judged if why is None], [(matched, why) for matched, why in judged if why]


def _identity(matched: MatchedRun) -> tuple[str, str, str, str, int]:
    run = matched.run
    # A checksum separates rows that differ only in their numbers, without favouring the higher or the lower.
    checksum = zlib.crc32(msgspec.json.encode([run.score, run.row], order="sorted", enc_hook=str))
    return run.name, matched.setting, run.harness or "", run.provider or "", checksum
