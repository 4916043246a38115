"""The warehouse's DuckDB file: built from stored results, restated, or read for what it was built from."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pyarrow as pa

from splicesig.errors import InputError
from splicesig.resources.folder import Folders
from splicesig.resources.publishing.publication import Publication
from splicesig.resources.storage.matrix_views import MATRICES, long_form, matrix_files, wide_form
from splicesig.resources.storage.rows import Entry, gather
from splicesig.resources.storage.store import Stored
from splicesig.sql import dictionary
from splicesig.sql.dictionary import identifier, literal

_UNDECLARED = {pa.float64(): "DOUBLE"}
"""The types of the clinical columns of `samples`, besides text."""


@contextmanager
def _writing(path: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
        database.execute("SET enable_progress_bar = false")
        # The old storage format opens in every client from DuckDB 1.0 on.
        database.execute(f"ATTACH {literal(str(path))} AS built (STORAGE_VERSION 'v1.0.0'); USE built; BEGIN")
        yield database
        database.execute("COMMIT; CHECKPOINT built")


def build_database(path: Path, results: Sequence[Stored], failures: Sequence[Entry], current: bool) -> None:
    """Build a warehouse file, in which results become tables and matrices become views of the store's files."""
    with _writing(path) as database:
        for table in dictionary.tables().values():
            if table.name not in MATRICES:
                _create_table(database, table, gather(table.name, results, failures))
        database.execute("UPDATE materializations SET is_current = ?", [current])
        database.execute("CREATE SCHEMA matrices")
        for assay in MATRICES:
            _show_matrices(database, assay, [r for r in results if r.about["asset"] == assay])
        for name, view in dictionary.views().items():
            database.execute(view.sql)
            database.execute(f"COMMENT ON VIEW {name} IS {literal(view.comment)}")
        _comment(database)


def restate_database(path: Path, folders: Folders, failures: Sequence[Entry], current: bool) -> None:
    """Give a copy of a warehouse these failures and the store's present place, without reading any stored table."""
    with _writing(path) as database:
        database.execute("UPDATE materializations SET is_current = ?", [current])
        database.register("arriving", gather("failures", [], failures))
        database.execute("DELETE FROM failures; INSERT INTO failures BY NAME FROM arriving")
        for assay in MATRICES:
            try:
                rows = wide_form(matrix_files(database, folders, assay))
            except InputError:
                continue  # A view of a damaged file cannot be made, and the next run replaces this one.
            database.execute(f"CREATE OR REPLACE VIEW matrices.{assay}_rows AS {rows}")


def embed_matrices(path: Path, folders: Folders) -> None:
    """Put the matrices inside a copy of a warehouse, so that it stands alone."""
    with _writing(path) as database:
        for assay in MATRICES:
            rows = wide_form(matrix_files(database, folders, assay))
            database.execute(f"DROP VIEW matrices.{assay}_rows; CREATE TABLE matrices.{assay}_rows AS {rows}")


def published_in(path: Path) -> Publication | None:
    """Return the publication that a warehouse says it was built from, or None if it cannot be read.

    Its failures have no fingerprints.
    """
    try:
        with duckdb.connect(path, read_only=True) as database:
            results = database.execute("SELECT fingerprint, is_current FROM materializations").fetchall()
            failures = database.sql("SELECT *, '' AS fingerprint FROM failures").to_arrow_table().to_pylist()
    except duckdb.Error:
        return None
    return Publication([name for name, _ in results], failures, all(current for _, current in results))


def _create_table(database: duckdb.DuckDBPyConnection, table: dictionary.Table, rows: pa.Table) -> None:
    """Create and fill a table, without its keys.

    Keys were enforced when each result was stored. As indexes they would only make the file large and slow.
    """
    # A result that was stored under an earlier definition may lack a column that is now required.
    not_null = {c.name for c in table.columns if c.required and not rows[c.name].null_count}
    declared = {c.name: f"{c.type} NOT NULL" if c.name in not_null else c.type for c in table.columns}
    columns = ", ".join(
        f"{identifier(field.name)} {declared.get(field.name) or _UNDECLARED.get(field.type, 'VARCHAR')}"
        for field in rows.schema
    )
    database.execute(f"CREATE TABLE {identifier(table.name)} ({columns})")
    if len(rows):
        database.from_arrow(rows).insert_into(identifier(table.name))


def _show_matrices(database: duckdb.DuckDBPyConnection, assay: str, results: Sequence[Stored]) -> None:
    rows = [(r.cohort, name, number) for r in results for number, name in enumerate(r.samples, 1)]
    schema = pa.schema([("cohort", pa.string()), ("name", pa.string()), ("position", pa.int32())])
    database.register(
        "named", pa.Table.from_pylist([dict(zip(schema.names, row, strict=True)) for row in rows], schema)
    )
    database.execute(f"""
        CREATE TABLE matrices.{assay}_columns AS
        SELECT n.cohort, coalesce(s.sample, n.name) AS sample, n.position
        FROM named n LEFT JOIN samples s ON s.cohort = n.cohort AND s.{assay}_sample = n.name
    """)
    database.execute(f"CREATE VIEW matrices.{assay}_rows AS {wide_form({r.cohort: r.matrix_file for r in results})}")
    database.execute(f"CREATE VIEW {assay} AS {long_form(assay, f'matrices.{assay}_rows')}")


def _comment(database: duckdb.DuckDBPyConnection) -> None:
    statements = []
    for table in dictionary.tables().values():
        name = identifier(table.name)
        comments = {column.name: column.comment for column in table.columns}
        columns = database.table(name).columns if table.name == "samples" else comments
        statements.append(
            f"COMMENT ON {'VIEW' if table.name in MATRICES else 'TABLE'} {name} IS {literal(table.comment)}"
        )
        for column in columns:
            comment = comments.get(column, "A column of the clinical table")
            statements.append(f"COMMENT ON COLUMN {name}.{identifier(column)} IS {literal(comment)}")
    database.execute(";".join(statements))
