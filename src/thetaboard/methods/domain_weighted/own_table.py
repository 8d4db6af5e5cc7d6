"""The domain-weighted method on a user's own table."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from msgspec.structs import replace

from thetaboard.methods.own_table import needed_variety, ranks_nobody
from thetaboard.methods.rules import DOMAIN_WEIGHTED, WeightedRules
from thetaboard.tables.names import listed
from thetaboard.values.reasons import Reason, reason
from thetaboard.values.tables import Table

if TYPE_CHECKING:
    from thetaboard.tables.reader import OwnTable

RENAMED_DOMAINS = {"math": "research", "reasoning": "research", "agentic": "professional"}
"""SI-IQ's domains that go by another name on the domain-weighted board."""


def adapted(own: OwnTable) -> tuple[Table, WeightedRules, list[Reason]]:
    """The table in the domain-weighted method's domains, the rules that fit it, and how they depart from the usual."""
    notes: list[Reason] = []
    table = _in_weighted_domains(own.table, notes)
    counts = Counter(result.benchmark for result in table.results)
    rulers = [each for each in table.benchmarks.values() if counts[each.id] >= DOMAIN_WEIGHTED.models_per_ruler]
    if not rulers:
        return table, DOMAIN_WEIGHTED, notes
    kinds = Counter(domain for domain, _ in sorted({(each.domain, each.family) for each in rulers}))
    rules = (
        _published_weights(own, kinds, notes)
        if kinds.keys() & DOMAIN_WEIGHTED.weights
        else _equal_weights(kinds, notes)
    )
    rules = replace(rules, evaluators=needed_variety(own, "evaluator", rulers, DOMAIN_WEIGHTED.evaluators, notes))
    if undated := sum(model.released is None for model in table.models.values()):
        notes.append(reason("table-undated", "Models with no release date ({count}) count as current.", count=undated))
    return table, rules, notes


def _in_weighted_domains(table: Table, notes: list[Reason]) -> Table:
    present = {benchmark.domain for benchmark in table.benchmarks.values()}
    if renamed := [f"{old} → {new}" for old, new in RENAMED_DOMAINS.items() if old in present]:
        notes.append(reason("table-domains-mapped", "Domains were mapped: {domains}.", domains=", ".join(renamed)))
    benchmarks = {
        key: replace(each, domain=RENAMED_DOMAINS.get(each.domain, each.domain))
        for key, each in table.benchmarks.items()
    }
    return replace(table, benchmarks=benchmarks)


def _published_weights(own: OwnTable, kinds: Counter[str], notes: list[Reason]) -> WeightedRules:
    usual = DOMAIN_WEIGHTED
    if others := [domain for domain in kinds if domain not in usual.weights]:
        notes.append(
            reason(
                "table-domains-unweighted",
                "These domains have no weight, and count only towards a model's overall level: {domains}.",
                domains=listed(others),
            )
        )
    if absent := [domain for domain in usual.weights if domain not in kinds]:
        notes.append(
            reason(
                "table-domains-absent",
                "These domains have no calibrated benchmark, and take a model's overall level: {domains}.",
                domains=listed(absent),
            )
        )
    needed = {domain: min(count, kinds[domain]) for domain, count in usual.kinds.items()}
    if needed == usual.kinds:
        return usual
    if "domain" not in own.unstated:
        notes.append(ranks_nobody("domain"))
        return usual
    notes.append(_kinds_needed(needed))
    return replace(usual, kinds=needed)


def _equal_weights(kinds: Counter[str], notes: list[Reason]) -> WeightedRules:
    """A rank needs as many kinds as the usual board needs results to list a model, shared among the domains."""
    share = -(-DOMAIN_WEIGHTED.results_to_list // len(kinds))
    needed = {domain: min(share, count) for domain, count in kinds.items()}
    notes.append(
        reason(
            "table-equal-weights",
            "The table has none of the five weighted domains, so its own weigh equally: {domains}.",
            domains=listed(kinds),
        )
    )
    notes.append(_kinds_needed(needed))
    return replace(DOMAIN_WEIGHTED, weights=dict.fromkeys(kinds, 1.0), kinds=needed)


def _kinds_needed(needed: dict[str, int]) -> Reason:
    kinds = listed(f"{domain} {count}" for domain, count in needed.items())
    return reason(
        "table-waived-kinds",
        "The table lacks the kinds of evaluation that a rank usually needs, so these are enough: {kinds}.",
        kinds=kinds,
    )
