import shutil

import pytest

from tests.studies import build, write_study


def _draw_nothing(patch):
    """Drawing would take most of these tests' time, and tests/report covers it."""
    patch.setattr("splicesig.assets.report.figures.draw_shown", lambda *arguments: [])


@pytest.fixture(autouse=True)
def without_figures(monkeypatch):
    _draw_nothing(monkeypatch)


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """A study with results, to read and to copy."""
    with pytest.MonkeyPatch.context() as patch:
        _draw_nothing(patch)
        build(folder := write_study(tmp_path_factory.mktemp("built")))
    return folder


@pytest.fixture
def study(built, tmp_path):
    """A copy of it that a test may change."""
    return shutil.copytree(built, tmp_path / "study")
