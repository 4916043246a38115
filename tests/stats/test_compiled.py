import errno
import importlib
import multiprocessing
import os
import subprocess
import sys

import numba
import pytest
from numpy.testing import assert_array_equal

from splicesig.stats.cox.screen import screen_features
from tests.stats.cox_cases import simulate

INNER = "from splicesig.compiled import compiled\n@compiled()\ndef inner():\n    return {}\n"
OUTER = (
    "from splicesig.compiled import compiled\nfrom toy.inner import inner\n"
    "@compiled()\ndef outer():\n    return inner()\n"
)


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """Writes a package whose kernel calls one in another file, and imports it as a new process would."""
    (tmp_path / "toy").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")

    def load(answer):
        (tmp_path / "toy/inner.py").write_text(INNER.format(answer))
        (tmp_path / "toy/outer.py").write_text(OUTER)
        for name in "toy", "toy.inner", "toy.outer":
            sys.modules.pop(name, None)
        return importlib.import_module("toy.outer").outer

    return load


def test_the_cache_is_used_until_a_called_file_changes(toy):
    assert toy(1)() == 1
    again = toy(1)
    assert (again(), again.stats.cache_hits.total()) == (1, 1)
    assert toy(2)() == 2


@pytest.mark.parametrize("has_home", [True, False])
def test_kernels_run_where_the_package_cannot_be_written(toy, tmp_path, monkeypatch, has_home):
    # A file in place of a folder stops even the superuser.
    (tmp_path / "toy/__pycache__").touch()
    if not has_home:
        (tmp_path / "home").touch()
    for name in "HOME", "XDG_CACHE_HOME":
        monkeypatch.setenv(name, str(tmp_path / "home"))
    assert toy(1)() == 1
    again = toy(1)
    assert (again(), again.stats.cache_hits.total()) == (1, has_home)


def test_a_kernel_runs_though_its_code_cannot_be_saved(toy, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    kernel = toy(3)
    monkeypatch.setattr(os, "replace", full)
    assert kernel() == 3


def screened():
    return screen_features(*simulate(0, features=4000)).z


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_after_threads_gives_the_same_screen(monkeypatch):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 2)
    expected = screened()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        forked = pool.apply_async(screened).get(120)
        # Leaving the block sends SIGTERM, which a child can have inherited as ignored, and then waits for ever.
        pool.close()
        pool.join()
    assert_array_equal(forked, expected)


def test_processes_that_need_one_kernel_compile_it_once_and_say_so(toy, tmp_path):
    toy(1)
    script = "import logging; from toy.outer import outer; logging.basicConfig(level='INFO')"
    script += "; outer(); print(*outer.stats.cache_misses)"
    options = {"cwd": tmp_path, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    both = [subprocess.Popen([sys.executable, "-c", script], **options) for _ in range(2)]
    (loaded, _), (missed, said) = sorted(each.communicate(timeout=120) for each in both)
    assert (loaded, missed) == ("\n", "()\n") and said.count("Compiling the numerical code") == 1
