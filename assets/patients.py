"""A cohort's stored tables and matrix as one signature sees them."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from splicesig.assets.cohorts import samples, samples_by_subset, splits
from splicesig.assets.declare import Need, of_discovery
from splicesig.assets.measurements import ASSAYS, expression, psi
from splicesig.assets.step import Step
from splicesig.cohort.labels import is_positive
from splicesig.discovery.training import TrainingSet, pool
from splicesig.errors import InputError, some
from splicesig.matrix import Matrix
from splicesig.outcome import Labels, Outcome, Survival
from splicesig.readers.names import MATCH, respell
from splicesig.study.signature import SignatureSpec
from splicesig.validation.records import Records

MEASUREMENTS = [
    Need(psi, when=lambda at: at.assay == "psi"),
    Need(expression, when=lambda at: at.assay != "psi"),
]
COHORT = [Need(samples), Need(splits), *MEASUREMENTS]
"""The needs of `members` and `measurements`."""
TRAINING = [
    *map(of_discovery, COHORT),
    *(replace(need, cohorts=lambda at: at.spec.measured_in) for need in MEASUREMENTS),
]
"""The needs of `training_set`."""


def members(step: Step, cohort: str) -> pd.DataFrame:
    """The rows of `samples` that this signature's kind of analysis takes, with their `subset`."""
    table = samples_by_subset(step, cohort).drop(columns="cohort")
    return table[table["included" if step.spec.label else "eligible"]].reset_index(drop=True)


def outcome_of(spec: SignatureSpec, rows: pd.DataFrame) -> Outcome:
    """For a classifier, each row must have a label."""
    if spec.label and spec.positive:
        return Labels(is_positive(spec.label, rows[spec.label], spec.positive) if len(rows) else np.zeros(0, bool))
    return survival_of(rows)


def batches(rows: pd.DataFrame) -> np.ndarray | None:
    """Each row's declared batch, None where it is not known."""
    return rows["batch"].to_numpy(object, na_value=None) if "batch" in rows else None


def survival_of(rows: pd.DataFrame) -> Survival:
    competing = (rows["competing"] == 1).to_numpy() if rows["competing"].notna().any() else None
    return Survival(rows["time_years"].to_numpy(float), rows["event"].to_numpy(float), competing)


def measurements(step: Step, cohort: str, rows: pd.DataFrame, features: Iterable[str] | None = None) -> Matrix:
    """The signature's assay under the rows' sample ids, and for those `features` that the cohort measures."""
    stored = step.read(ASSAYS[step.assay], cohort)
    wanted = None if features is None else list(features)
    spelt_there = _their_names(step, wanted, stored.features) if wanted else wanted
    matrix = stored.matrix(spelt_there, rows[f"{step.assay}_sample"])
    matrix = Matrix(matrix.values, matrix.features, pd.Index(rows["sample"].to_numpy(), dtype=object))
    return respell(matrix, wanted, step.assay) if wanted else matrix


def _their_names(step: Step, ours: list[str], theirs: pd.Index) -> list[str]:
    positions = MATCH[step.assay](ours, theirs)
    return list(theirs[positions[positions >= 0]])


def records_of(step: Step, cohort: str, rows: pd.DataFrame, features: Iterable[str]) -> Records:
    """These rows of `samples` with their values of these features, for a search for the same patients."""
    secondary = step.read(samples, cohort).table("secondary_outcomes")
    return Records.of(cohort, rows, {step.assay: measurements(step, cohort, rows, features)}, secondary)


def training_rows(step: Step, cohort: str) -> pd.DataFrame:
    rows = members(step, cohort)
    rows = rows[(rows["subset"] == "train") & rows[f"{step.assay}_sample"].notna()]
    return rows.dropna(subset=step.spec.label) if step.spec.label else rows


def training_set(step: Step, features: Iterable[str] | None = None) -> TrainingSet:
    """The training patients of all discovery cohorts. This is the only way from stored data to fitting code."""
    wanted, sets = None if features is None else list(features), list[TrainingSet]()
    # Batch is a stratum, which leaves nothing for it to explain as a covariate.
    covariates = [] if step.spec.label else [name for name in step.study.covariates if name != "batch"]
    for cohort in step.study.discovery:
        rows = training_rows(step, cohort)
        if rows.empty:
            raise InputError(f"No training patient of the cohort '{cohort}' has {step.assay}.")
        matrix = measurements(step, cohort, rows, wanted)
        if wanted is not None:
            matrix = matrix.reindex(wanted)
        elif sets:
            matrix = respell(matrix, sets[0].matrix.features, step.assay)
        described = step.read(ASSAYS[step.assay], cohort).table("features").dropna(subset="biotype")
        sets.append(
            TrainingSet(
                matrix,
                outcome_of(step.spec, rows),
                rows[covariates].reset_index(drop=True),
                step.assay,
                np.full(len(rows), cohort, dtype=object),
                rows["patient"].to_numpy(),
                frozenset(described.loc[described["biotype"] != "protein_coding", "feature"]),
                batch=batches(rows),
            )
        )
    training = pool(sets).in_order()
    _require_both_classes(step, training)
    return replace(training, measured={name: _measured(step, name, training) for name in step.spec.measured_in})


def _measured(step: Step, cohort: str, training: TrainingSet) -> pd.Index:
    """Names only, in the training set's spelling."""
    theirs, ours = step.read(ASSAYS[step.assay], cohort).features, training.matrix.features
    return ours[MATCH[step.assay](ours, theirs) >= 0]


def _require_both_classes(step: Step, training: TrainingSet) -> None:
    label, cases = step.spec.label, training.outcome.events
    if label and cases in (0, len(training.outcome)):
        held = {value for cohort in step.study.discovery for value in training_rows(step, cohort)[label]}
        wanted = " or ".join(map(repr, step.spec.positive or ()))
        raise InputError(
            f"{'Every' if cases else 'No'} training sample has {label} {wanted}, so there is "
            f"nothing to classify. Its values are: {some(sorted(map(str, held)), 10)}."
        )
    if not cases:
        raise InputError("No training patient has an event. Check `split`.")
