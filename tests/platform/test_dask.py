import os

import joblib
import pytest
from distributed import Client, LocalCluster, get_task_stream
from joblib._dask import DaskDistributedBackend

from splicesig.errors import InputError
from splicesig.hashing import sha256
from splicesig.splicing.kallisto import quantify
from splicesig.study.sequencing import Reads
from tests.splicing.test_kallisto import sequenced  # noqa: F401
from tests.studies import build, contents, edit_study, splicesig, write_study

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


def assert_same_on_dask(study, client, asset, table):
    build(study, study / "here", {asset})
    edit_study(study, lambda settings: settings.update(dask=client.scheduler.address))
    with get_task_stream(client) as tasks:
        build(study, study / "there", {asset})
    here = contents(study, study / "here")
    assert len(tasks.data) > 1
    assert here[table] and not here["failures"]
    assert contents(study, study / "there") == here


def test_one_core_two_cores_and_dask_give_the_same_tables_and_figures(client, tmp_path):
    study = write_study(tmp_path, covariates=["age", "stage"], resampling={"permutations": 210, "repeats": 2})

    def run_on(cores, out):
        limits = ("LOKY_MAX_CPU_COUNT", "NUMBA_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS")
        done = splicesig("run", study, "--out", out, env=os.environ | dict.fromkeys(limits, str(cores)))
        assert done.returncode == 0 and "Warning" not in done.stderr
        return contents(study, out), {path.relative_to(out): sha256(path) for path in out.glob("figures/**/*.*")}

    tables, figures = run_on(1, tmp_path / "one")
    assert len(tables["null_distributions"]) == 420 and len(figures) > 20
    assert run_on(2, tmp_path / "two") == (tables, figures)
    edit_study(study, lambda settings: settings.update(dask=client.scheduler.address))
    with get_task_stream(client) as tasks:
        assert run_on(2, tmp_path / "dask") == (tables, figures)
    assert len(tasks.data) >= 30


@pytest.mark.slow
def test_kallisto_gives_the_same_numbers(client, sequenced, tmp_path):  # noqa: F811
    reads = sequenced[0]
    study = write_study(tmp_path, annotation=str(reads / "genes.gtf"))
    source = {"samples": str(reads / "sheet.csv"), "transcriptome": str(reads / "transcripts.fa"), "jobs": 2}
    edit_study(study, lambda settings: settings["cohorts"]["south"].update(psi=None, reads=source))
    assert_same_on_dask(study, client, "psi", "psi")


@pytest.mark.slow
def test_kallisto_runs_no_more_samples_at_once_than_jobs(client, sequenced, tmp_path, monkeypatch):  # noqa: F811
    """A sample may be handed to the cluster only once the one before it has left its result."""
    finished, submit = [], DaskDistributedBackend.submit

    def counting(*arguments, **options):
        finished.append(len(list(tmp_path.glob("*.tsv.gz"))))
        return submit(*arguments, **options)

    monkeypatch.setattr(DaskDistributedBackend, "submit", counting)
    reads = Reads(samples=sequenced[0] / "sheet.csv", transcriptome=sequenced[0] / "transcripts.fa", jobs=1)
    with joblib.parallel_config(backend="dask", client=client):
        quantify(reads, tmp_path, sha256, lambda *_: None)
    assert finished == [0, 1]


def test_an_address_that_is_none_gets_a_message(tmp_path):
    with pytest.raises(InputError, match="dask: no scheduler"):
        build(write_study(tmp_path, dask="nonsense://127.0.0.1"))
