"""Reading compressed files, and the files in a zip or tar archive, without unpacking them to disk."""

import io
import lzma
import os
import posixpath
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

from isal import isal_zlib
from xopen import xopen

from splicesig.errors import InputError
from splicesig.io.formats.limits import most_unpacked, too_large
from splicesig.phrases import name_as_text

MAX_MEMBERS = 100_000

UNPACKING_ERRORS: tuple[type[Exception], ...] = (  # type: ignore[assignment]
    *(OSError, EOFError, NotImplementedError),
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, isal_zlib.error),
)

_PACKINGS = {"gz": rb"\x1f\x8b", "bz2": rb"BZh\d1AY", "xz": rb"\xfd7zXZ", "zst": rb"\x28\xb5\x2f\xfd"}
_MOST_LINKS, _LONGEST_LINK = 8, 4096
_START_BYTES = 4 << 20
_ALL_STARTS_BYTES = 128 << 20


@dataclass(frozen=True)
class Member:
    """A file in an archive."""

    size: int
    entry: zipfile.ZipInfo | tarfile.TarInfo
    start: bytes = field(default=b"", repr=False)
    """The first bytes, kept from listing a tar, since reaching a member again means unpacking all before it."""
    link: str | None = None
    """If it is a link, the name in the archive that it points to."""
    fault: str | None = None
    """Why it cannot be read. It is listed all the same, so that no sample goes missing without a word."""


@contextmanager
def unpacking(path: Path) -> Iterator[None]:
    """Turn any failure to unpack `path` into a message for the user."""
    try:
        yield
    except UNPACKING_ERRORS as error:
        raise InputError(f"{path}: is damaged or cut short ({error}). Download or copy it again.") from error


def packing(stored: Any) -> str | None:
    """Tell how a stream is packed, by its first bytes: a browser may unpack a download and leave it named .gz."""
    return next((name for name, mark in _PACKINGS.items() if re.match(mark, stored.peek(8))), None)


def unpacked(stored: Any) -> Any:
    return xopen(stored, "rb", threads=0, format=found) if (found := packing(stored)) else stored


def _is_zip(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(2) == b"PK"


def file_stamp(file: Path) -> tuple[int, ...]:
    """Return what changes whenever a file's content does, for a cache's key."""
    status = file.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def list_members(file: Path) -> dict[str, Member]:
    """Return an archive's files by their names, without hidden ones, such as those that macOS adds."""
    return _members(file, file_stamp(file))


@lru_cache(maxsize=2)
def _members(file: Path, stamp: tuple[int, ...]) -> dict[str, Member]:
    members = {}
    with unpacking(file):
        for count, (name, member) in enumerate(_zip_members(file) if _is_zip(file) else _tar_members(file)):
            if count == MAX_MEMBERS:
                raise InputError(f"{file}: holds more than the limit of {MAX_MEMBERS:,} files.")
            name = _plain(name)
            if not member or (member.link == name and name in members):  # tar's way to store one file twice.
                continue
            if name in members:
                member = replace(member, link=None, fault=f"holds '{name}' more than once. Pack it again with one")
            members[name] = member
    shown = {name: _followed(name, members) for name in sorted(members) if not _is_hidden(name)}
    if not shown:
        raise InputError(f"{file}: the archive holds no files.")
    return shown


def _plain(name: str) -> str:
    steps = posixpath.normpath(name_as_text(name).replace("\\", "/")).split("/")
    return "/".join(step for step in steps if step not in ("", ".", ".."))


def _is_hidden(name: str) -> bool:
    return not name or posixpath.basename(name).startswith(".") or "__MACOSX" in name.split("/")


def _followed(name: str, members: Mapping[str, Member]) -> Member:
    """Return a member or, for a link, its target in the archive. Nothing outside the archive is ever read."""
    member = members[name]
    for _ in range(_MOST_LINKS):
        if member.link is not None:
            member = members.get(member.link, member)
    if member.link is None:
        return member if member is members[name] else replace(member)
    fault = f"'{name}' is only a link to a file that is not in the archive. Pack the file itself, as `tar -h` does"
    return replace(member, fault=fault)


def _link_target(name: str, text: str) -> str:
    return _plain(posixpath.join(posixpath.dirname(name), text))


def _zip_members(file: Path) -> Iterator[tuple[str, Member | None]]:
    with zipfile.ZipFile(file) as archive:
        entries = archive.infolist()
        if sum(entry.file_size for entry in entries) > most_unpacked(file):
            raise too_large(file)
        if any(entry.flag_bits & 1 for entry in entries):
            raise InputError(f"{file}: is protected by a password. Unpack it first.")
        for entry in entries:
            link = None
            if stat.S_ISLNK(entry.external_attr >> 16):
                with archive.open(entry) as text:
                    link = _link_target(entry.filename, os.fsdecode(text.read(_LONGEST_LINK)))
            yield entry.filename, None if entry.is_dir() else Member(entry.file_size, entry, link=link)


def _tar_members(file: Path) -> Iterator[tuple[str, Member | None]]:
    room, most = _ALL_STARTS_BYTES, most_unpacked(file)
    with file.open("rb") as packed, unpacked(packed) as stream, tarfile.TarFile(fileobj=stream) as tar:
        for entry in tar:
            if entry.offset_data + entry.size > most:
                raise too_large(file)
            if entry.islnk() or entry.issym():
                target = _plain(entry.linkname) if entry.islnk() else _link_target(entry.name, entry.linkname)
                yield entry.name, Member(0, entry, link=target)
                continue
            content = tar.extractfile(entry) if entry.isfile() else None
            start = content.read(min(room, _START_BYTES)) if content else b""
            room -= len(start)
            yield entry.name, Member(entry.size, entry, start) if content else None
        if stream.tell() < tar.offset + tarfile.BLOCKSIZE:  # tarfile takes a cut between members for the end.
            raise tarfile.ReadError("unexpected end of data")
        # A checksum is met only at the end.
        stream.read(1 << 20)


class _TarMember(io.RawIOBase):
    """A member's bytes: first those that were kept, and only then those in the archive."""

    def __init__(self, file: Path, member: Member, stack: ExitStack) -> None:
        self._file, self._member, self._stack = file, member, stack
        self._start = io.BytesIO(member.start)
        self._rest: Any = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if (count := self._start.readinto(buffer)) or len(self._member.start) == self._member.size:
            return count
        if self._rest is None:
            stream = self._stack.enter_context(unpacked(self._stack.enter_context(self._file.open("rb"))))
            assert isinstance(self._member.entry, tarfile.TarInfo)
            self._rest = tarfile.TarFile(fileobj=stream).extractfile(self._member.entry)
            self._rest.seek(len(self._member.start))
        return self._rest.readinto(buffer)


@contextmanager
def open_member(file: Path, member: Member) -> Iterator[IO[bytes]]:
    if member.fault:
        raise InputError(f"{file}: {member.fault}.")
    with ExitStack() as stack:
        if isinstance(member.entry, zipfile.ZipInfo):
            yield stack.enter_context(stack.enter_context(zipfile.ZipFile(file)).open(member.entry))
        else:
            yield io.BufferedReader(_TarMember(file, member, stack))
