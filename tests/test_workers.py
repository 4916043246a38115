import os
import subprocess
import sys

import psutil
import pytest

from splicesig import workers

KILLED = """
import os
from splicesig import workers
workers.rehearse(["no.such:module"])
print(*set(workers.spread(os.getpid, [()] * 8)), flush=True)
input()
"""
DISMISSED = """
import multiprocessing, time
from splicesig import workers
workers.rehearse(["signal:pause"])
time.sleep(1)
assert len(multiprocessing.active_children()) == 2
workers.dismiss()
assert not multiprocessing.active_children()
workers.rehearse(["no.such:module"])
assert list(workers.spread(abs, [(-1,), (-2,)])) == [1, 2]
workers.dismiss()
"""


def test_little_work_stays_in_this_process(monkeypatch):
    monkeypatch.setattr(workers, "_running", 0)
    monkeypatch.setattr(workers, "cpu_count", lambda: 2)
    assert list(workers.spread(lambda at: (at, os.getpid()), [(0,), (1,), (2,)])) == [
        (n, os.getpid()) for n in range(3)
    ]


@pytest.mark.skipif(os.cpu_count() < 2, reason="needs two cores")
def test_workers_outlast_a_failed_rehearsal_but_not_a_killed_run():
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": os.environ | {"LOKY_MAX_CPU_COUNT": "2"}}
    with subprocess.Popen([sys.executable, "-c", KILLED], **options) as run:
        used = [psutil.Process(int(number)) for number in run.stdout.readline().split()]
        assert used and all(worker.ppid() == run.pid for worker in used)
        run.kill()
        run.communicate(timeout=30)  # The pipe closes only once every worker has ended.


@pytest.mark.skipif(os.cpu_count() < 2, reason="needs two cores")
def test_dismissed_workers_end_silently_in_the_midst_of_a_rehearsal_and_others_can_start():
    environment = os.environ | {"LOKY_MAX_CPU_COUNT": "2"}
    run = subprocess.run([sys.executable, "-c", DISMISSED], env=environment, capture_output=True, text=True, timeout=50)
    assert (run.returncode, run.stderr) == (0, "")
