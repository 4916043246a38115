"""The result that an asset's function returns: its tables, matrix, files, notes and checks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from splicesig.matrix import Matrix, Tables


@dataclass(frozen=True)
class Check:
    passed: bool
    detail: str


@dataclass(frozen=True)
class Result:
    tables: Tables = field(default_factory=dict)
    """Rows for the warehouse. A `cohort` or `signature` column that is left out is filled from the partition."""
    private: Tables = field(default_factory=dict)
    """Tables that only other assets read."""
    matrix: Matrix | None = None
    record: Mapping[str, Any] = field(default_factory=dict)
    """JSON data that only other assets read."""
    files: Mapping[str, bytes] = field(default_factory=dict)
    """Files to publish under these paths in the results folder. The UI shows each SVG."""
    private_files: Mapping[str, bytes] = field(default_factory=dict)
    """Files that only other assets read."""
    counts: Mapping[str, int | float | str | None] = field(default_factory=dict)
    """Numbers and short texts that the UI shows."""
    notes: Sequence[str] = ()
    checks: Mapping[str, Check] = field(default_factory=dict)
    marks: Sequence[Mapping[str, str]] = ()
    """Records that are kept after this result is gone, for assets that recall earlier runs."""
