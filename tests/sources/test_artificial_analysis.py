import jsonschema
import pytest
import yaml

from tests.sources.mirrors import Memory, read, reader_of, refused, reply
from thetaboard.sources.fetch import Fetcher


def model(id, name="Wren 1 (high)", **evaluations):
    return {"id": id, "name": name, "slug": "wren-1", "evaluations": {"hle": 0.25} | evaluations}


def page(number, *models, more=False):
    pagination = {"page": number, "page_size": 200, "total_pages": number + more, "has_more": more}
    return {"tier": "pro", "intelligence_index_version": 4.1, "pagination": pagination, "data": list(models)}


@pytest.fixture
def reader(tmp_path, monkeypatch):
    monkeypatch.setenv("TEST_AA_KEY", " sesame\n")
    return reader_of("artificial-analysis", tmp_path, key_env="TEST_AA_KEY")


def test_it_is_off_until_a_key_is_configured(reader, tmp_path):
    assert reader.off is None
    assert reader_of("artificial-analysis", tmp_path).off.code == "source-needs-key"


def test_every_page_is_read_with_the_key_which_is_then_kept_nowhere(serve, reader):
    server = serve(
        reply(page(1, model("a"), model("b"), more=True), ETag='"1"'), reply(page(2, model("b"), model("c")))
    )
    cache = Memory()
    snapshot = read(reader, server.url, cache)
    assert [run.row["id"] for run in snapshot.runs] == ["a", "b", "c"]
    assert [(request.path, request.headers["x-api-key"]) for request in server.requests] == [
        (f"/artificialanalysis.ai/api/v2/language/models?page={number}", "sesame") for number in (1, 2)
    ]
    assert "sesame" not in f"{snapshot} {cache}"


def test_null_is_unmeasured_zero_is_a_score_and_composites_are_not_read(serve, reader):
    row = model("a", hle=0, scicode=None, artificial_analysis_coding_index=55, terminalbench_v2_1=0.5)
    snapshot = read(reader, serve(reply(page(1, row))).url)
    assert [(run.benchmark, run.score) for run in snapshot.runs] == [("aa-humanitys-last-exam", 0)]


def test_a_fault_costs_only_its_row_or_its_evaluation(serve, reader):
    rows = model("a", scicode=41), model("b", hle="n/m"), "text"
    snapshot = read(reader, serve(reply(page(1, *rows))).url)
    assert (len(snapshot.runs), snapshot.rows) == (1, {"aa-humanitys-last-exam": 3})
    assert list(snapshot.failed) == ["aa-scicode"]


def test_new_speed_measurements_are_no_change(serve, reader):
    server = serve(*(reply(page(1, model("a") | {"performance": {"speed": speed}})) for speed in (1, 2)))
    with Fetcher(server.url, Memory()) as fetcher:
        assert reader.collect(fetcher) == reader.collect(fetcher)


@pytest.mark.parametrize(
    ("status", "code"),
    [(401, "source-key-refused"), (403, "source-needs-pro"), (410, "source-retired"), (429, "source-quota")],
)
def test_each_refusal_is_explained_and_costs_one_request(serve, reader, status, code):
    server = serve(reply(page(1, model("a"), more=True)), reply({"error": "No"}, status, Retry_After=40_000))
    with refused(code, str(status)):
        read(reader, server.url)
    assert len(server.requests) == 2


def test_a_server_that_ignores_the_page_number_is_not_asked_for_ever(serve, reader):
    server = serve(reply(page(1, model("a"), more=True)))
    with refused("source-format"):
        read(reader, server.url)
    assert len(server.requests) == 2


@pytest.mark.parametrize("key", ["", "two\nlines", "clé"])
def test_an_unusable_key_is_named_before_any_request(serve, reader, monkeypatch, key):
    monkeypatch.setenv("TEST_AA_KEY", key)
    server = serve(reply())
    with refused("source-no-key"):
        read(reader, server.url)
    assert not server.requests


def test_an_answer_built_from_the_specification_is_read(serve, reader, shared):
    text = (shared / "upstream/artificial-analysis/2026-07-10/openapi.yaml").read_bytes()
    components = yaml.load(text, yaml.CSafeLoader)["components"]

    def instance(schema):
        if "$ref" in schema:
            return instance(components["schemas"][schema["$ref"].rpartition("/")[2]])
        if options := schema.get("oneOf") or schema.get("anyOf") or schema.get("allOf"):
            return instance(options[0])
        if "enum" in schema:
            return schema["enum"][0]
        kind = schema["type"] if isinstance(schema["type"], str) else schema["type"][0]
        if kind == "object":
            return {name: instance(part) for name, part in schema.get("properties", {}).items()}
        if kind == "array":
            return [instance(schema["items"])]
        return {"string": "Wren", "number": 0.5, "integer": 1, "boolean": False, "null": None}[kind]

    root = {"$ref": "#/components/schemas/LLMModelsResponse"}
    answer = instance(root)
    jsonschema.Draft202012Validator(root | {"components": components}).validate(answer)
    snapshot = read(reader, serve(reply(answer)).url)
    # Terminal-Bench 4.0 is newer than this specification.
    assert {each.id for each in reader.definitions} - set(snapshot.rows) == {"aa-terminal-bench-v4"}
