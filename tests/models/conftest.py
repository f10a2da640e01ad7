import os
import socket
from collections import defaultdict

import pytest

from geoai_qgis.engine.models import model
from geoai_qgis.protocol.host import Host


class WatchingHost(Host):
    def __init__(self):
        super().__init__()
        self.reports, self.pieces, self.exchanges = [], [], []

    def progress(self, progress):
        self.reports.append(progress)

    def stream(self, text):
        self.pieces.append(text)

    def record(self, exchange):
        self.exchanges.append(exchange)


@pytest.fixture
def host():
    return WatchingHost()


@pytest.fixture
def closed_address():
    """A loopback port that is ours, and refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(autouse=True)
def isolated(monkeypatch):
    """No test may find the developer's own keys, or wait through a real back-off."""
    for name in list(os.environ):
        if name.endswith(("_API_KEY", "_API_BASE", "_BASE_URL")) and not name.startswith("GEOAI"):
            monkeypatch.delenv(name)
    monkeypatch.setattr(model, "FIRST_PAUSE", 0.001)
    monkeypatch.setattr(model, "_refused", defaultdict(set))
