"""Telling a whole file of data from what a failed download leaves. A status of 200 proves nothing."""

import re
import tarfile
import zipfile
from pathlib import Path

from isal import igzip, isal_zlib

from splicesig.downloads.accession import Remote

_GZIP, _ZIP = b"\x1f\x8b", b"PK\x03\x04"
_MARKUP = re.compile(rb"(\xef\xbb\xbf)?\s*<(?!stata_dta>)")
"""No format that is read here starts with a tag, but Stata's."""
_BLOCK_BYTES = 1 << 22
_EDGE_BYTES = 1024


class Unfit(Exception):
    """The file is not the data. The message completes a sentence that begins with the file."""


class CutShort(Unfit):
    """The file is only a part of the data, so another try may bring the rest."""


def check_file(path: Path, remote: Remote, as_served: bool = True, has_known_length: bool = True) -> None:
    """Raise `Unfit` unless the file holds whole data.

    Args:
        path: The file.
        remote: What was asked for.
        as_served: False where a browser, or the transfer itself, may have unpacked the file.
        has_known_length: Whether the transfer would have failed, had it been cut.
    """
    with path.open("rb") as file:
        stored = file.read(_EDGE_BYTES)
    is_gzip, is_zip = stored.startswith(_GZIP), stored.startswith(_ZIP)
    start, end = _edges_of_gzip(path) if is_gzip else (stored, _end_of(path))
    if not start.strip():
        raise Unfit("is empty")
    if _MARKUP.match(start):
        raise Unfit("is a web page and not the data, as when a service asks for proof that a person is calling")
    if start.startswith(b"version https://git-lfs"):
        raise Unfit("is only Git LFS's pointer to the data")
    if as_served and remote.name.endswith(".gz") and not is_gzip:
        raise Unfit("is not packed with gzip as its name says, so it is probably a message and not the data")
    if remote.belongs_to and not re.search(rf'[ "\t]{remote.belongs_to}"?\s*$'.encode(), start, re.MULTILINE):
        raise Unfit(f"does not give {remote.belongs_to} as its accession, so it holds other data")
    if is_zip and not zipfile.is_zipfile(path):
        raise CutShort("is cut short")
    if remote.name.endswith(".tar") and not end.endswith(bytes(tarfile.BLOCKSIZE)):
        raise CutShort("is cut short")
    if not end.rstrip().endswith(remote.ending):
        raise CutShort(f"does not end in {remote.ending.decode()}, so it is cut short or holds no table")
    if not (has_known_length or is_gzip or is_zip or remote.ending):
        raise Unfit("came without its length, so a part of it could not be told from the whole")


def _end_of(path: Path) -> bytes:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _EDGE_BYTES))
        return file.read()


def _edges_of_gzip(path: Path) -> tuple[bytes, bytes]:
    """Return the first and last bytes of the content. Reading to the end meets gzip's checksum."""
    try:
        with igzip.open(path, "rb") as stream:
            start = end = stream.read(_EDGE_BYTES)
            while block := stream.read(_BLOCK_BYTES):
                end = (end + block[-_EDGE_BYTES:])[-_EDGE_BYTES:]
    except (EOFError, igzip.BadGzipFile, isal_zlib.error) as error:  # type: ignore[misc]
        raise CutShort("is cut short or damaged") from error
    return start, end
