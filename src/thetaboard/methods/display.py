"""How a method's boards are shown. These defaults are plain; a method overrides what is particular to it.

Views also show what they find on a board's models and domain scores: `low` and `high`, `rank_range` and `standing`,
and on its results `expected`. Headings are English, and the site looks them up under `[words]` in each language.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from thetaboard.values.boards import BoardBenchmark
from thetaboard.values.numbers import fixed
from thetaboard.values.reports import Calculation, Part

STEEP = math.log(4)
"""Within this many logits of its middle, a curve climbs from 20% to 80%."""

Its = Any
"""The method's own type of board, model or benchmark."""


class Reach(Struct, frozen=True):
    """The scores over which the expected result on a benchmark climbs from 20% to 80% of its range."""

    low: float
    middle: float
    high: float

    def logit(self, score: float) -> float:
        return STEEP * (score - self.middle) / (self.high - self.middle)


class Display:
    decimals = 1
    score_heading = "Score"
    caveat = ""
    """It follows the board's title in the terminal."""
    size: int | None = None
    """The most models that a board shows at once."""
    part_heading = ""
    csv_columns: tuple[str, ...] = ("low", "high", "rank_best", "rank_worst", "standing")

    def listed(self, board: Its, model: Its) -> bool:
        """Whether a model without a rank, which may be `Bounded`, is listed below the board."""
        return True

    def weights(self, board: Its) -> Mapping[str, float]:
        """By domain, if a score is the weighted mean of its domain scores. Each domain then has a board too."""
        return {}

    def measured(self, domain_score: Its) -> bool:
        """False if the model has no result in that domain."""
        return True

    def parts(self, board: Its, model: Its) -> dict[str, Part]:
        """What each result adds to the model's score, by benchmark and in the order to show them."""
        return {result.benchmark: Part() for result in model.results}

    def calculation(self, board: Its, model: Its) -> Calculation | None:
        return None

    def parameters(self, benchmark: Its) -> dict[str, str]:
        """By name: the numbers that the method adds to a benchmark."""
        added = {name: value for name, value in asdict(benchmark).items() if not hasattr(BoardBenchmark, name)}
        return {name: fixed(value, 4) for name, value in added.items() if isinstance(value, float)}

    def reach(self, board: Its, benchmark: Its) -> Reach | None:
        """None if the method fits no curve."""
        return None

    def curve(self, board: Its, benchmark: Its, logits: Sequence[float]) -> list[float]:
        """The results expected at these logits."""
        return [(1 + math.tanh(logit / 2)) / 2 for logit in logits]
