"""A file at any `https://` address. What follows a `#` names a part of it, such as a file in an archive."""

import re
from pathlib import PurePosixPath
from typing import Self
from urllib.parse import unquote, urlsplit

from splicesig.downloads.accession import Accession, Getter, Input, Remote
from splicesig.errors import InputError


class Address(Accession):
    scheme = "https"

    @classmethod
    def parse(cls, text: str) -> tuple[Self, str]:
        address, _, part = text.partition("#")
        parts = urlsplit(f"https:{address}")
        if "@" in parts.netloc:
            raise InputError("an address may hold no user name or password, since the manuscript prints it")
        if not re.fullmatch(r"\w[\w.-]*(:\d+)?", parts.netloc) or not (parts.path.strip("/") or parts.query):
            raise InputError(f"'https:{text}' is no address of a file, such as https://example.org/counts.tsv.gz")
        if ".." in unquote(parts.path).split("/"):
            raise InputError(f"'https:{text}' has '..' in its path. Give the file's own address")
        if page := re.fullmatch(r"//www\.ncbi\.nlm\.nih\.gov/geo/query/acc\.cgi\?acc=(G(?:SE|PL)\d+)", address):
            raise InputError(f"'https:{text}' is a web page about the data. For the data, write geo:{page[1]}")
        return cls(address), part

    @property
    def name(self) -> str:
        return self._distinct_name(f"https {self.file_name}")

    @property
    def file_name(self) -> str:
        return safe_name(unquote(urlsplit(str(self)).path))

    def fetch(self, use: str, get: Getter) -> Input:
        return Input(get.file(Remote(str(self), self.file_name)).name)

    def in_words(self) -> str:
        return f"the file {self}"


def safe_name(path: str) -> str:
    """Return the last step of a remote path as a file's name that is neither hidden nor a pattern."""
    return re.sub(r"[^\w.+-]+", "_", PurePosixPath(path).name, flags=re.ASCII)[-120:].lstrip(".") or "file"


ACCESSION = Address
