"""What every service's accession can do, and what it may ask of the code that downloads for it."""

import hashlib
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NamedTuple, Protocol, Self

from splicesig.errors import InputError
from splicesig.phrases import listed

WHOLE_FILE = "file"
"""The use of an accession that stands for one file, whichever key of the study names it."""
_KEYS_IN_WORDS = {"file": "a clinical `file`"}


class NotFound(InputError):
    """The service says that it has no such file."""


class Remote(NamedTuple):
    """A file that a service may have."""

    address: str
    name: str
    """What it is called in the study's `downloads` folder."""
    ending: bytes = b""
    """The last line of a whole file, where the format has one."""
    belongs_to: str = ""
    """The accession that its first lines give, where the format has one."""

    @classmethod
    def in_folder(cls, folder: str, name: str, belongs_to: str = "") -> "Remote":
        return cls(f"{folder}/{name}", name, belongs_to=belongs_to)


class Local(NamedTuple):
    """A whole file on this machine."""

    name: str
    path: Path


class Input(NamedTuple):
    """What a key of the study reads."""

    name: str | None
    """A file in the accession's folder or a part of one, or None if the accession has nothing for this use."""
    pubmed_ids: tuple[str, ...] = ()
    """The articles that the service gives as the source of the data."""


class Getter(Protocol):
    def file(self, *choices: Remote) -> Local:
        """Return the first of these files that exists. Raise `NotFound` if none does."""

    def page(self, address: str) -> str:
        """Return the text of a folder's listing, which is not kept."""


@dataclass(frozen=True)
class Accession(ABC):
    """A data set of a public service, such as `geo:GSE39582`."""

    id: str

    scheme: ClassVar[str]
    """What stands before the colon."""
    bare_ids: ClassVar[str] = ""
    """A pattern for the ids that can only be this service's, even without the scheme."""
    uses: ClassVar[Mapping[str, str]] = {}
    """For each key of a study that can name it, which of its data that key wants. Empty if it is one file."""
    companions: ClassVar[Mapping[str, str]] = {}
    """For a key that names it, the key beside that one which then names it too, unless the study sets it."""

    @classmethod
    @abstractmethod
    def parse(cls, text: str) -> tuple[Self, str]:
        """Return the accession that follows the colon, and any part of its archive that is named after it."""

    @abstractmethod
    def fetch(self, use: str, get: Getter) -> Input:
        """Get the files for one use, and say which of them is to be read."""

    @abstractmethod
    def in_words(self) -> str:
        """Return the data set as a manuscript names it, with the service's citation."""

    def qualified(self, data: str, file: str) -> str:
        """Return the name for a kind of data, with whatever a reader must know of this file of it."""
        return data

    def __str__(self) -> str:
        return f"{self.scheme}:{self.id}"

    @property
    def name(self) -> str:
        """The name of its Dagster asset, and of its folder."""
        return re.sub(r"\W+", "_", str(self), flags=re.ASCII)

    @property
    def file_name(self) -> str:
        """What its file is called before it is known what the service has."""
        return self.name

    def use_for(self, key: str, part: str) -> str:
        """Return which of its data a key of the study wants."""
        if part or not self.uses:
            return WHOLE_FILE
        if key not in self.uses:
            keys = listed((_KEYS_IN_WORDS.get(each, f"`{each}`") for each in self.uses), "or")
            raise InputError(f"{self} can stand for {keys}, but not for `{key}`")
        return self.uses[key]

    def with_part(self, part: str) -> str:
        """Return how a study names a file inside the accession's archive."""
        return f"{self}#{part}" if part else str(self)

    def _distinct_name(self, readable: str) -> str:
        """Return a name for an accession whose punctuation matters, which an asset's name cannot hold."""
        words = re.sub(r"\W+", "_", readable, flags=re.ASCII).strip("_")[:60]
        return f"{words}_{hashlib.sha256(str(self).encode()).hexdigest()[:6]}"
