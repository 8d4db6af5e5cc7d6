"""Which models and benchmarks overlap enough to lie on one scale (steps 1 and 4 of the calibration)."""

import numpy as np

from thetaboard.methods.cells import Cells, Floats, Indices, Mask, ratio
from thetaboard.methods.rules import SI_IQ
from thetaboard.values.reasons import Reason, reason

# Relative to a change of unit size: a bend that counts as none, and a remainder that counts as a free direction.
STRAIGHT = 1e-12
FREE = 1e-6
STEPS = 5000


def admit(cells: Cells, reference: Mask, offered: Mask) -> Mask:
    """The offered cells that meet every threshold and lie in the largest connected group."""
    keep = _overlapping(cells, reference, offered)
    if not keep.any():
        return keep
    group = _groups(cells.where(keep))
    # A group is named by its first benchmark, so that one wins a tie.
    largest: Mask = group[cells.benchmark] == np.bincount(group).argmax()
    return keep & largest


def shortfall(cells: Cells, reference: Mask) -> list[Reason | None]:
    """For each benchmark, the models that it lacks even before anything else has dropped out, if any."""
    qualifies = (cells.per_model() >= SI_IQ.results_per_model)[cells.model]
    models = cells.per_benchmark(qualifies)
    references = cells.per_benchmark(qualifies & reference[cells.model])
    return [_lack(int(count), int(members)) for count, members in zip(models, references, strict=True)]


def _lack(models: int, references: int) -> Reason | None:
    if models < SI_IQ.models_per_benchmark:
        return reason(
            "too-few-fitted-models",
            "It needs {needed} models with at least {results} results each, and had {models} at calibration.",
            needed=SI_IQ.models_per_benchmark,
            results=SI_IQ.results_per_model,
            models=models,
        )
    if references < SI_IQ.reference_per_benchmark:
        return reason(
            "too-few-reference-models",
            "It needs {needed} models of the reference group, and had {models} at calibration.",
            needed=SI_IQ.reference_per_benchmark,
            models=references,
        )
    return None


def apart(cells: Cells, fitted: Mask, offered: Mask) -> Mask:
    """The offered benchmarks that have enough models, but in a group that shares none with the `fitted` cells."""
    overlapping = cells.where(_overlapping(cells, np.ones(cells.models, dtype=np.bool_), offered))
    group = _groups(overlapping)
    elsewhere: Mask = group[: cells.benchmarks] != group[cells.benchmark[fitted][0]]
    return elsewhere & (overlapping.per_benchmark() > 0)


def _overlapping(cells: Cells, reference: Mask, keep: Mask) -> Mask:
    """Dropping a model can starve a benchmark and the other way round, so the thresholds apply until nothing drops."""
    is_reference = reference[cells.model]
    while True:
        models = cells.per_model(keep) >= SI_IQ.results_per_model
        benchmarks = (cells.per_benchmark(keep) >= SI_IQ.models_per_benchmark) & (
            cells.per_benchmark(keep & is_reference) >= SI_IQ.reference_per_benchmark
        )
        kept = keep & models[cells.model] & benchmarks[cells.benchmark]
        if np.array_equal(kept, keep):
            return keep
        keep = kept


def _groups(cells: Cells) -> Indices:
    """For each benchmark and then each model, the lowest-numbered benchmark that shared results connect it to."""
    group = np.arange(cells.benchmarks + cells.models)
    while True:
        left, right = group[cells.benchmark], group[cells.benchmarks + cells.model]
        if np.array_equal(left, right):
            return group
        np.minimum.at(group, np.maximum(left, right), np.minimum(left, right))
        while not np.array_equal(group[group], group):
            group = group[group]


def free_change(cells: Cells, ability: Floats) -> Floats | None:
    """The rank test: a change of abilities, other than a shift and a stretch, that leaves the fit as it is, or None.

    The Jacobian of α·θ + β sends a change to zero exactly when, on each benchmark, the change in its models' abilities
    is a straight line in those abilities, which α and β then absorb. Shifting and stretching all abilities are two such
    changes. To find any other without forming the Jacobian, take an irregular change and remove, by conjugate
    gradients, every part of it that bends on some benchmark. What remains is free, and the test passes if it is one
    line.
    """
    counts, results = cells.per_benchmark(), cells.per_model()
    centred = ability[cells.model] - ratio(cells.per_benchmark(ability[cells.model]), counts)[cells.benchmark]
    squares = cells.per_benchmark(centred**2)

    def bend(change: Floats) -> Floats:
        values = change[cells.model]
        level = ratio(cells.per_benchmark(values), counts)
        slope = ratio(cells.per_benchmark(values * centred), squares)
        return cells.per_model(values - level[cells.benchmark] - slope[cells.benchmark] * centred)

    change = np.sin(np.arange(1.0, cells.models + 1) ** 2)
    residual = -bend(change)
    direction = ratio(residual, results)
    size = residual @ direction
    for _ in range(STEPS):
        if size < STRAIGHT**2 * len(cells.model):
            break
        bent = bend(direction)
        step = size / (direction @ bent)
        change, residual = change + step * direction, residual - step * bent
        scaled = ratio(residual, results)
        size, previous = residual @ scaled, size
        direction = scaled + size / previous * direction
    return None if is_one_line(change, ability, results > 0) else change


def is_one_line(change: Floats, ability: Floats, models: Mask) -> bool:
    """Whether, on these models, the change is only a shift and a stretch."""
    design = np.column_stack([np.ones(models.sum()), ability[models]])
    line = design @ np.linalg.lstsq(design, change[models])[0]
    return bool(np.abs(change[models] - line).max() < FREE)
