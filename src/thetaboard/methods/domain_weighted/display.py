"""What is particular to the domain-weighted method in the terminal, on the site and in the data files."""

from collections.abc import Iterator
from datetime import date

from thetaboard.methods.display import STEEP, Display, Reach
from thetaboard.methods.rules import DOMAIN_WEIGHTED as RULES
from thetaboard.values.boards import (
    Bounded,
    Kind,
    WeightedBenchmark,
    WeightedBoard,
    WeightedDomain,
    WeightedModel,
    WeightedResult,
    WeightedScale,
)
from thetaboard.values.numbers import fixed, percent, plus, whole
from thetaboard.values.reasons import Reason, reason
from thetaboard.values.reports import Calculation, Part

BOUND_MARKS = {"lower": "≥ ", "upper": "≤ ", None: ""}


class WeightedDisplay(Display):
    size = 30
    part_heading = "Reading"
    csv_columns = ("standing",)

    def listed(self, board: WeightedBoard, model: WeightedModel | Bounded) -> bool:
        retired = (model.released or date.max) < _scale(board).retired_before
        return not retired and len(model.results) >= RULES.results_to_list

    def weights(self, board: WeightedBoard) -> dict[str, float]:
        return board.calibration.weights if board.calibration else {}

    def measured(self, domain_score: WeightedDomain) -> bool:
        return domain_score.kinds > 0

    def parts(self, board: WeightedBoard, model: WeightedModel) -> dict[str, Part]:
        """Each result's reading on the printed scale, and what it counted as if that differs."""
        scale, rulers = _scale(board), {ruler.id: ruler for ruler in board.benchmarks}
        kinds = {(kind.domain, kind.family): kind for kind in model.kinds}
        return {
            result.benchmark: Part(
                BOUND_MARKS[result.bound] + fixed(RULES.printed(result.reading, scale)),
                tuple(_notes(result, kinds[rulers[result.benchmark].domain, rulers[result.benchmark].family], scale)),
            )
            for result in model.results
        }

    def calculation(self, board: WeightedBoard, model: WeightedModel) -> Calculation:
        scale, level, ability, rows = _scale(board), fixed(model.level, 3), fixed(model.ability, 4), []
        for name, domain in model.domains.items():
            kinds = "".join(f"{fixed(kind.capped, 3)} + " for kind in model.kinds if kind.domain == name)
            formula = f"({kinds}{RULES.level_weight} × {level}) / {domain.kinds + RULES.level_weight}"
            rows.append((name, formula, fixed(domain.ability, 3), percent(scale.weights[name], 0)))
        standardised = f"({ability} {plus(-scale.mean, 4)}) / {fixed(scale.deviation, 4)}"
        return Calculation(
            headings=("Domain", "Formula", "Ability", "Weight"),
            text_columns=2,
            rows=tuple(rows),
            total=("Weighted sum", ability, "100%"),
            key=reason(
                "key-domain-weighted",
                "In units of ability: readings of one kind are averaged and capped, and the mean of all kinds is the "
                "overall level, here {level}. A domain is (its kinds + 0.5 × level) / (number of kinds + 0.5).",
                level=level,
            ),
            steps=(f"{whole(RULES.centre)} + {whole(RULES.spread)} × {standardised} = {fixed(model.score)}",),
        )

    def reach(self, board: WeightedBoard, benchmark: WeightedBenchmark) -> Reach:
        abilities = (benchmark.difficulty + logit / benchmark.slope for logit in (-STEEP, 0, STEEP))
        return Reach(*(RULES.printed(ability, _scale(board)) for ability in abilities))


def _scale(board: WeightedBoard) -> WeightedScale:
    assert board.calibration, "a board with models or rulers has a scale"
    return board.calibration


def _notes(result: WeightedResult, kind: Kind, scale: WeightedScale) -> Iterator[Reason]:
    if result.counted != result.reading:
        yield reason("bound-moved", "bound, counts as {value}", value=fixed(RULES.printed(result.counted, scale)))
    if kind.capped != kind.reading:
        yield reason("kind-capped", "kind capped at {value}", value=fixed(RULES.printed(kind.capped, scale)))
