"""Writing a matrix as text."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from xopen import xopen

from splicesig.matrix import Matrix

_BLOCK_CELLS = 1 << 22
"""With fewer, polars formats a block on one thread."""


def write_matrix(matrix: Matrix, path: Path, corner: str) -> None:
    """Write a matrix as TSV, compressed if the name says so, with the fewest digits that read back the same."""
    header = pd.DataFrame(columns=[corner, *matrix.samples]).to_csv(sep="\t", index=False, lineterminator="\n")
    step = max(1, _BLOCK_CELLS // max(1, len(matrix.samples)))
    with xopen(path, "wb", threads=0) as file:
        file.write(header.encode())
        for start in range(0, len(matrix.features), step):
            columns = np.ascontiguousarray(matrix.values[start : start + step].T)
            # Handed the file itself, polars would write to its descriptor and bypass the compression.
            text = io.BytesIO()
            pl.DataFrame(
                [pl.Series("feature", matrix.features[start : start + step].tolist(), pl.String)]
                + [pl.Series(str(at), values, nan_to_null=True) for at, values in enumerate(columns)]
            ).write_csv(text, separator="\t", include_header=False, null_value="NA")
            file.write(text.getbuffer())
