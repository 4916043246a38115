"""`splicesig sql` and `export` write nothing among the results, and need not be able to."""

import os
import shutil
import subprocess

import duckdb
import pytest

from splicesig.cli.commands import sql
from splicesig.errors import InputError
from splicesig.resources.storage.store import Store
from tests.platform.stores import published
from tests.studies import command


def everything(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return published(tmp_path_factory.mktemp("sql") / "it's [a] study*")


@pytest.mark.parametrize(
    "statement",
    [
        "COPY risk_scores TO 'new.csv'",
        "COPY psi TO {matrix} (USE_TMP_FILE false)",
        "SELECT 1; /* then */ copy risk_scores TO {report}",
        "EXPLAIN ANALYZE COPY psi TO {matrix} (USE_TMP_FILE false)",
        "WITH done AS (COPY psi TO {matrix} (USE_TMP_FILE false)) SELECT 1",
        "EXPORT DATABASE 'new'",
        "ATTACH 'new.duckdb' AS new (READ_WRITE); CREATE TABLE new.t AS SELECT 1",
        "SET enable_external_access = true",
        "PRAGMA enable_profiling = 'json'; PRAGMA profiling_output = 'new.json'; SELECT 1",
        "FROM enable_logging(storage = 'file', storage_path = 'new')",
        "CREATE PERSISTENT SECRET new (TYPE http, BEARER_TOKEN 'none')",
        "DELETE FROM risk_scores",
    ],
)
def test_no_statement_writes_a_file(folders, monkeypatch, statement):
    monkeypatch.chdir(folders.study)
    monkeypatch.setenv("HOME", str(folders.study))
    paths = {"matrix": Store(folders)["matrix1"].matrix_file, "report": folders.results / "report.html"}
    before = everything(folders.study)
    with pytest.raises(InputError):
        sql(folders, statement.format(**{k: "'" + str(v).replace("'", "''") + "'" for k, v in paths.items()}), False)
    assert everything(folders.study) == before


@pytest.mark.parametrize(
    ("query", "last"),
    [
        ("SELECT sum(value) FROM PSI", "4.0"),
        ("SELECT 'copy number' AS \"copy\" -- no export", "copy number"),
        ("PIVOT risk_scores ON sample USING sum(score) GROUP BY cohort", "c,1.0,1.0"),
        ("CREATE TEMP TABLE t AS FROM risk_scores; SELECT count(*) FROM t", "2"),
        ("SELECT column_name FROM (DESCRIBE psi)", "value"),
        ("SELECT count(*) FROM expression", "0"),
    ],
)
def test_queries_that_only_read_are_answered(folders, capsys, query, last):
    sql(folders, query, True)
    assert capsys.readouterr().out.splitlines()[-1] == last


def as_a_reader(*arguments):
    """The command line, bound by file permissions even where the tests run as root."""
    unprivileged = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] if os.geteuid() == 0 else []
    ended = subprocess.run([*unprivileged, *command(*arguments)], capture_output=True, text=True, timeout=600)
    # These results have no report, and nothing but that may be remarked on.
    assert ended.returncode == 0 and all(line.startswith("Only a part") for line in ended.stderr.splitlines())
    return ended.stdout


@pytest.mark.slow
@pytest.mark.parametrize("moved", [False, True], ids=["in place", "moved"])
def test_read_only_results_are_queried_and_exported(tmp_path, moved):
    study = published(tmp_path / "study").study
    if moved:
        shutil.copytree(study, tmp_path / "archive")
        shutil.rmtree(study)
        study = tmp_path / "archive"
    before = everything(study)
    subprocess.run(["chmod", "-R", "a-w", study], check=True)
    try:
        assert as_a_reader("sql", study, "SELECT sum(value) AS total FROM psi", "--csv") == "total\n4.0\n"
        for target in ("copy.duckdb", "tables"):
            as_a_reader("export", study, tmp_path / target)
    finally:
        subprocess.run(["chmod", "-R", "u+w", study], check=True)
    assert everything(study) == before and (tmp_path / "tables/risk_scores.csv").exists()
    shutil.rmtree(study)
    with duckdb.connect(tmp_path / "copy.duckdb") as copy:
        assert copy.sql("SELECT sum(value) FROM psi").fetchall() == [(4,)]
