"""A project of recount3: an SRA study such as SRP074349, or `tcga/LUAD` or `gtex/LUNG`."""

import re
from typing import ClassVar, Self

from splicesig.downloads.accession import Accession, Getter, Input, Remote
from splicesig.errors import InputError

ANNOTATION = "https://ftp.ebi.ac.uk/pub/databases/gencode/Gencode_human/release_26/gencode.v26.annotation.gtf.gz"
"""GENCODE 26, on which recount3 sums its genes."""
_DATA_SOURCES = "https://recount-opendata.s3.amazonaws.com/recount3/release/human/data_sources"


class Recount3Project(Accession):
    scheme = "recount3"
    bare_ids = r"[SED]RP\d+"
    uses: ClassVar = {"junctions": "junctions", "expression": "genes", "reference": "genes", "file": "samples"}

    @classmethod
    def parse(cls, text: str) -> tuple[Self, str]:
        if of_sra := re.fullmatch(r"(?:SRA/)?([SED]RP\d+)", text.upper()):
            return cls(of_sra[1]), ""
        if of_others := re.fullmatch(r"(TCGA|GTEX)[/-]([A-Z_]{2,})", text.upper()):
            return cls(f"{of_others[1].lower()}/{of_others[2]}"), ""
        raise InputError(f"'recount3:{text}' is no project, as in recount3:SRP074349 or recount3:tcga/LUAD")

    def fetch(self, use: str, get: Getter) -> Input:
        source, _, project = self.id.rpartition("/")
        source = source or "sra"

        def file(folder: str, name: str) -> str:
            return get.file(Remote.in_folder(f"{_DATA_SOURCES}/{source}/{folder}/{project[-2:]}/{project}", name)).name

        # Every use needs the metadata, which says whose each run is.
        metadata = file("metadata", f"{source}.{source}.{project}.MD.gz")
        if use == "samples":
            return Input(metadata)
        if use == "genes":
            return Input(file("gene_sums", f"{source}.gene_sums.{project}.G026.gz"))
        # SRA's projects have only the counts of all reads, so those are taken from every project.
        names = [file("junctions", f"{source}.junctions.{project}.ALL.{kind}.gz") for kind in ("ID", "RR", "MM")]
        return Input(names[-1])

    def in_words(self) -> str:
        source, _, project = self.id.rpartition("/")
        whose = {"tcga": "TCGA", "gtex": "GTEx", "": "SRA"}[source]
        return f"the {whose} project {project} in recount3 (Wilks et al. 2021)"


ACCESSION = Recount3Project
