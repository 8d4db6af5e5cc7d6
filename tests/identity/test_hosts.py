"""Names as clouds, Ollama and repositories of weights write them."""

import pytest

from tests.identity.catalogues import VERSIONS, version
from thetaboard.identity.catalogue import build_catalogue
from thetaboard.identity.resolver import Resolver
from thetaboard.reread.identity import identity_fault
from thetaboard.reread.rows import Claim
from thetaboard.values.sources import Origin, Run

MORE = [
    version("Owl-2-7B", "Owl 2 7B", open_weights=True),
    version("Owl-2-7B-Chat", "Owl 2 7B", open_weights=True),
    version("Owl-2-30B", "Owl 2 30B", open_weights=True),
    version("Owl-2-30B-Instruct", "Owl 2 30B Instruct", open_weights=True),
    version("Owl-1-3B", "Owl 1 3B", open_weights=True),
    version("Owl-0.5B-Instruct-v0.2", "Owl 0.5B v0.2", open_weights=True),
    version("Qwen9-30B-Instruct", "Qwen9 30B", open_weights=True),
    version("gpt-3.5-turbo-0310", "GPT-3.5 Turbo (Mar 2026)"),
    version("DeepSeek-R1", "DeepSeek R1", open_weights=True),
    version("DeepSeek-V3", "DeepSeek V3", open_weights=True),
    version("DeepSeek-V3.1", "DeepSeek V3.1", open_weights=True),
    version("heron.pipit-pro-v1:0", "Heron Pipit Pro"),
]
CATALOGUE = build_catalogue(VERSIONS + MORE, None)
RESOLVER = Resolver(CATALOGUE)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("us.heron.tern-4-5-v1", "Tern 4.5"),
        ("global.heron.tern-4-5-20260301-v2:0:200k", "Tern 4.5"),
        ("bedrock/*/1-month-commitment/heron.skua-2-v1:0", "Skua 2"),
        ("arn:aws:bedrock:eu-west-1:123456789012:inference-profile/eu.heron.skua-2-v1:0", "Skua 2"),
        ("bedrock/converse/arn:aws-us-gov:bedrock:us-gov-west-1::foundation-model/heron.skua-2-v1:0", "Skua 2"),
        ("heron.owl-0.5b-instruct-v0:2", "Owl 0.5B v0.2"),
        ("us.heron.pipit-pro-v1:0", "Heron Pipit Pro"),
        ("claude-opus-9-v1[1m]", "Claude Opus 9"),
        ("us.deepseek.r1-v1:0", "DeepSeek R1"),
        ("deepseek.v3-v1:0", "DeepSeek V3.1"),
        ("skua-2@default", "Skua 2"),
        ("skua-2@001", "Skua 2"),
        ("skua-2@2605-001", "Skua 2 (May 2026)"),
        ("auk-1-v2@20260820", "Auk 1 (August 2026)"),
        ("vertex_ai/heron/wren-3-70b-maas", "Wren 3 70B-A7B"),
        ("projects/p-17/locations/europe-west4/publishers/heron/models/skua-2", "Skua 2"),
        ("azure/eu/gpt-35-turbo-0310", "GPT-3.5 Turbo (Mar 2026)"),
        ("azure_ai/FW-Skua-2", "Skua 2"),
        ("azureml://registries/azureml-heron/models/Skua-2/versions/1", "Skua 2"),
        ("wren3:70b-cloud", "Wren 3 70B-A7B"),
        ("ollama/wren5:cloud", "Wren 5"),
        ("deepseek-r1:671b", "DeepSeek R1"),
        ("owl2:7b", "Owl 2 7B"),
        ("owl2:30b", "Owl 2 30B Instruct"),
        ("cerebras/owl-2-30b", "Owl 2 30B Instruct"),
        ("heron/Owl-2-7b-chat-hf", "Owl 2 7B"),
        ("heron/Owl-2-30B", "Owl 2 30B"),
        ("heron/Wren-3-8B", "Wren 3 8B"),
        ("qwen/qwen9-30b", "Qwen9 30B"),
        ("host/owl-0p5b-instruct-v0p2", "Owl 0.5B v0.2"),
    ],
)
def test_a_hosts_id_is_its_model_and_the_rereading_agrees(name, expected):
    match = RESOLVER.resolve(name)
    model = CATALOGUE.models[match.model]
    assert model.name == expected
    run = Run(source="own", benchmark="b", name=name, score=0.5, row={}, origin=Origin("f", "u", "s"))
    versions = tuple(each.id for each in CATALOGUE.versions[model.slug])
    assert identity_fault(Claim(run, None, model, match.setting, versions)) is None


@pytest.mark.parametrize(
    "name",
    [
        "heron.skua-2-v2:0",
        "skua-2@002",
        "skua-2-v1",
        "arn:aws:bedrock:us-east-1:123456789012:custom-model/heron.skua-2-v1:0/abc",
        "projects/p/locations/us-central1/models/skua-2",
        "deepseek-r1:70b",
        "deepseek-r1:latest",
        "owl1:3b",
    ],
)
def test_another_revision_a_fine_tune_or_a_distilled_size_is_not(name):
    assert RESOLVER.resolve(name).model is None


@pytest.mark.parametrize("name", ["ollama/deepseek-r1", "ollama_chat/wren5", "registry.ollama.ai/library/wren5"])
def test_ollamas_default_size_is_not_guessed(name):
    assert RESOLVER.resolve(name).why.code == "name-untagged"


@pytest.mark.parametrize("source", [None, "own", "vals", "epoch"])
@pytest.mark.parametrize("name", ["heron/Wren-3-70B", "vllm/heron/Wren-3-70B-A7B", "heron/Owl-2-7B", "Owl-2-7b-hf"])
def test_a_base_checkpoint_is_not_the_tuned_model(name, source):
    match = RESOLVER.resolve(name, source)
    assert (match.model, match.why.code, RESOLVER.suggest(name, source)) == (None, "name-base", ())


def test_a_base_checkpoint_listed_beside_the_tuned_one_is_left_out():
    assert RESOLVER.resolve("Owl-2-7B", "epoch").model is None
    assert RESOLVER.resolve("Owl-2-7B").model == "owl-2-7b"


@pytest.mark.parametrize(
    ("name", "source"),
    [("Wren 3 70B", "own"), ("wren-3-70b", "own"), ("heron/wren-3-70b", "vals"), ("heron/Wren-3-70B (high)", "own")],
)
def test_a_source_may_drop_the_word_instruct(name, source):
    assert RESOLVER.resolve(name, source).model == "wren-3-70b-a7b"
