"""Tables to test on: simulated with known abilities, written out by hand, or read from a shared panel."""

import csv
from datetime import date

import numpy as np
from msgspec.structs import asdict, replace

from thetaboard.methods.domain_weighted.method import DomainWeighted
from thetaboard.methods.rules import DOMAIN_WEIGHTED
from thetaboard.methods.si_iq.board import estimate_all
from thetaboard.values.boards import Calibration, SiIqBenchmark, SiIqScale
from thetaboard.values.tables import Benchmark, Model, Result, Table

TODAY = date(2026, 11, 28)
DOMAINS = ("coding", "research", "professional", "knowledge", "preference")
SCALE = SiIqScale(shift=0.1, scale=0.9, kappa=1.2, reference=(), reference_rule="given")


def benchmark(name, **facts):
    defaults = {"name": name, "domain": "coding", "family": name, "evaluator": "one", "items": 200}
    return Benchmark(id=name, **defaults | facts)


def line(name, **facts):
    parameters = {"items_origin": "defined", "alpha": 1.5, "beta": -0.5, "sigma2": 0.2, "omega": 0.5, "models": 10}
    return SiIqBenchmark(**asdict(benchmark(name)) | parameters | facts)


def frozen(lines):
    return Calibration(scale=SCALE, benchmarks={each.id: each for each in lines})


def table_of(results, benchmarks=(), models=()):
    """Models and benchmarks that are not described get plain defaults."""
    return Table(
        {each.model: Model(slug=each.model, name=each.model) for each in results}
        | {each.slug: each for each in models},
        {each.benchmark: benchmark(each.benchmark) for each in results} | {each.id: each for each in benchmarks},
        tuple(results),
    )


def extended(table, results=(), benchmarks=(), models=()):
    return table_of(
        [*table.results, *results], [*table.benchmarks.values(), *benchmarks], [*table.models.values(), *models]
    )


def only(table, keep):
    return replace(table, results=tuple(filter(keep, table.results)))


def shuffled(table, seed=0):
    order = np.random.default_rng(seed).permutation(len(table.results))
    return Table(
        dict(reversed(table.models.items())),
        dict(reversed(table.benchmarks.items())),
        tuple(table.results[number] for number in order),
    )


def simulated(models=60, benchmarks=15, density=1.0, noise=0.35, seed=0, prefix=""):
    """A table drawn from the model that both methods assume, and the true abilities by slug."""
    random = np.random.default_rng(seed)
    truth = {f"{prefix}m{number:03}": ability for number, ability in enumerate(random.normal(size=models))}
    slugs, abilities = list(truth), np.array(list(truth.values()))
    described, results = [], []
    for number in range(benchmarks):
        name = f"{prefix}b{number:02}"
        described.append(benchmark(name, domain=DOMAINS[number % 5], evaluator=f"evaluator{number % 3}"))
        takers = np.flatnonzero(random.random(models) < density)
        logits = random.uniform(0.7, 1.4) * abilities[takers] + random.uniform(-1, 1)
        scores = random.binomial(200, 1 / (1 + np.exp(-logits - random.normal(0, noise, len(takers))))) / 200
        results += [Result(slugs[taker], name, score) for taker, score in zip(takers, scores.tolist(), strict=True)]
    return table_of(results, described), truth


def panel(folder):
    """The table in a panel's folder, with names as slugs, and the models marked as its reference group."""

    def rows(name):
        with (folder / f"{name}.csv").open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    models = [
        Model(
            slug=row["model"],
            name=row["model"],
            released=date.fromisoformat(row["released"]) if len(row["released"]) == 10 else None,
        )
        for row in rows("models")
    ]
    benchmarks = [
        benchmark(
            row["benchmark"], items=int(row["items"]), **{key: row[key] for key in ("domain", "family", "evaluator")}
        )
        for row in rows("benchmarks")
    ]
    results = [Result(row["model"], row["benchmark"], float(row["score"])) for row in rows("results")]
    return table_of(results, benchmarks, models), [row["model"] for row in rows("models") if row["reference"] == "true"]


def weighted_board(table, today, rules=DOMAIN_WEIGHTED):
    return DomainWeighted(rules).board(table, today)


def estimate(calibration, scores):
    return estimate_all(calibration, [scores])[0]
