"""Opening the warehouse read-only, and streaming a query's answer as rows or CSV."""

import csv
import json
from collections.abc import Iterator
from typing import Any, TextIO

import duckdb

from splicesig.errors import InputError
from splicesig.resources.export.cells import never_a_formula
from splicesig.resources.folder import Folders


def connect(folders: Folders) -> duckdb.DuckDBPyConnection:
    if not folders.warehouse.is_file():
        raise InputError(f"There is no {folders.warehouse} yet. `splicesig run` makes it; give both the same --out.")
    try:
        return duckdb.connect(folders.warehouse, read_only=True, config={"autoinstall_known_extensions": False})
    except duckdb.Error as error:
        raise InputError(
            f"{folders.warehouse} cannot be opened. If another program has it open for writing, "
            f"open it read-only there (duckdb -readonly). If it is damaged, `splicesig run` makes it again.\n{error}"
        ) from None


def is_surely_settled(folders: Folders) -> bool:
    """Tell whether `Warehouse.settle` would find nothing to do, without importing pandas and Arrow."""
    try:
        latest = json.loads(max(folders.publications.glob("*.json")).read_bytes())
        return latest["location"] == str(folders.results) and not folders.pending.exists()
    except (OSError, ValueError, LookupError, TypeError):
        return False


def rows_of(answer: duckdb.DuckDBPyConnection) -> Iterator[tuple[Any, ...]]:
    """Yield the header, then the rows of the query that was last executed."""
    yield tuple(column[0] for column in answer.description)
    while rows := answer.fetchmany(10_000):
        yield from rows


def write_csv(answer: duckdb.DuckDBPyConnection, file: TextIO) -> None:
    csv.writer(file, lineterminator="\n").writerows(map(never_a_formula, row) for row in rows_of(answer))
