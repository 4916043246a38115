"""A study file, a results folder and a signature file that splicesig 0.1.0 wrote still open whole."""

import tarfile
from dataclasses import replace
from pathlib import Path

import duckdb
import openpyxl
import pandas as pd
import pytest

from splicesig.cli.commands import export, sql
from splicesig.cli.score import score_file
from splicesig.resources.folder import Folders
from splicesig.resources.publishing.warehouse import Warehouse
from tests.platform.stores import FAILURE, truncate, visible
from tests.studies import build, edit_study, query, splicesig

ARCHIVE = Path(__file__).parent / "released/0.1.0.tar.xz"


@pytest.fixture
def old(tmp_path):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "study"


def tables_in(file):
    with duckdb.connect(file, read_only=True) as database:
        names = database.sql("SELECT table_name FROM duckdb_tables() WHERE schema_name = 'main'").fetchall()
        return {name: database.sql(f'FROM "{name}" ORDER BY ALL').fetchall() for (name,) in names}


def test_it_is_queried_wherever_it_is_moved_and_stays_as_it_was(old, capsys):
    folders = Folders.of(old)
    tables, files = tables_in(folders.warehouse), visible(folders)
    for place in ("here", "there"):
        folders = Folders.of(old := old.rename(old.with_name(place)))
        sql(folders, "SELECT count(value) AS n FROM psi", True)
        assert capsys.readouterr() == ("n\n14400\n", "")
        assert len(query(old, "FROM psi")) == 14400
    sql(folders, None, False)
    assert "survival_results" in capsys.readouterr().out
    assert tables_in(folders.warehouse) == tables and visible(folders) == files


def test_it_is_exported_whole(old, tmp_path):
    tables = tables_in(Folders.of(old).warehouse)
    for target in ("copy.duckdb", "tables.xlsx", "tables"):
        export(Folders.of(old), tmp_path / target)
    filled = {name for name, rows in tables.items() if rows}
    assert tables_in(tmp_path / "copy.duckdb") == tables and len(filled) > 20
    assert filled <= {path.stem for path in (tmp_path / "tables").iterdir()}
    assert filled <= set(openpyxl.load_workbook(tmp_path / "tables.xlsx").sheetnames)
    old.rename(tmp_path / "elsewhere")
    with duckdb.connect(tmp_path / "copy.duckdb") as copy:
        assert copy.sql("SELECT count(value) FROM psi").fetchall() == [(14400,)]


def test_its_signature_gives_the_scores_that_it_gave(old, tmp_path):
    output = tmp_path / "scores.tsv"
    score_file(old / "results/signatures/main.json", old / "south.psi.tsv", None, None, None, None, True, output, False)
    then = query(old, "SELECT sample, score, risk_group FROM risk_scores WHERE cohort = 'south' ORDER BY sample")
    pd.testing.assert_frame_equal(pd.read_csv(output, sep="\t")[then.columns], then, rtol=1e-12)


def test_its_unverifiable_results_never_replace_its_files(old):
    warehouse = Warehouse(folders := Folders.of(old))
    locked = visible(folders)["signatures/main.json"]
    truncate(next(warehouse.store.root.glob("*/files/signatures/main.json")))
    assert warehouse.publish(replace(warehouse.latest(), failures=[FAILURE], current=False)) == []
    assert visible(folders)["signatures/main.json"] == locked and b"Out of date" in visible(folders)["report.html"]


@pytest.mark.slow
def test_a_run_that_fails_keeps_it(old):
    files = visible(Folders.of(old))
    (old / "north.psi.tsv").unlink()
    build(old)
    assert visible(Folders.of(old))["signatures/main.json"] == files["signatures/main.json"]
    assert len(query(old, "FROM risk_scores")) == 240 and len(query(old, "FROM failures")) == 1
    assert not query(old, "FROM materializations")["is_current"].any()


@pytest.mark.slow
def test_a_run_over_it_keeps_the_earlier_signature(old):
    locked = (old / "results/signatures/main.json").read_bytes()
    edit_study(old, lambda study: study.update(horizons=[2]))  # So that the signature's file is sure to change.
    ran = splicesig("run", old)
    assert ran.returncode == 0, ran.stderr
    assert [path.read_bytes() for path in (old / "results/earlier-signatures").iterdir()] == [locked]
    assert query(old, "FROM materializations")["is_current"].all() and len(query(old, "FROM risk_scores")) == 240
    assert not list(old.rglob("*.yours-*"))
