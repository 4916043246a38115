"""Helpers with which assets read a cohort's stored tables and matrix as one signature sees them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from splicesig.assets.definition import Dep, Partition, of_discovery
from splicesig.assets.discovery.recipes import recipe_of
from splicesig.assets.inputs.measurements import ASSAYS, expression, psi
from splicesig.assets.inputs.samples import (
    described_columns,
    samples_by_subset,
    secondary_outcomes,
    splits,
    stratifiers_of,
)
from splicesig.cohort.labels import is_positive
from splicesig.cohort.unnamed import IDENTIFYING
from splicesig.discovery.covariates import stack_covariates
from splicesig.discovery.training import TrainingSet, pool
from splicesig.errors import InputError, some
from splicesig.identity.records import PatientRecords
from splicesig.io.names import MATCH, respell
from splicesig.matrix import Matrix
from splicesig.outcome import Labels, Outcome, Survival
from splicesig.phrases import listed
from splicesig.population import BATCH
from splicesig.resources.step import Step
from splicesig.settings import Assay
from splicesig.study.study import Study
from splicesig.validation.estimate import stack

MEASUREMENTS = [
    Dep(psi, when=lambda at: at.assay == "psi"),
    Dep(expression, when=lambda at: at.assay != "psi"),
]
COHORT = [Dep(splits), *MEASUREMENTS]
"""The deps of `members` and `measurements`."""
TRAINING = [
    *map(of_discovery, COHORT),
    *(replace(dep, cohorts=lambda at: at.spec.measured_in) for dep in MEASUREMENTS),
]
"""The deps of `training_set`."""


@dataclass(frozen=True)
class Target:
    """What a signature reads, and for a classifier what it predicts."""

    assay: Assay
    label: str | None
    positive: Sequence[str] | None

    @classmethod
    def of(cls, at: Partition) -> Self:
        return cls(at.assay, at.spec.label, at.spec.positive)

    @property
    def column(self) -> str:
        """The column of `samples` with each sample's name in the assay's matrix."""
        return f"{self.assay}_sample"


@dataclass(frozen=True)
class Training:
    """The settings that say which patients a signature learns from."""

    target: Target
    cohorts: list[str]
    covariates: list[str]
    measured_in: list[str]
    needs_covariates: bool = False
    """Whether patients who lack a covariate are left out."""

    @classmethod
    def of(cls, at: Partition) -> Self:
        covariates = [] if at.spec.label else discovery_covariates(at.study)
        needs_covariates = bool(covariates) and not at.spec.imported and recipe_of(at).needs_covariates
        return cls(Target.of(at), at.study.discovery, covariates, at.spec.measured_in, needs_covariates)


def discovery_covariates(study: Study) -> list[str]:
    """Return the covariates that discovery adjusts for, which leave out the batch and the strata.

    A stratum leaves nothing for the same variable to explain as a covariate.
    """
    return [name for name in study.covariates if name not in (BATCH, *study.strata)]


def members(step: Step, target: Target, cohort: str) -> pd.DataFrame:
    """Return the rows of `samples` that the target's kind of analysis takes, with their `subset`."""
    table = samples_by_subset(step, cohort).drop(columns="cohort")
    return table[table["included" if target.label else "eligible"]].reset_index(drop=True)


def outcome_of(target: Target, rows: pd.DataFrame) -> Outcome:
    """Return the rows' survival or, for a classifier, their labels, which each row must then have."""
    if target.label and target.positive:
        positive = is_positive(target.label, rows[target.label], target.positive) if len(rows) else np.zeros(0, bool)
        return Labels(positive)
    return survival_of(rows)


def survival_of(rows: pd.DataFrame) -> Survival:
    competing = (rows["competing"] == 1).to_numpy() if rows["competing"].notna().any() else None
    return Survival(rows["time_years"].to_numpy(float), rows["event"].to_numpy(float), competing)


def measurements(
    step: Step, assay: Assay, cohort: str, rows: pd.DataFrame, features: Iterable[str] | None = None
) -> Matrix:
    """Return an assay's matrix under the rows' sample ids, for those `features` that the cohort measures."""
    stored = step.read(ASSAYS[assay], cohort)
    samples = pd.Index(rows["sample"].to_numpy(), dtype=object)
    if features is None:
        return replace(stored.matrix(None, rows[f"{assay}_sample"]), samples=samples)
    wanted, theirs = pd.Index(list(features), dtype=object), stored.features
    positions = MATCH[assay](wanted, theirs)
    if assay == "expression" and (positions < 0).any():  # Published signatures name genes, and a cohort may have ids.
        symbols = stored.table("features").set_index("feature")["gene"].drop(theirs[positions[positions >= 0]])
        symbols = symbols[symbols != symbols.index].dropna().drop_duplicates(keep=False)
        found = MATCH[assay](wanted[positions < 0], symbols)
        positions[positions < 0] = np.append(theirs.get_indexer(symbols.index), -1)[found]
    met = theirs[positions[positions >= 0]]  # One measured event may stand for several that differ in their outer ends.
    matrix = stored.matrix(list(met.unique()), rows[f"{assay}_sample"]).select(met)
    return Matrix(matrix.values, wanted[positions >= 0], samples)


def records_of(step: Step, assay: Assay, cohort: str, rows: pd.DataFrame, features: Iterable[str]) -> PatientRecords:
    """Return these rows of `samples` with their values of these features, for a search for the same patients."""
    matrix = measurements(step, assay, cohort, rows, features)
    return compared_records(step, cohort, rows, {assay: matrix})


def compared_records(step: Step, cohort: str, rows: pd.DataFrame, matrices: Mapping[str, Matrix]) -> PatientRecords:
    """Return the rows as the patient records that a search for duplicates compares.

    They have age and sex wherever the clinical table has them, whether or not the study names them.
    """
    identifying = described_columns(step, cohort).reindex(index=rows["sample"], columns=list(IDENTIFYING))
    rows = rows.assign(**{name: identifying[name].to_numpy() for name in IDENTIFYING})
    return PatientRecords.of(cohort, rows, matrices, secondary_outcomes(step, cohort))


def _candidates(step: Step, training: Training) -> dict[str, pd.DataFrame]:
    """Return each cohort's rows in the training subset that have the assay, and any label."""
    target, found = training.target, {}
    for cohort in training.cohorts:
        rows = members(step, target, cohort)
        rows = rows[(rows["subset"] == "train") & rows[target.column].notna()]
        found[cohort] = rows.dropna(subset=target.label) if target.label else rows
    return found


def _needed(training: Training, candidates: Mapping[str, pd.DataFrame]) -> list[str]:
    """Return the covariates that a training patient must have, leaving out any that only validation cohorts have."""
    if not training.needs_covariates:
        return []
    return list(stack_covariates([rows[training.covariates] for rows in candidates.values()]))


def training_rows(step: Step, training: Training) -> dict[str, pd.DataFrame]:
    """Return the rows of `samples` that train the signature, by cohort."""
    candidates = _candidates(step, training)
    needed = _needed(training, candidates)
    found = {cohort: rows.dropna(subset=needed) for cohort, rows in candidates.items()}
    for cohort in (cohort for cohort, rows in found.items() if rows.empty):
        if candidates[cohort].empty:
            raise InputError(f"No training patient of the cohort '{cohort}' has {training.target.assay}.")
        raise InputError(
            f"No training patient of the cohort '{cohort}' has {listed(needed)}, which this recipe needs. "
            "The default recipe keeps patients who lack a covariate."
        )
    return found


def incomplete_patients(step: Step, training: Training) -> pd.DataFrame:
    """Return rows of `exclusions` for the training patients who lack a covariate that the recipe needs."""
    candidates, parts = _candidates(step, training), []
    needed = _needed(training, candidates)
    for cohort, rows in candidates.items():
        lacks = rows.set_index("sample")[needed].isna()
        if len(lacks := lacks[lacks.any(axis=1)]):
            parts.append(("missing " + lacks.idxmax(axis=1)).reset_index(name="reason").assign(cohort=cohort))
    return stack(parts)


def training_set(step: Step, training: Training, features: Iterable[str] | None = None) -> TrainingSet:
    """Return the training patients of all discovery cohorts. This is the only way from a cohort to fitting code."""
    wanted, sets = None if features is None else list(features), list[TrainingSet]()
    target, assay = training.target, training.target.assay
    for cohort, rows in training_rows(step, training).items():
        matrix = measurements(step, assay, cohort, rows, wanted)
        if wanted is not None:
            matrix = matrix.reindex(wanted)
        elif sets:
            matrix = respell(matrix, (name for each in sets for name in each.matrix.features), assay)
        stored = step.read(ASSAYS[assay], cohort)
        described = stored.table("features").dropna(subset="biotype")
        sets.append(
            TrainingSet(
                outcome_of(target, rows),
                rows[training.covariates].reset_index(drop=True),
                stratifiers=stratifiers_of(step, cohort, rows),
                matrix=matrix,
                assay=assay,
                cohort=np.full(len(rows), cohort, dtype=object),
                patient=rows["patient"].to_numpy(),
                non_coding=frozenset(described.loc[described["biotype"] != "protein_coding", "feature"]),
                sources=frozenset(filter(None, [stored.record.get("source")])),
            )
        )
    pooled = pool(sets).in_order()
    _require_both_classes(step, training, pooled)
    ours = pooled.matrix.features
    theirs = {name: step.read(ASSAYS[assay], name).features for name in training.measured_in}
    return replace(pooled, measured={name: ours[MATCH[assay](ours, names) >= 0] for name, names in theirs.items()})


def _require_both_classes(step: Step, training: Training, pooled: TrainingSet) -> None:
    target, cases = training.target, pooled.outcome.events
    if target.label and cases in (0, len(pooled.outcome)):
        held = {value for rows in training_rows(step, training).values() for value in rows[target.label]}
        wanted = " or ".join(map(repr, target.positive or ()))
        raise InputError(
            f"{'Every' if cases else 'No'} training sample has {target.label} {wanted}, so there is "
            f"nothing to classify. Its values are: {some(sorted(map(str, held)), 10)}."
        )
    if not cases:
        raise InputError("No training patient has an event. Check `split`.")


def discovery_with_expression(study: Study) -> list[str]:
    return [name for name in study.discovery if study.cohorts[name].has("expression")]
