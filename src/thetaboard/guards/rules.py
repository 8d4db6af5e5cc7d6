"""The guards' thresholds."""

from msgspec import Struct

from thetaboard import data


class _Section(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class HoldRules(_Section, frozen=True):
    jump: float
    outlier_deviations: float
    leader_margin_points: float
    leader_steadiness_points: float
    confirmation_hours: float
    confirmation_tolerance: float
    removal_hours: float
    alert_days: int


class ShrinkRules(_Section, frozen=True):
    lost_share: float
    new_normal_hours: float
    kept_share_tolerance: float
    size_tolerance: float


class RevisionRules(_Section, frozen=True):
    change: float
    results: int
    share: float
    alert_days: int


class RecalibrationRules(_Section, frozen=True):
    hour: int
    retry_days: float
    ranked_change: float
    rank_correlation: float
    median_shift_points: float
    reference_days: float


class PublicationRules(_Section, frozen=True):
    recovery_runs: int
    run_spacing_minutes: float
    move_points: float
    moved_models: int
    moved_share: float
    retired_share: float


class ImplausibleRules(_Section, frozen=True):
    deviations: float
    level_ratio: float
    rank_correlation: float
    date_days: int
    floor_expected: float
    slip_expected: float
    slip_deviations: float
    lowest_known: float
    known_models: int


class Rules(_Section, frozen=True):
    holds: HoldRules
    shrink: ShrinkRules
    revisions: RevisionRules
    recalibration: RecalibrationRules
    publication: PublicationRules
    implausible: ImplausibleRules


RULES = data.load("guards.toml", Rules)


def exceeds(value: float, threshold: float) -> bool:
    """In floating point, 0.8 - 0.7 is more than 0.1."""
    return value > threshold + 1e-9
