"""Finding the CEL files in folders, patterns and archives such as GEO's RAW.tar, each with the name of its sample."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from splicesig.errors import InputError
from splicesig.io.formats.archives import list_members
from splicesig.io.formats.parts import file_of, matching_parts
from splicesig.io.formats.source import locate
from splicesig.io.sample_files import PACKED, expand, sample_files

_FILE = re.compile(rf"(?i)\.cel{PACKED}")
_ACCESSION = re.compile(r"(?i)GSM\d+")
_LACKING = "holds no files named .CEL or .CEL.gz"


def cel_files(sources: Sequence[Path]) -> dict[str, Path]:
    """Return the CEL files by their names without .CEL and what follows it."""
    files = []
    for source in sources:
        if not (found := [each for path in expand(source, _FILE) for each in _within(path)]):
            raise InputError(f"{source}: {_LACKING}.")
        files += found
    return sample_files(files, _FILE, _LACKING)


def _within(path: Path) -> list[Path]:
    """Return an archive's CEL files, or those that the rest of the path names. Any other file stands for itself."""
    file = file_of(path)
    if _FILE.search(file.name) or not ((source := locate(file)).member or source.format == "archive"):
        return [path]
    members = [name for name in list_members(file) if _FILE.search(name)]
    if file != path:
        wanted = path.relative_to(file).as_posix()
        patterns = (wanted, f"*/{wanted}", f"{wanted}/*")
        members = matching_parts(wanted, members) or [m for m in members if any(fnmatchcase(m, p) for p in patterns)]
    return [file / name for name in members]


def by_accession(files: Mapping[str, Path], clinical_ids: Collection[str] | None = None) -> dict[str, Path]:
    """Rename GSM123_tumour to GSM123, as GEO's tables name it, unless the clinical table goes by other names."""
    accessions = {name: found[0].upper() for name in files if (found := _ACCESSION.match(name))}
    if clinical_ids is not None and not set(clinical_ids) & set(accessions.values()):
        return dict(files)
    uses = Counter(accessions.values())
    return {accessions[name] if uses[accessions.get(name, "")] == 1 else name: path for name, path in files.items()}
