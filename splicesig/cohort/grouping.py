"""Loose files grouped into cohorts, by the sample names that they share."""

import glob
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from splicesig.errors import InputError
from splicesig.readers import presets
from splicesig.readers.barcodes import match_ids, pair_samples
from splicesig.readers.clinical import ClinicalTable, read_clinical_sheets
from splicesig.readers.expression import read_probe_map
from splicesig.readers.kinds import Found, plain_name
from splicesig.readers.grid_file import read_grid
from splicesig.study.clinical import Clinical

_LARGEST_CLINICAL = 200 << 20
_UNTELLING = re.compile(r"psi|expr(ession)?|matrix|tpm|counts?|genes?|data|quant|kallisto|salmon|rmats")


@dataclass(eq=False)
class CohortFiles:
    """One cohort: its files by their key in the study, and the clinical table that fits them."""

    name: str
    paths: dict[str, Path]
    samples: tuple[str, ...]
    clinical: Clinical | None = None
    table: ClinicalTable | None = field(default=None, repr=False)


def group_files(found: list[Found]) -> list[CohortFiles]:
    tables = _clinical_tables(found)
    groups = _merged([_with_clinical(each, tables) for each in _measurements(found)])
    if not groups:
        problem = next((f" {each.problem}" for each in found if each.problem), "")
        raise InputError(
            f"None of these files is a PSI or expression matrix, a quantification or rMATS output.{problem}"
        )
    _attach(groups, found, tables)
    return groups


def _clinical_tables(found: list[Found]) -> list[tuple[Path, ClinicalTable]]:
    """Every sheet, once for each column that could hold ids. A series matrix describes its own samples."""
    tables = []
    for each in found:
        if (each.kind == "table" and each.path.stat().st_size < _LARGEST_CLINICAL) or "series_matrix" in each.path.name:
            try:
                sheets = read_clinical_sheets(each.path)
            except InputError:
                continue  # It is listed as not used, with the cause.
            for rows in sheets:
                source, names = presets.recognise(rows.columns), rows.columns.drop_duplicates(keep=False)
                ids = [name for name in (source.ids if source else names[:100]) if name in names]
                tables += [(each.path, ClinicalTable(rows, name)) for name in ids]
    return tables


def _measurements(found: list[Found]) -> list[Found]:
    """Matrices as they are, and the per-sample or per-type files of one run as one."""
    runs = defaultdict(list)
    for each in found:
        if each.kind == "quantification":
            pattern = Path(glob.escape(str(each.path.parents[1]))) / "*" / each.path.name
            runs[pattern].append(each.path.parent.name)
    measured = [each for each in found if each.kind in ("psi", "expression", "transcripts")]
    measured += [Found(pattern, "transcripts", (tuple(samples),)) for pattern, samples in runs.items()]
    folders = dict.fromkeys(each.path.parent for each in found if each.kind == "rmats")
    return measured + [Found(folder, "rmats", ((),)) for folder in folders]


def _with_clinical(measured: Found, tables: list[tuple[Path, ClinicalTable]]) -> CohortFiles:
    group = CohortFiles(_cohort_name(measured.path), {measured.kind: measured.path}, measured.names[0])
    best = None
    for path, table in tables:
        for names in measured.names:
            matched = len(match_ids(names[:5000], table.ids))
            endpoints = presets.offered_endpoints(table.rows.columns)
            score = (
                bool(endpoints) and 2 * matched > len(names),
                matched,
                path.parent == measured.path.parent,
                len(endpoints),
            )
            if matched and (best is None or score > best):
                best, group.samples, group.table = score, names, table
                group.clinical = Clinical(file=path, id=None if table.source else table.id or None)
    return group


def _cohort_name(path: Path) -> str:
    if accession := re.search(r"GSE\d+(?=_series)|(?<=PSI_download_)[A-Z]+", path.name):
        return accession[0].lower()
    stems = [
        plain_name(path).split(".")[0],
        *(parent.name for parent in path.parents[: 3 if "*" in path.parts else 1]),
    ]
    words = [re.sub(r"\W+|_+", "_", stem.lower()).strip("_")[:40] for stem in stems]
    return next((word for word in words if word and word != "abundance" and not _UNTELLING.fullmatch(word)), "cohort")


def _merged(groups: list[CohortFiles]) -> list[CohortFiles]:
    """PSI and expression of the same samples are one cohort. Names are made distinct."""
    cohorts: list[CohortFiles] = []
    for group in groups:
        for other in cohorts:
            shared = len(pair_samples(group.samples, other.samples))
            keys = [*group.paths, *other.paths]
            if (
                len(keys) == 2
                and keys.count("expression") == 1
                and 2 * shared > min(len(group.samples), len(other.samples))
            ):
                other.paths |= group.paths
                break
        else:
            if any(other.name == group.name for other in cohorts):
                group.name += f"_{len(cohorts) + 1}"
            cohorts.append(group)
    return cohorts


def _attach(groups: list[CohortFiles], found: list[Found], tables: list[tuple[Path, ClinicalTable]]) -> None:
    """Probe maps, copy number and cBioPortal's samples go to the cohorts whose names they share."""
    names = {each.path: {name for side in each.names for name in side} for each in found}
    for group in groups:
        for each in found:
            try:
                if each.kind == "probes" and "expression" in group.paths:
                    measured = names[group.paths["expression"]]
                    if read_probe_map(each.path).index.isin(measured).sum() > 0.2 * len(measured):
                        group.paths.setdefault("probes", each.path)
                elif each.kind == "copy_number" and pair_samples(group.samples, read_grid(each.path, 1).columns):
                    group.paths.setdefault("copy_number", each.path)
            except InputError:
                continue
        if group.clinical and group.table and "PATIENT_ID" in group.table.rows:
            native = [
                (path, table)
                for path, table in tables
                if table.id == "PATIENT_ID" and path.parent == group.clinical.file.parent
            ]
            patients = [(path, table) for path, table in native if "SAMPLE_ID" not in table.rows]
            samples = [path for path, table in native if "SAMPLE_ID" in table.rows]
            if len(patients) == len(samples) == 1:
                group.clinical, group.table = (
                    Clinical(file=patients[0][0], sample_file=samples[0]),
                    patients[0][1],
                )
