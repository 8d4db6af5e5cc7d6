import pytest

from tests.sources.mirrors import Memory, reply
from thetaboard.sources.fetch import Fetcher

COMMIT = "ab" * 20
GITHUB = "https://raw.githubusercontent.com/lab/results/main/data/main/table.csv"
HUGGING_FACE = "https://huggingface.co/datasets/lab/results/resolve/main/table.csv"


def pin(server, url, cache):
    with Fetcher(server.url, cache) as fetcher:
        return fetcher.pinned("table.csv", url)


@pytest.mark.parametrize(
    ("url", "answer", "api"),
    [
        (GITHUB, [{"sha": COMMIT}], "/api.github.com/repos/lab/results/commits?sha=main&path=data/main/table.csv"),
        (HUGGING_FACE, {"sha": COMMIT}, "/huggingface.co/api/datasets/lab/results"),
    ],
)
def test_a_file_links_to_its_commit_and_the_api_is_asked_once(serve, url, answer, api):
    server, cache = serve(reply("rows"), reply(answer), reply("rows")), Memory()
    first, second = pin(server, url, cache), pin(server, url, cache)
    assert first == second
    assert first.url == url.replace("/main/", f"/{COMMIT}/", 1)
    assert server.requests[1].path.startswith(api)
    assert len(server.requests) == 4


@pytest.mark.parametrize(
    "answer",
    [reply(status=403), reply(status=429, Retry_After=3000), reply([]), reply([{"sha": "../x"}]), reply("<p>")],
)
def test_a_spent_quota_or_a_broken_api_costs_only_the_link_and_only_for_now(serve, answer):
    server, cache = serve(reply("rows"), answer, reply("rows"), reply([{"sha": COMMIT}]), reply("rows")), Memory()
    document = pin(server, GITHUB, cache)
    assert (document.data, document.url) == (b"rows", GITHUB)
    assert COMMIT in pin(server, GITHUB, cache).url


def test_a_commit_with_other_bytes_is_not_linked(serve):
    document = pin(serve(reply("rows"), reply([{"sha": COMMIT}]), reply("other rows")), GITHUB, Memory())
    assert (document.data, document.url) == (b"rows", GITHUB)


def test_a_changed_file_does_not_keep_the_old_commit(serve):
    server = serve(reply("old"), reply([{"sha": COMMIT}]), reply("old"), reply("new"), reply(status=403))
    cache = Memory()
    assert [COMMIT in pin(server, GITHUB, cache).url for _ in range(2)] == [True, False]
