"""The definitions in sql/ are executed, and what they declare holds."""

import pandas as pd
import pyarrow as pa
import pytest

from splicesig.resources.folder import Folders
from splicesig.resources.result import Result
from splicesig.resources.storage.conformity import enforce
from splicesig.resources.storage.rows import gather
from splicesig.resources.storage.store import Store
from splicesig.sql import dictionary
from splicesig.sql.dictionary import Column
from tests.platform.stores import ask, published, put, scores
from tests.studies import query


@pytest.fixture
def defined(tmp_path, monkeypatch):
    """The dictionary that one file of definitions gives."""

    def define(text):
        (tmp_path / "tables").mkdir()
        (tmp_path / "tables/mine.sql").write_text(text, encoding="utf-8")
        monkeypatch.setattr(dictionary, "FOLDER", tmp_path)
        return dictionary.tables.__wrapped__()

    return define


def test_a_table_is_what_duckdb_makes_of_its_definition(defined):
    table = defined("""
        -- One row per thing;
        -- it's so.
        create table things
        (
          id text primary key, -- Its name -- in full
          "größe" float8 not null, -- In µm, (about);

          level int, -- May be NULL
          unique (id, level)
        );""")["things"]
    assert table.comment == "One row per thing; it's so."
    assert table.columns == (
        Column("id", "VARCHAR", "Its name -- in full", required=True),
        Column("größe", "DOUBLE", "In µm, (about);", required=True),
        Column("level", "INTEGER", "May be NULL"),
    )
    assert table.keys == (("id",), ("id", "level"))


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("-- Rows.\nCREATE TABLE t (\n a DUOBLE -- A\n);", "mine.sql.*DUOBLE"),
        ("-- Rows.\nCREATE TABLE t (\n a DOUBLE, -- A\n PRIMARY KEY (b)\n);", 'mine.sql.*"b"'),
        ("-- Rows.\nCREATE TABLE t (\n a DOUBLE\n);", "t.a needs"),
        ("CREATE TABLE t (\n a DOUBLE -- A\n);", "what one row is"),
        ("-- Rows.\nCREATE TABLE t (\n a DOUBLE CHECK (a > 0) -- A\n);", "only keys and NOT NULL"),
    ],
)
def test_a_faulty_definition_is_named(defined, text, fault):
    with pytest.raises(ValueError, match=fault):
        defined(text)


@pytest.mark.parametrize(
    ("table", "rows", "fault"),
    [
        ("risk_scores", scores(score=None), "needs `score`, which 2 of 2 rows lack"),
        ("risk_scores", scores(score=[1.0, float("nan")]), "needs `score`, which 1 of 2 rows lack"),
        ("risk_scores", scores(sample=["a", "a"]), "more than one row for .*'sample': 'a'"),
        ("risk_scores", scores(luck=1), "has no column"),
        ("validation_metrics", pd.DataFrame({"subset": "test", "metric": ["c", "c"], "apparent": False}), "one row"),
    ],
    ids=["no column", "NaN", "repeated key", "unknown column", "repeated key with a NULL"],
)
def test_rows_that_break_their_definition_are_not_stored(tmp_path, table, rows, fault):
    folders = Folders.of(tmp_path)
    with pytest.raises(ValueError, match=fault):
        put(folders, "one", Result({table: rows}))
    assert not Store(folders).fingerprints()


def test_the_warehouse_declares_not_null(tmp_path):
    sql = "SELECT column_name FROM duckdb_columns() WHERE table_name = 'risk_scores' AND is_nullable"
    assert ask(published(tmp_path), sql) == [("risk_group",), ("fidelity",)]


def test_a_feature_that_cohorts_describe_differently_has_one_row(tmp_path):
    rows = [pd.DataFrame({"assay": "psi", "feature": ["f", "e"], "gene": [gene, "E"]}) for gene in (None, "F")]
    results = [put(Folders.of(tmp_path), str(at), Result({"features": own})) for at, own in enumerate(rows)]
    for order in (results, results[::-1]):
        assert gather("features", order, []).select(["feature", "gene"]).to_pydict() == {
            "feature": ["f", "e"],
            "gene": ["F", "E"],
        }


def test_keys_hold_across_the_results_of_a_study(built):
    tables = {name: pa.Table.from_pandas(query(built, f'FROM "{name}"')) for name in dictionary.tables()}
    assert sum(len(enforce(name, rows)) > 0 for name, rows in tables.items()) > 20
