"""The domain-weighted board: who is ranked, the 50 ± 15 scale, and the order."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from itertools import count

import numpy as np
from dateutil.relativedelta import relativedelta
from msgspec import Struct
from msgspec.structs import asdict, replace

from thetaboard.methods.cells import NO_SPREAD, Cells, Scores, cells_of, logistic, scores_by_model, spans
from thetaboard.methods.domain_weighted.readings import Readings, read
from thetaboard.methods.domain_weighted.rulers import Rulers, fit_rulers
from thetaboard.methods.domain_weighted.standing import standing
from thetaboard.methods.ratings import median_ratings
from thetaboard.methods.rules import DOMAIN_WEIGHTED, WeightedRules
from thetaboard.values.boards import (
    Kind,
    LeftOut,
    WeightedBenchmark,
    WeightedBoard,
    WeightedDomain,
    WeightedModel,
    WeightedResult,
    WeightedScale,
)
from thetaboard.values.reasons import reason
from thetaboard.values.tables import Model, Table


class Fit(Struct, frozen=True):
    """The benchmarks that have enough models to be rulers, if any."""

    benchmarks: tuple[WeightedBenchmark, ...] = ()
    fixed_point: bool = True


def board(table: Table, today: date, rules: WeightedRules = DOMAIN_WEIGHTED) -> WeightedBoard:
    return score(table, fit(table, rules), today, rules)


def fit(table: Table, rules: WeightedRules) -> Fit:
    counts, anchors = Counter(result.benchmark for result in table.results), median_ratings(table)
    names = sorted(name for name in counts if counts[name] >= rules.models_per_ruler)
    if not names:
        return Fit()
    cells = cells_of(list(scores_by_model(table).values()), {name: anchors.get(name) for name in names})
    rulers = fit_rulers(cells, rules)
    benchmarks = tuple(
        WeightedBenchmark(
            **asdict(table.benchmarks[name]),
            difficulty=difficulty,
            slope=slope,
            models=counts[name],
            anchor=anchors.get(name),
        )
        for name, difficulty, slope in zip(names, rulers.difficulty.tolist(), rulers.slope.tolist(), strict=True)
    )
    return Fit(benchmarks, rulers.fixed_point)


def score(table: Table, fitted: Fit, today: date, rules: WeightedRules) -> WeightedBoard:
    """Scores every model that has a result on a ruler. The board is empty if there is no ruler."""
    shares, counts, benchmarks = rules.shares(), Counter(each.benchmark for each in table.results), fitted.benchmarks
    left_out = tuple(_waiting(table, [benchmark.id for benchmark in benchmarks], counts, rules))
    if not benchmarks:
        refusal = reason(
            "no-ruler",
            "No benchmark has the {needed} models that a ruler needs; the most is {models}.",
            needed=rules.models_per_ruler,
            models=max(counts.values(), default=0),
        )
        return WeightedBoard(method_version=rules.version, left_out=left_out, refusal=refusal)

    scores = scores_by_model(table)
    cells = cells_of(list(scores.values()), {benchmark.id: benchmark.anchor for benchmark in benchmarks})
    entrants = [table.models[slug] for slug in scores]
    by_id = {benchmark.id: benchmark for benchmark in benchmarks}
    retired_before = today - relativedelta(months=rules.months)
    models = [
        standing(model, by_id, retired_before, rules)
        for model in _measured(entrants, list(scores.values()), cells, benchmarks, shares, rules)
    ]
    scale = replace(_scale(models, retired_before, rules), fixed_point=fitted.fixed_point)
    ranks = count(1)
    return WeightedBoard(
        method_version=rules.version,
        left_out=left_out,
        calibration=scale,
        benchmarks=benchmarks,
        models=tuple(
            replace(model, rank=next(ranks)) if model.standing == "ranked" else model
            for model in sorted((_on_scale(model, scale, rules) for model in models), key=_order)
        ),
    )


def place(board: WeightedBoard, model: Model, scores: Scores) -> WeightedModel | None:
    """A model scored on the board's rulers and scale, without a rank. None if nothing it took is a ruler."""
    if board.calibration is None:
        return None
    cells = cells_of([scores], {benchmark.id: benchmark.anchor for benchmark in board.benchmarks})
    placed = next(
        _measured([model], [scores], cells, board.benchmarks, board.calibration.weights, DOMAIN_WEIGHTED), None
    )
    return _on_scale(placed, board.calibration, DOMAIN_WEIGHTED) if placed else None


def printed(ability: float, scale: WeightedScale, rules: WeightedRules = DOMAIN_WEIGHTED) -> float:
    """An ability of the fit, on the board's 50 ± 15 scale."""
    return rules.centre + rules.spread * (ability - scale.mean) / scale.deviation


def _waiting(table: Table, rulers: Sequence[str], counts: Counter[str], rules: WeightedRules) -> Iterator[LeftOut]:
    for name in sorted(table.benchmarks.keys() - set(rulers)):
        why = reason(
            "ruler-waiting",
            "It waits for models: {models} of {needed}.",
            models=counts[name],
            needed=rules.models_per_ruler,
        )
        yield LeftOut(**asdict(table.benchmarks[name]), models=counts[name], waiting=True, reason=why)


def _measured(
    models: Sequence[Model],
    scores: Sequence[Scores],
    cells: Cells,
    benchmarks: Sequence[WeightedBenchmark],
    shares: Mapping[str, float],
    rules: WeightedRules,
) -> Iterator[WeightedModel]:
    """The models that have a reading, unlisted and with scores that are still on the calibration scale."""
    rulers = Rulers(np.array([each.difficulty for each in benchmarks]), np.array([each.slope for each in benchmarks]))
    readings = read(cells, benchmarks, rulers, shares, rules)
    results = _results(scores, cells, benchmarks, rulers, readings)
    kinds = [
        Kind(family=benchmarks[benchmark].family, domain=benchmarks[benchmark].domain, reading=reading, capped=capped)
        for benchmark, reading, capped in zip(
            cells.benchmark[readings.kind_cell].tolist(),
            readings.kind_reading.tolist(),
            readings.kind_capped.tolist(),
            strict=True,
        )
    ]
    kind_spans = spans(cells.model[readings.kind_cell], cells.models)
    for number, span in enumerate(spans(cells.model, cells.models)):
        if own := tuple(results[span]):
            domains = zip(
                shares, readings.domain_ability[number].tolist(), readings.domain_kinds[number].tolist(), strict=True
            )
            yield WeightedModel(
                **asdict(models[number]),
                score=float(readings.ability[number]),
                rank=None,
                standing="unlisted",
                reasons=(),
                domains={name: WeightedDomain(score=value, ability=value, kinds=int(n)) for name, value, n in domains},
                results=own,
                kinds=tuple(kinds[kind_spans[number]]),
                level=float(readings.level[number]),
                ability=float(readings.ability[number]),
            )


def _results(
    scores: Sequence[Scores], cells: Cells, benchmarks: Sequence[WeightedBenchmark], rulers: Rulers, readings: Readings
) -> list[WeightedResult]:
    lead = readings.ability[cells.model] - rulers.difficulty[cells.benchmark]
    expected = logistic(rulers.slope[cells.benchmark] * lead)
    columns = (cells.model, cells.benchmark, cells.score, readings.side, readings.reading, readings.counted, expected)
    return [
        WeightedResult(
            benchmark=(name := benchmarks[benchmark].id),
            score=score,
            rating=scores[model][name] if benchmarks[benchmark].rated else None,
            bound="lower" if side > 0 else "upper" if side < 0 else None,
            reading=reading,
            counted=counted,
            expected=expectation,
        )
        for model, benchmark, score, side, reading, counted, expectation in zip(
            *(column.tolist() for column in columns), strict=True
        )
    ]


def _scale(models: Sequence[WeightedModel], retired_before: date, rules: WeightedRules) -> WeightedScale:
    """Set by the ranked models; with too few, by the current ones; and if all have retired, by those."""
    ranked = [model for model in models if model.standing == "ranked"]
    current = [model for model in models if model.standing != "retired"]
    group = ranked if len(ranked) >= rules.reference_models else current or models
    abilities = np.array([model.ability for model in group])
    return WeightedScale(
        mean=float(abilities.mean()),
        deviation=float(abilities.std()) if abilities.std() > NO_SPREAD else 1.0,
        weights=rules.shares(),
        reference=tuple(model.slug for model in group),
        min_evaluators=rules.evaluators,
        min_kinds=rules.kinds,
        retired_before=retired_before,
    )


def _on_scale(model: WeightedModel, scale: WeightedScale, rules: WeightedRules) -> WeightedModel:
    domains = {
        name: replace(domain, score=printed(domain.ability, scale, rules)) for name, domain in model.domains.items()
    }
    return replace(model, score=printed(model.ability, scale, rules), domains=domains)


def _order(model: WeightedModel) -> tuple[float, int, int, str]:
    """An exact tie goes to more evidence, then to the newer model."""
    return -model.score, -len(model.results), -(model.released or date.min).toordinal(), model.slug
