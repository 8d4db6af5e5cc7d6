"""What holds for results on either board: win rates, and the bound that stands in place of a score."""

from math import log, sqrt

from thetaboard.verify.findings import Findings, Json

Bound = dict[str, float]
"""`at_most` or `at_least` with its value, or nothing if the results give a score."""

# A bound may rest on where a flat curve turns, which two searches find only so closely.
_BOUND_TOLERANCE = 0.01


def win_rate(rating: float, benchmark: Json) -> float:
    return float(1 / (1 + 10 ** ((benchmark["anchor"] - rating) / 400)))


def checked_scores(model: Json, benchmarks: dict[str, Json], findings: Findings) -> dict[str, float]:
    """A model's results as fractions, by benchmark."""
    results = findings.index(model["results"], "benchmark")
    findings.require(results, "it has no result")
    for key, result in results.items():
        findings.require(0 <= result["score"] <= 1, f"{key} score is not between 0 and 1")
        rated = benchmarks[key]["rated"]
        findings.compare(
            result, {"score": win_rate(result["rating"], benchmarks[key])} if rated else {"rating": None}, key
        )
    findings.counts.update(scores=1, results=len(results))
    return {key: result["score"] for key, result in results.items()}


def guessing_limit(benchmark: Json, results: int) -> float:
    chance: float = benchmark["chance"]
    return chance + sqrt(2 * log(2 * results) * chance * (1 - chance) / (benchmark["items"] or 100))


def listed_models(board: Json) -> list[Json]:
    """Those with a score, and then those with a bound."""
    return [*board["models"], *board.get("bounded", ())]


def check_bound(model: Json, bound: Bound, board: Json, findings: Findings) -> None:
    if "score" in model:
        # A board that was published before there were bounds has no such list.
        findings.require(not bound or "bounded" not in board, "its results give only a bound, but it has a score")
        return
    stated = {side: model[side] for side in ("at_most", "at_least") if model[side] is not None}
    agrees = stated.keys() == bound.keys() and all(abs(stated[side] - bound[side]) < _BOUND_TOLERANCE for side in bound)
    findings.require(bound and agrees, f"it has the bound {stated}, but should have {bound or 'a score'}")
    findings.require(model["reasons"], "it has a bound but no reason")
