"""The record that a study keeps of an accession's files. It is what holds the study's data still."""

from datetime import date
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, ValidationError

from splicesig.errors import InputError
from splicesig.output import Output

RECORD = "download.json"

Route = Literal["service", "mirror", "hand"]
FileName = Annotated[str, Field(pattern=r"^[\w+-][\w.+-]*$")]


class FileRecord(BaseModel):
    address: str
    downloaded_on: date
    size_bytes: int
    sha256: str = Field(pattern="^[0-9a-f]{64}$")
    route: Route
    """Whether the file came from the service, from a mirror of it, or was put in place by hand."""


class UseRecord(BaseModel):
    input: str | None
    """The file, or the part of one, that the study reads."""
    files: list[FileName]
    pubmed_ids: tuple[str, ...] = ()


class Record(BaseModel):
    format: Literal[1] = 1
    files: dict[FileName, FileRecord] = {}
    uses: dict[str, UseRecord] = {}

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Return the record in an accession's folder, or an empty one if there is none."""
        try:
            return cls.model_validate_json((folder / RECORD).read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            return cls()
        except ValidationError:
            raise InputError(
                f"{folder / RECORD} is damaged, or from a later release. Restore it or, to take whatever the source "
                "has now, delete it."
            ) from None

    def save(self, folder: Path) -> None:
        Output.file(folder / RECORD, replace=True).write_text(self.model_dump_json(indent=2) + "\n")
