"""The documents that the reading commands answer from. They change in the transaction that publishes a site."""

from msgspec import Raw

from thetaboard.archive.store import Slot, Store
from thetaboard.methods.registry import METHODS
from thetaboard.values.accuracy import Forecast
from thetaboard.values.boards import Board, SiIqBoard
from thetaboard.values.sources import Price
from thetaboard.values.status import Status
from thetaboard.values.tables import Model, Table

DEMO = Slot[bool | None]("demo", bool, None)
STATUS = Slot[Status]("status", Status, Status())
SI_IQ_BOARD = Slot[SiIqBoard | None]("si-iq", SiIqBoard, None)
MODELS = Slot[dict[str, Model]]("models", dict[str, Model], {})
PRICES = Slot[dict[str, tuple[Price, ...]]]("prices", dict[str, tuple[Price, ...]], {})
EVIDENCE = Slot[dict[str, Raw]]("evidence", dict[str, Raw], {})
"""By slug, left undecoded: `show` needs only one model's."""
TABLES = Slot[dict[str, Table]]("tables", dict[str, Table], {})
FRACTIONS = Slot[Table]("fractions", Table, Table({}, {}, ()))
"""The results of both methods in one table, which the forecasts are made from."""
FORECASTS = Slot[tuple[Forecast, ...]]("forecasts", tuple[Forecast, ...], ())


def board(method: str) -> Slot[Board | None]:
    return Slot(method, METHODS[method].board_type, None)


def boards(store: Store) -> dict[str, Board]:
    return {method: stored for method in METHODS if (stored := store.get(board(method)))}
