"""Reading the published warehouse."""

import duckdb

from splicesig.errors import InputError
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
