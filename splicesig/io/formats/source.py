"""Locating the file or part that a path names, and telling its format by content, never by suffix."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any, Literal

from splicesig.errors import InputError
from splicesig.io.formats.archives import Member, file_stamp, list_members, open_member, packing, unpacked, unpacking
from splicesig.io.formats.limits import (
    check_file_size,
    check_line_bytes,
    check_table_bytes,
    most_unpacked,
    require_file,
    too_large,
)
from splicesig.io.formats.parts import file_of, find_part, matching_parts, short_names

Format = Literal["text", "workbook", "parquet", "archive", "r", "hdf5", "spss", "stata", "sas", "xport"]

FRAME_FORMATS: tuple[Format, ...] = ("r", "hdf5", "spss", "stata", "sas", "xport")
"""The formats that `splicesig.io.formats.statistical.containers` reads."""

_SIGNATURES: dict[Format, bytes] = {
    "archive": rb"PK(\x03\x04|\x05\x06)|.{257}ustar(\x00|  \x00)",
    "workbook": rb"\xd0\xcf\x11\xe0",
    "parquet": rb"PAR1\x15",
    "r": rb"RD[XAB][23]\r?\n|X\n\x00\x00\x00[\x02\x03]|B\n[\x02\x03]\x00\x00\x00|A\r?\n[23]\r?\n\d{6}\r?\n",
    "hdf5": rb"\x89HDF\r\n\x1a\n",
    "spss": rb"\$FL[23]",
    "stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "sas": rb"\x00{12}\xc2\xea\x81\x60\xb3\x14\x11\xcf",
    "xport": rb"HEADER RECORD\*{7}LIB(RARY|V8)",
}
_WEB_PAGE = re.compile(rb"\s*<(!doctype html|html)", re.IGNORECASE)
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_BUFFER_BYTES = 1 << 20


@dataclass(frozen=True)
class Source:
    """A file on disk or in an archive, and the sheet or other part that a path names in it."""

    path: Path
    """The path as it was written, without `part`, for messages."""
    file: Path
    member: Member | None = None
    part: str = ""
    format: Format = "text"

    @property
    def size(self) -> int:
        return self.member.size if self.member else self.file.stat().st_size

    @property
    def stamp(self) -> tuple[int, ...]:
        return file_stamp(self.file)

    def whole(self) -> "Source":
        """Return the file itself, whichever part of it was named."""
        return replace(self, part="")

    @contextmanager
    def open(self, buffer_bytes: int = _BUFFER_BYTES) -> Iterator[io.BufferedReader]:
        """Yield the bytes, unpacked from gzip, bzip2, xz or zstd, and refused as soon as they pass the limit."""
        with unpacking(self.path), self._open_stored() as stored, unpacked(stored) as stream:
            yield io.BufferedReader(_Limited(stream, self), buffer_bytes)

    @contextmanager
    def open_whole(self) -> Iterator[IO[bytes]]:
        """Yield a stream that can seek, as most binary formats need. What is packed is unpacked into memory."""
        with self._open_stored() as stored:
            if not self.member and not packing(stored):
                yield stored
                return
        whole = io.BytesIO()
        with self.open() as stream:
            while block := stream.read(_BUFFER_BYTES):
                check_table_bytes(self.path, whole.tell() + whole.write(block))
        whole.seek(0)
        yield whole

    def _open_stored(self) -> Any:
        return open_member(self.file, self.member) if self.member else self.file.open("rb")


class _Limited(io.RawIOBase):
    def __init__(self, stream: Any, source: Source) -> None:
        self._stream, self._source = stream, source
        self._room, self._line = most_unpacked(source.file), 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        self._room -= len(data)
        if self._room < 0:
            raise too_large(self._source.path)
        if self._source.format == "text":
            last_break = max(data.rfind(b"\n"), data.rfind(b"\r"))
            self._line = len(data) - last_break - 1 + (self._line if last_break < 0 else 0)
            check_line_bytes(self._source.path, self._line)
        buffer[: len(data)] = data
        return len(data)


def _with_format(source: Source) -> Source:
    with source.open(buffer_bytes=512) as stream:
        start = stream.read(512)
    found: Format = next((name for name, mark in _SIGNATURES.items() if re.match(mark, start, re.DOTALL)), "text")
    if start.startswith(b"PK") and found == "archive":
        with (
            unpacking(source.path),
            replace(source, format=found).open_whole() as whole,
            zipfile.ZipFile(whole) as archive,
        ):
            found = "workbook" if _WORKBOOK_PARTS.intersection(archive.namelist()) else found
    if _WEB_PAGE.match(start):
        raise InputError(f"{source.path}: is a web page, as a failed download leaves. Download the file itself.")
    if found == "archive" and source.member:
        raise InputError(f"{source.path}: is an archive inside an archive. Unpack the outer one.")
    return replace(source, format=found)


def locate(path: Path) -> Source:
    """Return the file or part that a path names, with its format. An archive of one file stands for that file."""
    path = Path(path)
    file = file_of(path)
    require_file(file)
    check_file_size(file)
    steps = path.relative_to(file).parts
    source = _with_format(Source(file, file))
    if source.format == "archive":
        source, steps = _in_archive(source, steps)
    if steps and source.format in ("text", "parquet", "spss", "stata", "sas"):
        raise InputError(f"{source.path}: is one table, so it holds no '{'/'.join(steps)}'.")
    return replace(source, part="/".join(steps))


def _in_archive(archive: Source, steps: tuple[str, ...]) -> tuple[Source, tuple[str, ...]]:
    """Return the member that the first steps name, and the steps that go on inside it."""
    members = list_members(archive.file)
    if not steps and len(members) > 1:
        return archive, ()
    ends = (end for end in range(len(steps), 0, -1) if matching_parts("/".join(steps[:end]), members))
    end = next(ends, len(steps))
    name = find_part(archive.path, "/".join(steps[:end]), members) if steps else next(iter(members))
    return _with_format(Source(archive.path.joinpath(*steps[:end]), archive.file, members[name])), steps[end:]


def member_names(archive: Source) -> list[str]:
    """Return the shortest name of each file in an archive."""
    return list(short_names(list_members(archive.file)).values())


def member_sizes(archive: Source) -> list[int]:
    return [member.size for member in list_members(archive.file).values()]


def plain_name(path: Path) -> str:
    """Return a file's name without the suffix that says how it is packed."""
    return re.sub(r"\.(gz|bz2|xz|zst|zip)$", "", path.name, flags=re.IGNORECASE)


def beside(path: Path, name: str) -> Path | None:
    """Find the file called `name`, packed or not, in the folder or archive of `path`, or in the archive `path`."""
    source = locate(path)
    folders = [sorted(source.file.parent.iterdir())]
    if source.member or source.format == "archive":
        members = list_members(source.file)
        home = next((Path(inner).parent for inner, member in members.items() if member is source.member), None)
        inside = [source.file / inner for inner in members if home in (None, Path(inner).parent)]
        # A zip of one file is only that file, packed.
        folders = [inside, *folders] if len(members) == 1 else [inside]
    named = (each for files in folders for each in files if plain_name(each).casefold() == name.casefold())
    return next((each for each in named if not each.is_dir()), None)
