"""Recognising the patients who trained a signature that was made elsewhere, from the best evidence that came with it.

A ready signature names its public series. A signature file names its cohorts, and has sketches of their accessions.
Either shows only that a whole cohort trained it. The private file beside a signature tells single patients.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from splicesig.identity.duplicates import find_duplicates
from splicesig.identity.panel_matches import MIN_PANEL
from splicesig.identity.profiles import ProfilePair
from splicesig.identity.records import PatientRecords
from splicesig.identity.training_patients import TRAINED_IT, digested, read_training
from splicesig.phrases import listed
from splicesig.signature.file import Signature, identity
from splicesig.signature.sketches import was_trained_on
from splicesig.study.ready import Ready, ready_of
from splicesig.validation.estimate import stack

APPARENT = "This cohort has the name or the samples of one that trained the signature, so its figures are apparent."

RecordsOf = Callable[[Iterable[str]], PatientRecords]
"""Gives the cohort's records with its values of these features."""


@dataclass(frozen=True, eq=False)
class Recognition:
    trained_it: bool
    """Whether the cohort as a whole trained the signature, so that its figures are apparent."""
    checked: bool
    """Whether that answer rests on evidence, and not on the lack of it."""
    by_accession: bool = False
    """Whether only public accessions could be compared."""
    records_only: bool = False
    """Whether too few features were shared to compare the patients' profiles."""
    note: str | None = None
    excluded: pd.DataFrame | None = None
    """`sample` and `reason` of those who trained it; None where single patients could not be sought."""


def recognise(
    locked: Signature, cohort: str, rows: pd.DataFrame, series: Sequence[str], private: Path | None, records: RecordsOf
) -> Recognition:
    """Find out whether, and which, patients of a cohort trained a signature.

    Args:
        locked: The signature.
        cohort: The cohort's name.
        rows: Its rows of `samples` that have the signature's assay.
        series: The public series that the cohort or its files are named after.
        private: Where the private file of a signature file would lie; None for a signature without a file.
        records: Reads the cohort's records.
    """
    if (ready := ready_of(locked)) and (why := _in_its_series(ready, rows, series)):
        note = f"{why}, which trained the published signature, so this cohort's figures are apparent."
        return Recognition(trained_it=True, checked=True, by_accession=True, note=note)
    if private is None:
        return Recognition(trained_it=False, checked=False, by_accession=True)
    if cohort in locked.trained_on:
        return Recognition(trained_it=True, checked=True, note=APPARENT)
    if private.exists() and len(rows):
        return _single_patients(locked, rows, read_training(private, locked), records)
    if was_trained_on(locked, records(locked.inputs).matrices[locked.assay]):
        return Recognition(trained_it=True, checked=True, note=APPARENT)
    return Recognition(trained_it=False, checked=False)


def _in_its_series(ready: Ready, rows: pd.DataFrame, named: Sequence[str]) -> str | None:
    """Return what shows that these samples are among those that a ready signature was trained on, or None."""
    series = rows["sample"].map(ready.series_of).combine_first(rows["patient"].map(ready.series_of)).dropna()
    if len(series):
        return f"By accession, {len(series):,} of the {len(rows):,} samples are from {listed(series.unique())}"
    named = [each for each in named if each in ready.trained_on]
    return f"The cohort, its files or their folder are named after {listed(named)}" if named else None


def _single_patients(
    locked: Signature, rows: pd.DataFrame, training: Iterable[PatientRecords], records: RecordsOf
) -> Recognition:
    """Search the digests of each training cohort as for duplicates within a study."""
    assay, found, records_only = locked.assay, [], False
    for theirs in training:
        ours = digested(records(theirs.matrices[assay].features), identity(locked))
        theirs = replace(theirs, matrices={assay: theirs.matrices[assay].select(ours.matrices[assay].features)})
        records_only |= ProfilePair.of(ours.matrices[assay], theirs.matrices[assay]).features < MIN_PANEL
        pairs = find_duplicates(ours, theirs)
        pairs = pairs[pairs["certain"]]
        reasons = [f"{TRAINED_IT}, in {theirs.cohort} ({note})" for note in pairs["note"]]
        found.append(pairs[["sample"]].assign(reason=pd.Series(reasons, pairs.index, dtype=object)))
    patients = stack(found).merge(rows[["sample", "patient"]]).drop_duplicates("patient")[["patient", "reason"]]
    excluded = rows[["sample", "patient"]].merge(patients).drop(columns="patient")
    return Recognition(trained_it=False, checked=True, records_only=bool(records_only), excluded=excluded)
