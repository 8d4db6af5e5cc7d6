from datetime import date

import pytest

from tests.identity.catalogues import CATALOGUE, version
from thetaboard.identity.catalogue import build_catalogue
from thetaboard.identity.resolver import Resolver
from thetaboard.values.sources import Origin, Run

RESOLVER = Resolver(CATALOGUE)


def model(name, source="arena"):
    slug = RESOLVER.resolve(name, source).model
    return slug and CATALOGUE.models[slug].name


def run(name, **columns):
    return Run(source="mercor", benchmark="b", name=name, score=0.5, row={}, origin=Origin("f", "u", "s"), **columns)


@pytest.mark.parametrize(
    "name",
    [
        "TERN 4.5 MINI",
        "tern_4_5_mini",
        "Tern4.5-Mini",
        "tern-mini-4-5",
        "tern-v4p5-mini",
        "Tern 4.5 (Mini)",
        "Ｔern 4.5 Mini",
        "accounts/host/models/tern-4.5-mini:free",
        "cloud/ap-northeast-1/tern-4.5-mini",
        "cloud/tern.tern-4.5-mini",
        "cloud/us-gov.tern-4.5-mini",
        "databricks/databricks-tern-4-5-mini",
        "Tern 4.5 Mini (batch)",
        "Heron: Tern 4.5 Mini",
        "Heron Labs Tern 4.5 Mini",
        "Tern 4.5 Mini (FC)",
        "tern-4.5-mini-bf16",
    ],
)
def test_case_punctuation_order_and_host_do_not_matter(name):
    assert model(name) == "Tern 4.5 Mini"


@pytest.mark.parametrize(
    "day",
    ["0528", "05-28", "20260528", "2026-05-28", "05-28-2026", "260528", "2605", "26.05", "05-2026", "202605",
     "(May '26)", "(May’ 26)", "(May 2026)", "(May 28, 2026)", "(28 May 2026)", "0528 (May '26)"],
)  # fmt: skip
def test_the_spelling_of_a_date_does_not_matter(day):
    assert model(f"Skua 2 {day}") == "Skua 2 (May 2026)"


@pytest.mark.parametrize(
    "name",
    ["Tern", "Tern 4", "Tern 5.4", "Tern 4.50", "Tern 45", "Tern 4.5 Nano", "Tern 4.5 Pro", "Tern 4.5V", "Tern 4.5+",
     "Tern 4.5 Codex", "Tern 4.5 Instant", "Tern 4.5 Auto", "Tern-4.5-FC", "Tern 4.5 DPO", "Tern 4.5 128K",
     "Tern 4.5 Base", "Tern 4.5 中文", "Tern 4.5 (+ tools)", "skua-2/tern-4.5", "NVIDIA Tern 4.5", "Anthropic Tern 4.5",
     "Auk 3 Turbo", "", "()", "high"],
)  # fmt: skip
def test_every_other_word_and_number_must_agree(name):
    assert model(name) is None


def test_a_mini_a_plus_and_a_reasoning_sibling_are_models_of_their_own():
    assert [model("Tern 4.5"), model("Tern 4.5 mini")] == ["Tern 4.5", "Tern 4.5 Mini"]
    assert [model("Petrel B"), model("petrel-b+")] == ["Petrel B", "Petrel B+"]
    assert [model("Skua 3"), model("skua-3-thinking")] == ["Skua 3", "Skua 3 Thinking"]
    assert model("Skua 3 (Reasoning)") == "Skua 3 Thinking"


def test_an_instruct_model_is_not_credited_with_its_unlisted_reasoning_sibling():
    assert model("Wren 3 4B 2607") == "Wren 3 4B Instruct (Jul 2026)"
    assert model("Wren 3 4B 2607 (Reasoning)") is None


@pytest.mark.parametrize(
    ("name", "setting"),
    [
        ("Tern 4.5", "default"),
        ("tern-4.5_unknown", "default"),
        ("tern-4.5_xhigh", "xhigh"),
        ("tern-4.5_32K", "thinking"),
        ("tern-4.5-medium", "medium"),
        ("tern-4.5-high-20260301", "high"),
        ("tern-4.5-thinking-64k-low-effort", "low"),
        ("tern-4.5-nothinking", "none"),
        ("x/tern-4.5:thinking@reasoning=default", "thinking"),
        ("x/tern-4.5@reasoning=minimal", "minimal"),
        ("Tern 4.5 (Max)", "max"),
        ("Tern 4.5 (High, 32K, 20260301)", "high"),
        ("Tern 4.5 (Prompt + Thinking)", "thinking"),
        ("Tern 4.5 (Adaptive Reasoning, Xhigh Effort)", "xhigh"),
        ("Tern 4.5 (Non-reasoning, High Effort)", "none"),
        ("Tern 4.5 diff, no think", "none"),
        ("kimi-k9-instant", "none"),
        ("DeepSeek-V9 (Reasoner)", "thinking"),
        ("Opus 9 (Auto)", "default"),
        ("claude-9-opus-base", "none"),
    ],
)
def test_the_setting_is_kept(name, setting):
    match = RESOLVER.resolve(name, "arena")
    assert match.model
    assert match.setting == setting


def test_max_is_a_product_where_the_family_has_one_and_otherwise_an_effort():
    assert (model("tern-4-max"), RESOLVER.resolve("tern-4-max").setting) == ("Tern 4 Max", "default")
    assert (model("tern-4-max-max"), RESOLVER.resolve("tern-4-max-max").setting) == ("Tern 4 Max", "max")
    assert model("tern-4.5-max") is None
    assert (model("skua-2-max"), RESOLVER.resolve("skua-2-max").setting) == ("Skua 2", "max")


@pytest.mark.parametrize(
    ("name", "source", "matched"),
    [
        ("tern-4.5-mini-20260317", "vals", True),
        ("tern-4.5-mini-20260318", "vals", False),
        ("tern-4.5-mini-20260303", "vals", True),
        ("tern-4.5-mini-20260302", "vals", False),
        ("tern-4.5-mini-20260407", "openrouter", True),
        ("tern-4.5-mini-20260408", "openrouter", False),
        ("tern-4.5-mini-20250310", "vals", False),
        ("Tern 4.5 Mini (Mar '26)", "vals", True),
        ("Tern 4.5 Mini (Apr '26)", "vals", False),
    ],
)
def test_a_date_must_be_near_the_release(name, source, matched):
    assert bool(model(name, source)) is matched


def test_an_undated_name_belongs_to_an_undated_id_and_never_to_a_guess():
    assert model("Skua 2") == "Skua 2"
    assert RESOLVER.resolve("Auk 1", "arena").why.code == "name-ambiguous"
    assert model("Auk 4") is None


@pytest.mark.parametrize("group", ["Owl 5", "Owl 5 (Mar 2026)", "Owl 5 (2026-03-10)", "Owl-5 (March 2026)"])
def test_a_date_that_the_catalogue_adds_to_the_only_release_loses_no_name(group):
    resolver = Resolver(build_catalogue([version("owl-5-2026-03-10_high", group)], None))
    assert all(resolver.resolve(name, "arena").model for name in ("owl-5-high", "Owl 5", "owl-5-20260310"))
    assert resolver.resolve("owl-5-20260801", "arena").model is None


@pytest.mark.parametrize(("released", "models"), [("2026-03-08", 1), ("2025-11-01", 2), (None, 2)])
def test_an_undated_model_joins_a_dated_group_only_if_it_is_that_release(released, models):
    versions = [version("owl-5-2026-03-10_high", "Owl 5 (Mar 2026)"), version("Owl 5", released=released)]
    catalogue = build_catalogue(versions, build_catalogue(versions[1:], None))
    assert len(catalogue.models) == models
    assert Resolver(catalogue).resolve("owl-5-high", "arena").model == "owl-5"


def test_a_dated_thinking_release_does_not_take_the_originals_reasoning_runs():
    versions = [version("owl-3-9b", "Owl 3 9B"), version("owl-3-9b-thinking-2607", "Owl 3 9B Thinking (Jul 2026)")]
    assert Resolver(build_catalogue(versions, None)).resolve("Owl 3 9B (Reasoning)", "arena").model == "owl-3-9b"


def test_without_a_source_the_catalogues_own_name_is_that_model():
    assert model("Auk 1", None) == model("auk-1", None) == "Auk 1"
    assert model("host/auk-1", None) is None


def test_a_clouds_first_revision_is_the_model_and_a_later_one_may_not_be():
    assert model("wren-3-70b-instruct-v1:0") == model("wren-3-70b-1:0") == "Wren 3 70B-A7B"
    assert model("wren-3-70b-instruct-v2:0") is None


@pytest.mark.parametrize(
    ("listed", "name"),
    [
        ("Phi-9 Mini", "phi-9-mini-reasoning"),
        ("Phi-9", "Phi-9 (Reasoning)"),
        ("Olmo 9 32B", "Olmo 9 32B Think"),
        ("Qwen3-Next-9B", "qwen3-next-9b-thinking"),
        ("GPT-9 Codex", "gpt-9-codex-max"),
    ],
)
def test_an_unlisted_product_that_sounds_like_a_setting_is_not_its_sibling(listed, name):
    assert Resolver(build_catalogue([version(listed)], None)).resolve(name, "arena").waiting
    assert Resolver(build_catalogue([version(listed), version(name)], None)).resolve(name, "arena").setting == "default"


def test_a_preview_is_another_model_unless_the_catalogue_or_the_day_says_otherwise():
    assert model("Tern 5") is None
    assert model("Tern 5 (20260310)") is None
    assert model("Tern 4.5 Mini Preview") is None
    assert model("Tern 4.5 Preview (Mar 2026)") is None
    assert model("Skua 3 Preview") == "Skua 3"
    assert model("Skua 2 Preview (0528)") == "Skua 2 (May 2026)"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Wren 3 70B", "Wren 3 70B-A7B"),
        ("Wren 3 Instruct 70B A7B", "Wren 3 70B-A7B"),
        ("Wren 3 70B A9B", None),
        ("Wren 3", None),
        ("Wren 3 8B Instruct", None),
        ("Wren 4 Super 120B", "Wren 4 Super"),
        ("Wren 5 500B A20B", "Wren 5"),
        ("Wren 5 9B", None),
        ("Tern 4.5 Mini 8B", None),
    ],
)
def test_sizes_must_agree(name, expected):
    assert model(name) == expected


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("tern-4.5-latest", "name-moving"),
        ("~x/tern-4.5", "name-moving"),
        ("deepseek-chat", "name-moving"),
        ("qwen-turbo-thinking", "name-moving"),
        ("Tern 4.5 (high) + Skua 2", "name-pair"),
        ("tern-4.5-high (codex-harness)", "name-agent"),
        ("claude-opus-9-claude-code", "name-agent"),
        ("Wren 3 8B (FP8)", "name-quantised"),
        ("wren3:8b-q4_K_M", "name-quantised"),
        ("x" * 301, "name-too-long"),
    ],
)
def test_what_is_no_run_of_one_model_matches_nothing_and_does_not_wait(name, code):
    match = RESOLVER.resolve(name, "arena")
    assert (match.model, match.waiting, match.why.code) == (None, False, code)


@pytest.mark.parametrize("name", ["Tern 6", "Auk 1", "Claude Opus 9 (Max, Default Fallback)", "x" * 300])
def test_what_may_be_a_model_waits(name):
    match = RESOLVER.resolve(name, "arena")
    assert (match.model, match.waiting) == (None, True)


def test_a_date_pins_a_moving_alias():
    assert model("tern-4.5-latest-20260301") == "Tern 4.5"
    assert model("qwen-turbo-2026-03-10") == "Qwen-Turbo"


@pytest.mark.parametrize("name", ["tern-4-5-20260301_promax", "tern-4.5-chat", "tern-4.5-vl", "tern4.5:q8_0"])
def test_another_product_filed_under_a_group_is_excluded(name):
    assert model(name, "epoch") is None


def test_a_misfiled_version_goes_to_its_own_group_once_there_is_one():
    catalogue = build_catalogue([version("a-1", "A 1"), version("a-1_promax", "A 1"), version("A 1 Pro")], None)
    assert Resolver(catalogue).resolve("a-1_promax", "epoch").model == "a-1-pro"


def test_only_the_catalogues_own_results_may_use_the_moving_id_that_it_has_pinned():
    assert model("deepseek-chat", "epoch") == "DeepSeek-V9"
    assert model("DeepSeek") is None


def test_the_version_date_is_that_of_the_version_named():
    assert RESOLVER.resolve("Tern 4.5 (20260301)").version_date == date(2026, 3, 10)
    assert RESOLVER.resolve("Tern 4.5 Turbo").version_date == date(2026, 6, 1)


def test_a_runs_columns_add_to_its_name():
    assert RESOLVER.match(run("Opus 9 (Thinking)", setting="max")).setting == "max"
    assert RESOLVER.match(run("Opus 9 (High)", setting="default")).setting == "high"
    assert RESOLVER.match(run("Opus 9 (Non-reasoning)", setting="high")).setting == "none"


def test_suggestions_start_with_the_other_releases_of_the_name():
    assert set(RESOLVER.suggest("Auk 1", "arena")[:2]) == {"auk-1", "auk-1-august-2026"}


@pytest.mark.parametrize(
    ("name", "slug"),
    [("x/tern-4.5-mini-internal", "tern-4-5-mini"), ("Tern Mini", "tern-4-5-mini"), ("Petrle B+", "petrel-b-plus")],
)
def test_a_stray_word_a_missing_version_or_a_slip_gets_a_suggestion(name, slug):
    assert RESOLVER.suggest(name)[0] == slug


@pytest.mark.parametrize("name", ["Stern 4.6", "ERNIE 4.5", "tern-4.6-mini", "Tern 4.5 Nano", "Wren 3 30B", "Zyzzyva"])
def test_another_family_version_product_or_size_gets_none(name):
    assert RESOLVER.suggest(name) == ()


def test_the_spellings_and_settings_of_an_unlisted_model_share_a_key():
    same = ["Owl 6 30B (0110)", "x/owl-6.0-30b-a3b-20260110@reasoning=high", "OWL6-30B-0110 (Thinking, 32K)"]
    others = [
        "Owl 6 30B",
        "Owl 6 30B (0211)",
        "Owl 6.1 30B (0110)",
        "Owl 6 9B (0110)",
        "Owl 6 30B Base (0110)",
    ]
    assert len(set(map(RESOLVER.spelling_key, same))) == 1
    assert len(set(map(RESOLVER.spelling_key, same + others))) == 1 + len(others)


def test_an_empty_catalogue_matches_nothing():
    assert Resolver(build_catalogue([], None)).resolve("- Tern 4.5").waiting
