"""Exporting results for a collaborator who has neither splicesig nor the study's folder.

An export is made from the published warehouse, so it needs no lock, and writes nothing among the results.
"""

import shutil
from pathlib import Path

import duckdb

from splicesig.errors import InputError
from splicesig.output import Output
from splicesig.resources.export.query import connect, write_csv
from splicesig.resources.export.workbook import SHEET_ROWS, write_workbook
from splicesig.resources.folder import Folders
from splicesig.resources.publishing.database import embed_matrices
from splicesig.resources.storage.matrix_views import MATRICES
from splicesig.sql import dictionary
from splicesig.sql.dictionary import identifier


def export(folders: Folders, target: Path) -> list[str]:
    """Write a DuckDB file with the matrices inside, or else the result tables, and return what was left out."""
    kind = target.suffix.lower()
    if kind in (".duckdb", ".xlsx"):
        output = Output.file(target)
    elif not kind or target.is_dir():
        output = Output.folder(target)
    else:
        raise InputError(f"{target}: name a .duckdb or .xlsx file, or a folder for CSV files.")
    try:
        with output.writing() as made:
            if kind == ".duckdb":
                embed_matrices(shutil.copyfile(folders.warehouse, made), folders)
                return []
            with connect(folders) as database:
                write = _write_csv_folder if output.is_folder else _write_workbook
                return [*MATRICES, *write(database, made)]
    except duckdb.Error as error:
        raise InputError(f"{folders.warehouse} could not be exported: {error}") from None


def _sizes(database: duckdb.DuckDBPyConnection) -> dict[str, int]:
    """Return the number of rows of each view and table that has any.

    The names are the file's own, since another release may have written it.
    """
    database.execute(
        "CREATE TEMP TABLE data_dictionary AS SELECT table_name, column_name, data_type, comment FROM duckdb_columns() "
        "WHERE schema_name = 'main' AND comment IS NOT NULL ORDER BY table_name, column_index"
    )
    present = {name for (name,) in database.execute("SHOW TABLES").fetchall()} - {*MATRICES, "data_dictionary"}
    known = [name for name in (*dictionary.views(), *dictionary.tables()) if name in present]
    names = [*known, *sorted(present.difference(known)), "data_dictionary"]
    return {name: size for name in names if (size := len(database.table(identifier(name))))}


def _write_csv_folder(database: duckdb.DuckDBPyConnection, folder: Path) -> list[str]:
    for name in _sizes(database):
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            write_csv(database.execute(f"FROM {identifier(name)}"), file)
    return []


def _write_workbook(database: duckdb.DuckDBPyConnection, path: Path) -> list[str]:
    sizes = _sizes(database)
    fitting = [name for name, size in sizes.items() if size <= SHEET_ROWS]
    write_workbook(path, ((name, database.table(identifier(name)).to_arrow_table()) for name in fitting))
    return [name for name in sizes if name not in fitting]
