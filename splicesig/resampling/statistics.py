"""The statistics of cross-validated scores. Patients are compared only within a fold and stratum.

Scores of different folds come from different signatures, and pooling them pulls C below 0.5 on noise.
"""

from math import nan, sqrt

import numpy as np

from splicesig.discovery.training import TrainingSet
from splicesig.outcome import Outcome, Survival
from splicesig.stats.cox.fine_gray import fit_fine_gray
from splicesig.stats.cox.screen import score_features
from splicesig.stats.metrics.concordance import as_survival, harrell_c
from splicesig.stats.statistic import NotEstimable
from splicesig.validation.estimate import Estimate
from splicesig.validation.subsets import VARIANCE_FACTOR


def comparable(training: TrainingSet, fold: np.ndarray) -> np.ndarray:
    """Return a code for each fold of each stratum. A patient whose stratum is unknown is compared with nobody."""
    codes = fold if training.strata is None else fold + training.strata * (fold.max() + 1)
    return np.where(training.has_known_stratum, codes, codes.max() + 1 + np.arange(len(codes)))


def concordance(scores: np.ndarray, outcome: Outcome, strata: np.ndarray | None) -> float:
    """Return Harrell's C or the ROC AUC, or NaN without a comparable pair."""
    try:
        return harrell_c(scores, as_survival(outcome), strata).value
    except NotEstimable:
        return nan


def cross_validated(training: TrainingSet, folds: np.ndarray, scores: np.ndarray) -> Estimate:
    """Return the mean C of the repeats, which are the rows of `folds` and `scores`.

    Repeats share their patients, so the error comes from each patient's mean influence, not from their spread.
    """
    from statsmodels.stats.proportion import proportion_confint  # Slow to import.

    outcome = as_survival(training.outcome)
    repeats = [harrell_c(score, outcome, comparable(training, fold)) for fold, score in zip(folds, scores, strict=True)]
    value = float(np.mean([repeat.value for repeat in repeats]))
    if not scores.any():
        return Estimate(value, note="no fold found a signature")
    patient = np.unique(training.patient.astype(str), return_inverse=True)[1]
    influence = np.bincount(patient, np.mean([repeat.influence for repeat in repeats], axis=0))
    variance = VARIANCE_FACTOR * float(influence @ influence)
    # Wilson's interval at the number of pairs that has this variance. Perfect separation has none, and counts
    # as the pairs that share no patient.
    pairs = value * (1 - value) / variance if variance > 1e-20 else training.rarer_patients
    low, high = proportion_confint(value * pairs, pairs, method="wilson")
    return Estimate(value, sqrt(variance) if variance > 1e-20 else nan, float(low), float(high))


def statistic_name(training: TrainingSet) -> str:
    if not isinstance(training.outcome, Survival):
        return "cross-validated ROC AUC"
    return "cross-validated z" + (", adjusted for covariates" if training.design.shape[1] else "")


def strength(training: TrainingSet, fold: np.ndarray, scores: np.ndarray, order: np.ndarray | None = None) -> float:
    """Return the statistic of the null distributions, with the records in `order`. Higher is better.

    For survival it is the Cox score test beside the covariates, so a score that only mirrors them earns nothing.
    Where events compete, it is the Wald test of Fine and Gray's model.
    """
    order = np.arange(len(fold)) if order is None else order
    outcome, strata = training.outcome.take(order), comparable(training, fold)
    if not isinstance(outcome, Survival):
        return float(np.nan_to_num(concordance(scores, outcome, strata), nan=0.5))
    if outcome.has_competing:
        return float(
            np.nan_to_num(fit_fine_gray(np.column_stack([training.design[order], scores]), outcome, strata).z[-1])
        )
    return float(np.nan_to_num(score_features(scores[None], outcome, training.design[order], strata)[0]))


def share_as_strong(observed: float, null: np.ndarray) -> Estimate:
    """Return the p-value of `observed` among the draws of a null distribution.

    It counts the real analysis among the draws, so it is never 0 (Phipson and Smyth 2010).
    """
    reached = int((null >= observed - 1e-9).sum())
    return Estimate((1 + reached) / (1 + len(null)), note=f"{reached:,} of {len(null):,} did as well")
