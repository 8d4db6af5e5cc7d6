"""Each model's SI-IQ inputs over time, stored as changes and scored again with today's parameters."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import date

from thetaboard.guards.calibration import SI_IQ
from thetaboard.identity.resolver import Resolver
from thetaboard.methods.si_iq.board import estimate_all
from thetaboard.record.database import Database
from thetaboard.update.boards import Scored
from thetaboard.values.publication import HistoryPoint

DRIFT, RATING_DRIFT = 0.01, 7
"""One point, as a fraction and in rating. Smaller moves happen daily, and make one point of history a month."""

Changes = dict[str, tuple[float, str] | None]
"""By benchmark, a score and the source's name for the model, or None for a result that was removed."""


def record_history(database: Database, scored: Scored) -> None:
    stored, drifted = _read(database)
    current: dict[str, Changes] = defaultdict(dict)
    for (benchmark, model), choice in scored.choices[SI_IQ.id].items():
        if choice.chosen:
            current[model][benchmark] = choice.chosen.score, choice.chosen.run.name
    in_use = scored.state.in_use

    def is_drift(benchmark: str, old: tuple[float, str] | None, new: tuple[float, str] | None) -> bool:
        limit = RATING_DRIFT if in_use[benchmark].definition.rated else DRIFT
        return old is not None and new is not None and abs(new[0] - old[0]) < limit

    today = scored.today.isoformat()
    for model in sorted(stored.keys() | current.keys()):
        days, now = stored[model], current[model]
        last = {key: entry for changes in days.values() for key, entry in changes.items() if key in in_use}
        if not (changes := {key: now.get(key) for key in last.keys() | now.keys() if last.get(key) != now.get(key)}):
            continue
        drift = all(is_drift(key, last.get(key), entry) for key, entry in changes.items())
        # Today's point takes in any that a wrong clock dated later, and this month's drift.
        merged = [day for day in days if day >= today or (drift and day == drifted.get(model) and day[:7] == today[:7])]
        changes = {key: entry for day in merged for key, entry in days[day].items()} | changes
        drift = drift and all(day == drifted.get(model) for day in merged)
        database.execute_many("DELETE FROM history WHERE (model, day) = (?, ?)", ((model, day) for day in merged))
        rows = ((model, today, key, *(entry or (None, None)), drift) for key, entry in changes.items())
        database.execute_many("INSERT INTO history VALUES (?, ?, ?, ?, ?, ?)", rows)


def history(database: Database, scored: Scored, resolver: Resolver) -> dict[str, tuple[HistoryPoint, ...]]:
    if scored.state.index is None:
        return {}
    calibration, in_use = scored.state.index.calibration, scored.state.in_use
    sources = {key: in_use[key].definition.source for key in calibration.benchmarks if key in in_use}
    stored, _ = _read(database)
    inputs = [(model, *point) for model, days in stored.items() for point in _replay(model, days, sources, resolver)]
    points = defaultdict(list)
    for (model, day, results), found in zip(
        inputs, estimate_all(calibration, [each[2] for each in inputs]), strict=True
    ):
        if found:
            points[model].append(
                HistoryPoint(day=day, results=results, score=found.score, low=found.low, high=found.high)
            )
    return {model: tuple(of_model) for model, of_model in points.items()}


def _read(database: Database) -> tuple[dict[str, dict[str, Changes]], dict[str, str | None]]:
    """The changes by model and day; and each model's last day, if that was only drift."""
    changes: dict[str, dict[str, Changes]] = defaultdict(lambda: defaultdict(dict))
    drifted = {}
    for model, day, benchmark, score, name, drift in database.execute("SELECT * FROM history ORDER BY model, day"):
        changes[model][day][benchmark] = None if score is None else (score, name)
        drifted[model] = day if drift else None
    return changes, drifted


def _replay(
    model: str, days: Mapping[str, Changes], sources: Mapping[str, str], resolver: Resolver
) -> Iterator[tuple[date, dict[str, float]]]:
    """The days on which the model's inputs changed. A name that matches otherwise today never was this model's."""
    results: dict[str, float] = {}
    for day, changes in days.items():
        before, results = results, dict(results)
        for benchmark, entry in changes.items():
            if entry and benchmark in sources and resolver.resolve(entry[1], sources[benchmark]).model == model:
                results[benchmark] = entry[0]
            else:
                results.pop(benchmark, None)
        if results != before:
            yield date.fromisoformat(day), dict(sorted(results.items()))
