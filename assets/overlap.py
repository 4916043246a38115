"""Patients of this study who trained a signature that was made in another."""

from dataclasses import replace

import pandas as pd

from splicesig.assets.definition import MAIN_LINE, asset
from splicesig.assets.patients import COHORT, members, records_of
from splicesig.assets.scoring import is_scored
from splicesig.assets.signature import locked_signature, signature, target_of
from splicesig.resources.plan import IfPresent
from splicesig.resources.result import Check, Result
from splicesig.resources.step import Step
from splicesig.signature.file import Signature, identity
from splicesig.signature.sketches import was_trained_on
from splicesig.validation.duplicates import find_duplicates
from splicesig.validation.estimate import stack
from splicesig.validation.panels import MIN_PANEL
from splicesig.validation.profiles import variable_features
from splicesig.validation.records import Records
from splicesig.validation.training_patients import TRAINED_IT, digested, path_beside, read_training

APPARENT = "This cohort has the name or the samples of one that trained the signature, so its figures are apparent."


@asset(
    by="signature and cohort",
    group_name=MAIN_LINE,
    tables=["exclusions"],
    deps=[signature, *COHORT],
    applies=lambda at: at.spec.file is not None and is_scored(at),
    settings=lambda at: at.spec.file and IfPresent(path_beside(at.spec.file)),
    checks={"patients_did_not_train_it": "No patient of this cohort trained the imported signature."},
)
def training_overlap(step: Step, private: IfPresent) -> Result:
    """The patients who trained an imported signature, and so cannot validate it."""
    locked, target, beside = locked_signature(step), target_of(step), private.path
    rows = members(step, target, step.cohort).dropna(subset=target.column)
    has_its_name = step.cohort in locked.trained_on
    if has_its_name or not beside.exists() or rows.empty:
        measured = records_of(step, locked.assay, step.cohort, rows, locked.inputs).matrices[locked.assay]
        trained_it = has_its_name or was_trained_on(locked, measured)
        return Result(record={"trained_it": trained_it, "checked": trained_it}, notes=[APPARENT] * trained_it)
    compared = [_compared(step, locked, rows, theirs) for theirs in read_training(beside, locked)]
    found = stack([_same(*each) for each in compared])
    panels = (
        variable_features(ours.matrices[locked.assay], theirs.matrices[locked.assay]) for ours, theirs in compared
    )
    patients = found.merge(rows[["sample", "patient"]]).drop_duplicates("patient")[["patient", "reason"]]
    excluded = rows[["sample", "patient"]].merge(patients).drop(columns="patient")
    detail = f"{len(excluded):,} of the {len(rows):,} samples of {step.cohort} trained it, and were left out."
    return Result(
        {"exclusions": excluded},
        record={"trained_it": False, "checked": True, "records_only": any(len(panel) < MIN_PANEL for panel in panels)},
        counts={"excluded": len(excluded)},
        checks={"patients_did_not_train_it": Check(excluded.empty, detail)},
    )


def _compared(step: Step, locked: Signature, rows: pd.DataFrame, theirs: Records) -> tuple[Records, Records]:
    """This cohort and a training cohort, with like digests and the features that both have."""
    ours = records_of(step, locked.assay, step.cohort, rows, theirs.matrices[locked.assay].features)
    shared = theirs.matrices[locked.assay].select(ours.matrices[locked.assay].features)
    return digested(ours, identity(locked)), replace(theirs, matrices={locked.assay: shared})


def _same(ours: Records, theirs: Records) -> pd.DataFrame:
    """`sample` and `reason`, for the samples that are certainly among `theirs`."""
    pairs = find_duplicates(ours, theirs)
    pairs = pairs[pairs["certain"]]
    reasons = [f"{TRAINED_IT}, in {theirs.cohort} ({note.split(';')[0]})" for note in pairs["note"]]
    return pairs[["sample"]].assign(reason=pd.Series(reasons, pairs.index, dtype=object))
