"""The end of every run, whether or not it built a site: commit, status.json, the webhook."""

from contextlib import suppress

import msgspec

from thetaboard.archive import log
from thetaboard.archive.published import STATUS
from thetaboard.folders import replace_file, whole_folder
from thetaboard.pipeline.job import Job, code_digest, digest
from thetaboard.pipeline.slots import INTAKES, NAMES, RANKED
from thetaboard.values.reports import Outcome
from thetaboard.values.status import Decision, Status

WEBHOOK_SECONDS = 10


def inputs_digest(job: Job) -> str:
    """Everything but the time that a decision could depend on."""
    intakes = {key: (each.digest, each.recipe, each.failure) for key, each in job.store.get(INTAKES).items()}
    return digest(code_digest(), job.config, job.store.get(NAMES), intakes, [job.off(each) for each in job.readers])


def finish(job: Job, status: Status, alerts: list[Decision], rebuilt: bool) -> Outcome:
    job.store.put(STATUS, status)
    job.store.commit()
    site = whole_folder(job.home.site)
    if site.is_dir() and not rebuilt:
        replace_file(site / "status.json", msgspec.json.encode(status))
    _send_alerts(job)
    fields = msgspec.structs.asdict(status)
    return Outcome(**fields, rebuilt=rebuilt, ranked=job.store.get(RANKED), alerts=tuple(alerts))


def _send_alerts(job: Job) -> None:
    """An alert that the webhook does not take is sent again on the next run."""
    address = job.config.alerts.address()
    for line, alert in log.unsent(job.store).items():
        if address and not _post(address, alert):
            return
        log.mark_sent(job.store, line)


def _post(address: str, alert: Decision) -> bool:
    import httpx2

    # Slack reads <...> as a mention or a link.
    text = f"thetaboard: {alert.subject}: {alert.reason}".replace("<", "&lt;").replace(">", "&gt;")
    with suppress(httpx2.HTTPError, httpx2.InvalidURL):
        body = {"text": text, **msgspec.to_builtins(alert)}
        return httpx2.post(address, json=body, timeout=WEBHOOK_SECONDS).is_success
    return False
