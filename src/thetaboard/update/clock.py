"""What to do when the clock shows a time before the last update."""

from datetime import datetime, timedelta
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from thetaboard.guards.rules import RULES
from thetaboard.guards.states import Note
from thetaboard.record.facts import Record
from thetaboard.update.alerts import raise_alerts
from thetaboard.values.reasons import reason
from thetaboard.values.sources import Run


def trusted_time(record: Record, now: datetime) -> datetime:
    """`now`, unless the clock is behind. Then time stands still at the last update, and an alert says so."""
    last = record.database.last_update()
    if last is None or last <= now or _was_ahead(record, now, last):
        return now
    why = reason("clock-behind", "It shows {now}, before the last update, so no timer moves.", now=f"{now:%Y-%m-%d}")
    raise_alerts(record.database, [(Note("clock", why), last)], last)
    return last


def no_later_than(value: Any, now: datetime) -> Any:
    """With every later time set to `now`, since a timer that started in the future would not run out until then."""
    if isinstance(value, datetime):
        return min(value, now)
    if isinstance(value, Struct) and not isinstance(value, Run):
        return replace(value, **no_later_than(asdict(value), now))
    if isinstance(value, dict):
        return {key: no_later_than(each, now) for key, each in value.items()}
    return tuple(no_later_than(each, now) for each in value) if isinstance(value, tuple) else value


def _was_ahead(record: Record, now: datetime, last: datetime) -> bool:
    """The updates after `now` began with a leap longer than they have lasted, or the record began with them."""
    times = record.database.update_times()
    if earlier := [number for number, time in enumerate(times) if time <= now]:
        before, after = times[earlier[-1]], times[earlier[-1] + 1]
        return after - before > last - after
    newest = max(filter(None, (model.released for model in record.catalogue().models.values())), default=now.date())
    return newest <= now.date() + timedelta(days=RULES.implausible.date_days)
