"""One update: fetch, and then only as much as what arrived calls for."""

from msgspec import structs

from thetaboard.archive.published import STATUS
from thetaboard.folders import intact, stamp_of
from thetaboard.pipeline.fetching import fetch_all
from thetaboard.pipeline.finishing import finish, inputs_digest
from thetaboard.pipeline.intake import admit
from thetaboard.pipeline.job import Job
from thetaboard.pipeline.slots import SETTLED, SITE_STAMP
from thetaboard.values.reports import Outcome


def update(job: Job, mirror: str | None) -> Outcome:
    job.progress("Reading the sources")
    admit(job, fetch_all(job, mirror))
    if _nothing_to_decide(job):
        return finish(job, structs.replace(job.store.get(STATUS), checked=job.now), [], rebuilt=False)
    from thetaboard.pipeline.settling import settle

    return settle(job)


def _nothing_to_decide(job: Job) -> bool:
    settled, last_run = job.store.get(SETTLED), job.store.get(STATUS).checked
    return (
        settled is not None
        and last_run is not None
        and last_run <= job.now < settled.due
        and settled.inputs == inputs_digest(job)
        and stamp_of(job.home.site) == job.store.get(SITE_STAMP)
        and intact(job.home.site)
    )
