import pytest

from tests.identity.catalogues import CATALOGUE, version
from thetaboard.identity.catalogue import build_catalogue
from thetaboard.identity.resolver import Resolver
from thetaboard.values.matches import NameDecision


def deciding(*decisions):
    return Resolver(CATALOGUE, [NameDecision(**decision) for decision in decisions])


def test_a_decision_covers_other_spellings_and_settings():
    resolver = deciding({"name": "owl-alpha-2-high", "model": "skua-3"})
    match = resolver.resolve("Owl Alpha 2 (Low)", "arena")
    assert (match.model, match.setting, match.why.code) == ("skua-3", "low", "name-confirmed")


@pytest.mark.parametrize("name", ["owl-alpha-3", "owl-alpha-2-mini", "owl-alpha-2-fp8", "owl-alpha-2-0101"])
def test_a_decision_covers_no_other_model(name):
    assert deciding({"name": "owl-alpha-2", "model": "skua-3"}).resolve(name).model is None


def test_a_decided_setting_holds_only_for_runs_named_with_the_same_setting():
    resolver = deciding({"name": "owl-2", "model": "skua-3", "setting": "high"})
    assert [resolver.resolve(name).setting for name in ("Owl 2", "Owl 2 (Low)")] == ["high", "low"]


def test_a_rejection_overrides_the_rules_in_its_source_only():
    resolver = deciding({"name": "Skua 2", "source": "vals", "model": None})
    rejected = resolver.resolve("skua-2", "vals")
    assert (rejected.model, rejected.waiting) == (None, False)
    assert resolver.resolve("skua-2", "arena").model == "skua-2"


def test_rejecting_a_thinking_product_leaves_its_sibling():
    assert deciding({"name": "skua-3-thinking", "model": None}).resolve("Skua 3").model == "skua-3"


def test_a_decision_on_the_very_name_beats_one_on_another_setting():
    resolver = deciding({"name": "owl-2-high", "model": "skua-3"}, {"name": "owl-2", "model": "skua-2"})
    assert [resolver.resolve(name).model for name in ("owl-2-high", "owl-2")] == ["skua-3", "skua-2"]


def test_a_name_waits_again_when_its_model_is_gone():
    match = deciding({"name": "Skua 2", "model": "gone"}).resolve("Skua 2")
    assert (match.model, match.waiting) == (None, True)


def test_an_alias_holds_in_its_source_whatever_the_group_is_called():
    catalogue = build_catalogue([version("qwen3.8-max-0902_low", "Qwen Max 3.8 II")], None)
    name = "alibaba/qwen3.8-max-internal"
    assert Resolver(catalogue).resolve(name, "vals").model == "qwen-max-3-8-ii"
    assert Resolver(catalogue).resolve(name, "arena").model is None
    assert Resolver(catalogue, aliases=False).resolve(name, "vals").model is None


def test_an_alias_may_hold_for_one_setting():
    resolver = Resolver(build_catalogue([version("deepseek-v4-flash")], None))
    assert resolver.resolve("DeepSeek-V4-Flash (High)", "arena").waiting
    assert resolver.resolve("DeepSeek-V4-Flash", "arena").model == "deepseek-v4-flash"


def test_an_alias_for_all_sources_gives_way_to_the_catalogue():
    stable, preview = version("gemini-3.1-flash-lite"), version("gemini-3.1-flash-lite-preview")
    assert Resolver(build_catalogue([stable], None)).resolve(preview.id).model == "gemini-3-1-flash-lite"
    assert Resolver(build_catalogue([stable, preview], None)).resolve(preview.id).model.endswith("preview")


def test_a_decision_covers_every_waiting_name_with_its_key_but_none_that_is_matched():
    assert deciding({"name": "owl-2-30b-a3b", "model": "skua-3"}).resolve("Owl 2.0 30B").model == "skua-3"
    assert deciding({"name": "skua-2.0", "model": None}).resolve("Skua 2").model == "skua-2"


def test_rejecting_a_base_checkpoint_leaves_the_tuned_model():
    assert deciding({"name": "Heron/Wren-3-70B", "model": None}).resolve("wren-3-70b").model == "wren-3-70b-a7b"
