"""One model on every board, and two models side by side."""

from collections.abc import Collection, Iterable, Mapping
from typing import cast

from msgspec.structs import asdict

from thetaboard.identity.lookup import find_model
from thetaboard.methods import comparison
from thetaboard.values.boards import Board, SiIqBoard, WeightedBoard
from thetaboard.values.publication import Evidence
from thetaboard.values.reports import Profile, RunSummary, SideBySide
from thetaboard.values.sources import Price
from thetaboard.values.status import StaleStatus
from thetaboard.values.tables import Model


def profile(
    text: str,
    boards: Mapping[str, Board],
    models: Mapping[str, Model],
    prices: Mapping[str, tuple[Price, ...]],
    evidence: Iterable[Evidence],
    stale: Collection[StaleStatus] = (),
) -> Profile:
    """The model that `text` names. Other models' evidence is passed over."""
    model = find_model(models, text)
    runs = tuple(_summary(row) for row in evidence if row.model == model.slug)
    si_iq, weighted = cast(SiIqBoard, boards["si-iq"]), cast(WeightedBoard, boards["domain-weighted"])
    return Profile(
        **asdict(model),
        method_version=si_iq.method_version,
        simulated=si_iq.simulated,
        calibration=si_iq.calibration,
        si_iq=next((each for each in si_iq.models if each.slug == model.slug), None),
        domain_weighted=next((each for each in weighted.models if each.slug == model.slug), None),
        prices=prices.get(model.slug, ()),
        runs=runs,
        stale=tuple(each for each in stale if any(run.benchmark == each.benchmark for run in runs)),
    )


def compare(
    a: str,
    b: str,
    boards: Mapping[str, Board],
    models: Mapping[str, Model],
    prices: Mapping[str, tuple[Price, ...]],
    evidence: Iterable[Evidence],
    stale: Collection[StaleStatus] = (),
) -> SideBySide:
    evidence = tuple(evidence)
    first, second = (profile(text, boards, models, prices, evidence, stale) for text in (a, b))
    if not (first.si_iq and second.si_iq):
        return SideBySide(a=first, b=second)
    fields = asdict(comparison.compare(cast(SiIqBoard, boards["si-iq"]), first.slug, second.slug))
    fields.update(a=first, b=second)
    return SideBySide(**fields)


def _summary(row: Evidence) -> RunSummary:
    return RunSummary(
        benchmark=row.run.benchmark,
        name=row.run.name,
        score=row.run.score,
        setting=row.setting,
        seen=row.seen,
        url=row.run.origin.url,
        counts_for=row.counts_for,
        reasons=(row.withheld,) if row.withheld else tuple(row.passed_over.values()),
    )
