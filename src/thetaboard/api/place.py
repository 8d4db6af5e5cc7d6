"""Places a private model on a workspace's boards."""

from typing import Any, cast

from thetaboard.api.stored import StoredWorkspace
from thetaboard.identity.slugs import slugs_for
from thetaboard.methods.registry import configured
from thetaboard.placement.benchmarks import Benchmarks
from thetaboard.placement.choices import Choices
from thetaboard.placement.inputs import Input, gather
from thetaboard.placement.outcome import Placement
from thetaboard.placement.position import forecasts, neighbours, next_benchmarks, unread_answers
from thetaboard.tables.options import Options
from thetaboard.values.boards import BoardModel, Bounded, SiIqBoard, SiIqModel, WeightedModel
from thetaboard.values.tables import Model

UNNAMED = "Your model"


def place(
    workspace: StoredWorkspace,
    *inputs: Input,
    name: str | None = None,
    model: str | None = None,
    same_model: bool = False,
    answer_filter: str | None = None,
    **reading: Any,
) -> Placement:
    """Scores self-reported results with the boards' frozen parameters. The workspace is only read.

    An input is `"gpqa-diamond=71%"`, a dict of scores by benchmark, a data frame, or the path of a table, a harness's
    result file or a folder of them. `name` is only a label; `model` picks one model if the inputs hold several.
    """
    methods = configured({})
    boards = {key: workspace.board(key) for key in methods}
    benchmarks = Benchmarks(boards.values())
    choices = Choices(model=model, same_model=same_model, answer_filter=answer_filter, reading=Options(**reading))
    given = gather(inputs, benchmarks, choices)
    public, scores = workspace.table(), {result.benchmark: result.score for result in given.results}
    name = name or given.name() or UNNAMED
    own = Model(slug=slugs_for([name], public.models)[name], name=name)
    placed = {key: method.place(boards[key], own, scores) for key, method in methods.items()}
    scored = {key: each for key, each in placed.items() if isinstance(each, BoardModel)}
    # Where several methods find one result odd, the first is quoted.
    judges = reversed(methods) if len(scores) > 1 else ()
    odd = {each.odd: each for key in judges for each in methods[key].disagreements(boards[key], scores)}
    expected = forecasts(public, own, scores)
    return Placement(
        name=name,
        simulated=any(board.simulated for board in boards.values()),
        results=tuple(given.results),
        left_out=tuple(given.left_out),
        scored=scored,
        bounded={key: each for key, each in placed.items() if isinstance(each, Bounded)},
        neighbours={
            key: neighbours(board, scored[key].score) if key in scored else () for key, board in boards.items()
        },
        si_iq=cast(SiIqModel | None, scored.get("si-iq")),
        domain_weighted=cast(WeightedModel | None, scored.get("domain-weighted")),
        disagreements=tuple(odd.values()),
        warnings=tuple(unread_answers(public, scores)),
        forecasts=expected,
        next_benchmarks=next_benchmarks(cast(SiIqBoard, boards["si-iq"]), scores, expected),
        benchmark_names={
            key: f"{each.name} (win rate)" if each.rated else each.name
            for key, each in (public.benchmarks | benchmarks.calibrated).items()
        },
        assumptions=tuple(given.notes),
    )
