"""Patch, minor and major versions."""

from datetime import timedelta

import pytest

from tests.guards.worlds import MODELS, NEXT_MONTH, START, World
from thetaboard.values.reasons import ThetaboardError


def test_each_kind_of_version_resets_the_smaller_numbers(world):
    world.matches["m01"] = None
    world.decide().at(NEXT_MONTH).matches.clear()
    releases = world.decide().major_version().state.index.releases
    assert [each.version for each in releases] == ["1.0.0", "1.0.1", "1.1.0", "1.1.1", "2.0.0"]
    assert [each.by for each in world.logged("release-major")] == ["operator"]


def test_a_patch_keeps_the_parameters_and_the_monthly_date(world):
    before = world.calibration
    world.matches |= {"m01": None, "m03": None}
    assert (world.decide().version, world.calibration, world.due()) == ("1.0.1", before, NEXT_MONTH)


@pytest.mark.parametrize(("benchmark", "version"), [("math", "1.0.1"), ("essay", "1.0.0")])
def test_an_input_read_otherwise_from_the_same_snapshot_is_a_patch(world, benchmark, version):
    world.listed[benchmark]["m20"] += 0.03
    assert world.after(hours=1).after(hours=1).version == version


def test_a_sources_own_change_is_no_version(world):
    world.shift("math", ["m20"], 0.03)
    assert world.after(hours=1).version == "1.0.0"


@pytest.mark.parametrize(("days", "chosen_again"), [(364, False), (365, True)])
def test_a_major_version_chooses_the_reference_group_at_most_once_a_year(days, chosen_again):
    world = World()
    world.matches["m00"] = None
    world.at(START).matches.clear()
    world.at(START + timedelta(days=days)).major_version()
    assert ("m00" in world.calibration.scale.reference) == chosen_again


def test_a_reference_group_that_cannot_be_fitted_is_chosen_again_sooner(world):
    world.matches["m00"] = None
    assert world.major_version().calibration.scale.reference == tuple(MODELS[2::2])


def test_a_major_version_leaves_unconfirmed_values_waiting(world):
    world.shift("math", MODELS, 0.04)
    world.shift("code", ["m20"], 0.15)
    world.after(hours=1).major_version()
    assert (world.frozen().keys(), world.held().keys()) == ({"math"}, {("code", "m20")})


def test_there_is_no_major_version_before_the_first():
    with pytest.raises(ThetaboardError, match="has not been calibrated"):
        World().major_version()
