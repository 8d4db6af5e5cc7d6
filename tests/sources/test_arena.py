import io
import math

import polars as pl
import pytest

from tests.sources.mirrors import codes, failures

URL = "https://huggingface.co/datasets/lmarena-ai/leaderboard-dataset/resolve/main/{}/latest-00000-of-00001.parquet"


def row(name="Wren", category="overall", day="2026-10-01", rating=1400.0, variance=25.0):
    keys = ("model_name", "category", "leaderboard_publish_date", "rating", "variance")
    return dict(zip(keys, (name, category, day, rating, variance), strict=True))


def parquet(*rows):
    data = io.BytesIO()
    pl.DataFrame(rows).write_parquet(data)
    return data.getvalue()


def read(mirror, *text):
    mirror.put(URL.format("text_style_control"), parquet(*text))
    mirror.put(URL.format("webdev"), parquet(row(), row(category="webdev")))
    return mirror.read("arena")


def test_each_board_is_one_category_at_its_own_newest_date(mirror):
    old = "2026-09-01"
    snapshot = read(mirror, row(), row("Retired", day=old), row(category="non_english", day=old), row(category="math"))
    assert snapshot.rows == {"arena-text": 1, "arena-webdev": 1, "arena-multilingual": 1}


def test_a_rating_has_the_root_of_its_variance_as_error_and_a_repeated_name_keeps_both_rows(mirror):
    first, second, _ = read(mirror, row(), row(rating=1350.0, variance=math.nan)).runs
    assert [(first.score, first.stderr), (second.score, second.stderr)] == [(1400, 5), (1350, None)]
    assert second.row["variance"] is None


@pytest.mark.parametrize(
    ("bad", "code"),
    [({"rating": math.nan}, "no-number"), ({"rating": 0.61}, "out-of-range"), ({"day": "soon"}, "bad-row")],
)
def test_an_unreadable_row_costs_only_itself(mirror, bad, code):
    snapshot = read(mirror, row(), row("Lark", **bad))
    assert ([run.name for run in snapshot.runs], snapshot.rows["arena-text"]) == (["Wren", "Wren"], 2)
    assert f"source-{code}" in codes(snapshot)


def test_a_board_that_is_gone_is_reported_and_absent(mirror):
    snapshot = read(mirror, row(category="creative_writing"))
    assert (list(snapshot.rows), snapshot.failed) == (["arena-webdev", "arena-writing"], {})
    assert "Arena Text cannot be found at its address." in map(str, snapshot.notices)


@pytest.mark.parametrize("vision", [b"", b"<html>", parquet(row())[:-9], parquet(row(rating=math.nan))], ids=range(4))
def test_an_unreadable_file_costs_only_its_boards(mirror, vision):
    mirror.put(URL.format("vision_style_control"), vision)
    snapshot = read(mirror, row(), row(category="creative_writing"), row(category="non_english"))
    assert (len(snapshot.rows), list(failures(snapshot))) == (4, ["arena-vision"])
