"""The selection's own weights, scaled by the slope that such a score has in cross-validation."""

from dataclasses import replace
from typing import ClassVar

import numpy as np
from scipy.special import erfcx

from splicesig.discovery.draft import Draft
from splicesig.discovery.folds import folds, held_out_scores
from splicesig.discovery.joint import linear_model
from splicesig.discovery.method import Context, Method, Stage, register
from splicesig.discovery.pipeline import advance, begin
from splicesig.discovery.training import TrainingSet
from splicesig.signature.file import Linear, Signature
from splicesig.signature.signed_mean import list_coverage
from splicesig.stats.cox.model import fit_cox
from splicesig.stats.cox.screen import score_features

FOLDS = 5
REPEATED: tuple[Stage, ...] = ("transform", "screen", "select")
BY_Z = "weighted by its z"
PRIOR_SD = 1.0
"""Of the half-normal prior on the log hazard ratio per SD of a held-out score."""
VARIANCE_FACTOR = 2.0
"""Patients train each other's scores, which doubles the variance of a cross-validated slope near 0."""


@register("fit", "shrunk")
class Shrunk(Method):
    adjusts: ClassVar[bool] = True

    def run(self, draft: Draft, context: Context) -> Draft:
        draft = _weighted(draft)
        if not isinstance(model := draft.model, Linear) or not context.calibrate:
            return draft
        held_out = _cross_validated_scores(draft, context)
        sd = float(held_out.std() or draft.scores.std())
        estimate, std_error = _slope(held_out / sd, draft.training)
        factor = positive_mean(estimate, std_error * np.sqrt(VARIANCE_FACTOR)) / sd
        if estimate <= 0:
            draft = draft.with_note("The score did not predict in cross-validation, so its weights are small.")
        terms = [term.model_copy(update={"coefficient": term.coefficient * factor}) for term in model.terms]
        return replace(draft, model=model.model_copy(update={"terms": terms}))

    def describe(self) -> str:
        return (
            f"To correct for overfitting, the weights were multiplied by the score's calibration slope in {FOLDS}-fold "
            "cross-validation of the selection. "
            f"That slope was a posterior mean under a half-normal prior of scale {PRIOR_SD:g} per SD of the score, "
            f"with the estimate's variance multiplied by {VARIANCE_FACTOR:g} because the folds share training patients."
        )

    def account(self, draft: Draft) -> str:
        if draft.model is None:
            return "No feature could be given a weight."
        by_z = "Each feature was weighted by the z of its own Cox score test. " * bool(draft.kept_by(BY_Z))
        return by_z + self.describe()


def positive_mean(estimate: float, std_error: float) -> float:
    """The posterior mean under the half-normal prior: a floor that falls as evidence grows, and never flips."""
    weight = PRIOR_SD**2 / (PRIOR_SD**2 + std_error**2)
    mean, sd = weight * estimate, np.sqrt(weight) * std_error
    return float(mean + sd * np.sqrt(2 / np.pi) / erfcx(-mean / sd / np.sqrt(2)))


def _weighted(draft: Draft) -> Draft:
    """Where selection gave no weights, each feature's z."""
    if draft.model is not None or not len(draft.features):
        return draft
    training = draft.training
    z = np.nan_to_num(score_features(draft.candidates.values, training.survival, training.design, training.strata))
    draft = draft.keep(draft.features[z != 0], "fit", BY_Z)
    if not z.any():
        return draft
    weights = z[z != 0] / np.sqrt(training.outcome.events)
    return replace(draft, model=linear_model(draft, weights, min_coverage=list_coverage(len(weights))))


def _cross_validated_scores(draft: Draft, context: Context) -> np.ndarray:
    """Every stage that has read an outcome is repeated in each fold."""
    training, recipe = draft.training, context.recipe
    scores = np.zeros(len(training.outcome))
    for fit, held in folds(training, FOLDS, context.rng):
        if not training.outcome.classes[fit].any():
            continue
        seed = int(context.rng.integers(2**31))
        inner = _weighted(advance(begin(training.take(fit)), recipe, REPEATED, seed, diagnostics=False))
        if inner.model is not None:
            transform = inner.transform and inner.transform.restrict(inner.model.features)
            signature = Signature(recipe=recipe.name, assay=training.assay, transform=transform, model=inner.model)
            scores[held] = held_out_scores(signature, training, held)
        del inner  # It holds a copy of the matrix, and the next fold makes two more.
    return scores


def _slope(score: np.ndarray, training: TrainingSet) -> tuple[float, float]:
    """With its standard error; where there is no finite estimate, what a score without signal would give."""
    fit = fit_cox(np.column_stack([training.design, score]), training.survival, training.strata)
    if fit.column_status[-1] != "ok":
        return 0.0, 1 / np.sqrt(training.outcome.events)
    return fit.coefficients[-1], fit.std_errors[-1]
