from types import SimpleNamespace

import pooch.core
import pytest

from splicesig.downloads import transfer
from tests.downloads.mirror import Mirror


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """An empty mirror and an empty cache. Pauses between tries are noted in `pauses`, and not made."""
    with Mirror().serving() as server:
        monkeypatch.setenv("SPLICESIG_MIRROR", server.base)
        monkeypatch.setenv("SPLICESIG_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        server.pauses = []
        for module in (pooch.core, transfer):
            monkeypatch.setattr(module, "time", SimpleNamespace(sleep=server.pauses.append))
        yield server
