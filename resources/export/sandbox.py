"""A connection for a user's query, which reads the warehouse and its matrices and can write no file."""

import glob
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

import duckdb

from splicesig.errors import InputError
from splicesig.resources.export.query import connect
from splicesig.resources.folder import Folders
from splicesig.resources.storage.matrix_views import MATRICES, long_form, matrix_files, wide_form
from splicesig.sql import dictionary

# DuckDB cannot allow a path for reading alone, so the matrices need this guard as well.
_WRITERS = {"copy", "export"}


@contextmanager
def confined(folders: Folders, query: str) -> Iterator[duckdb.DuckDBPyConnection]:
    """Yield a connection on which to execute `query`.

    The matrices that it names are verified, and found after a move.
    """
    words = {token.text.lower() for token in dictionary.tokens(query) if token.kind == "keyword"}
    if words & _WRITERS or "json_execute_serialized_sql" in query.lower():
        raise InputError(
            "`splicesig sql` is read-only, and writes no file. Add --csv and redirect its output, or use "
            '`splicesig export`. A column named "copy" or "export" needs double quotes.'
        )
    # A large sort spills to disk, which by default is beside the warehouse.
    with TemporaryDirectory(prefix="splicesig-") as spill, connect(folders) as warehouse:
        allowed = []
        for assay in (assay for assay in MATRICES if assay in query.lower()):
            try:
                files = matrix_files(warehouse, folders, assay)
                rows = wide_form(files)
                allowed += [name for file in map(str, files.values()) for name in (file, glob.escape(file))]
                warehouse.execute(f"CREATE TEMP VIEW {assay} AS {long_form(assay, f'({rows})')}")
            except (InputError, duckdb.Error) as error:  # The word may mean something else, so fail only if it is read.
                warehouse.execute(f"CREATE TEMP VIEW {assay} AS {_failing(assay, str(error))}")
        warehouse.execute(f"SET temp_directory = {dictionary.literal(spill)}")
        warehouse.execute(f"SET allowed_paths = [{', '.join(map(dictionary.literal, allowed))}]")
        warehouse.execute("SET allow_persistent_secrets = false; SET enable_external_access = false")
        warehouse.execute("SET lock_configuration = true")
        yield warehouse


def _failing(assay: str, message: str) -> str:
    columns = ", ".join(
        f"NULL::{c.type} AS {dictionary.identifier(c.name)}" for c in dictionary.tables()[assay].columns
    )
    return f"SELECT {columns} WHERE error({dictionary.literal(message)})"
