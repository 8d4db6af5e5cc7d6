"""The names that match no model yet, one entry for all spellings of a model."""

import shlex
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from thetaboard.identity.resolver import Resolver
from thetaboard.values.reports import WaitingName
from thetaboard.values.sources import Run, Snapshot


def waiting_runs(snapshots: Iterable[Snapshot], resolver: Resolver) -> list[list[Run]]:
    groups = defaultdict(list)
    for snapshot in snapshots:
        for run in snapshot.runs:
            if resolver.match(run).waiting and not run.excluded:
                groups[resolver.spelling_key(run.name, run.source)].append(run)
    return list(groups.values())


def waiting_names(snapshots: Collection[Snapshot], resolver: Resolver) -> tuple[WaitingName, ...]:
    """Those that would change the boards most come first."""
    scores = {
        definition.id: sorted(run.score for run in snapshot.runs if run.benchmark == definition.id)
        for snapshot in snapshots
        for definition in snapshot.definitions
        if definition.scored
    }
    names = (_waiting(runs, scores, resolver) for runs in waiting_runs(snapshots, resolver))
    return tuple(sorted(names, key=lambda waiting: (-waiting.impact, waiting.name)))


def _waiting(runs: list[Run], scores: Mapping[str, list[float]], resolver: Resolver) -> WaitingName:
    plainest = min(runs, key=lambda run: (len(run.name), run.name))
    best = {run.benchmark: run.score for run in sorted(runs, key=lambda run: run.score) if run.benchmark in scores}
    return WaitingName(
        name=plainest.name,
        spellings=tuple(sorted({run.name for run in runs})),
        sources=tuple(sorted({run.source for run in runs})),
        benchmarks=len(best),
        impact=sum(0.5 + bisect_left(scores[key], score) / len(scores[key]) for key, score in best.items()),
        why=resolver.match(plainest).why,
        suggestions=resolver.suggest(plainest.name, plainest.source),
        command=f"thetaboard review confirm -- {shlex.quote(plainest.name)} MODEL",
    )
