"""The assets that measure what a signature adds to the clinical variables, known markers and other signatures."""

from dataclasses import dataclass, field, replace
from itertools import combinations

import pandas as pd
from pydantic import TypeAdapter

from splicesig.assets.definition import asset, of_discovery, optional
from splicesig.assets.discovery.signature import locked_signature, signature, source_of, target_of
from splicesig.assets.inputs.markers import known_markers, marker_values
from splicesig.assets.inputs.samples import splits
from splicesig.assets.validation.resampling import resampling
from splicesig.assets.validation.scored_sets import (
    SCORED,
    development_cohorts,
    has_scores,
    is_scored_for_survival,
    is_survival,
    scored_sets,
)
from splicesig.resources.result import Result
from splicesig.resources.step import Step
from splicesig.stats.statistic import NotEstimable
from splicesig.study.validation import Markers
from splicesig.validation.added_value import gain as gains
from splicesig.validation.added_value.absolute_risk import absolute_risk_tables
from splicesig.validation.added_value.adjusted_tests import adjusted_tests, univariable_tests
from splicesig.validation.added_value.clinical_models import ClinicalModels, lock_models
from splicesig.validation.added_value.combined_model import combined_model
from splicesig.validation.added_value.comparisons import Rival, compare
from splicesig.validation.added_value.nomogram import nomogram
from splicesig.validation.added_value.roc import roc_tables
from splicesig.validation.estimate import stack, stack_tables

_MODELS: TypeAdapter[ClinicalModels | str] = TypeAdapter(ClinicalModels | str)


@dataclass(frozen=True)
class AdjustmentSettings:
    covariates: list[str]
    horizons: list[float]
    markers: Markers = field(default_factory=Markers)


@asset(
    by="signature",
    group_name="validation",
    tables=["clinical_models", "nomogram"],
    deps=[signature, optional(resampling), *(optional(of_discovery(dep)) for dep in SCORED)],
    applies=lambda at: is_survival(at) and bool(at.study.covariates),
    settings=lambda at: AdjustmentSettings(at.study.covariates, at.study.horizons),
)
def clinical_models(step: Step, settings: AdjustmentSettings) -> Result:
    """Cox models of the covariates without and with the score, locked on training patients."""
    cohorts = sorted(each.cohort for each in step.each(splits) if has_scores(step, each.cohort, step.signature))
    training = [scored for cohort in cohorts for scored in scored_sets(step, cohort) if scored.subset == "train"]
    fitted_here = source_of(step) == "recipe" or not development_cohorts(step, step.signature).isdisjoint(cohorts)
    try:
        models = lock_models(training, settings.covariates, settings.horizons, step.table("cv_scores"), fitted_here)
    except NotEstimable as reason:
        return Result({"clinical_models": pd.DataFrame({"note": [str(reason)]})}, record={"models": str(reason)})
    combined = combined_model(models, training)
    return Result(
        {"clinical_models": models.table(), "nomogram": nomogram(models, training)},
        record={
            "models": _MODELS.dump_python(models, mode="json"),
            "for_file": combined.model_dump() if combined else None,
        },
    )


def locked_models(step: Step, name: str) -> ClinicalModels | str:
    """Return a signature's locked clinical models, or the reason that there are none."""
    stored = step.find(clinical_models, signature=name)
    return _MODELS.validate_python(stored.record["models"]) if stored else "the study names no covariates"


def _if_locked(models: ClinicalModels | str) -> ClinicalModels | None:
    return None if isinstance(models, str) else models


@asset(
    by="signature and cohort",
    group_name="validation",
    tables=[
        *("added_value", "adjusted_tests", "univariable_tests"),
        *("auc_curves", "roc_curves", "roc_areas", "calibration", "decision_curves"),
    ],
    deps=[*SCORED, clinical_models, marker_values],
    applies=is_scored_for_survival,
    settings=lambda at: AdjustmentSettings(at.study.covariates, at.study.horizons, at.study.markers.single),
)
def added_value(step: Step, settings: AdjustmentSettings) -> Result:
    """The score beside the covariates and known markers: tests, gain in accuracy, calibration and net benefit."""
    covariates, horizons = settings.covariates, settings.horizons
    locked, models, markers = (
        locked_signature(step),
        locked_models(step, step.signature),
        known_markers(step, settings.markers),
    )
    parts = []
    for scored in scored_sets(step):
        # Training patients gave the locked models and baselines, even of a signature that came from elsewhere.
        modelled = replace(scored, apparent=scored.apparent or scored.subset == "train")
        calibrated = replace(scored, apparent=modelled.apparent or scored.gave_baseline)
        tables = absolute_risk_tables(locked, _if_locked(models), calibrated, horizons)
        tables["auc_curves"] = gains.auc_curves(_if_locked(models), modelled, horizons)
        tables["adjusted_tests"] = adjusted_tests(scored, covariates, markers)
        tables["univariable_tests"] = univariable_tests(scored, covariates)
        if not (scored.subset == "train" and scored.apparent):
            tables |= roc_tables(_if_locked(models) if modelled.apparent == scored.apparent else None, scored, horizons)
        if covariates:
            tables["added_value"] = gains.added_value(models, modelled, horizons)
        parts.append(tables)
    return Result(stack_tables(parts))


@dataclass(frozen=True)
class PairSettings:
    signatures: list[str]
    horizons: list[float]


@asset(
    by="cohort",
    group_name="validation",
    tables=["signature_comparisons"],
    deps=[*map(optional, SCORED), optional(clinical_models)],
    applies=lambda at: len(at.study.signatures) > 1,
    settings=lambda at: PairSettings(list(at.study.signatures), at.study.horizons),
)
def signature_comparisons(step: Step, settings: PairSettings) -> Result:
    """Each pair of signatures with the same outcome, on the held-out patients that both scored."""
    rivals = [
        Rival(name, scored, _if_locked(locked_models(step, name)))
        for name in settings.signatures
        if has_scores(step, step.cohort, name) and locked_signature(step, name).model
        for scored in scored_sets(step, name=name)
        if scored.subset != "train"
    ]
    targets = {rival.name: target_of(step, rival.name) for rival in rivals}
    outcomes = {name: (target.label, set(target.positive or ())) for name, target in targets.items()}
    pairs = [pair for pair in combinations(rivals, 2) if outcomes[pair[0].name] == outcomes[pair[1].name]]
    return Result({"signature_comparisons": stack([compare(*pair, settings.horizons) for pair in pairs])})
