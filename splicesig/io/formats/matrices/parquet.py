"""Opening Parquet files, but only once it is known how much they unpack to."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from splicesig.errors import InputError
from splicesig.io.formats.limits import check_table_bytes, most_unpacked, too_large
from splicesig.io.formats.source import Source

_BATCH_BYTES = 64 << 20


@contextmanager
def open_parquet(
    source: Source, check_shape: Callable[[int, int], None], cell_bytes: int
) -> Iterator[tuple[pq.ParquetFile, list[str]]]:
    """Yield the file, and the order of its columns with pandas' index first.

    `check_shape` may refuse its numbers of rows and columns. `cell_bytes` is the memory that a cell will take.
    """
    try:
        with source.open_whole() as stream, pq.ParquetFile(stream) as file:
            schema = file.schema_arrow
            check_shape(file.metadata.num_rows, len(schema))
            if nested := [field.name for field in schema if pa.types.is_nested(field.type)]:
                raise InputError(f"{source.path}: column '{nested[0]}' holds lists or records, not single values.")
            room, text = most_unpacked(source.file) - cell_bytes * file.metadata.num_rows * len(schema), 0
            for size in _text_sizes(stream, file) if room >= 0 else ():
                if (text := text + size) > room:
                    break
                check_table_bytes(source.path, text)
            if text > room:
                raise too_large(source.path)
            index = [n for n in (schema.pandas_metadata or {}).get("index_columns", []) if isinstance(n, str)]
            yield file, index + [name for name in schema.names if name not in index]
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{source.path}: cannot be read as Parquet ({error}).") from error


def _text_sizes(stream: IO[bytes], file: pq.ParquetFile) -> Iterator[int]:
    """Yield the size of the text in bytes, piece by piece.

    A file declares only their encoded size, in which repeats cost nothing.
    """
    metadata = file.metadata
    for at in range(metadata.num_columns):
        column = file.schema.column(at)
        if column.physical_type == "FIXED_LEN_BYTE_ARRAY":
            yield column.length * metadata.num_rows
        if column.physical_type != "BYTE_ARRAY":
            continue
        coded = pq.ParquetFile(stream, metadata=metadata, read_dictionary=[column.path])
        for group in range(metadata.num_row_groups):
            chunk = metadata.row_group(group).column(at)
            yield chunk.total_uncompressed_size
            if any(name.startswith("DELTA") for name in chunk.encodings):
                rows = max(1, _BATCH_BYTES // max(1, chunk.total_uncompressed_size))
                yield from (batch.nbytes for batch in file.iter_batches(rows, [group], [column.path]))
                continue
            for codes in coded.read_row_group(group, [column.path]).column(0).chunks:
                if pa.types.is_dictionary(codes.type):
                    yield pc.sum(pc.binary_length(codes.dictionary).take(codes.indices)).as_py() or 0
