"""Setting up a site that may be made public, copying it out, and checking one."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from thetaboard import data
from thetaboard.folders import read_folder, replace_folder, whole_folder
from thetaboard.values.reasons import ThetaboardError
from thetaboard.verify.site import Verification, read_site, verify

if TYPE_CHECKING:
    from thetaboard.api.workspace import Workspace
    from thetaboard.pipeline.job import Job


def verify_site(folder: str | os.PathLike[str]) -> Verification:
    """Recomputes every published number from the site's own data files."""
    return verify(read_site(Path(folder)))


def write_config(workspace: Workspace, public: bool) -> Path:
    path = workspace.home.config
    if path.exists():
        raise ThetaboardError(f"{path} exists already. Edit it, or choose another folder with --workspace.")
    if public and workspace.home.database.exists():
        with workspace.writing() as job:
            _require_republishable(job)
    text = (data.FOLDER / "thetaboard.toml").read_text(encoding="utf-8")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text.replace("public = false", "public = true") if public else text, encoding="utf-8")
    return path


def publish(workspace: Workspace, folder: Path) -> None:
    if workspace.home.folder.resolve().is_relative_to(folder.resolve()):
        raise ThetaboardError(f"{folder} holds the workspace itself. Choose a folder of its own for the site.")
    workspace.board()
    with workspace.writing() as job:
        _require_republishable(job)
        site = read_folder(whole_folder(workspace.home.site))
    if problems := verify(site).problems:
        raise ThetaboardError(f"The site fails a check: {problems[0]}. Delete {workspace.home.site} and update again.")
    replace_folder(folder, site)


def _require_republishable(job: Job) -> None:
    """Data once read lives on in the log, the feed and the forecasts, so switching its source off is not enough."""
    from thetaboard.pipeline.slots import INTAKES

    held = {source: intake.terms for source, intake in job.store.get(INTAKES).items() if intake.digest}
    held |= {reader.source.id: reader.source.terms for reader in job.readers if reader.source.id in held}
    barred = sorted(source for source, terms in held.items() if not job.config.may_republish(source, terms))
    if barred:
        raise ThetaboardError(
            f"This workspace holds data that may not be republished without permission: {', '.join(barred)}.\n"
            "For a site that can be published, start a public workspace in a new folder:\n"
            "  thetaboard init --public --workspace NEW_FOLDER\n"
            "  thetaboard update --workspace NEW_FOLDER\n"
            f"If you have permission, record it under [permissions] in {job.home.config}."
        )
