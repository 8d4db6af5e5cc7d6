import pytest
from msgspec.structs import replace

from benchmarks.reread_trial import real_claims
from tests.reread.claims import LAYOUT, claim, with_run
from thetaboard.reread import Rereading, reread
from thetaboard.values.sources import Origin


def fault(claimed):
    (reading,) = reread([claimed], None, {})
    return reading.rejected and reading.rejected.code


def test_a_reading_records_what_checked_it():
    assert reread([claim()], None, {}) == [Rereading(("deterministic",), None)]


@pytest.mark.parametrize("cell", ["61.5", 61.5, " 61.5 % ", "61,5", "６１.５％", "6.15e1"])
def test_a_number_is_read_as_sources_write_it(cell):
    assert fault(claim(cells={"acc": cell})) is None


@pytest.mark.parametrize("cell", ["", None, "N/A", "nan", "61.5 or so", True, ["61.5"]])
def test_a_row_without_the_number_is_rejected(cell):
    assert fault(claim(cells={"acc": cell})) == "reread-no-number"


@pytest.mark.parametrize("score", [0.61501, 61.5, 0.00615, float("nan")])
def test_another_number_is_rejected(score):
    assert fault(claim(score=score)) == "reread-number"


def test_a_mean_skips_blanks_but_not_zeros():
    layout = replace(LAYOUT, score=("a", "b", "c", "absent"))
    assert fault(claim(score=0.3, layout=layout, cells={"a": "60", "b": "n/a", "c": "0"})) is None


def test_a_count_is_divided_by_its_total():
    layout = replace(LAYOUT, score=("right",), out_of=("right", "wrong"), unit="fraction")
    assert fault(claim(score=0.75, layout=layout, cells={"right": 3, "wrong": 1})) is None
    assert fault(claim(score=0.0, layout=layout, cells={"right": 0, "wrong": 0})) == "reread-no-number"


@pytest.mark.parametrize("cells", [{"v1": {"2": 61.5}}, {"v1.2": 61.5, "v1": {"2": 9}}])
def test_a_dotted_column_is_a_header_or_else_a_path(cells):
    assert fault(claim(layout=replace(LAYOUT, score=("v1.2",)), cells=cells)) is None


def test_another_rows_name_is_rejected():
    assert fault(claim(cells={"model": "tern-2-mini"})) == "reread-name"


@pytest.mark.parametrize(
    "wrong",
    [
        claim(cells={"suite": "tax"}),
        with_run(claim(), benchmark="tax"),
        with_run(claim(), source="other"),
        with_run(claim(), origin=Origin("other.csv", "", "")),
    ],
)
def test_another_benchmarks_row_is_rejected(wrong):
    assert fault(wrong) == "reread-benchmark"


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("acme/tern-2-5-mini-20260301@reasoning=high", "Tern 2.5 Mini"),
        ("Mini Tern v2p5 (Thinking 16K, 03-2026)", "Tern 2.5 Mini (Mar 2026)"),
        ("tern-large-2603", "Tern Large 3"),
        ("Tern 26.03", "Tern"),
        ("Acme-Tern-Pro-v1:0 (FC)", "Acme Tern Pro"),
        ("tern3-30b-a3b-instruct:free", "Tern 3 30B"),
        ("tern-r-plus", "Tern R+"),
        ("Opus 9", "Acme Opus 9.0"),
        ("abroad-tern-2", "Home Tern 2"),
    ],
)
def test_spelling_does_not_contradict_a_match(name, model):
    assert fault(claim(name, model)) is None


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("tern-2-mini", "Tern 2"),
        ("tern-2", "Tern 2 Pro"),
        ("tern-2_promax", "Tern 2"),
        ("tern-2-vl-8b", "Tern 2 8B"),
        ("tern-2.1", "Tern 2"),
        ("tern-2-8b", "Tern 2 70B"),
        ("tern-2-dawn", "Tern 2 Dusk"),
        ("wren-2-pro", "Tern 2 Pro"),
        ("Tern R", "Tern R+"),
    ],
)
def test_another_product_version_or_size_does(name, model):
    assert fault(claim(name, model)) == "reread-identity"


def test_max_is_a_product_unless_it_is_the_setting():
    assert fault(claim("tern-2-max")) == "reread-identity"
    assert fault(claim("tern-2-max", setting="max")) is None


def test_a_listed_version_or_a_decision_explains_an_unlike_name():
    assert fault(claim("sea-bird-7")) == "reread-identity"
    assert fault(claim("sea-bird-7", versions=("acme/Sea-Bird-7_max",))) is None
    assert fault(claim("sea-bird-7", vouched=True)) is None
    assert fault(claim("sea-bird-7", vouched=True, score=0.5)) == "reread-number"


@pytest.mark.parametrize("mirror", ["earlier", "latest"])
def test_no_real_result_is_rejected(shared, mirror):
    readings = reread(real_claims(shared / "mirror" / mirror), None, {})
    assert len(readings) > 3000
    assert {reading.rejected.text for reading in readings if reading.rejected} == set()
