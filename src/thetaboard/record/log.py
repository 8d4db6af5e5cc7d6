"""The log of every decision, automatic or the operator's, and which alerts have been delivered."""

from collections.abc import Iterable, Mapping
from typing import Literal

from msgspec.structs import asdict

from thetaboard.record.database import Database, typed
from thetaboard.values.status import Decision

Channel = Literal["outcome", "webhook"]


def append(database: Database, decisions: Iterable[Decision]) -> None:
    database.append("log", map(asdict, decisions))


def raise_once(database: Database, alerts: Mapping[str, Decision]) -> None:
    """Logs the alerts whose trouble is new."""
    query = "SELECT 1 FROM log WHERE trouble = ?"
    new = {key: alert for key, alert in alerts.items() if not database.execute(query, (key,)).fetchone()}
    database.append("log", ({**asdict(alert), "trouble": key} for key, alert in new.items()))


def newest(database: Database, limit: int) -> tuple[Decision, ...]:
    return tuple(database.select("log", Decision, "ORDER BY id DESC LIMIT ?", limit))


def undelivered(database: Database, channel: Channel) -> dict[int, Decision]:
    clause = "WHERE trouble NOT NULL AND id NOT IN (SELECT line FROM deliveries WHERE channel = ?) ORDER BY id"
    rows = database.select("log", dict, clause, channel)
    return {row["id"]: typed(row, Decision) for row in rows}


def mark_delivered(database: Database, lines: Iterable[int], channel: Channel) -> None:
    statement = "INSERT INTO deliveries SELECT value, ? FROM json_each(?)"
    database.execute(statement, (channel, str(list(lines))))
