"""Loose files grouped into cohorts, by the sample names that they share."""

import glob
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from splicesig.errors import InputError
from splicesig.io.clinical.barcodes import pair_samples
from splicesig.io.clinical.read import ClinicalTable
from splicesig.io.formats.matrices.grid_file import read_grid
from splicesig.io.formats.matrices.layout import ROW
from splicesig.io.formats.parts import file_of
from splicesig.io.formats.source import plain_name
from splicesig.io.kinds import Found, Kind
from splicesig.io.psi import junctions
from splicesig.io.psi.read import naming_scheme
from splicesig.io.psi.sources import whippet
from splicesig.starter.pairing import Candidate, candidate_tables, clinical_table, probe_map
from splicesig.study.clinical import Clinical

_UNTELLING = re.compile(
    r"psi|x|expr(s|ession)?|matrix|tpm|counts?|genes?|data|quant|kallisto|salmon|rsem|rmats|star|sj|junctions?|whippet|data_mrna\w*"
)


@dataclass(eq=False)
class CohortFiles:
    """One cohort: its files by their key in the study, and the clinical table that fits them."""

    name: str
    paths: dict[str, Path]
    samples: tuple[str, ...]
    clinical: Clinical | None = None
    table: ClinicalTable | None = field(default=None, repr=False)
    alternatives: list[Path] = field(default_factory=list)
    """Further matrices of the same kind and the same samples, of which a cohort can have only one."""

    @property
    def clinical_file(self) -> Path | None:
        return self.clinical.file if self.clinical else None


def group_files(found: list[Found], progress: Callable[[str], object]) -> list[CohortFiles]:
    """The cohorts that these files make. `progress` hears of each file that is read.

    Once any matrix has a clinical table, one that shares its names with no table is left out.
    """
    tables, measured = list(candidate_tables(found, progress)), _measurements(found)
    groups: dict[Found, CohortFiles] = {}
    describing: set[Path | None] = set()
    # The larger of two tables of numbers is the matrix, and the smaller may describe it.
    for each in sorted(measured, key=lambda each: -math.prod(map(len, each.names))):
        if each.path not in describing:
            groups[each] = group = _with_descriptions(
                each, [table for table in tables if not _is_matrix(table, each, groups)], found
            )
            describing |= {group.paths.get("probes"), group.clinical_file}
    # A few numbers for each sample may be counts of quality, so any other matrix of those samples comes first.
    placed = [each for each in measured if each in groups]
    placed.sort(
        key=lambda each: (groups[each].clinical is None, each.may_be_table and groups[each].samples != each.names[0])
    )
    cohorts = _merged([groups[each] for each in placed])
    if any(group.clinical for group in cohorts):
        cohorts = [group for group in cohorts if group.clinical or "rmats" in group.paths]
    if not cohorts:
        problem = next((f" {each.problem}" for each in found if each.problem), "")
        raise InputError(
            "None of these files is a PSI or expression matrix, junctions, a quantification or rMATS output."
            + (problem or " For a table of outcomes and a few features, write a study file that names it as both.")
        )
    _attach(cohorts, found, tables)
    return cohorts


def _is_matrix(table: Candidate, measured: Found, groups: Mapping[Found, CohortFiles]) -> bool:
    """Whether a candidate has been taken for another matrix, and has no clinical columns."""
    return any(
        each.path == table.path != measured.path and each.may_be_table and not each.is_clinical_too for each in groups
    )


def _measurements(found: list[Found]) -> list[Found]:
    """Matrices as they are, and the per-sample or per-type files of one run as one."""
    runs: dict[Path, list[Path]] = defaultdict(list)
    # A pattern does not reach into an archive.
    outputs = [each for each in found if file_of(each.path) == each.path]
    for path in (each.path for each in outputs if each.kind == "quantification"):
        sample, mark, ending = path.name.partition(".isoforms.")
        if mark and sample != path.parent.name:
            folder = Path(glob.escape(str(path.parent)))
        else:
            folder = Path(glob.escape(str(path.parents[1]))) / "*"
        runs[folder / (f"*{mark}{ending}" if mark else path.name)].append(path)
    measured = [each for each in found if each.kind in ("psi", "expression", "transcripts", "junctions")]
    measured += [Found(pattern, "transcripts", (tuple(map(_sample_of, paths)),)) for pattern, paths in runs.items()]
    measured += _sample_folders(outputs, "junction_file", "junctions", junctions.FILE, junctions.junction_files)
    measured += _sample_folders(outputs, "whippet", "psi", whippet.FILE, whippet.whippet_files)
    folders = dict.fromkeys(each.path.parent for each in outputs if each.kind == "rmats")
    return measured + [Found(folder, "rmats", ((),)) for folder in folders]


def _sample_folders(
    found: list[Found], kind: Kind, key: Kind, ending: re.Pattern[str], files: Callable[[Path], dict[str, Path]]
) -> list[Found]:
    """Files of one sample each, as a pattern for each folder of them, or of folders that hold one each."""
    paths = [each.path for each in found if each.kind == kind]
    together = Counter(path.parent for path in paths)
    patterns = []
    for path in paths:
        alone = together[path.parent] == 1 and len(paths) > 1
        folder = Path(glob.escape(str(path.parents[alone]))) / ("*" * alone)
        suffix = (
            named[0] if (named := ending.search(path.name)) else "".join(path.suffixes[-1 - (path.suffix == ".gz") :])
        )
        patterns.append(folder / f"*{suffix}")
    return [Found(pattern, key, (tuple(files(pattern)),)) for pattern in dict.fromkeys(patterns)]


def _sample_of(quantification: Path) -> str:
    """RSEM names a file for its sample, and kallisto and salmon a folder."""
    sample, mark, _ = quantification.name.partition(".isoforms.")
    return sample if mark else quantification.parent.name


def _with_descriptions(measured: Found, tables: list[Candidate], found: list[Found]) -> CohortFiles:
    """A matrix with its clinical table and its probes' genes, where any file has them."""
    group = CohortFiles(_cohort_name(measured.path), {measured.kind: measured.path}, measured.names[0])
    if paired := clinical_table(measured, tables):
        each, group.samples = paired
        is_unnamed = each.table.source or each.table.id == ROW
        group.table, group.clinical = (
            each.table,
            Clinical(file=each.path, id=None if is_unnamed else each.table.id or None),
        )
    features = next((set(side) for side in measured.names if side is not group.samples), None)
    if features and measured.kind in ("expression", "transcripts"):
        # With an annotation, rows that are named by transcripts give PSI, and need no genes.
        is_quantified = measured.kind == "transcripts" and any(each.kind == "annotation" for each in found)
        if not is_quantified and (probes := probe_map(measured.path, features, found, group.clinical_file)):
            group.paths = {"expression": measured.path, "probes": probes}
    if group.clinical and group.table and group.samples is not measured.names[0]:
        # The samples are in rows, of which only the first have been seen.
        with suppress(InputError):
            is_own = group.clinical.file == measured.path
            group.samples = tuple(group.table.ids if is_own else read_grid(measured.path).rows)
    return group


def _cohort_name(path: Path) -> str:
    if accession := re.search(r"GSE\d+(?=_series)|(?<=PSI_download_)[A-Z]+", path.name):
        return accession[0].lower()
    stems = [
        "" if "*" in path.name else plain_name(path).split(".")[0],
        *(
            parent.name.split(".")[0] if parent.is_file() else parent.name
            for parent in path.parents[: 3 if "*" in "".join(path.parts[-2:]) else 1]
        ),
    ]
    words = [re.sub(r"\W+|_+", "_", stem.lower()).strip("_")[:40] for stem in stems]
    return next((word for word in words if word and word != "abundance" and not _UNTELLING.fullmatch(word)), "cohort")


def _merged(groups: list[CohortFiles]) -> list[CohortFiles]:
    """PSI and expression of the same samples are one cohort. Names are made distinct."""
    cohorts: list[CohortFiles] = []
    for group in groups:
        for other in cohorts:
            shared = len(pair_samples(group.samples, other.samples))
            keys = [key for key in (*group.paths, *other.paths) if key != "probes"]
            if 2 * shared <= min(len(group.samples), len(other.samples)):
                continue
            if len(keys) == 2 and keys.count("expression") == 1:
                other.paths |= group.paths
                break
            is_second_psi = "junctions" in keys and "expression" not in group.paths
            if (
                group.clinical
                and group.clinical == other.clinical
                and (is_second_psi or group.paths.keys() <= other.paths.keys())
            ):
                other.alternatives += group.paths.values()
                break
        else:
            if any(other.name == group.name for other in cohorts):
                group.name += f"_{len(cohorts) + 1}"
            cohorts.append(group)
    return cohorts


def _attach(groups: list[CohortFiles], found: list[Found], tables: list[Candidate]) -> None:
    """A gene structure, copy number and cBioPortal's samples go to the cohorts whose names they share."""
    names: dict[Path | None, set[str]] = {each.path: {name for side in each.names for name in side} for each in found}
    for group in groups:
        for each in found:
            try:
                if (
                    each.kind == "gene_structure"
                    and naming_scheme(names.get(group.paths.get("psi"), set()) - set(group.samples)) == "spliceseq"
                ):
                    group.paths.setdefault("gene_structure", each.path)
                elif each.kind == "copy_number" and pair_samples(group.samples, read_grid(each.path, 1).columns):
                    group.paths.setdefault("copy_number", each.path)
            except InputError:
                continue
        if group.clinical and group.table and "PATIENT_ID" in group.table.rows:
            native = [
                (each.path, each.table)
                for each in tables
                if each.table.id == "PATIENT_ID" and each.path.parent == group.clinical.file.parent
            ]
            patients = [(path, table) for path, table in native if "SAMPLE_ID" not in table.rows]
            samples = [path for path, table in native if "SAMPLE_ID" in table.rows]
            if len(patients) == len(samples) == 1:
                group.clinical, group.table = (
                    Clinical(file=patients[0][0], sample_file=samples[0]),
                    patients[0][1],
                )
