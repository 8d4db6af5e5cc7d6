"""How far SI-IQ can be trusted, measured on its own data."""

from collections.abc import Collection, Iterator, Sequence
from statistics import NormalDist

import numpy as np
from msgspec.structs import replace

from thetaboard.methods.cells import cells_without, pairs, ratio, scores_by_model, sums
from thetaboard.methods.interface import Rescoring
from thetaboard.methods.rules import SI_IQ
from thetaboard.methods.si_iq.ability import model_sums, prepare
from thetaboard.methods.si_iq.board import calibration_of
from thetaboard.methods.si_iq.calibration import Halves, halves, held_out, panel_of
from thetaboard.methods.si_iq.fit import domain_shares, fit
from thetaboard.values.accuracy import IndexChecks, ProbabilityBin
from thetaboard.values.boards import SiIqBoard, SiIqScale
from thetaboard.values.reasons import Refusal
from thetaboard.values.tables import Table

PROBABILITY_EDGES = (0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
PARTNERS = 50
"""For each model, which keeps the work in proportion to the table."""
ROUNDS = 10 * SI_IQ.rounds
"""A user's table may have been calibrated with more rounds than the method allows."""


def rescoring(table: Table, board: SiIqBoard) -> Rescoring:
    """The lines stay frozen, as they do between calibrations; domains and families share out their weight anew."""
    scores = scores_by_model(table)
    benchmarks, logits, lines = prepare(calibration_of(board), list(scores.values()))

    def without(omitted: Collection[str]) -> dict[str, float]:
        rest = logits.where(cells_without(logits.cells, benchmarks, omitted))
        abilities = model_sums(rest, replace(lines, omega=domain_shares(rest))).ability()
        models = zip(scores, abilities.tolist(), rest.cells.per_model().tolist(), strict=True)
        return {slug: ability for slug, ability, results in models if results}

    return without


def check_intervals(table: Table, scale: SiIqScale) -> IndexChecks:
    splits = _unseen_halves(table, scale)
    agreed = np.concatenate([[], *(split.disagreement() <= SI_IQ.z90 for split in splits)])
    return IndexChecks(
        half_pairs=len(agreed),
        half_agreement=float(agreed.mean()) if len(agreed) else None,
        probabilities=tuple(_probability_bins(splits)),
    )


def _unseen_halves(table: Table, scale: SiIqScale) -> list[Halves]:
    """Halves of held-out models, with κ in their errors. κ was set on alternating families, so these are shuffled."""
    panel = panel_of(table, ROUNDS)
    reference = panel.mask(scale.reference)
    try:
        fitted = panel.models_in(fit(panel.logits, reference, ROUNDS))
    except Refusal:
        return []
    splits, generator = [], np.random.default_rng(0)
    for unseen, lines in held_out(panel.logits, reference, fitted, ROUNDS):
        family, examples = pairs(unseen.cells.model, unseen.family)
        split = halves(unseen, lines, generator.permutation(len(examples))[family])
        splits.append(Halves(split.ability, scale.kappa * split.error))
    return splits


def _probability_bins(splits: Sequence[Halves]) -> Iterator[ProbabilityBin]:
    """One half says which of two models leads, and the other is the judge. The judge's noise is in the stated odds."""
    stated: list[float] = []
    confirmed: list[bool] = []
    for split in splits:
        models = split.ability.shape[1]
        for offset in range(1, min(models, PARTNERS + 1)):
            gaps = split.ability[:, offset:] - split.ability[:, :-offset]
            error = np.sqrt((split.error[:, offset:] ** 2 + split.error[:, :-offset] ** 2).sum(axis=0))
            stated += map(NormalDist().cdf, (np.abs(gaps) / error).ravel().tolist())
            confirmed += 2 * (gaps[0] * gaps[1] > 0).tolist()
    bins = np.digitize(stated, PROBABILITY_EDGES)
    counts = sums(bins, None)
    said, seen = (ratio(sums(bins, np.array(values)), counts) for values in (stated, confirmed))
    for number in np.flatnonzero(counts):
        yield ProbabilityBin(stated=float(said[number]), observed=float(seen[number]), pairs=int(counts[number]))
