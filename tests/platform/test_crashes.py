import os
import random
import shutil
import signal
import subprocess
import time

import pytest

from tests.studies import add_cohort, build, command, contents, query, splicesig, write_study

pytestmark = pytest.mark.slow

KILLS = int(os.environ.get("SPLICESIG_KILLS", "2"))


@pytest.fixture(scope="module")
def change(built, tmp_path_factory):
    """A study with a cohort that is yet to be computed; the results before and after; the seconds between."""
    study = shutil.copytree(built, tmp_path_factory.mktemp("change") / "study")
    assert splicesig("run", study).returncode == 0
    add_cohort(study, "west")
    finished = shutil.copytree(study, study.with_name("finished"))
    with start_computing(finished) as run:
        started = time.monotonic()
        run.communicate()
    return study, contents(study), contents(finished), time.monotonic() - started


def start_computing(study):
    run = subprocess.Popen(command("run", study), stdout=-1, stderr=-1, text=True, start_new_session=True)
    assert run.stderr.readline().startswith("Computing")
    return run


@pytest.mark.parametrize("seed", range(KILLS))
def test_a_run_killed_at_any_moment_leaves_a_whole_warehouse(change, tmp_path, seed):
    pending, before, after, seconds = change
    study = shutil.copytree(pending, tmp_path / "study")
    with start_computing(study) as run:
        time.sleep(random.Random(seed).uniform(0, seconds))
        os.killpg(run.pid, signal.SIGKILL)
    assert contents(study) in (before, after)
    assert splicesig("run", study).returncode == 0
    assert contents(study) == after
    assert not list((study / "results").rglob("*.yours-*"))


def test_an_interrupted_run_ends_without_a_traceback_and_only_marks_the_results_as_out_of_date(change, tmp_path):
    pending, _, after, _ = change
    study = shutil.copytree(pending, tmp_path / "study")
    with start_computing(study) as run:
        os.killpg(run.pid, signal.SIGINT)
        assert "Traceback" not in run.communicate()[1]
    assert run.returncode == 130
    assert contents(study, without=["is_current"]) == contents(pending, without=["is_current"])
    assert b"Out of date" in (study / "results/report.html").read_bytes()
    assert not query(study, "FROM materializations")["is_current"].any()
    build(study)
    assert contents(study) == after
    assert query(study, "FROM materializations")["is_current"].all()


def test_an_interrupted_run_on_a_local_dask_cluster_says_only_that_it_stopped(tmp_path):
    with start_computing(write_study(tmp_path, dask="local", resampling={"permutations": 5000})) as run:
        next(line for line in run.stderr if line.startswith("Computing resampling"))
        time.sleep(2)
        os.killpg(run.pid, signal.SIGINT)
        said = [line for line in run.stderr if not line.startswith(("Computing", "Compiling"))]
    assert run.returncode == 130
    assert said == ["Stopped. What was computed is kept for the next run.\n"]


def test_a_second_run_waits_for_the_first_and_has_nothing_to_do(change, tmp_path):
    pending, _, after, _ = change
    study = shutil.copytree(pending, tmp_path / "study")
    with start_computing(study) as first:
        first.send_signal(signal.SIGSTOP)
        with subprocess.Popen(command("run", study), stdout=-1, stderr=-1, text=True) as second:
            told = second.stderr.readline()
            first.send_signal(signal.SIGCONT)
            first.communicate()
            assert "Nothing was computed" in second.communicate()[0]
    assert "Another run is writing" in told
    assert first.returncode == second.returncode == 0
    assert contents(study) == after
