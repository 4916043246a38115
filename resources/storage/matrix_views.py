"""SQL queries over the stored matrices. Imports nothing heavy, so that `splicesig sql` starts quickly."""

import glob
import os
from collections.abc import Mapping
from pathlib import Path

import duckdb

from splicesig.errors import InputError
from splicesig.resources.folder import Folders
from splicesig.resources.storage.checksums import CHECKSUMS, is_whole
from splicesig.sql.dictionary import literal

MATRICES = ("psi", "expression")
MATRIX_FILE = "matrix.parquet"


def matrix_files(database: duckdb.DuckDBPyConnection, folders: Folders, assay: str) -> dict[str, Path]:
    """Return where each cohort's matrix of this warehouse now lies. Raise InputError if one is damaged."""
    found = database.execute(f"SELECT cohort, fingerprint FROM materializations WHERE asset = {literal(assay)}")
    files = {cohort: folders.store / fingerprint / MATRIX_FILE for cohort, fingerprint in found.fetchall()}
    for cohort, file in files.items():
        if not (is_whole(file.parent, file.name) if (file.parent / CHECKSUMS).exists() else _ends_as_parquet(file)):
            raise InputError(
                f"The stored {assay} of {cohort} is damaged or missing. `splicesig run` computes it again."
            )
    return files


def _ends_as_parquet(file: Path) -> bool:
    """Tell whether a file ends as Parquet does: the only test for splicesig 0.1's matrices, which lack checksums."""
    try:
        with file.open("rb") as opened:
            opened.seek(-4, os.SEEK_END)
            return opened.read() == b"PAR1"
    except OSError:
        return False


def wide_form(files: Mapping[str, Path]) -> str:
    """Return a query of the cohorts' matrix files, with a row for each feature and its values as a list."""
    parts = [
        f'SELECT {literal(cohort)} AS cohort, feature, "values" '
        f"FROM read_parquet({literal(glob.escape(str(file)))}, hive_partitioning = false)"
        for cohort, file in files.items()
    ]
    nothing = 'SELECT NULL::VARCHAR AS cohort, NULL::VARCHAR AS feature, NULL::FLOAT[] AS "values" LIMIT 0'
    return " UNION ALL ".join(parts) or nothing


def long_form(assay: str, wide: str) -> str:
    """Return a query with a row for each cell. Indexing a list by a sample's position is far quicker than UNNEST."""
    return f"""
        SELECT r.cohort, r.feature, c.sample, nullif(r."values"[c.position], 'NaN'::FLOAT) AS "value"
        FROM {wide} r JOIN matrices.{assay}_columns c ON c.cohort = r.cohort
    """
