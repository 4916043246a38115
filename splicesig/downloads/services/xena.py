"""A data set on one of UCSC Xena's hubs, at the address that the client UCSCXenaTools uses."""

import re
from typing import Self
from urllib.parse import quote

from splicesig.downloads.accession import Accession, Getter, Input, Remote
from splicesig.downloads.services.https import safe_name
from splicesig.errors import InputError


class XenaDataset(Accession):
    scheme = "xena"

    @classmethod
    def parse(cls, text: str) -> tuple[Self, str]:
        hub, _, dataset = text.partition("/")
        if not re.fullmatch(r"[A-Za-z0-9-]+", hub) or {"", ".", ".."}.intersection(dataset.split("/")):
            raise InputError(f"'xena:{text}' is not a hub and a data set, as in xena:gdc/TCGA-LUAD.star_tpm.tsv")
        return cls(f"{hub.lower()}/{dataset}"), ""

    @property
    def name(self) -> str:
        return self._distinct_name(str(self))

    @property
    def file_name(self) -> str:
        return safe_name(self.id)

    def fetch(self, use: str, get: Getter) -> Input:
        hub, _, dataset = self.id.partition("/")
        if hub == "gdc":  # This hub keeps all of its files in one folder.
            dataset = dataset.rpartition("/")[2]
        address = f"https://{hub}.xenahubs.net/download/{quote(dataset)}"
        # Most data sets are served only in packed form, which their names do not show.
        endings = [""] if dataset.endswith(".gz") else [".gz", ""]
        return Input(get.file(*(Remote(address + ending, self.file_name + ending) for ending in endings)).name)

    def in_words(self) -> str:
        hub, _, dataset = self.id.partition("/")
        return f"the data set {dataset} of UCSC Xena's {hub} hub (Goldman et al. 2020)"


ACCESSION = XenaDataset
