"""The domain-weighted method behind the interface of all methods."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from typing import TYPE_CHECKING, Self

from msgspec.structs import replace

from thetaboard.methods.domain_weighted.choice import choose
from thetaboard.methods.domain_weighted.display import WeightedDisplay
from thetaboard.methods.interface import Method, Rescoring, Surprise
from thetaboard.methods.rules import DOMAIN_WEIGHTED, WeightedRules
from thetaboard.values.boards import Bounded, Disagreement, WeightedBoard, WeightedModel
from thetaboard.values.matches import Choice, MatchedRun
from thetaboard.values.reasons import ThetaboardError
from thetaboard.values.sources import Definition
from thetaboard.values.tables import Benchmark, Model, Table

if TYPE_CHECKING:
    from thetaboard.methods.domain_weighted.board import RulersById
    from thetaboard.tables.reader import OwnTable


class DomainWeighted(Method):
    id = "domain-weighted"
    title = "Domain-weighted"
    version = DOMAIN_WEIGHTED.version
    board_type = WeightedBoard
    display = WeightedDisplay()

    def __init__(self, rules: WeightedRules = DOMAIN_WEIGHTED) -> None:
        self.rules = rules

    def in_workspace(self, weights: Mapping[str, float]) -> Self:
        usual = self.rules.weights
        if weights and weights.keys() != usual.keys():
            raise ThetaboardError(f"[weights] must give exactly these five: {', '.join(usual)}")
        rules = replace(self.rules, weights={**usual, **weights})
        rules.shares()
        return type(self)(rules)

    def benchmark(self, definition: Definition) -> Benchmark | None:
        return definition.benchmark(definition.domain_weighted) if definition.domain_weighted else None

    def choose(self, runs: Sequence[MatchedRun]) -> Choice:
        return choose(runs)

    def fit(self, table: Table) -> RulersById:
        from thetaboard.methods.domain_weighted.board import fit

        return fit(table, self.rules)

    def score(self, table: Table, parameters: RulersById, today: date) -> WeightedBoard:
        from thetaboard.methods.domain_weighted.board import score

        return score(table, parameters, today, self.rules)

    def place(self, board: WeightedBoard, model: Model, scores: Mapping[str, float]) -> WeightedModel | Bounded | None:
        from thetaboard.methods.domain_weighted.board import place

        return place(board, model, scores)

    def disagreements(self, board: WeightedBoard, scores: Mapping[str, float]) -> tuple[Disagreement, ...]:
        from thetaboard.methods.domain_weighted.board import disagreements

        return disagreements(board, scores)

    def surprise(self, board: WeightedBoard) -> Surprise:
        from thetaboard.methods.domain_weighted.surprise import Predictor

        return Predictor(board).surprise

    def own_board(self, own: OwnTable, today: date) -> WeightedBoard:
        from thetaboard.methods.domain_weighted.own_table import own_board

        return own_board(own, today)

    def expiry(self, board: WeightedBoard, today: date) -> date:
        """The day on which the oldest current model retires."""
        from dateutil.relativedelta import relativedelta

        current = [model.released for model in board.models if model.released and model.standing != "retired"]
        last_day = min([today, *current]) + relativedelta(months=self.rules.months)
        return max(last_day, today) + timedelta(days=1)

    def rescoring(self, table: Table, board: WeightedBoard, today: date) -> Rescoring:
        from thetaboard.methods.domain_weighted.checks import rescoring

        return rescoring(table, board, self.rules)
