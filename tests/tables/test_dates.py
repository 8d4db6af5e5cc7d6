from datetime import date

import pytest

from thetaboard.tables.facts import day_comes_first, lacks_day, parse_date


def parsed(*column):
    return [parse_date(text, day_comes_first(column)) for text in column]


@pytest.mark.parametrize(
    "text",
    [
        *("2025-01-31", "2025/1/31", "20250131", "2025-01-31T23:30:00-05:00", "2025-01-31 00:00:00", "2025年1月31日"),
        *("31.01.2025", "31/01/2025", "1/31/25", "31 Jan 2025", "January 31st, 2025", "31-Jan-25", "45688"),
    ],
)
def test_spellings_of_one_day_agree(text):
    assert parsed(text) == [date(2025, 1, 31)]
    assert not lacks_day(text)


def test_the_rest_of_the_column_settles_the_order_of_day_and_month():
    assert parsed("03/04/2025", "13/04/2025")[0] == date(2025, 4, 3)
    assert parsed("03/04/2025", "04/13/2025")[0] == date(2025, 3, 4)


@pytest.mark.parametrize("column", [["03/04/2025"], ["03/04/2025", "13/04/2025", "04/13/2025"]])
def test_an_unsettled_order_is_never_guessed(column):
    with pytest.raises(ValueError, match="order of day and month"):
        parsed(*column)


def test_a_month_or_year_alone_is_a_rough_date():
    assert parsed("2024-09", "Sep 2024", "2025") == [date(2024, 9, 1), date(2024, 9, 1), date(2025, 7, 1)]
    assert all(map(lacks_day, ["2024-09", "Sep 2024", "2025"]))


@pytest.mark.parametrize("text", ["soon", "2025-02-30", "12", "March", "1738281600"])
def test_other_text_is_no_date(text):
    with pytest.raises(ValueError, match="not a date"):
        parsed(text)
