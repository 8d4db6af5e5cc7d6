"""The names that match no model yet, those that would change the boards most first."""

import shlex
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping

from thetaboard.identity.resolver import Resolver
from thetaboard.values.reports import WaitingName
from thetaboard.values.sources import Run, Snapshot


def waiting_runs(snapshots: Mapping[str, Snapshot], resolver: Resolver) -> dict[str, list[Run]]:
    by_name = defaultdict(list)
    for snapshot in snapshots.values():
        for run in snapshot.runs:
            if resolver.match(run).waiting and not run.excluded:
                by_name[run.name].append(run)
    return by_name


def waiting_names(snapshots: Mapping[str, Snapshot], resolver: Resolver) -> tuple[WaitingName, ...]:
    scores: dict[str, list[float]] = {}
    for snapshot in snapshots.values():
        for definition in (each for each in snapshot.definitions if each.scored):
            scores[definition.id] = sorted(run.score for run in snapshot.runs if run.benchmark == definition.id)
    names = (_waiting(name, runs, scores, resolver) for name, runs in waiting_runs(snapshots, resolver).items())
    return tuple(sorted(names, key=lambda waiting: (-waiting.impact, waiting.name)))


def _waiting(name: str, runs: list[Run], scores: dict[str, list[float]], resolver: Resolver) -> WaitingName:
    best = {run.benchmark: run.score for run in sorted(runs, key=lambda run: run.score) if run.benchmark in scores}
    return WaitingName(
        name=name,
        sources=tuple(sorted({run.source for run in runs})),
        benchmarks=len(best),
        impact=sum(0.5 + bisect_left(scores[key], score) / len(scores[key]) for key, score in best.items()),
        why=resolver.match(runs[0]).why,
        suggestions=resolver.suggest(name, runs[0].source),
        command=f"thetaboard review confirm -- {shlex.quote(name)} MODEL",
    )
