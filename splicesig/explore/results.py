"""The published results, as a look at one gene reads them."""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
from duckdb import DuckDBPyConnection

from splicesig.matrix import Matrix
from splicesig.resources.folder import Folders
from splicesig.resources.storage.matrices import read_features, read_matrix
from splicesig.resources.storage.matrix_views import matrix_files
from splicesig.settings import Assay


class Results:
    """An open warehouse with its stored matrices. A run deletes none of them while the connection is open."""

    def __init__(self, warehouse: DuckDBPyConnection, folders: Folders) -> None:
        self._warehouse = warehouse
        self._stored = cache(lambda assay: matrix_files(warehouse, folders, assay))
        self._features = cache(read_features)
        self.cohorts = self.rows("FROM cohorts ORDER BY role, cohort").set_index("cohort")
        """Discovery cohorts first."""

    def rows(self, query: str, *parameters: object) -> pd.DataFrame:
        return self._warehouse.execute(query, parameters).df()

    def settings(self, asset: str) -> list[dict[str, Any]]:
        """What each partition of an asset was computed with. The study file may have changed since."""
        found = self.rows("SELECT settings FROM materializations WHERE asset = ? ORDER BY signature, cohort", asset)
        return list(map(json.loads, found["settings"]))

    def renamed(self, condition: str, parameter: object) -> pd.DataFrame:
        """Rows of `event_names`, which results of splicesig 0.1 lack."""
        if self.rows("FROM duckdb_tables() WHERE table_name = 'event_names'").empty:
            return pd.DataFrame(columns=["cohort", "given", "feature"])
        return self.rows(f"SELECT cohort, given, feature FROM event_names WHERE {condition} ORDER BY ALL", parameter)

    def measured(self, assay: Assay) -> dict[str, pd.Index]:
        """The features of each cohort that has this assay, in the cohort's own spelling."""
        return {cohort: self._features(file) for cohort, file in self._files(assay).items()}

    def matrix(self, assay: Assay, cohort: str, features: Iterable[str]) -> Matrix:
        """Its samples have their names in the assay's file."""
        return read_matrix(self._files(assay)[cohort], features)

    def _files(self, assay: Assay) -> dict[str, Path]:
        """A cohort whose clinical table failed has a matrix but no samples, and is left out."""
        stored = self._stored(assay)
        return {cohort: stored[cohort] for cohort in self.cohorts.index if cohort in stored}
