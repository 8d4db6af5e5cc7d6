"""SI-IQ's calibration from the method page, with dictionaries and loops, and none of the product's code.

It leaves out the rank test and the dropping of flat benchmarks, so it is for well-connected tables.
"""

import math
from collections import Counter
from statistics import fmean, pstdev

import numpy as np


def transformed(score, benchmark):
    g, c, n = benchmark.chance, benchmark.ceiling, benchmark.items
    p = (min(max((score - g) / (c - g), 0), 1) * n + 0.5) / (n + 1)
    s = g + (c - g) * p
    return math.log(p / (1 - p)), s * (1 - s) * n / ((n + 1) ** 2 * (c - g) ** 2 * p**2 * (1 - p) ** 2)


def admitted(models, reference):
    while True:
        takers = Counter(b for own in models.values() for b in own)
        members = Counter(b for m, own in models.items() if m in reference for b in own)
        kept = {m: {b: own[b] for b in own if takers[b] >= 10 and members[b] >= 3} for m, own in models.items()}
        kept = {m: own for m, own in kept.items() if len(own) >= 4}
        if kept == models:
            return models
        models = kept


def ability(own, lines, benchmarks):
    """θ₀ and its standard error before κ and scale."""
    families = Counter(benchmarks[b].family for b in own)
    domains = Counter(benchmarks[b].domain for b in lines)
    evidence, precision, spread = 0, 0.1, 0
    for b, (y, v) in own.items():
        alpha, beta, sigma2 = lines[b]
        w = 1 / math.sqrt(domains[benchmarks[b].domain]) / families[benchmarks[b].family] / (sigma2 + v)
        evidence += w * alpha * (y - beta)
        precision += w * alpha**2
        spread += w**2 * alpha**2 * (sigma2 + v)
    return evidence / precision, math.sqrt(spread) / precision


def fitted_lines(models, reference, benchmarks):
    """(α, β, σ²) by benchmark."""
    columns = {b: {m: own[b] for m, own in models.items() if b in own} for own in models.values() for b in own}
    lines = dict.fromkeys(columns, (1, 0, 0.25))

    def standardised(theta):
        members = [theta[m] for m in theta if m in reference]
        mean, deviation = fmean(members), pstdev(members)
        return {m: (value - mean) / deviation for m, value in theta.items()}

    def line(b, theta):
        x, (y, v) = np.array([theta[m] for m in columns[b]]), np.array(list(columns[b].values())).T
        alpha, beta = np.polyfit(x, y, 1, w=(lines[b][2] + v) ** -0.5)
        assert alpha > 0.05
        return alpha, beta, max(((y - alpha * x - beta) ** 2).sum() / (len(x) - 2) - v.mean(), 0.1)

    logits = {b: [y for y, _ in column.values()] for b, column in columns.items()}
    means, deviations = ({b: measure(ys) for b, ys in logits.items()} for measure in (fmean, pstdev))
    theta = standardised({m: fmean((own[b][0] - means[b]) / deviations[b] for b in own) for m, own in models.items()})
    for _ in range(500):
        lines = {b: line(b, theta) for b in lines}
        before, theta = theta, standardised({m: ability(own, lines, benchmarks)[0] for m, own in models.items()})
        if max(abs(theta[m] - before[m]) for m in theta) <= 1e-10:
            return {b: line(b, theta) for b in lines}
    raise AssertionError("The plain fit did not settle.")


def kappa(everyone, fitted, reference, benchmarks):
    z_scores = []
    for fold in range(5):
        unseen = sorted(fitted)[fold::5]
        if not (seen := admitted({m: own for m, own in everyone.items() if m not in unseen}, reference)):
            continue
        lines = fitted_lines(seen, reference, benchmarks)
        for m in unseen:
            own = {b: result for b, result in everyone[m].items() if b in lines}
            families = sorted({benchmarks[b].family for b in own})
            halves = [{b: own[b] for b in own if benchmarks[b].family in families[first::2]} for first in (0, 1)]
            if min(map(len, halves)) >= 2:
                (a, error_a), (b, error_b) = (ability(half, lines, benchmarks) for half in halves)
                z_scores.append(abs(a - b) / math.hypot(error_a, error_b))
    return max(sorted(z_scores)[math.ceil(9 * len(z_scores) / 10) - 1] / 1.644854, 1)


def expected(table, reference):
    """The parameters, and the scores of the models that have results on calibrated benchmarks."""
    benchmarks, everyone = table.benchmarks, {}
    for each in table.results:
        everyone.setdefault(each.model, {})[each.benchmark] = transformed(each.score, benchmarks[each.benchmark])
    fitted = admitted(everyone, reference)
    lines = fitted_lines(fitted, reference, benchmarks)
    members = [ability(fitted[m], lines, benchmarks)[0] for m in reference]
    shift, scale, widening = fmean(members), pstdev(members), kappa(everyone, fitted, reference, benchmarks)
    models = {}
    for m, own in everyone.items():
        if counted := {b: result for b, result in own.items() if b in lines}:
            theta, error = ability(counted, lines, benchmarks)
            score, margin = 100 + 15 * (theta - shift) / scale, 15 * 1.644854 * widening * error / scale
            models[m] = {"score": score, "low": score - margin, "high": score + margin}
    parameters = {b: dict(zip(("alpha", "beta", "sigma2"), line, strict=True)) for b, line in lines.items()}
    return {"shift": shift, "scale": scale, "kappa": widening, "benchmarks": parameters, "models": models}
