"""Small mirrors and loopback servers, filled by the tests."""

import csv
import io
import json
import threading
from contextlib import contextmanager, suppress
from datetime import date
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from thetaboard import sources
from thetaboard.sources.fetch import Fetcher
from thetaboard.sources.options import SourceOptions
from thetaboard.values.reasons import Refusal

TODAY = date(2026, 11, 28)


class Memory(dict):
    put = dict.__setitem__


def reader_of(id, folder, **options):
    return next(each for each in sources.readers({id: SourceOptions(**options)}, [], folder) if each.source.id == id)


def read(reader, mirror, cache=None):
    with Fetcher(str(mirror), Memory() if cache is None else cache) as fetcher:
        return reader.parse(reader.collect(fetcher), TODAY)


def as_bytes(content):
    if isinstance(content, dict | list):
        content = json.dumps(content)
    return content.encode() if isinstance(content, str) else content


def as_csv(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


@contextmanager
def refused(code, text=None):
    with pytest.raises(Refusal, match=text) as caught:
        yield
    assert caught.value.reason.code == code, caught.value


def codes(snapshot):
    return [notice.code for notice in snapshot.notices]


def failures(snapshot):
    return {part: why.code for part, why in snapshot.failed.items()}


class Mirror:
    def __init__(self, folder):
        self.folder = folder
        self.cache = Memory()

    def path(self, url):
        return self.folder / (url.removeprefix("https://") + ("index.html" if url.endswith("/") else ""))

    def put(self, url, content):
        self.path(url).parent.mkdir(parents=True, exist_ok=True)
        self.path(url).write_bytes(as_bytes(content))

    def read(self, id, **options):
        return read(reader_of(id, self.folder, **options), self.folder, self.cache)

    def collect(self, id):
        with Fetcher(str(self.folder), self.cache) as fetcher:
            return reader_of(id, self.folder).collect(fetcher)


def reply(body=b"", status=200, **headers):
    """Header names are written with underscores."""
    body = as_bytes(body)

    def send(request):
        request.send_response(status)
        for name, value in ({"Content_Length": len(body)} | headers).items():
            if value is not None:
                request.send_header(name.replace("_", "-"), str(value))
        request.end_headers()
        request.wfile.write(body)

    return send


class Server:
    """Gives its replies in turn, and then repeats the last."""

    def __init__(self, *replies):
        self.requests = requests = []
        self.stopped = threading.Event()

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                requests.append(self)
                with suppress(ConnectionError):
                    replies[min(len(requests), len(replies)) - 1](self)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()

    def stop(self):
        self.stopped.set()
        self._server.shutdown()
        self._server.server_close()
