"""The documents that carry an update's state to the next."""

from datetime import datetime

from msgspec import Struct

from thetaboard.archive.store import Slot
from thetaboard.values.matches import NameDecision
from thetaboard.values.reasons import Reason
from thetaboard.values.sources import Snapshot, Terms, Version


class Intake(Struct, frozen=True, kw_only=True):
    """How a source is doing. All but the failure describes its last good snapshot."""

    digest: str | None = None
    recipe: str | None = None
    """The code and the settings that parsed it."""
    terms: Terms | None = None
    checked: datetime | None = None
    changed: datetime | None = None
    runs: int = 0
    notices: tuple[Reason, ...] = ()
    failure: Reason | None = None
    failing_since: datetime | None = None
    shrunk: bool = False


class Names(Struct, frozen=True):
    """The operator's decisions on names."""

    decisions: tuple[NameDecision, ...] = ()
    added: tuple[Version, ...] = ()


class Settled(Struct, frozen=True):
    """Until `due`, an update with the same inputs has nothing to decide."""

    inputs: str
    due: datetime


INTAKES = Slot[dict[str, Intake]]("intakes", dict[str, Intake], {})
NAMES = Slot[Names]("names", Names, Names())
SETTLED = Slot[Settled | None]("settled", Settled | None, None)
SITE_STAMP = Slot[str | None]("site-stamp", str, None)
RANKED = Slot[dict[str, int]]("ranked", dict[str, int], {})


def good_snapshot(source: str) -> Slot[Snapshot]:
    return Slot(f"snapshot/{source}", Snapshot, Snapshot())
