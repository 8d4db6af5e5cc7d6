"""Raising each alert once, and posting it to the webhook."""

from collections.abc import Iterable
from datetime import datetime, timedelta

import msgspec

from thetaboard.guards.states import Note
from thetaboard.record import log
from thetaboard.record.database import Database
from thetaboard.update.settings import digest
from thetaboard.values.reasons import reason
from thetaboard.values.status import Decision

SECONDS = 10
RETRY_FOR = timedelta(days=7)
DISCORD_LIMIT = 2000


def write_log(database: Database, notes: Iterable[Note], now: datetime) -> None:
    log.append(database, (Decision(at=now, by=each.by, subject=each.subject, reason=each.reason) for each in notes))


def raise_alerts(database: Database, troubles: Iterable[tuple[Note, object]], now: datetime) -> None:
    """Logs those that were not raised before for the same subject and occasion."""
    alerts = {
        digest(note.subject, occasion): Decision(
            at=now, by=note.by, subject=note.subject, reason=note.reason, alert=True
        )
        for note, occasion in troubles
    }
    log.raise_once(database, alerts)


def deliver(database: Database, address: str | None, now: datetime) -> list[Decision]:
    """Posts the new alerts, and returns them. One that the webhook does not take is tried again for a week."""
    waiting = log.undelivered(database, "webhook")
    due = {line: each for line, each in waiting.items() if now - each.at < RETRY_FOR and each.subject != "webhook"}
    failures = _post(address, due) if address and due else {}
    log.mark_delivered(database, waiting.keys() - failures.keys(), "webhook")
    if failures:
        why = reason("webhook-failed", "It did not take an alert ({answer}).", answer=failures[min(failures)])
        raise_alerts(database, [(Note("webhook", why), min(failures))], now)
    new = log.undelivered(database, "outcome")
    log.mark_delivered(database, new, "outcome")
    return list(new.values())


def _post(address: str, alerts: dict[int, Decision]) -> dict[int, str]:
    """By line of the log, why an alert was not taken. The address holds a secret, so it is never named."""
    import httpx2

    failures: dict[int, str] = {}
    for line, alert in alerts.items():
        text = f"thetaboard: {alert.subject}: {alert.reason}"
        # Slack reads `text`, where <...> is a mention or a link. Discord reads `content`.
        slack = {"text": text.replace("<", "&lt;").replace(">", "&gt;")}
        discord = {"content": text[:DISCORD_LIMIT], "allowed_mentions": {"parse": []}}
        try:
            answer = httpx2.post(address, json=slack | discord | msgspec.to_builtins(alert), timeout=SECONDS)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            return failures | {later: type(error).__name__ for later in alerts if later >= line}
        if not answer.is_success:
            failures[line] = f"HTTP {answer.status_code}"
    return failures
