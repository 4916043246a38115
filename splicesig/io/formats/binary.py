"""Reading a binary file's fields in turn, without ever passing its end."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import numpy as np

from splicesig.errors import InputError
from splicesig.io.formats.limits import check_table_bytes
from splicesig.io.formats.source import locate


class Damaged(Exception):
    """What is wrong with a file's content, as a clause for `content_of` to put in its message."""


@contextmanager
def content_of(path: Path) -> Iterator[bytes]:
    """Yield a file's unpacked bytes. `Damaged`, raised while they are parsed, becomes a message that names the file."""
    source = locate(path)
    check_table_bytes(path, source.size)
    with source.open_whole() as stream:
        content = stream.read()
    try:
        yield content
    except Damaged as error:
        raise InputError(f"{path}: is damaged or cut short ({error}). Download or copy it again.") from None


class Fields:
    """A place in a file's bytes, which moves on with each field that is read."""

    def __init__(self, content: bytes, order: Literal["<", ">"]) -> None:
        self._content, self._order = memoryview(content), order
        self.at = 0

    def take(self, size: int) -> memoryview:
        if size < 0 or not 0 <= self.at <= len(self._content) - size:
            raise Damaged(f"a field at byte {self.at:,} does not fit in its {len(self._content):,} bytes")
        self.at += size
        return self._content[self.at - size : self.at]

    def numbers(self, codes: str) -> tuple[Any, ...]:
        """Read the next fields, given as codes of the module `struct`."""
        return struct.unpack(self._order + codes, self.take(struct.calcsize(self._order + codes)))

    def count(self) -> int:
        return self.numbers("I")[0]

    def string(self, width: int = 1) -> bytes:
        """Read a count, and then that many characters of `width` bytes."""
        return bytes(self.take(width * self.count()))

    def array(self, dtype: Any, count: int) -> np.ndarray:
        return np.frombuffer(self.take(np.dtype(dtype).itemsize * count), dtype)
