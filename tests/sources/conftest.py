from types import SimpleNamespace

import pytest

from tests.sources.mirrors import Mirror, Server


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The pauses between attempts, which are noted and not waited for."""
    taken = []
    monkeypatch.setattr("tenacity.nap.time", SimpleNamespace(sleep=taken.append))
    return taken


@pytest.fixture
def mirror(tmp_path):
    return Mirror(tmp_path)


@pytest.fixture
def serve():
    """Starts loopback servers."""
    started = []

    def start(*replies):
        started.append(Server(*replies))
        return started[-1]

    yield start
    for server in started:
        server.stop()
