import re

import pytest
from msgspec.structs import replace

from benchmarks.names import faults, read_catalogue, rows
from thetaboard.identity.catalogue import build_catalogue
from thetaboard.identity.resolver import Resolver
from thetaboard.identity.vocabulary import ALIASES


@pytest.fixture
def catalogue(shared):
    return read_catalogue(shared / "upstream/epoch/2026-11-04/benchmark_data/model_metadata.csv")


@pytest.mark.parametrize("aliases", [True, False])
def test_no_labelled_name_is_matched_wrongly_and_few_are_missed(shared, catalogue, aliases):
    cases = rows(shared / "names/cases.csv")
    found = faults(catalogue, cases, aliases)
    assert found["wrong model"] == found["wrong setting"] == []
    assert len(found["missed"]) <= 0.05 * sum(bool(case["model"]) for case in cases)


def test_each_listed_version_is_its_own_group_or_a_stated_exception(catalogue):
    resolver = Resolver(catalogue)
    matches = [(slug, resolver.resolve(row.id, "epoch")) for slug, rows in catalogue.versions.items() for row in rows]
    exceptions = [match for slug, match in matches if match.model != slug]
    assert {(match.model, match.why.code) for match in exceptions} == {
        (None, "name-other-product"),
        (None, "name-quantised"),
        (None, "name-base"),
    }
    assert len(exceptions) < 0.05 * len(matches)


def test_every_alias_changes_what_the_rules_would_say(catalogue):
    aided, unaided = Resolver(catalogue), Resolver(catalogue, aliases=False)
    for alias in ALIASES:
        name = f"{alias.name} ({alias.setting})" if alias.setting else alias.name
        source = alias.sources[0] if alias.sources else "vals"
        assert aided.resolve(name, source).model != unaided.resolve(name, source).model, name


def test_arenas_respelling_loses_no_model(shared, catalogue):
    import polars

    resolver = Resolver(catalogue)

    def models(mirror):
        (file,) = (shared / "mirror" / mirror).glob("huggingface.co/**/main/text_style_control/*.parquet")
        return {resolver.resolve(name, "arena").model for name in polars.read_parquet(file)["model_name"]}

    august = models("earlier")
    assert len(august) > 200
    assert august <= models("latest")


def test_dating_every_group_changes_no_match(shared, catalogue):
    def dated(model):
        plain = model.released and model.released.year > 2022 and not re.search(r"\d{4}|\(", model.name)
        return f"{model.name} ({model.released:%b %Y})" if plain else model.name

    versions = [
        row if len(listed) == 1 and row.id == row.group else replace(row, group=dated(catalogue.models[slug]))
        for slug, listed in catalogue.versions.items()
        for row in listed
    ]
    before, after = Resolver(catalogue), Resolver(build_catalogue(versions, catalogue))
    for case in rows(shared / "names/cases.csv"):
        name = case["name"], case["source"]
        assert after.resolve(*name).model == before.resolve(*name).model, name
