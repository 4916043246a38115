"""The asset that gives the primary signature's curves in its own discovery patients.

Each patient is scored by a signature that never saw them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from splicesig.assets.definition import Partition, asset, of_discovery, optional
from splicesig.assets.discovery.signature import locked_signature
from splicesig.assets.discovery.stages import ALL_METHODS, Stages
from splicesig.assets.inputs.cohort_data import TRAINING, Training, training_set
from splicesig.assets.inputs.duplicates import same_patients
from splicesig.assets.scoring import risk_scores
from splicesig.assets.validation.left_out import leave_one_cohort_out, leaves_out, left_out_sets
from splicesig.assets.validation.resampling import is_resampled, resampling_counts
from splicesig.assets.validation.scored_sets import SCORED, development_cohorts, rescored
from splicesig.identity.duplicates import as_one_patient
from splicesig.matrix import Tables
from splicesig.resampling.cross_validated import FoldModels, cross_validate
from splicesig.resampling.resample import FOLDS
from splicesig.resources.result import Result
from splicesig.resources.step import Step
from splicesig.signature.file import Signature
from splicesig.validation.added_value.absolute_risk import absolute_risk_tables
from splicesig.validation.added_value.adjusted_tests import adjusted_tests, univariable_tests
from splicesig.validation.added_value.gain import added_value, pooled_gain
from splicesig.validation.added_value.roc import roc_tables
from splicesig.validation.estimate import stack_tables
from splicesig.validation.risk_groups import risk_group_tables
from splicesig.validation.scored import ScoredSet
from splicesig.validation.subsets import CROSS_VALIDATED


def _needs_folds(at: Partition) -> bool:
    """Tell whether to draw cross-validated curves, which is done only where no whole cohort is held out."""
    is_external = any(at.study.cohorts[name].has(at.assay) for name in at.study.external)
    return not is_external and not leaves_out(at) and is_resampled(at) and resampling_counts(at)["repeats"] > 0


@dataclass(frozen=True)
class InternalSettings:
    training: Training
    covariates: list[str]
    horizons: list[float]
    stages: Stages | None
    """The stages to repeat in each fold; None where cohorts are left out, and no discovery is repeated here."""

    @classmethod
    def of(cls, at: Partition) -> "InternalSettings":
        stages = Stages.up_to("cutoff", at) if _needs_folds(at) else None
        return cls(Training.of(at), [] if at.spec.label else at.study.covariates, at.study.horizons, stages)


@asset(
    by="signature",
    group_name="validation",
    tables=[
        *("survival_curves", "risk_groups", "roc_curves", "roc_areas", "calibration", "decision_curves"),
        *("adjusted_tests", "univariable_tests", "added_value", "pooled_gains", "classifier_curves"),
    ],
    deps=[*TRAINING, *map(of_discovery, SCORED), optional(leave_one_cohort_out)],
    applies=lambda at: at.signature == next(iter(at.study.signatures)) and (_needs_folds(at) or leaves_out(at)),
    settings=InternalSettings.of,
    loads=ALL_METHODS,
)
def internal_validation(step: Step, settings: InternalSettings) -> Result:
    """Curves, calibration and added value of the primary signature in cohorts left out, or in cross-validation."""
    if (locked := locked_signature(step)).model is None:
        return Result()
    sets, models = _in_folds(step, settings) if settings.stages else (left_out_sets(step, step.signature), None)
    parts = [
        {name: rows.assign(cohort=scored.cohort) for name, rows in _tables(locked, scored, models, settings).items()}
        for scored in sets
        if len(scored)
    ]
    if isinstance(models, FoldModels):
        parts.append({"pooled_gains": pooled_gain(models, [scored for scored in sets if not scored.apparent])})
    return Result(stack_tables(parts), counts={"patients": sum(map(len, sets))})


def _in_folds(step: Step, settings: InternalSettings) -> tuple[Sequence[ScoredSet], FoldModels | str | None]:
    training, name = as_one_patient(training_set(step, settings.training), same_patients(step)), step.signature
    if training.rarer_patients < FOLDS or not settings.stages:
        return [], None
    covariates, horizons = settings.covariates, [] if settings.training.target.label else settings.horizons
    found = cross_validate(training, settings.stages.recipe, settings.stages.seed, horizons, bool(covariates))
    sets = []
    for cohort in settings.training.cohorts:
        own = found.scores.loc[cohort]
        scored = rescored(step, cohort, name, own.reset_index(), CROSS_VALIDATED)
        sets.append(
            replace(
                scored,
                fold=own["fold"].reindex(scored.samples).to_numpy(),
                risks=found.risks.loc[cohort],
                apparent=cohort in development_cohorts(step, name),
                risk_withheld=step.read(risk_scores, cohort).record["risk_withheld"],
            )
        )
    return sets, FoldModels.lock(sets, found.inner, covariates, horizons) if covariates else None


def _tables(
    locked: Signature, scored: ScoredSet, models: FoldModels | str | None, settings: InternalSettings
) -> Tables:
    if locked.label:
        from splicesig.validation.classification import classification_tables

        return {"classifier_curves": classification_tables(scored).get("classifier_curves", pd.DataFrame())}
    usable, horizons = None if isinstance(models, str) else models, settings.horizons
    # The locked signature's quartiles and baseline are not on the scale of these scores.
    tables = risk_group_tables(locked.model_copy(update={"quartiles": None}), scored)
    tables |= roc_tables(usable, scored, horizons)
    tables["adjusted_tests"] = adjusted_tests(scored, settings.covariates, {})
    tables["univariable_tests"] = univariable_tests(scored, settings.covariates)
    if scored.risks is not None:
        tables |= absolute_risk_tables(locked, usable, scored, horizons)
    if models:
        tables["added_value"] = added_value(models, scored, horizons)
    return tables
