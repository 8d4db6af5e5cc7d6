from itertools import pairwise

from thetaboard.api.place import place


def assert_rising(workspace, steps):
    """On every benchmark of every board, the score or bound for one result never falls as that result rises."""
    boards = [workspace.board(method) for method in ("si-iq", "domain-weighted")]
    usable = [(board.method, each.id) for board in boards for each in board.benchmarks if not each.rated]
    assert usable
    shares = sorted({0.001, 0.005, 0.995, 0.999, *(step / steps for step in range(steps + 1))})
    placements = {key: [place(workspace, {key: share}) for share in shares] for key in {key for _, key in usable}}
    for method, key in usable:
        shown = [
            each.bounded[method].limit if method in each.bounded else each.scored[method].score
            for each in placements[key]
        ]
        assert all(low <= high + 1e-6 for low, high in pairwise(shown)), (method, key, shown)
        assert shown[0] < shown[-1]
        assert placements[key][0].bounded[method].at_most is not None
