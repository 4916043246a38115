"""The asset that finds the patients of this study who trained a signature that was made in another."""

from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from splicesig.assets.definition import Partition, asset
from splicesig.assets.discovery.signature import locked_signature, signature, target_of
from splicesig.assets.inputs.cohort_data import COHORT, members, records_of
from splicesig.assets.scoring import is_scored
from splicesig.identity.duplicates import find_duplicates
from splicesig.identity.panel_matches import MIN_PANEL
from splicesig.identity.profiles import ProfilePair
from splicesig.identity.records import PatientRecords
from splicesig.identity.training_patients import TRAINED_IT, digested, path_beside, read_training
from splicesig.phrases import listed
from splicesig.resources.planning.plan import IfPresent
from splicesig.resources.result import Check, Result
from splicesig.resources.step import Step
from splicesig.signature.file import Signature, identity
from splicesig.signature.sketches import was_trained_on
from splicesig.study.ready import Ready, ready_of, series_named
from splicesig.validation.estimate import stack

APPARENT = "This cohort has the name or the samples of one that trained the signature, so its figures are apparent."


@dataclass(frozen=True)
class OverlapSettings:
    private: IfPresent | None
    series: list[str]
    """The public series that the cohort, its files or their folder are named after."""

    @classmethod
    def of(cls, at: Partition) -> Self:
        files = [path for path in (at.source.clinical.file, at.source.expression) if path]
        folders = [path.parent for path in files if not at.folder.resolve().is_relative_to(path.parent.resolve())]
        names = [str(at.cohort), *(path.name for path in (*files, *folders))]
        return cls(IfPresent(path_beside(at.spec.file)) if at.spec.file else None, series_named(names))


@asset(
    by="signature and cohort",
    group_name="patients",
    tables=["exclusions"],
    deps=[signature, *COHORT],
    applies=lambda at: bool(at.spec.file or at.spec.published) and is_scored(at),
    settings=OverlapSettings.of,
    checks={"patients_did_not_train_it": "No patient of this cohort trained the imported signature."},
)
def training_overlap(step: Step, settings: OverlapSettings) -> Result:
    """The patients who trained an imported signature, and so cannot validate it."""
    locked, target = locked_signature(step), target_of(step)
    rows = members(step, target, step.cohort).dropna(subset=target.column)
    if (ready := ready_of(locked)) and (why := _in_its_series(ready, rows, settings.series)):
        note = f"{why}, which trained the published signature, so this cohort's figures are apparent."
        return Result(record={"trained_it": True, "checked": True, "by_accession": True}, notes=[note])
    if settings.private is None:
        return Result(record={"trained_it": False, "checked": False, "by_accession": True})
    beside = settings.private.path
    has_its_name = step.cohort in locked.trained_on
    if has_its_name or not beside.exists() or rows.empty:
        measured = records_of(step, locked.assay, step.cohort, rows, locked.inputs).matrices[locked.assay]
        trained_it = has_its_name or was_trained_on(locked, measured)
        notes = [APPARENT] if trained_it else []
        return Result(record={"trained_it": trained_it, "checked": trained_it}, notes=notes)
    compared = [_compared(step, locked, rows, theirs) for theirs in read_training(beside, locked)]
    found = stack([_same(*each) for each in compared])
    panels = (ProfilePair.of(*(each.matrices[locked.assay] for each in both)).features for both in compared)
    patients = found.merge(rows[["sample", "patient"]]).drop_duplicates("patient")[["patient", "reason"]]
    excluded = rows[["sample", "patient"]].merge(patients).drop(columns="patient")
    detail = f"{len(excluded):,} of the {len(rows):,} samples of {step.cohort} trained it, and were left out."
    return Result(
        {"exclusions": excluded.assign(cause=TRAINED_IT)},
        record={"trained_it": False, "checked": True, "records_only": any(panel < MIN_PANEL for panel in panels)},
        counts={"excluded": len(excluded)},
        checks={"patients_did_not_train_it": Check(excluded.empty, detail)},
    )


def _in_its_series(ready: Ready, rows: pd.DataFrame, named: list[str]) -> str | None:
    """Return what shows that these samples are among those that a ready signature was trained on, or None."""
    series = rows["sample"].map(ready.series_of).combine_first(rows["patient"].map(ready.series_of)).dropna()
    if len(series):
        return f"By accession, {len(series):,} of the {len(rows):,} samples are from {listed(series.unique())}"
    named = [each for each in named if each in ready.trained_on]
    return f"The cohort, its files or their folder are named after {listed(named)}" if named else None


def _compared(
    step: Step, locked: Signature, rows: pd.DataFrame, theirs: PatientRecords
) -> tuple[PatientRecords, PatientRecords]:
    """Return the records of this cohort and of a training cohort, with like digests and the features that both have."""
    ours = records_of(step, locked.assay, step.cohort, rows, theirs.matrices[locked.assay].features)
    shared = theirs.matrices[locked.assay].select(ours.matrices[locked.assay].features)
    return digested(ours, identity(locked)), replace(theirs, matrices={locked.assay: shared})


def _same(ours: PatientRecords, theirs: PatientRecords) -> pd.DataFrame:
    """Return `sample` and `reason` for the samples that are certainly among `theirs`."""
    pairs = find_duplicates(ours, theirs)
    pairs = pairs[pairs["certain"]]
    reasons = [f"{TRAINED_IT}, in {theirs.cohort} ({note.split(';')[0]})" for note in pairs["note"]]
    return pairs[["sample"]].assign(reason=pd.Series(reasons, pairs.index, dtype=object))
