import subprocess
import sys

import pytest
from msgspec.structs import replace

from thetaboard.methods.results import fraction
from thetaboard.methods.rules import DOMAIN_WEIGHTED, PUBLISHED_REFERENCE
from thetaboard.values.reasons import ThetaboardError


def test_the_reference_names_are_the_published_ones(shared):
    page = (shared / "methods" / "si-iq.zh.txt").read_text(encoding="utf-8")
    (line,) = [line for line in page.splitlines() if line.startswith(PUBLISHED_REFERENCE[0])]
    assert sorted(line.split(", ")) == sorted(PUBLISHED_REFERENCE)
    assert len(PUBLISHED_REFERENCE) == 44


def test_weights_are_normalised():
    assert replace(DOMAIN_WEIGHTED, weights={"a": 3, "b": 1, "c": 0}).shares() == {"a": 0.75, "b": 0.25, "c": 0}


@pytest.mark.parametrize("weights", [{}, {"a": 0}, {"a": 2, "b": -1}, {"a": float("nan")}, {"a": float("inf")}])
def test_impossible_weights_are_refused(weights):
    with pytest.raises(ThetaboardError, match="weights"):
        replace(DOMAIN_WEIGHTED, weights=weights).shares()


@pytest.mark.parametrize(("rating", "expected"), [(1400, 0.5), (1800, 10 / 11), (1000, 1 / 11), (-1e9, 0), (1e9, 1)])
def test_400_rating_points_are_odds_of_ten_to_one(rating, expected):
    assert fraction(rating, 1400) == pytest.approx(expected)


def test_the_registry_does_not_load_numpy():
    modules = ("rules", "results", "registry")
    imports = ", ".join(f"thetaboard.methods.{module}" for module in modules)
    assert (
        subprocess.run([sys.executable, "-c", f"import sys, {imports}; exit('numpy' in sys.modules)"]).returncode == 0
    )
