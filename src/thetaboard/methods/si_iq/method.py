"""SI-IQ behind the interface of all methods."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import date
from typing import TYPE_CHECKING

from thetaboard.methods.interface import Method, Rescoring, Surprise
from thetaboard.methods.si_iq.choice import choose
from thetaboard.methods.si_iq.display import SiIqDisplay
from thetaboard.values.accuracy import IndexChecks
from thetaboard.values.boards import Bounded, Calibration, Disagreement, SiIqBoard, SiIqModel
from thetaboard.values.matches import Choice, MatchedRun
from thetaboard.values.sources import Definition
from thetaboard.values.tables import Benchmark, Model, Table

if TYPE_CHECKING:
    from thetaboard.tables.reader import OwnTable


class SiIq(Method):
    id = "si-iq"
    title = "SI-IQ"
    version = "1.0.0"
    board_type = SiIqBoard
    document = "index"
    display = SiIqDisplay()

    def benchmark(self, definition: Definition) -> Benchmark | None:
        return definition.benchmark(definition.si_iq) if definition.si_iq else None

    def choose(self, runs: Sequence[MatchedRun]) -> Choice:
        return choose(runs)

    def fit(self, table: Table) -> Calibration:
        from thetaboard.methods.si_iq.calibration import calibrate

        return calibrate(table)

    def score(self, table: Table, parameters: Calibration, today: date) -> SiIqBoard:
        from thetaboard.methods.si_iq.board import board

        return board(table, parameters, self.version)

    def place(self, board: SiIqBoard, model: Model, scores: Mapping[str, float]) -> SiIqModel | Bounded | None:
        from thetaboard.methods.si_iq.board import place

        return place(board, model, scores)

    def disagreements(self, board: SiIqBoard, scores: Mapping[str, float]) -> tuple[Disagreement, ...]:
        from thetaboard.methods.si_iq.board import disagreements

        return disagreements(board, scores)

    def surprise(self, board: SiIqBoard) -> Surprise | None:
        from thetaboard.methods.si_iq.board import calibration_of
        from thetaboard.methods.si_iq.surprise import Predictor

        return Predictor(calibration_of(board)).surprise if board.calibration else None

    def own_board(self, own: OwnTable, today: date) -> SiIqBoard:
        from thetaboard.methods.si_iq.own_table import own_board

        return own_board(own, self.version)

    def rescoring(self, table: Table, board: SiIqBoard, today: date) -> Rescoring:
        from thetaboard.methods.si_iq.checks import rescoring

        return rescoring(table, board)

    def check_intervals(self, table: Table, board: SiIqBoard) -> IndexChecks | None:
        from thetaboard.methods.si_iq.checks import check_intervals

        return check_intervals(table, board.calibration) if board.calibration else None
