"""A project's junctions: their places (the RR file), the runs (ID), and the reads of each run (MM)."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
from pyarrow import csv

from splicesig.errors import InputError
from splicesig.io.formats.matrices.grid import check_size
from splicesig.io.formats.source import locate
from splicesig.io.formats.text import open_text
from splicesig.io.recount3.files import junction_file, metadata_file, metadata_name, name_of
from splicesig.io.recount3.metadata import samples_of_runs

MAX_JUNCTIONS = 50_000_000
_PLACE = pa.schema({"chromosome": pa.dictionary(pa.int32(), pa.string()), "start": pa.uint32(), "end": pa.uint32()})


@dataclass(frozen=True, eq=False)
class Columns:
    """The samples that the matrix's columns make."""

    samples: list[str]
    targets: np.ndarray
    """For each column, the position of its sample."""

    @classmethod
    def of(cls, matrix: Path) -> Self:
        """Join the ID file, which alone has the columns' order, to the metadata."""
        ids, metadata, name = junction_file(matrix, "ID"), metadata_file(matrix), name_of(matrix)
        assert name
        if metadata is None:
            raise InputError(
                f"{matrix}: its columns are only numbered, and {metadata_name(name)}.gz says whose they are. "
                "Put that file beside this one."
            )
        with open_text(ids) as text:
            words = text.read().split()
        if words[:1] != ["rail_id"] or len(set(words)) != len(words) or len(words) == 1:
            raise InputError(f"{ids}: should hold the line rail_id, and then one id for each run.")
        return cls(*samples_of_runs(words[1:], "rail_id", metadata))


def read_introns(matrix: Path) -> pa.Table:
    """Return the `chromosome`, `start` and `end` of each row. As in STAR's files, they are the intron's own bases."""
    path, parts, count = junction_file(matrix, "RR"), [], 0
    try:
        with locate(path).open() as stream:
            for part in csv.open_csv(
                stream,
                csv.ReadOptions(block_size=4 << 20),
                csv.ParseOptions(delimiter="\t", quote_char=False),
                csv.ConvertOptions(include_columns=_PLACE.names, column_types=_PLACE, null_values=[]),
            ):
                parts.append(part)
                if (count := count + len(part)) > MAX_JUNCTIONS:
                    raise InputError(f"{path}: has more than the limit of {MAX_JUNCTIONS:,} junctions.")
    except (pa.ArrowInvalid, pa.ArrowKeyError) as error:
        raise InputError(f"{path}: is not recount3's table of junctions ({error}).") from None
    if not count:
        raise InputError(f"{path}: lists no junctions.")
    return pa.Table.from_batches(parts).unify_dictionaries().combine_chunks()


def read_reads(matrix: Path, junctions: int, columns: Columns, rows: np.ndarray) -> np.ndarray:
    """Return the reads of the junctions in these rows, by sample."""
    from splicesig.io.recount3.matrix_market import read_rows  # Slow to import.

    check_size(matrix, len(rows), len(columns.samples))
    return read_rows(matrix, (junctions, len(columns.targets)), rows, columns.targets)
