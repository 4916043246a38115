"""Stored results: one immutable folder for each fingerprint."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from splicesig.matrix import Matrix
from splicesig.phrases import name_as_text
from splicesig.resources.folder import Folders, move_into_place
from splicesig.resources.result import Result
from splicesig.resources.storage import matrices
from splicesig.resources.storage.checksums import CHECKSUMS, checksums_of, is_whole, renewed_checksums
from splicesig.resources.storage.conformity import conform, enforce
from splicesig.resources.storage.matrix_views import MATRIX_FILE


@dataclass(frozen=True)
class Stored:
    """One asset's result for one partition."""

    path: Path

    @cached_property
    def about(self) -> dict[str, Any]:
        """The result's provenance, counts, notes and checks, and the names of its tables and files."""
        return dict(json.loads((self.path / "result.json").read_bytes()))

    @property
    def is_described(self) -> bool:
        """Whether `about` can be read."""
        try:
            return {"asset", "tables", "files"} <= self.about.keys()
        except (OSError, ValueError, TypeError):
            return False

    @property
    def cohort(self) -> str:
        return str(self.about["cohort"])

    @property
    def signature(self) -> str:
        return str(self.about["signature"])

    @property
    def record(self) -> dict[str, Any]:
        return dict(self.about["record"])

    def arrow(self, name: str) -> pa.Table:
        with pq.ParquetFile(self.path / f"{name}.parquet") as file:
            return file.read(use_threads=False)  # Most are a few rows.

    def table(self, name: str) -> pd.DataFrame:
        """Return a warehouse or private table. One that its asset declares, but did not write this time, is empty."""
        if not (self.path / f"{name}.parquet").exists():
            if name not in self.about.get("declared_tables", [name]):
                raise LookupError(f"The asset {self.about['asset']} does not write the table {name}")
            return conform(name, pd.DataFrame()).to_pandas()
        return self.arrow(name).to_pandas()

    def file(self, name: str) -> Path:
        return self.path / "files" / name

    @property
    def matrix_file(self) -> Path:
        return self.path / MATRIX_FILE

    @property
    def features(self) -> pd.Index:
        return matrices.read_features(self.matrix_file)

    @property
    def samples(self) -> pd.Index:
        return matrices.read_samples(self.matrix_file)

    def matrix(self, features: Iterable[str] | None = None, samples: Iterable[str] | None = None) -> Matrix:
        """Read only these features and samples of the matrix, leaving out features that were not measured."""
        return matrices.read_matrix(self.matrix_file, features, samples)


class Store:
    def __init__(self, folders: Folders) -> None:
        self.folders = folders
        self.root = folders.store

    def __contains__(self, fingerprint: str) -> bool:
        """Tell whether the result is in the store, with every file as it was written."""
        return is_whole(self.root / fingerprint)

    def __getitem__(self, fingerprint: str) -> Stored:
        return Stored(self.root / fingerprint)

    def put(self, result: Result, provenance: Mapping[str, Any]) -> Stored:
        """Store a result. Raise ValueError, and store nothing, if a table breaks its definition in `sql/`."""
        keys = {key: provenance[key] for key in ("cohort", "signature")}
        about = {
            **provenance,
            "tables": {name: len(rows) for name, rows in result.tables.items()},
            "files": list(result.files),
            "record": result.record,
            "counts": result.counts,
            "marks": list(result.marks),
            "notes": list(map(name_as_text, result.notes)),
            "checks": {name: asdict(check) for name, check in result.checks.items()},
        }
        with self.folders.scratch() as scratch:
            draft = Stored(scratch / "result")
            draft.path.mkdir()
            for name, rows in result.tables.items():
                pq.write_table(enforce(name, conform(name, rows, keys)), draft.path / f"{name}.parquet")
            for name, rows in result.private.items():
                rows.to_parquet(draft.path / f"{name}.parquet", index=False)
            if result.matrix is not None:
                matrices.write_matrix(result.matrix, draft.matrix_file)
                draft.matrix_file.chmod(draft.matrix_file.stat().st_mode & ~0o222)  # Users' SQL can reach this file.
            for name, content in {**result.files, **result.private_files}.items():
                draft.file(name).parent.mkdir(parents=True, exist_ok=True)
                draft.file(name).write_bytes(content)
            # `item` turns NumPy's scalars into Python's.
            (draft.path / "result.json").write_text(json.dumps(about, default=lambda value: value.item()))
            (draft.path / CHECKSUMS).write_bytes(checksums_of(draft.path))
            self.discard([provenance["fingerprint"]])
            move_into_place(draft.path, self.root / provenance["fingerprint"])
        return self[provenance["fingerprint"]]

    def renew_checksums(self, fingerprint: str) -> None:
        """Record a copied result's new stamps, so that its matrices are not hashed again. Needs the writer's lock."""
        if checksums := renewed_checksums(self.root / fingerprint):
            self.folders.write(self.root / fingerprint / CHECKSUMS, checksums)

    def fingerprints(self) -> set[str]:
        return {path.name for path in self.root.glob("*")}

    def discard(self, fingerprints: Iterable[str]) -> None:
        """Delete these results, renaming each first so that none is ever seen half deleted."""
        with self.folders.scratch() as scratch:
            for fingerprint in fingerprints:
                if (self.root / fingerprint).exists():
                    (self.root / fingerprint).rename(scratch / fingerprint)
