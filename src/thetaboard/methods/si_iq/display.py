"""What is particular to SI-IQ in the terminal, on the site and in the data files."""

from collections.abc import Sequence

from thetaboard.methods.display import STEEP, Display, Reach
from thetaboard.methods.rules import SI_IQ
from thetaboard.values.boards import SiIqBenchmark, SiIqBoard, SiIqModel, SiIqScale
from thetaboard.values.numbers import fixed, percent, plus, whole
from thetaboard.values.reasons import reason
from thetaboard.values.reports import Calculation, Part

ITEMS_MARKS = {"defined": "", "effective": "≈", "assumed": "*"}


class SiIqDisplay(Display):
    decimals = 0
    score_heading = "SI-IQ"
    caveat = "(not a human IQ)"
    part_heading = "Weight"
    csv_columns = ("low", "high", "rank_best", "rank_worst")

    def parts(self, board: SiIqBoard, model: SiIqModel) -> dict[str, Part]:
        """Each result's share of the score, the heaviest first."""
        alphas = {line.id: line.alpha for line in board.benchmarks}
        shares = {each.benchmark: each.weight * alphas[each.benchmark] ** 2 for each in model.results}
        heaviest_first = sorted(shares, key=lambda key: -shares[key])
        return {key: Part(percent(shares[key] / model.precision_sum, 0)) for key in heaviest_first}

    def calculation(self, board: SiIqBoard, model: SiIqModel) -> Calculation:
        assert board.calibration
        lines, rows = {line.id: line for line in board.benchmarks}, []
        for each in model.results:
            line = lines[each.benchmark]
            given = (each.score, each.logit, each.variance, line.alpha, line.beta, line.sigma2, each.weight)
            terms = (each.weight * line.alpha * (each.logit - line.beta), each.weight * line.alpha**2)
            rows.append((line.name, *(fixed(value, 4) for value in given + terms)))
        return Calculation(
            headings=("Benchmark", "s", "y", "v", "α", "β", "σ²", "w", "w·α·(y−β)", "w·α²"),
            rows=tuple(rows),
            total=("Sum", fixed(model.evidence_sum, 4), fixed(model.precision_sum, 4)),
            key=reason(
                "key-si-iq",
                "s is the score, y its chance-corrected logit and v the sampling variance of y. α, β and σ² are the "
                "benchmark’s frozen parameters, and w is the weight.",
            ),
            steps=_steps(model, board.calibration),
        )

    def parameters(self, benchmark: SiIqBenchmark) -> dict[str, str]:
        items = f"{ITEMS_MARKS[benchmark.items_origin]}{benchmark.items}"
        limits = f"{percent(benchmark.chance)} / {percent(benchmark.ceiling)}"
        return {"item_count": items, "limits": limits, **super().parameters(benchmark)}

    def reach(self, board: SiIqBoard, benchmark: SiIqBenchmark) -> Reach:
        abilities = ((logit - benchmark.beta) / benchmark.alpha for logit in (-STEEP, 0, STEEP))
        return Reach(*(SI_IQ.centre + SI_IQ.spread * ability for ability in abilities))

    def curve(self, board: SiIqBoard, benchmark: SiIqBenchmark, logits: Sequence[float]) -> list[float]:
        import numpy as np

        from thetaboard.methods.cells import cells_of
        from thetaboard.methods.si_iq.transform import scores_at

        cells = cells_of([{benchmark.id: 0.0}] * len(logits), {benchmark.id: None})
        return list(scores_at(np.array(logits), cells, [benchmark]))


def _steps(model: SiIqModel, scale: SiIqScale) -> tuple[str, ...]:
    denominator = SI_IQ.pull + model.precision_sum
    total, raw, unit = fixed(denominator, 4), fixed(model.evidence_sum / denominator, 4), fixed(scale.scale, 6)
    ability = fixed((model.score - SI_IQ.centre) / SI_IQ.spread, 4)
    error = fixed((model.high - model.score) / SI_IQ.spread / SI_IQ.z90, 4)
    score, spread = fixed(model.score, 2), whole(SI_IQ.spread)
    return (
        f"D     = {SI_IQ.pull} + {fixed(model.precision_sum, 4)} = {total}",
        f"θ₀    = {fixed(model.evidence_sum, 4)} / {total} = {raw}",
        f"θ     = ({raw} {plus(-scale.shift, 6)}) / {unit} = {ability}",
        f"SE    = {fixed(scale.kappa, 4)} × √{fixed(model.variance_sum, 4)} / {total} / {unit} = {error}",
        f"SI-IQ = {whole(SI_IQ.centre)} + {spread} × {ability} = {score} → {whole(model.score)}",
        f"90%   = {score} ± {spread} × {SI_IQ.z90} × {error} = {fixed(model.low)} … {fixed(model.high)}",
    )
