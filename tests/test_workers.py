import os
import subprocess
import sys
import time

import psutil
import pytest

from splicesig.workers import pool
from splicesig.workers.spread import spread

KILLED = """
import os
from splicesig.workers import pool
pool.rehearse(["no.such:module"])
(worker,) = pool.running()
print(worker.call(os.getpid), flush=True)
pool.rehearse(["signal:pause"])
input()
"""
DISMISSED = """
import multiprocessing, time
from splicesig.workers import pool
from splicesig.workers.spread import spread
pool.rehearse(["signal:pause"])
assert list(spread(abs, [-1, -2])) == [1, 2]
assert len(multiprocessing.active_children()) == 1
pool.dismiss()
assert not multiprocessing.active_children()
pool.rehearse(["no.such:module"])
assert list(spread(pow, [1, 2], shared=[3])) == [3, 9]
"""
TWO_CORES = os.environ | {"LOKY_MAX_CPU_COUNT": "2"}
needs_two_cores = pytest.mark.skipif(os.cpu_count() < 2, reason="needs two cores")


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setattr(pool, "cpu_count", lambda: 2)
    yield
    pool.dismiss()


def who_takes(marker, parent, is_fatal, task):
    """The parent waits until a worker has taken a task."""
    if os.getpid() != parent:
        marker.touch()
        if is_fatal:
            os._exit(1)
    deadline = time.monotonic() + 60
    while not marker.exists() and time.monotonic() < deadline:
        time.sleep(0.01)
    return task, os.getpid()


def test_little_work_stays_in_this_process(two_cores):
    assert list(spread(lambda at: (at, os.getpid()), range(3))) == [(at, os.getpid()) for at in range(3)]
    assert pool.running() == []


@pytest.mark.parametrize("is_fatal", [False, True])
def test_tasks_are_shared_with_a_running_worker_and_none_is_lost_with_it(two_cores, tmp_path, is_fatal):
    pool.running(1)
    tasks, takers = zip(*spread(who_takes, range(6), [tmp_path / "taken", os.getpid(), is_fatal]), strict=True)
    assert tasks == tuple(range(6)) and (tmp_path / "taken").exists()
    assert len(set(takers)) == 2 - is_fatal
    assert len(pool.running()) == 1 - is_fatal


@needs_two_cores
def test_workers_outlast_a_failed_rehearsal_but_not_a_killed_run():
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": TWO_CORES}
    with subprocess.Popen([sys.executable, "-c", KILLED], **options) as run:
        assert psutil.Process(int(run.stdout.readline())).ppid() == run.pid
        run.kill()
        run.communicate(timeout=30)  # The pipe closes only once every worker has ended.


@needs_two_cores
def test_a_busy_worker_is_not_waited_for_and_ends_silently():
    run = subprocess.run([sys.executable, "-c", DISMISSED], env=TWO_CORES, capture_output=True, text=True, timeout=50)
    assert (run.returncode, run.stderr) == (0, "")
