"""A series of NCBI's GEO, such as GSE39582 or, of several platforms, GSE9782/GPL96; or a platform, such as GPL570."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

from xopen import xopen

from splicesig.downloads.accession import Accession, Getter, Input, Local, NotFound, Remote
from splicesig.errors import InputError
from splicesig.phrases import listed

_FTP = "https://ftp.ncbi.nlm.nih.gov/geo"
_WWW = "https://www.ncbi.nlm.nih.gov/geo"
_COUNTS = "_raw_counts_GRCh38.p13_NCBI.tsv.gz"


@dataclass(frozen=True)
class _Series:
    """What the head of a series matrix says."""

    platform: str
    is_sequenced: bool
    has_values: bool
    pubmed_ids: tuple[str, ...]

    @classmethod
    def read(cls, path: Path) -> Self:
        fields: dict[str, list[str]] = {}
        with xopen(path, "rt", encoding="latin-1", threads=0) as lines:
            for line in lines:
                label, *cells = (cell.strip('"') for cell in line.rstrip().split("\t"))
                if label == "!series_matrix_table_begin":
                    break
                fields.setdefault(label, []).extend(cells)
            next(lines, "")  # The table's header.
            first_row = next(lines, "!")
        platforms = [name for name in fields.get("!Sample_platform_id", ()) if re.fullmatch(r"GPL\d+", name)]
        return cls(
            platform=platforms[0] if platforms else "",
            is_sequenced="SRA" in fields.get("!Sample_type", ()),
            has_values=not first_row.startswith("!"),
            pubmed_ids=tuple(filter(str.isdecimal, fields.get("!Series_pubmed_id", ()))),
        )


def _folder(kind: str, accession: str) -> str:
    """Return an accession's folder. GEO keeps a thousand of them together, as in GSE39nnn."""
    thousand = re.sub(r"\d{1,3}$", "nnn", accession)
    return f"{_FTP}/{kind}/{thousand}/{accession}"


class GeoAccession(Accession):
    scheme = "geo"
    bare_ids = r"G(SE|PL)\d+"
    uses: ClassVar = {
        "expression": "expression",
        "reference": "expression",
        "probes": "probes",
        "cel": "arrays",
        "file": "samples",
    }
    companions: ClassVar = {"expression": "probes", "cel": "probes"}

    @classmethod
    def parse(cls, text: str) -> tuple[Self, str]:
        if not re.fullmatch(r"GSE\d+([/-]GPL\d+)?|GPL\d+", text.upper()):
            raise InputError(f"'geo:{text}' is no series, as in geo:GSE39582 or, with its platform, geo:GSE9782/GPL96")
        return cls(text.upper().replace("-", "/")), ""

    @property
    def is_platform(self) -> bool:
        return self.id.startswith("GPL")

    def use_for(self, key: str, part: str) -> str:
        if self.is_platform and key != "probes":
            raise InputError(f"{self} is a platform, which can stand only for `probes`. Name a series, GSE…")
        return super().use_for(key, part)

    def fetch(self, use: str, get: Getter) -> Input:
        if self.is_platform:
            return Input(_platform_table(self.id, get).name)
        accession = self.id.partition("/")[0]
        matrix, series = self._series(get)
        name: str | None = matrix.name
        if use == "probes":
            has_probes = series.platform and not series.is_sequenced
            name = _platform_table(series.platform, get).name if has_probes else None
        elif use == "arrays":
            name = get.file(Remote.in_folder(f"{_folder('series', accession)}/suppl", f"{accession}_RAW.tar")).name
        elif use == "expression" and not series.has_values:
            name = self._counts(accession, series, get).name
        return Input(name, series.pubmed_ids)

    def _series(self, get: Getter) -> tuple[Local, _Series]:
        accession, _, platform = self.id.partition("/")
        folder = f"{_folder('series', accession)}/matrix"
        # A matrix has its platform in its name only if the series has several.
        stems = [f"{accession}-{platform}", accession] if platform else [accession]
        try:
            matrix = get.file(*(Remote.in_folder(folder, f"{stem}_series_matrix.txt.gz", accession) for stem in stems))
        except NotFound as missing:
            platforms = []
            with suppress(InputError):
                platforms = sorted(set(re.findall(r"-(GPL\d+)_series_matrix", get.page(f"{folder}/"))))
            if not platforms:
                raise missing
            choices = listed((f"geo:{accession}/{each}" for each in platforms), "or")
            raise InputError(f"{accession} has a matrix for each of its platforms. Choose {choices}.") from None
        series = _Series.read(matrix.path)
        if platform not in ("", series.platform):
            raise InputError(f"{accession} was measured on {series.platform}, not {platform}. Name geo:{accession}.")
        return matrix, series

    def _counts(self, accession: str, series: _Series, get: Getter) -> Local:
        advice = f"Name one of the submitters' files by its address, under {_folder('series', accession)}/suppl/"
        if not series.is_sequenced:
            raise InputError(f"The series matrix of {accession} holds no values. {advice}")
        name = accession + _COUNTS
        try:
            return get.file(
                Remote(f"{_WWW}/download/?type=rnaseq_counts&acc={accession}&format=file&file={name}", name)
            )
        except NotFound as missing:
            raise InputError(f"{missing} NCBI has not counted the reads of every series. {advice}") from None

    def qualified(self, data: str, file: str) -> str:
        return f"{data} (NCBI's read counts)" if file.endswith(_COUNTS) else data

    def in_words(self) -> str:
        series, _, platform = self.id.partition("/")
        what = f"platform {series}" if self.is_platform else f"series {series}"
        which = f", platform {platform}," if platform else ""
        return f"the {what}{which} of the Gene Expression Omnibus (Barrett et al. 2013)"


def _platform_table(platform: str, get: Getter) -> Local:
    """Get NCBI's annotation of a platform or, as many have none, the table of its submitter."""
    by_ncbi = Remote.in_folder(f"{_folder('platforms', platform)}/annot", f"{platform}.annot.gz", platform)
    address = f"{_WWW}/query/acc.cgi?targ=self&acc={platform}&form=text&view=full"
    return get.file(by_ncbi, Remote(address, f"{platform}.soft", b"!platform_table_end", platform))


ACCESSION = GeoAccession
