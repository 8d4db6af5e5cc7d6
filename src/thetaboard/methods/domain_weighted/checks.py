"""The ranked models' abilities without some benchmarks, for the check of how far ranks rest on them."""

from collections.abc import Collection

from msgspec.structs import replace

from thetaboard.methods.cells import cells_of, scores_by_model
from thetaboard.methods.checks import cells_without
from thetaboard.methods.domain_weighted.readings import profile
from thetaboard.methods.domain_weighted.rulers import fit_rulers
from thetaboard.methods.interface import Rescoring
from thetaboard.methods.rules import WeightedRules
from thetaboard.values.boards import WeightedBoard
from thetaboard.values.reasons import Refusal
from thetaboard.values.tables import Table

RANK_TOLERANCE = 1e-5
"""Enough to settle an order."""


def rescoring(table: Table, board: WeightedBoard, rules: WeightedRules) -> Rescoring:
    """The rulers are fitted again, as they are at every refresh. If they do not converge, nobody is scored."""
    shares = board.calibration.weights if board.calibration else {}
    cells = cells_of(list(scores_by_model(table).values()), {ruler.id: ruler.anchor for ruler in board.benchmarks})

    def without(omitted: Collection[str]) -> dict[str, float]:
        try:
            fitted = fit_rulers(cells.where(cells_without(cells, board.benchmarks, omitted)), rules, RANK_TOLERANCE)
        except Refusal:
            return {}
        lines = zip(board.benchmarks, fitted.difficulty.tolist(), fitted.slope.tolist(), strict=True)
        rulers = {ruler.id: replace(ruler, difficulty=difficulty, slope=slope) for ruler, difficulty, slope in lines}
        return {
            model.slug: profile(scores, rulers, shares, rules).ability
            for model in board.ranked
            if (scores := {each.benchmark: each.score for each in model.results if each.benchmark not in omitted})
        }

    return without
