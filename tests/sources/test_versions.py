"""Only a later version of the same test supersedes."""

from itertools import permutations
from pathlib import Path

import pytest
from msgspec.structs import replace

from thetaboard.sources import readers
from thetaboard.values.sources import supersedes

DECLARED = {definition.id: definition for each in readers({}, [], Path()) for definition in each.definitions}


def test_among_the_declared_benchmarks_only_later_versions_supersede():
    assert {(new.id, old.id) for new, old in permutations(DECLARED.values(), 2) if supersedes(new, old)} == {
        ("epoch-frontiermath-v2", "epoch-frontiermath-v1"),
        ("epoch-frontiermath-tier-4-v2", "epoch-frontiermath-tier-4-v1"),
        ("livebench-coding-20261106", "livebench-coding-20260625"),
        ("livebench-reasoning-20261106", "livebench-reasoning-20260625"),
        ("livebench-data-analysis-20261106", "livebench-data-analysis-20260625"),
        ("mercor-apex-agents-v1-1", "mercor-apex-agents-v1"),
        ("vals-code-migration-v1-1", "vals-code-migration-v1"),
        ("vals-emb-v1-1", "vals-emb-v1"),
        ("vals-finance-agent-v2-1", "vals-finance-agent-v2"),
        ("vals-harvey-legal-agent-v1-1", "vals-harvey-legal-agent-v1"),
    }


@pytest.mark.parametrize(
    ("old", "id", "version", "expected"),
    [
        ("vals-emb-v1-1", "vals-emb-v1-10", "1.10", True),
        ("vals-vibe-code-v1-1", "vals-vibe-code-v2", "2", True),
        ("vals-vibe-code-v1-1", "vals-vibe-code-1-100-v2", "2", False),
        ("vals-terminal-bench-v4", "vals-terminal-bench-v4", "4", False),
        ("vals-terminal-bench-v4", "vals-terminal-bench-v3", "3", False),
        ("livebench-coding-20261106", "livebench-coding-20270110", "20270110", True),
        ("livebench-coding-20260625", "livebench-coding-20260101", "20260101", False),
        ("livebench-language-20260625", "livebench-coding-20270110", "20270110", False),
        ("epoch-math-level-5", "epoch-math-level-6", "2", False),
    ],
)
def test_a_version_that_a_source_adds_is_ordered_by_its_number(old, id, version, expected):
    assert supersedes(replace(DECLARED[old], id=id, version=version), DECLARED[old]) is expected
