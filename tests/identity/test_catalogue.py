from datetime import date

import msgspec
import pytest

from tests.identity.catalogues import CATALOGUE, VERSIONS, version
from thetaboard.identity.catalogue import Catalogue, build_catalogue
from thetaboard.identity.resolver import Resolver


def names(catalogue):
    return {slug: model.name for slug, model in catalogue.models.items()}


def after(*lists):
    catalogue = None
    for versions in lists:
        catalogue = build_catalogue(versions, catalogue)
    return catalogue


def test_it_survives_storage_and_rebuilding():
    stored = msgspec.json.decode(msgspec.json.encode(CATALOGUE), type=Catalogue)
    assert build_catalogue(VERSIONS, stored) == stored == CATALOGUE


def test_empty_duplicate_and_placeholder_rows_make_no_models():
    rows = [version(""), version("test2"), version("a-1 ", "A 1"), version("a-1", "A 1"), version("", "B 1")]
    catalogue = after(rows)
    assert names(catalogue) == {"a-1": "A 1", "b-1": "B 1"}
    assert len(catalogue.versions["a-1"]) == 1
    assert Resolver(catalogue).resolve("b-1").model == "b-1"


def test_unlinked_settings_of_one_model_are_one_model():
    catalogue = after([version("owl-2_none"), version("owl-2")])
    assert names(catalogue) == {"owl-2": "owl-2"}
    assert Resolver(catalogue).resolve("owl-2_none", "epoch").setting == "none"


@pytest.mark.parametrize(
    ("name", "listed", "shown"),
    [
        ("A 1", "Google DeepMind,Google", "Google"),
        ("A 1", "Heron Labs,Some University", "Heron Labs"),
        ("glm-9-flash", None, "Z.ai"),
        ("A 1", None, None),
    ],
)
def test_a_developer_has_one_name(name, listed, shown):
    (model,) = after([version(name, developer=listed)]).models.values()
    assert model.developer == shown


def test_the_release_is_that_of_the_first_version_that_belongs():
    rows = [version("a-1-vl", "A 1", "2025-01-01"), version("a-1-0601", "A 1", "2026-06-01"), version("a-1", "A 1")]
    assert after(rows).models["a-1"].released == date(2026, 3, 10)


def test_a_slug_survives_a_respelling():
    assert names(after([version("a-1", "A 1")], [version("a-1", "A One (Mar 2026)")])) == {"a-1": "A One (Mar 2026)"}
    assert names(after([version("x", "Owl 2 Mini")], [version("y", "Owl2-mini")])) == {"owl-2-mini": "Owl2-mini"}


def test_a_slug_stays_with_the_model_when_its_name_passes_to_a_later_release():
    later = [version("a-1-final", "A 1"), version("a-1-0", "A 1 Preview")]
    catalogue = after([version("a-1-0", "A 1")], later)
    assert catalogue.models["a-1"].name == "A 1 Preview"
    assert len(catalogue.models) == 2
    assert build_catalogue(later, catalogue) == catalogue


def test_a_slug_stays_when_a_version_leaves_the_group():
    catalogue = after([version("p", "B 1"), version("q", "B 1")], [version("p", "A 1"), version("q", "B 1")])
    assert names(catalogue) == {"a-1": "A 1", "b-1": "B 1"}


def test_a_retired_slug_waits_for_its_own_model():
    first, other = version("p", "Owl 1.7B"), version("q", "Owl 1 7B")
    assert "owl-1-7b" not in after([first], [], [other]).models
    assert after([first], [other], [other, first]).models["owl-1-7b"].name == "Owl 1.7B"


@pytest.mark.parametrize("added", ["Owl 2.5 Mini", "owl-mini-2-5", "host/owl-2.5-mini"])
def test_an_added_model_is_one_with_the_catalogues_later_entry(added):
    own = version(added, released="2026-01-01")
    before = after([own])
    assert Resolver(before).resolve("Owl 2.5 Mini (High)", "arena").model in before.models
    catalogue = build_catalogue([version("owl-2.5-mini_high", "Owl 2.5 Mini"), own], before)
    ((slug, model),) = catalogue.models.items()
    assert (slug, model.name, model.released) == (*before.models, "Owl 2.5 Mini", date(2026, 3, 10))
