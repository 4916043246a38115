import gzip
import os

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from splicesig.errors import InputError
from splicesig.io.formats import limits
from splicesig.io.formats.matrices import grid
from splicesig.io.formats.tables.read import read_table
from splicesig.io.matrix.read import read_matrix
from splicesig.resources.folder import Folders
from splicesig.resources.planning import inputs
from tests.io.files import workbook, write

TABLE = "id\ta\tb\n" + "".join(f"é{row}\t0.5\t{row}\n" for row in range(50))


@pytest.mark.parametrize("read", [read_matrix, read_table])
@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.tsv", b"", "is empty"),
        ("t.tsv", b"\x01\x02\0\0\0" * 20, "cannot be read as text. Save it as UTF-8"),
        ("t.tsv", '"' + "x" * 200_000, "quotation mark"),
        ("t.tsv.gz", gzip.compress(TABLE.encode())[:-30], "damaged or cut short"),
        ("t.zip", b"PK\x03\x04\0\0\0" * 20, "damaged or cut short"),
        ("t.zip", "<!DOCTYPE html>\n<html><body>Not found</body></html>", "is a web page"),
        ("t.xls", b"\xd0\xcf\x11\xe0" + b"\0" * 600, "cannot be read as a workbook"),
        ("t.parquet", b"PAR1\x15" + b"\0" * 600, "cannot be read as Parquet"),
        ("t.rds", b"X\n\0\0\0\x03\0\x04", "is damaged"),
    ],
    ids=range(9),
)
def test_unreadable_files(tmp_path, read, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(write(tmp_path / name, content))


def test_the_limits_are_far_above_real_use():
    grid.check_size("real use", 2 * 1_100_000, 2 * 500)
    assert 4 * 1_100_000 * 500 * len("0.123456789012345678\t") < limits.MAX_UNPACKED_BYTES


@pytest.mark.parametrize(
    ("read", "size"), [(read_matrix, limits.MAX_UNPACKED_BYTES), (read_table, limits.MAX_TABLE_BYTES)]
)
def test_a_file_too_large_is_refused_unread(tmp_path, read, size):
    path = write(tmp_path / "t.tsv", TABLE)
    os.truncate(path, size + 1)  # Sparse, so it takes no space.
    with pytest.raises(InputError, match=f"limit of {size >> 30} GB"):
        read(path)


def test_a_small_file_that_unpacks_without_end_is_refused(tmp_path):
    path = write(tmp_path / "t.tsv.gz", gzip.compress(b"0" * (1 << 23)) * 1000)
    with pytest.raises(InputError, match=r"line is longer|500 times its own size"):
        read_matrix(path)


@pytest.mark.parametrize(
    ("module", "limit", "read", "message"),
    [
        (limits, "MAX_LINE_BYTES", read_matrix, "line is longer than the limit"),
        (limits, "MAX_UNPACKED_BYTES", read_matrix, "unpacks to more than the limit"),
        (grid, "MAX_SIDE", read_matrix, "limit of 1,000 rows or columns"),
        (grid, "MAX_VALUES", read_matrix, "1,000 values"),
        (limits, "MAX_TABLE_CELLS", read_table, "limit of 1,000 cells"),
    ],
)
def test_each_limit_refuses(tmp_path, monkeypatch, module, limit, read, message):
    path = write(tmp_path / "t.gz", gzip.compress(("id" + "\ts" * 1500 + "\nx" + "\t1" * 1500).encode()))
    monkeypatch.setattr(module, limit, 1000)
    with pytest.raises(InputError, match=message):
        read(path)


def test_parquet_is_refused_by_its_declared_size(tmp_path):
    pq.write_table(pa.table({"id": pa.nulls(grid.MAX_SIDE + 1)}), tmp_path / "m.parquet")
    with pytest.raises(InputError, match="larger than the limit"):
        read_matrix(tmp_path / "m.parquet")


@pytest.mark.parametrize("read", [read_matrix, read_table])
def test_parquet_is_refused_by_the_text_that_its_repeats_unpack_to(tmp_path, read):
    ids = pa.DictionaryArray.from_arrays(pa.repeat(0, 40_000), ["x" * 100_000])
    table = pa.table({"id": ids, "a": pa.repeat(0.5, 40_000)})
    pq.write_table(table, tmp_path / "m.parquet", compression="zstd", store_schema=False)
    with pytest.raises(InputError, match="unpacks to more than the limit"):
        read(tmp_path / "m.parquet")


def test_a_file_too_large_is_refused_before_it_is_hashed(tmp_path, monkeypatch):
    monkeypatch.setattr(inputs, "sha256", lambda path: pytest.fail(f"{path} was hashed"))
    os.truncate(path := write(tmp_path / "t.tsv", TABLE), limits.MAX_UNPACKED_BYTES + 1)
    with pytest.raises(InputError, match="larger than the limit of 64 GB"):
        inputs.Digests(Folders.of(tmp_path, None))(path)


def test_a_stray_cell_far_away_does_not_fill_the_memory(tmp_path):
    path = workbook(tmp_path / "t.xlsx", {"t": [["id", "a"], *[[]] * 9_999, [""] * 16_000 + ["x"]]})
    with pytest.raises(InputError, match=r"limit of .* cells"):
        read_table(path)
