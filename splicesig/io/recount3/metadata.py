"""A project's metadata: the sample that each run belongs to, and what is known of that sample."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from splicesig.errors import InputError
from splicesig.io.formats.text import open_text
from splicesig.readings import Reading

RUNS = "sequencing runs"
"""What the reading that sums them is about."""
SAMPLE_COLUMNS = ("experiment_acc", "tcga_barcode", "external_id")
"""The first of these that a table has names a run's sample. GTEx has one run for each of its samples."""
_RUN_COLUMNS = ("rail_id", "external_id")
_OF_SRA = ("sample_acc", "sample_name", "sample_title", "experiment_title", "platform_model", "library_layout")
"""The columns of SRA's table that describe a sample. The others describe a run or the whole study."""
_OF_TCGA = {
    "vital_status": "gdc_cases.diagnoses.vital_status",
    "days_to_death": "gdc_cases.diagnoses.days_to_death",
    "days_to_last_follow_up": "gdc_cases.diagnoses.days_to_last_follow_up",
    "tumor_stage": "gdc_cases.diagnoses.tumor_stage",
    "gender": "gdc_cases.demographic.gender",
}
"""Columns of TCGA's table, by the names under which GDC's own tables have them."""
_AGE_IN_DAYS = "gdc_cases.diagnoses.age_at_diagnosis"
_DAYS_A_YEAR = 365.25


def read_runs(path: Path) -> pd.DataFrame:
    """Return the table as text, indexed by line number, with one row for each run.

    The service quotes nothing, so a quotation mark in an abstract is a letter like any other.
    """
    with open_text(path) as text:
        header, *rows = (line.rstrip("\n").split("\t") for line in text)
    if not set(header).issuperset(_RUN_COLUMNS):
        raise InputError(f"{path}: lacks the columns rail_id and external_id, which all of recount3's metadata has.")
    filled = {line: cells for line, cells in enumerate(rows, 2) if any(cells)}
    for line, cells in filled.items():
        if len(cells) != len(header):
            raise InputError(f"{path}, line {line}: {len(cells)} fields under a header of {len(header)}.")
    return pd.DataFrame(list(filled.values()), list(filled), header, dtype=object)


def _samples(runs: pd.DataFrame) -> pd.Series:
    """Return each run's sample. A run that has none stands for itself."""
    named = runs[next(name for name in SAMPLE_COLUMNS if name in runs)]
    return named.mask(named.isin(["", "NA"]), runs["external_id"])


def samples_of_runs(runs: Sequence[str], column: str, metadata: Path) -> tuple[list[str], np.ndarray]:
    """Return the samples that these runs make, in order, and the position of each run's sample among them.

    `column` is the metadata's column that names the runs. A run that it lacks keeps its own name.
    """
    table = read_runs(metadata)
    known = dict(zip(table[column], _samples(table), strict=True))
    if known.keys().isdisjoint(runs):
        raise InputError(f"{metadata}: describes none of the project's runs, such as {runs[0]}.")
    # A bare number could pass for an id of the clinical table.
    names = [known.get(run, f"rail_id {run}" if column == "rail_id" else run) for run in runs]
    positions, samples = pd.factorize(pd.Index(names, dtype=object), sort=True)
    return list(samples), positions


def summing(runs: int, samples: int) -> list[Reading]:
    """Return the reading by which runs were summed, if any were."""
    reading = f"{runs:,} summed into {samples:,} samples"
    return [Reading(RUNS, reading, "proven", "recount3's metadata gives each run's sample")] if runs != samples else []


def read_samples(path: Path) -> pd.DataFrame:
    """Return the metadata as a clinical table, under the names that the junctions and gene sums give the samples."""
    runs = read_runs(path)
    if "sample_attributes" in runs:
        pairs = [dict(_attribute(pair) for pair in cell.split("|") if pair) for cell in runs["sample_attributes"]]
        attributes = pd.DataFrame(pairs, runs.index, dtype=object)
        attributes = attributes.where(attributes.notna(), "").drop(columns=[*_OF_SRA, *SAMPLE_COLUMNS], errors="ignore")
        table = pd.concat([_samples(runs).rename("experiment_acc"), runs.filter(_OF_SRA), attributes], axis=1)
    elif "tcga_barcode" in runs:
        table = runs.rename(columns={theirs: ours for ours, theirs in _OF_TCGA.items()})
        if _AGE_IN_DAYS in table:
            years = pd.to_numeric(table[_AGE_IN_DAYS], errors="coerce") / _DAYS_A_YEAR
            table["age"] = years.map("{:.2f}".format, na_action="ignore").astype(object).where(years.notna(), "")
    else:
        table = runs
    table.attrs = {"place": str(path), "sheet": None}
    return table


def _attribute(pair: str) -> tuple[str, str]:
    key, _, value = pair.partition(";;")
    return key.strip(), value.strip()
