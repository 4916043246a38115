"""Writing and reading a matrix as Parquet: one row per feature, with its values as a list."""

import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from splicesig.matrix import Matrix

# Small enough that a query for one feature reads little, large enough to scan quickly.
CELLS_PER_GROUP = 1 << 21


def write_matrix(matrix: Matrix, path: Path) -> None:
    width = len(matrix.samples)
    kind = pa.list_(pa.field("element", pa.from_numpy_dtype(matrix.values.dtype), nullable=False))
    schema = pa.schema(
        [("feature", pa.string()), pa.field("values", kind, nullable=False)],
        metadata={"samples": json.dumps(list(matrix.samples))},
    )
    step = max(1, CELLS_PER_GROUP // max(1, width))
    with pq.ParquetWriter(path, schema, write_statistics=["feature"], use_dictionary=False) as writer:
        for start in range(0, len(matrix.features), step):
            block = matrix.values[start : start + step]
            offsets = np.arange(len(block) + 1, dtype=np.int32) * width
            values = pa.ListArray.from_arrays(offsets, block.ravel(), type=kind)
            features = pa.array(matrix.features[start : start + step], pa.string())
            writer.write_table(pa.table([features, values], schema=schema))


def read_samples(path: Path) -> pd.Index:
    return pd.Index(json.loads(pq.read_schema(path).metadata[b"samples"]), dtype=object)


def read_features(path: Path) -> pd.Index:
    with pq.ParquetFile(path) as file:
        return pd.Index(file.read(["feature"])["feature"].to_numpy(), dtype=object)


def read_matrix(path: Path, features: Iterable[str] | None = None, samples: Iterable[str] | None = None) -> Matrix:
    """Read those of `features` that were measured, in stored order, for `samples` in the order given."""
    all_features, all_samples = read_features(path), read_samples(path)
    rows = np.ones(len(all_features), bool) if features is None else all_features.isin(list(features))
    names = all_samples if samples is None else pd.Index(list(samples), dtype=object)
    columns = np.arange(len(names)) if samples is None else np.array([*map(all_samples.get_loc, names)], np.intp)
    with pq.ParquetFile(path) as file:
        dtype = file.schema_arrow.field("values").type.value_type.to_pandas_dtype()
        values = np.empty((int(rows.sum()), len(names)), dtype)
        start = filled = 0
        for group in range(file.num_row_groups):
            wanted = rows[start : start + file.metadata.row_group(group).num_rows]
            start += len(wanted)
            if count := int(wanted.sum()):
                flat = file.read_row_group(group, ["values"])["values"].combine_chunks().flatten().to_numpy()
                block = flat.reshape(len(wanted), len(all_samples))
                values[filled : filled + count] = block[wanted].take(columns, axis=1)
                filled += count
    return Matrix(values, all_features[rows], names)
