"""One update, from the sources to the site; and one decision of the operator's.

The steps after the fetch are imported late, since most updates find nothing new and end without them.
"""

from collections.abc import Callable
from datetime import datetime

from thetaboard.guards.states import State, Upstream
from thetaboard.record.facts import Facts, Record
from thetaboard.update import fetch, outcome
from thetaboard.update.settings import Progress, Settings
from thetaboard.values.reports import Outcome


def update(record: Record, settings: Settings, mirror: str | None, now: datetime, progress: Progress) -> Outcome:
    """Everything is decided first, and then written in one transaction."""
    progress("Reading the sources")
    fetched = fetch.fetch_all(record, settings, mirror, now)
    fetch.check_archive(record.database, settings, fetched, now)
    if status := outcome.unchanged_status(record.database, settings, fetched, now):
        return outcome.note_the_time(record.database, settings, status, now)

    from thetaboard.guards.guard import guard
    from thetaboard.update import boards, intake, matching, publishing

    progress("Matching names and re-reading rows")
    facts = intake.admit(record, fetched, settings, now)
    with publishing.stopping_without_checker(record, settings, now):
        facts, matched = matching.match(record, facts, settings, now)
    progress("Checking results and scoring")
    state = guard(facts.state, matched.upstream, matched.runs, now)
    scored = boards.score(state, settings, now.date())
    facts = publishing.guard_boards(record, facts, scored, settings, now)
    return publishing.publish(record, facts, fetched, matched, scored, settings, now, progress)


def decide(
    record: Record,
    facts: Facts,
    decision: Callable[[State, Upstream, datetime], State],
    settings: Settings,
    now: datetime,
    progress: Progress,
    accept_publication: bool = False,
) -> Outcome:
    """`facts` are the record's, with any decision on names or sources. `decision` is one on results."""
    from thetaboard.guards.guard import guard, switch_and_recalibrate
    from thetaboard.update import boards, matching, publishing

    progress("Checking results and scoring")
    facts, matched = matching.match(record, facts, settings, now)
    state = decision(guard(facts.state, matched.upstream, matched.runs, now), matched.upstream, now)
    scored = boards.score(switch_and_recalibrate(state, matched.upstream, now), settings, now.date())
    facts = publishing.guard_boards(record, facts, scored, settings, now, "operator", accept_publication)
    return publishing.publish(record, facts, {}, matched, scored, settings, now, progress)
