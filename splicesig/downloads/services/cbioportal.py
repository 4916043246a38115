"""A study of cBioPortal, which is one archive. `cbioportal:STUDY/FILE` names a file in it."""

import re
import tarfile
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import ClassVar, Self

from xopen import xopen

from splicesig.downloads.accession import WHOLE_FILE, Accession, Getter, Input, Remote
from splicesig.errors import InputError, some

_DATAHUB = "https://datahub.assets.cbioportal.org"
_FILES = {
    "clinical": r"data_clinical_patient\.txt",
    "samples": r"data_clinical_sample\.txt",
    "expression": r"data_(mrna|expression|rna_seq)\w*\.txt",
    "copy number": r"data_cna\.txt",
}
"""The names of the files that may serve each use."""


class CbioportalStudy(Accession):
    scheme = "cbioportal"
    uses: ClassVar = {
        "file": "clinical",
        "sample_file": "samples",
        "expression": "expression",
        "reference": "expression",
        "copy_number": "copy number",
    }
    companions: ClassVar = {"file": "sample_file"}

    @classmethod
    def parse(cls, text: str) -> tuple[Self, str]:
        study, _, part = text.partition("/")
        if not re.fullmatch(r"\w[\w-]*", study, re.ASCII):
            raise InputError(f"'cbioportal:{text}' is no study's id, as in cbioportal:brca_metabric")
        return cls(study), part

    def with_part(self, part: str) -> str:
        return f"{self}/{part}" if part else str(self)

    def fetch(self, use: str, get: Getter) -> Input:
        archive = get.file(Remote.in_folder(_DATAHUB, f"{self.id}.tar.gz"))
        names, pubmed_ids = _contents(archive.path, archive.path.stat().st_mtime_ns)
        if use == WHOLE_FILE:
            return Input(archive.name, pubmed_ids)
        fitting = [name for name in names if re.fullmatch(_FILES[use], name, re.IGNORECASE)]
        # Z-scores are made from another of the matrices, with the help of every patient.
        fitting = [name for name in fitting if "zscores" not in name.lower()] or fitting
        if len(fitting) == 1:
            return Input(f"{archive.name}/{fitting[0]}", pubmed_ids)
        if use == "samples":
            return Input(None, pubmed_ids)
        choices = fitting or [name for name in names if name.startswith("data_")] or ["FILE"]
        raise InputError(
            f"{self} has {len(fitting) or 'no'} files of {use} data. "
            f"Name the one to read, as in {self.with_part(choices[0])}. Choose from: {some(choices, 20)}."
        )

    def in_words(self) -> str:
        return f"the study {self.id} of cBioPortal (Cerami et al. 2012)"


@lru_cache(maxsize=1)
def _contents(archive: Path, changed: int) -> tuple[list[str], tuple[str, ...]]:
    """Return the names of an archive's files, and the PubMed ids in its description. Each use asks for them."""
    names, description = [], b""
    try:
        with xopen(archive, "rb", threads=0) as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
            for entry in filter(tarfile.TarInfo.isfile, tar):
                names.append(PurePosixPath(entry.name).name)
                if names[-1] == "meta_study.txt" and (file := tar.extractfile(entry)):
                    description = file.read(1 << 16)
    except tarfile.TarError as error:
        raise InputError(f"{archive}: is no archive of a study ({error}).") from error
    cited = re.search(rb"(?m)^pmid:(.*)", description)
    return sorted(names), tuple(re.findall(r"\d+", cited[1].decode("latin-1"))) if cited else ()


ACCESSION = CbioportalStudy
