"""Opening files as text: the one place where bytes are decoded."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import TextIO

import chardet

from splicesig.errors import InputError
from splicesig.io.formats.parts import several_parts
from splicesig.io.formats.source import Source, locate, member_names

_MOST_WORDS = 10_000
_BINARY_FORMATS = {
    "workbook": "a workbook",
    "parquet": "a Parquet file",
    "r": "an R file",
    "hdf5": "an HDF5 file",
    "spss": "an SPSS file",
    "stata": "a Stata file",
    "sas": "a SAS file",
    "xport": "a SAS transport file",
}


def find_encoding(blocks: Iterable[bytes]) -> str:
    """Return the encoding that chardet finds in these blocks of whole lines.

    Raise `UnicodeError` if they are no text.
    """
    # Digits and repeats drown the few words that tell a table's encoding, so it is shown each such word once.
    words: set[bytes] = set()
    for block in blocks:
        if b"\0" in block and not words:
            words = {block}  # UTF-16 cannot be cut at single bytes.
            break
        if not block.isascii():
            words.update(cell for cell in re.split(rb"[\t\r\n,;]", block) if not cell.isascii())
        if len(words) > _MOST_WORDS:
            break
    sample = b" ".join(sorted(words, key=lambda word: (not word.startswith(codecs.BOM_UTF8), word)))
    found = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True)["encoding"]
    if found is None:
        raise UnicodeError
    return found


@lru_cache(maxsize=16)
def _encoding(source: Source, stamp: tuple[int, ...]) -> str:
    """Return a file's encoding.

    It is cached, because a file is opened once for its first rows and again for the rest.
    """
    with source.open() as stream:
        return find_encoding(iter(lambda: stream.read(1 << 18) + stream.readline(1 << 20), b""))


@contextmanager
def source_text(source: Source) -> Iterator[TextIO]:
    """Open a located file as text, with every line ending read as a line feed."""
    if source.format == "archive":
        raise several_parts(source.path, "files", member_names(source))
    if source.format != "text":
        raise InputError(f"{source.path}: is {_BINARY_FORMATS[source.format]}, where text is needed.")
    try:
        encoding = _encoding(source, source.stamp)
        with source.open() as stream:
            yield io.TextIOWrapper(stream, encoding)
    except UnicodeError as error:
        raise InputError(
            f"{source.path}: cannot be read as text. "
            "Save it as UTF-8 (in Excel, as 'CSV UTF-8') or as an .xlsx workbook."
        ) from error
    except csv.Error as error:
        raise InputError(f"{source.path}: {error}. Is a quotation mark open?") from error


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Open a plain or packed file, or one in an archive, as text, with every line ending read as a line feed."""
    with source_text(locate(path)) as text:
        yield text
