from collections import Counter

import pytest
from msgspec.structs import replace

from tests.forecast.simulation import simulate, table_of
from thetaboard.api.trials import read_folds, read_newcomers
from thetaboard.forecast.backtest import backtest, deal_folds, hide_newcomers
from thetaboard.tables.reader import read_table
from thetaboard.values.reasons import ThetaboardError


def by_name(errors):
    return {(e.trial, e.predictor): e for e in errors}


def cells_of(table):
    return [(r.model, r.benchmark) for r in table.results]


def test_both_trials_have_three_predictors_and_only_forecasts_have_intervals():
    table, _ = simulate(30, 10)
    errors = backtest(table)
    assert [e.trial for e in errors] == ["cells"] * 3 + ["newcomers"] * 3
    assert [e.predictor for e in errors[:3]] == ["forecast", "least-squares", "benchmark-mean"]
    assert [e.coverage is not None for e in errors[:3]] == [True, False, False]
    assert errors[0].cells == len(table.results)
    assert errors == backtest(replace(table, results=table.results[::-1]))


def test_quick_holds_out_the_first_fold_only():
    table, _ = simulate(30, 10)
    first = {cell: fold for cell, fold in deal_folds(cells_of(table)).items() if fold == 0}
    assert backtest(table, quick=True) == backtest(table, first)


def test_a_hidden_score_does_not_reach_its_forecast():
    table, _ = simulate(30, 10)
    cell = cells_of(table)[0]

    def errors_if(score):
        changed = replace(table, results=(replace(table.results[0], score=score), *table.results[1:]))
        return backtest(changed, {cell: 0}, [])

    # The same prediction p misses 0 by p and 1 by 1 - p.
    for zero, one in zip(errors_if(0.0), errors_if(1.0), strict=True):
        assert zero.mae + one.mae == pytest.approx(100)
        assert zero.width == one.width


def test_the_benchmark_mean_is_that_of_the_other_results():
    table = table_of({("a", "x"): 0.2, ("b", "x"): 0.4, ("c", "x"): 0.9, ("c", "y"): 0.0})
    assert by_name(backtest(table, {("c", "x"): 0}))["cells", "benchmark-mean"].rmse == pytest.approx(60)


def test_newcomers_are_the_newest_models_and_keep_three_scores():
    table, _ = simulate(40, 6, filled=1, quirks=0.1)
    newest = sorted(table.models, key=lambda slug: table.models[slug].released)[-6:]
    assert Counter(slug for slug, _ in hide_newcomers(table)) == dict.fromkeys(newest, 3)


@pytest.mark.parametrize(("benchmarks", "trials"), [(3, {"cells"}), (4, {"cells", "newcomers"})])
def test_a_newcomer_needs_more_than_three_results(benchmarks, trials):
    assert {e.trial for e in backtest(simulate(5, benchmarks, filled=1)[0], quick=True)} == trials


def test_one_result_is_too_few_and_two_are_enough():
    assert backtest(table_of({("a", "x"): 0.5, ("b", "x"): 0.6}))[0].cells == 2
    with pytest.raises(ThetaboardError, match="two results"):
        backtest(table_of({("a", "x"): 0.5}))


@pytest.mark.parametrize(
    ("panel", "limits"),
    [("epoch-eci", {"cells": (7.2, 9.26), "newcomers": (9.3, 11.89)}), ("benchpress", {"cells": (8.9, 11.42)})],
)
def test_real_tables_are_forecast_better_than_by_least_squares(shared, panel, limits):
    own = read_table(shared / "panels" / panel)
    hidden = [cell for cell, role in (read_newcomers(own) or {}).items() if role == "hidden"]
    errors = by_name(backtest(own.table, read_folds(own), hidden))
    for trial, (most, least_squares) in limits.items():
        ours = errors[trial, "forecast"]
        assert ours.rmse <= most
        assert 0.88 <= ours.coverage <= 0.93
        assert ours.extreme_coverage >= 0.85
        assert errors[trial, "least-squares"].rmse == pytest.approx(least_squares, abs=0.1)
