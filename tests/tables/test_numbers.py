import pytest

from thetaboard.tables.numbers import fraction_of, is_blank, parse_count, parse_number


@pytest.mark.parametrize("text", ["71.5", "71,5", "71.5%", "71,5\u00a0%", "７１．５％", "7.15E+01", "+71.50"])
def test_spellings_of_one_number_agree(text):
    assert parse_number(text) == 71.5


@pytest.mark.parametrize("text", ["", "inf", "nan", "1e999", "1_0", "about 5", "1,234.5", "5%%", "0.5*", "7¹"])
def test_other_text_is_no_number(text):
    with pytest.raises(ValueError, match="not a number"):
        parse_number(text)


@pytest.mark.parametrize("text", ["1319", "1,319", "1.319", "1 319", "1319.0"])
def test_counts_may_have_thousands_marks(text):
    assert parse_count(text) == 1319


def test_dashes_and_words_for_nothing_are_blank_but_zero_is_not():
    assert all(map(is_blank, ["", "-", "—", "--", "N/A", "NaN", "#N/A"]))
    assert not any(map(is_blank, ["0", "-1", "#DIV/0!"]))


def test_a_percentage_gives_exactly_the_float_of_its_fraction():
    assert all(fraction_of(float(f"{n // 10}.{n % 10}")) == float(f"0.{n:03}") for n in range(1000))
