import gzip
import os
import socketserver
import threading
import time
from email.utils import formatdate

import httpx2
import pytest

from tests.sources.mirrors import Memory, refused, reply
from thetaboard.sources import fetch, web
from thetaboard.sources.documents import MAX_BYTES
from thetaboard.sources.fetch import Fetcher, same_site
from thetaboard.values.reasons import Refusal, ThetaboardError

KEY = {"x-api-key": "sesame"}


def get(url, *, mirror=None, cache=None, **options):
    with Fetcher(mirror, Memory() if cache is None else cache) as fetcher:
        return fetcher.get(url, **options)


@pytest.fixture
def mocked(monkeypatch):
    """Answers every request from a function, with no socket."""

    def install(handler):
        client = httpx2.Client(transport=httpx2.MockTransport(handler))
        monkeypatch.setattr(web.httpx2, "Client", lambda **_: client)

    return install


def test_an_unchanged_file_comes_from_the_cache(serve):
    modified = "Sat, 28 Nov 2026 01:00:00 GMT"
    server = serve(reply("one", ETag='"1"', Last_Modified=modified), reply(status=304), reply("two", ETag='"2"'))
    cache = Memory()
    assert [get(server.url, cache=cache) for _ in range(3)] == [b"one", b"one", b"two"]
    assert "If-None-Match" not in server.requests[0].headers
    assert server.requests[1].headers["If-None-Match"] == '"1"'
    assert server.requests[1].headers["If-Modified-Since"] == modified
    assert cache[server.url].data == b"two"


def test_a_body_whose_end_cannot_be_checked_is_not_cached(serve):
    cache = Memory()
    assert get(serve(reply("maybe cut", ETag='"1"', Content_Length=None)).url, cache=cache) == b"maybe cut"
    assert not cache


def test_a_key_follows_a_redirect_on_its_host_but_not_to_another(serve):
    other = serve(reply("data"))
    home = serve(reply(status=301, Location="/moved"), reply(status=302, Location=f"{other.url}/signed?s=1"))
    assert get(home.url, secret=KEY) == b"data"
    assert [request.headers["x-api-key"] for request in home.requests] == ["sesame", "sesame"]
    assert "x-api-key" not in other.requests[0].headers


def test_a_conditional_request_survives_a_redirect(serve):
    other = serve(reply("data", ETag='"1"'), reply(status=304))
    home, cache = serve(reply(status=302, Location=other.url)), Memory()
    assert get(home.url, cache=cache) == get(home.url, cache=cache) == b"data"
    assert other.requests[1].headers["If-None-Match"] == '"1"'


def test_a_redirect_loop_ends(serve):
    with refused("source-misdirected"):
        get(serve(reply(status=302, Location="/")).url)


def test_a_redirect_may_not_drop_encryption(mocked):
    mocked(lambda request: httpx2.Response(302, headers={"Location": "http://example.org/plain"}))
    with refused("source-misdirected"):
        get("https://example.org/file")


def test_a_mirror_on_another_machine_gets_no_key(mocked):
    mocked(lambda request: httpx2.Response(200, text=f"{request.url} {request.headers.get('x-api-key')}"))
    answer = get("https://example.org/file?token=sesame", mirror="https://mirror.example/m/", secret=KEY)
    assert answer == b"https://mirror.example/m/example.org/file None"


def test_a_key_in_the_address_reaches_neither_the_cache_nor_a_message(serve):
    server, cache = serve(reply("data", ETag='"1"'), reply(status=403)), Memory()
    url = server.url.replace("//", "//me:sesame@") + "/table?token=sesame"
    get(url, cache=cache)
    with pytest.raises(Refusal) as caught:
        get(url, cache=cache)
    assert len(cache) == 1
    assert "sesame" not in f"{cache} {caught.value.reason!r}"


@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_passing_failure_is_retried(serve, status):
    assert get(serve(reply(status=status), reply(status=status), reply("data")).url) == b"data"


@pytest.mark.parametrize(
    ("status", "code", "requests"),
    [(429, "source-rate-limited", 3), (503, "source-http", 3), (404, "source-http", 1), (304, "source-http", 1)],
)
def test_retries_are_bounded(serve, status, code, requests):
    server = serve(reply(status=status))
    with refused(code, str(status)):
        get(server.url)
    assert len(server.requests) == requests


def test_retry_after_is_honoured_in_seconds_and_as_a_date(serve, pauses):
    later = formatdate(time.time() + 25, usegmt=True)
    assert get(serve(reply(status=429, Retry_After=7), reply(status=503, Retry_After=later), reply("x")).url) == b"x"
    assert pauses == [7, pytest.approx(20, abs=5)]


def test_a_long_retry_after_is_left_to_the_next_update(serve, pauses):
    server = serve(reply(status=429, Retry_After=31))
    with refused("source-rate-limited"):
        get(server.url)
    assert (len(server.requests), pauses) == (1, [])


def test_a_silent_server_times_out(serve, monkeypatch):
    monkeypatch.setattr(web, "SILENCE_SECONDS", 0.02)
    server = serve(lambda request: server.stopped.wait())
    with refused("source-timed-out"):
        get(server.url)


def test_a_download_that_never_ends_times_out(serve, monkeypatch):
    def drip(request):
        reply(Content_Length=10**6)(request)
        while not server.stopped.wait(0.005):
            request.wfile.write(b"x")

    monkeypatch.setattr(web, "DOWNLOAD_SECONDS", 0.02)
    server = serve(drip)
    with refused("source-timed-out"):
        get(server.url)


@pytest.mark.parametrize(("error", "attempts"), [(httpx2.ConnectError, 3), (httpx2.ConnectTimeout, 1)])
def test_with_no_network_little_time_is_spent_waiting(mocked, pauses, error, attempts):
    def fail(request):
        raise error("no route")

    mocked(fail)
    with Fetcher(None, Memory()) as fetcher:
        for page in range(5):
            with refused("source-unreachable", f"page-{page}"):
                fetcher.get(f"https://example.org/page-{page}")
    assert len(pauses) == attempts - 1
    assert sum(pauses) < 1


def test_a_truncated_body_is_retried_and_then_named(serve):
    cut = reply("half", Content_Length=8)
    assert get(serve(cut, reply("complete")).url) == b"complete"
    with refused("source-truncated"):
        get(serve(cut).url)


def test_an_announced_size_over_the_limit_is_refused_unread(serve):
    with refused("source-too-large"):
        get(serve(reply(Content_Length=MAX_BYTES + 1)).url)


def test_the_size_limit_applies_after_decompression(serve, monkeypatch):
    monkeypatch.setattr(web, "MAX_BYTES", 1000)
    assert len(get(serve(reply(gzip.compress(bytes(1000)), Content_Encoding="gzip")).url)) == 1000
    with refused("source-too-large"):
        get(serve(reply(gzip.compress(bytes(1001)), Content_Encoding="gzip")).url)


def test_the_size_limit_applies_to_a_folder(mirror, monkeypatch):
    monkeypatch.setattr(fetch, "MAX_BYTES", 4)
    mirror.put("https://example.org/fits", "1234")
    mirror.put("https://example.org/over", "12345")
    assert get("https://example.org/fits", mirror=str(mirror.folder)) == b"1234"
    with refused("source-too-large"):
        get("https://example.org/over", mirror=str(mirror.folder))


def test_a_folder_mirror_ignores_the_query_and_serves_index_pages(mirror):
    mirror.put("https://example.org/", "home")
    assert get("https://example.org/?v=1", mirror=str(mirror.folder)) == b"home"


@pytest.mark.parametrize("path", ["missing", "../../outside", "%2e%2e/%2e%2e/outside", "x" * 5000])
def test_a_folder_mirror_serves_only_its_own_files(tmp_path, path):
    (tmp_path / "mirror/example.org").mkdir(parents=True)
    (tmp_path / "outside").write_bytes(b"private")
    with Fetcher(str(tmp_path / "mirror"), Memory()) as fetcher:
        assert fetcher.find(f"https://example.org/{path}") is None


def test_a_served_mirror_is_asked_for_host_and_path(serve):
    server = serve(reply("data"))
    get("https://example.org/a/b?page=2", mirror=f"{server.url}/copy/")
    assert server.requests[0].path == "/copy/example.org/a/b?page=2"


def test_a_mirror_that_does_not_exist_is_the_users_mistake(tmp_path):
    with pytest.raises(ThetaboardError, match="neither a folder nor"):
        Fetcher(str(tmp_path / "absent"), Memory())


def test_several_pages_are_fetched_at_once(serve):
    together = threading.Barrier(3, timeout=10)
    server = serve(lambda request: (together.wait(), reply(request.path)(request)))
    with Fetcher(None, Memory()) as fetcher:
        assert fetcher.each(lambda n: fetcher.get(f"{server.url}/{n}"), range(3)) == {0: b"/0", 1: b"/1", 2: b"/2"}


@pytest.mark.parametrize("link", ["https://other.example/x", "//other.example/x", "http://example.org/x", "file:///x"])
def test_a_link_in_a_sources_file_stays_on_its_site(link):
    assert same_site("https://example.org/a/b", "./c") == "https://example.org/a/c"
    with refused("source-misdirected"):
        same_site("https://example.org/a/b", link)


def test_a_retry_prints_and_logs_nothing(serve, capsys, caplog):
    get(serve(reply(status=503), reply("data")).url)
    assert (tuple(capsys.readouterr()), caplog.text) == (("", ""), "")


@pytest.mark.parametrize("greeting", [b"\x05\x00", b"HTTP/1.1 400 Bad Request\r\n\r\n"], ids=["socks", "other"])
def test_a_socks_proxy_in_the_environment_is_used_except_for_this_machine(serve, monkeypatch, greeting):
    asked = []

    class Proxy(socketserver.StreamRequestHandler):
        """Grants the connection, and then answers in place of the host."""

        def handle(self):
            self.rfile.read(self.rfile.read(2)[1])
            self.wfile.write(greeting)
            if len(greeting) == 2:
                connect = self.rfile.read(5)
                asked.append(self.rfile.read(connect[4] + 2)[:-2])
                self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
                while self.rfile.readline().strip():
                    pass
                self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 7\r\n\r\nproxied")

    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with socketserver.TCPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.005,), daemon=True).start()
        monkeypatch.setenv("all_proxy", f"socks5://127.0.0.1:{proxy.server_address[1]}")
        try:
            assert get(serve(reply("direct")).url) == b"direct"
            if len(greeting) == 2:
                assert (get("http://results.invalid/table"), asked) == (b"proxied", [b"results.invalid"])
            else:
                with refused("source-unreachable"):
                    get("http://results.invalid/table")
        finally:
            proxy.shutdown()


def test_a_proxy_of_an_unknown_kind_is_named_as_the_cause_but_not_quoted(serve, monkeypatch):
    monkeypatch.setenv("all_proxy", "socks4://me:sesame@127.0.0.1:9")
    with refused("source-proxy", "^[^@]*$"):
        get(serve(reply()).url)


def test_a_post_is_retried_but_never_redirected(mocked):
    answers, sent = iter([503, 200, 307]), []

    def answer(request):
        sent.append((request.content, request.headers["x-api-key"]))
        return httpx2.Response(next(answers), text="verdict", headers={"Location": "/elsewhere"})

    mocked(answer)
    client = web.WebClient()
    assert client.post("https://example.org/chat", KEY, b"{}") == b"verdict"
    with refused("source-http", "307"):
        client.post("https://example.org/chat", KEY, b"{}")
    assert sent == [(b"{}", "sesame")] * 3
