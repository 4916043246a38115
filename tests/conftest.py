import os
import shutil
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"
# Tests run side by side, and their patches do not reach other processes. Those about workers ask for them.
os.environ["LOKY_MAX_CPU_COUNT"] = "1"
# No test may reach a real service. This is no address, so a download is refused unless a test sets its own mirror.
os.environ["SPLICESIG_MIRROR"] = "none"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"shared", "page", "rscript"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)
    # The longest files start first, so that no worker is left alone with one at the end.
    longest = ("test_tutorial.py", "test_ui.py", "test_deployment.py", "test_crashes.py")
    items.sort(key=lambda item: item.path.name not in longest)


def _lacking(what):
    """CI sets the variable, since it installs these programs."""
    (pytest.fail if os.environ.get("SPLICESIG_FULL_TESTS") else pytest.skip)(f"needs {what}")


@pytest.fixture(scope="session")
def shared():
    """The public data and reference answers beside the checkout."""
    return SHARED if SHARED.is_dir() else pytest.skip("needs ../shared")


@pytest.fixture(scope="session")
def kallisto():
    return shutil.which("kallisto") or _lacking("kallisto")


@pytest.fixture(scope="session")
def rscript():
    return shutil.which("Rscript") or _lacking("R")


@pytest.fixture(scope="session")
def postgres():
    """The folder of PostgreSQL's server programs, which Debian keeps off the PATH."""
    initdb = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None) or shutil.which("initdb")
    return Path(initdb).resolve().parent if initdb else _lacking("PostgreSQL")


@pytest.fixture
def page():
    """A page in headless Chromium."""
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser") or _lacking("Chromium")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        yield browser.new_page(viewport={"width": 1600, "height": 1000})
