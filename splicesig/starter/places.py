"""How a starter study writes and shows a file: by its path or, if it was fetched, by its accession."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from splicesig.downloads.accession import Accession
from splicesig.io.formats.parts import file_of


@dataclass(frozen=True)
class Places:
    folder: Path
    """The study's folder."""
    accessions: Mapping[Path, Accession]
    """Each accession by the folder of its files."""

    def accession_of(self, path: Path) -> str | None:
        """Return the accession that stands for a file, with the part that is meant of it."""
        file = file_of(path)
        accession = self.accessions.get(file.parent)
        return accession.with_part("/".join(path.relative_to(file).parts)) if accession else None

    def written(self, path: Path) -> str:
        """Return what the study file calls a file."""
        return self.accession_of(path) or Path(os.path.relpath(path, self.folder.resolve())).as_posix()

    def shown(self, path: Path) -> str:
        """Return a file's name, or a part's name after that of its file."""
        return self.accession_of(path) or str(path.relative_to(file_of(path).parent))
