import shutil
import subprocess
import sys

import duckdb
import pandas as pd
import pytest

from splicesig.resources.folder import Folders
from splicesig.resources.publishing import warehouse
from splicesig.sql import dictionary
from tests.studies import EVENTS, build, contents, edit_study, query, splicesig, write_cohort

READER = """
import duckdb, sys
warehouse = duckdb.connect(sys.argv[1], read_only=sys.argv[2] == "read")
for line in sys.stdin:
    print(warehouse.execute(line).fetchall(), flush=True)
"""
TOTALS = "SELECT (SELECT round(sum(value), 3) FROM psi), (SELECT round(sum(abs(score)), 6) FROM risk_scores)"


@pytest.fixture
def shell():
    """Opens a warehouse in another process, as a DuckDB shell that is left open all day."""
    started = []

    def start(folder, mode="read"):
        arguments = [sys.executable, "-c", READER, folder / "results/warehouse.duckdb", mode]
        started.append(process := subprocess.Popen(arguments, stdin=-1, stdout=-1, text=True))

        def ask(sql):
            print(sql, file=process.stdin, flush=True)
            return process.stdout.readline()

        return ask, process

    yield start
    for process in started:
        process.kill()
        process.communicate()


def stored(folder):
    return {path.name for path in (folder / "results/.splicesig/store").iterdir()}


def test_the_long_matrix_equals_the_input_file(built):
    given = pd.read_csv(built / "south.psi.tsv", sep="\t", index_col=0)
    long = query(built, "FROM psi WHERE cohort = 'south'")
    wide = long.pivot(index="feature", columns="sample", values="value").loc[EVENTS, given.columns]
    assert wide.to_numpy() == pytest.approx(given.to_numpy(), abs=1e-6)


def test_every_table_and_column_has_a_comment(built):
    tables = "SELECT table_name FROM duckdb_tables() WHERE schema_name = 'main'"
    assert query(built, f"{tables} AND comment IS NULL").empty
    assert query(built, f"FROM duckdb_columns() WHERE table_name IN ({tables}) AND comment IS NULL").empty


def test_views_and_example_queries_run(built):
    for sql in [*(f"FROM {name}" for name in dictionary.views()), *(one.sql for one in dictionary.examples())]:
        query(built, sql)
    assert query(built, "FROM survival_results")["cohort"].tolist() == ["south"]


def test_provenance_leads_from_a_signature_to_the_discovery_files_alone(built):
    paths = query(built, "SELECT DISTINCT path FROM provenance WHERE asset = 'signature'")["path"]
    assert set(paths) == {"north.psi.tsv", "north.clinical.tsv"}


@pytest.mark.slow
def test_an_open_reader_keeps_its_run_while_old_results_are_collected(study, shell, monkeypatch):
    monkeypatch.setattr(warehouse, "PUBLICATIONS_KEPT", 1)
    build(study)
    ask, process = shell(study)
    first, old = ask(TOTALS), stored(study)
    for seed in (11, 12):
        write_cohort(study, "south", seed)
        build(study)
        assert ask(TOTALS) == first
    assert shell(study)[0](TOTALS) != first
    assert old <= stored(study)

    process.kill()
    process.wait()
    build(study)
    assert stored(study) == set(query(study, "FROM materializations")["fingerprint"]) != old


def test_tables_that_someone_wrote_into_the_warehouse_are_set_aside(study, shell):
    (study / "results/warehouse.duckdb").chmod(0o644)
    ask, process = shell(study, "write")
    ask("CREATE TABLE mine AS SELECT 42 AS answer")
    process.kill()  # The table is then in the write-ahead log alone.
    process.wait()
    build(study)
    assert len(query(study, "FROM risk_scores")) == 240
    with duckdb.connect(study / "results/warehouse.yours-1.duckdb") as theirs:
        assert theirs.sql("FROM mine").fetchall() == [(42,)]


def test_files_of_the_user_are_never_overwritten_or_deleted(study):
    results = study / "results"
    mine = {"signatures/mine.json": "1", "figures/mine.png": "2", "signatures/main.json": "3"}
    for name, text in mine.items():
        (results / name).parent.mkdir(exist_ok=True)
        (results / name).write_text(text)
    build(study)
    mine["signatures/main.yours-1.json"] = mine.pop("signatures/main.json")
    assert {name: (results / name).read_text() for name in mine} == mine


def test_a_removed_cohort_and_signature_leave_the_warehouse(study):
    locked = {path.read_bytes() for path in (study / "results/signatures").iterdir()}
    edit_study(study, lambda s: s.update(cohorts={"north": s["cohorts"]["north"]}, signatures={"b": {"recipe": "top"}}))
    build(study)
    for name, rows in contents(study).items():
        assert not any({"south", "main"} & set(row) for row in rows), name
    assert {path.name for path in (study / "results/signatures").iterdir()} == {"b.json", "b.private"}
    assert {path.read_bytes() for path in (study / "results/earlier-signatures").iterdir()} == locked


def test_a_moved_study_answers_queries_and_recomputes_nothing(study, built):
    build(study)
    moved = shutil.move(study, study.with_name("it's [moved] here*"))
    assert splicesig("sql", moved, "SELECT count(*) AS n FROM psi", "--csv").stdout == "n\n14400\n"
    assert build(moved) == set()
    assert contents(moved) == contents(built)


def test_the_warehouse_is_read_only_and_opens_in_duckdb_1_0(built):
    assert not Folders.of(built).warehouse.stat().st_mode & 0o222
    tags = query(built, "SELECT tags['storage_version'] AS v FROM duckdb_databases() WHERE NOT internal")
    assert tags["v"].item().startswith("v1.0.0")
