"""The metrics, confusion matrix and curves of a locked classifier in one subset of a cohort."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.metrics import average_precision_score, confusion_matrix, f1_score, precision_recall_curve, roc_curve
from statsmodels.stats.proportion import proportion_confint

from splicesig.matrix import Tables
from splicesig.signature.file import Signature
from splicesig.stats.metrics.concordance import as_survival, chance_std_error, harrell_c
from splicesig.stats.metrics.roc_auc import roc_auc
from splicesig.stats.statistic import NotEstimable
from splicesig.validation.estimate import MIN_EVENTS, Estimate, ResultRow, attempt
from splicesig.validation.metrics import NO_SIGNATURE, coverage, metric_row
from splicesig.validation.scored import ScoredSet


def classification_metrics(signature: Signature, scored: ScoredSet) -> pd.DataFrame:
    """Return the rows of `validation_metrics`. Whatever cannot be computed is missing, with the reason in `note`."""
    metrics: dict[str, Callable[[ScoredSet], Estimate]] = {
        "samples": lambda scored: Estimate(len(scored), note=scored.unscored_reason),
        "patients": lambda scored: Estimate(len(set(_patients(scored)))),
        "positives": lambda scored: Estimate(scored.outcome.events),
        "roc_auc": auc,
        "average_precision": average_precision,
        "accuracy": accuracy,
        "f1": f1,
        "precision": precision,
        "recall": recall,
        "specificity": specificity,
        "coverage": coverage,
    }
    rows = []
    for metric, compute in metrics.items():
        estimate = Estimate(note=NO_SIGNATURE) if signature.model is None else attempt(compute, scored)
        rows.append(scored.key | metric_row(metric, estimate))
    return pd.DataFrame(rows).astype({"horizon_years": float})


def calls_under(scores: pd.DataFrame, scored: ScoredSet) -> ResultRow:
    """Return how well another classifier calls the same samples. Its `scores` have sample, score and risk_group."""
    own = scores.set_index("sample").reindex(scored.samples)
    other = replace(scored, score=own["score"].to_numpy(float), high=(own["risk_group"] == "high").to_numpy())
    other = other.take(~np.isnan(other.score))
    shares = {share.__name__: attempt(share, other).value for share in (accuracy, f1, recall, specificity)}
    return {"subset": scored.subset, "samples": len(other), **shares}


def classification_tables(scored: ScoredSet) -> Tables:
    """Return the confusion matrix and the curves, as far as these samples give them."""
    tables, positive = {}, scored.labels.positive
    if len(scored) and scored.high is not None:
        counts = confusion_matrix(positive, scored.high, labels=[True, False]).ravel()
        cells = {"actual": [True, True, False, False], "predicted": [True, False, True, False]}
        tables["confusion_matrix"] = pd.DataFrame(scored.key | cells | {"samples": counts})
    if positive.any() and not positive.all():
        tables["classifier_curves"] = pd.DataFrame(scored.key | _curves(scored.score, positive))
    return tables


def _curves(score: np.ndarray, positive: np.ndarray) -> dict[str, np.ndarray]:
    """Return the ROC and precision-recall curves at each distinct score, from the highest.

    scikit-learn's added point, where nobody is called, is left out.
    """
    false_rate, true_rate, thresholds = roc_curve(positive, score, drop_intermediate=False)
    precisions, _, _ = precision_recall_curve(positive, score)
    return {
        "threshold": thresholds[1:],
        "recall": true_rate[1:],
        "false_positive_rate": false_rate[1:],
        "precision": precisions[-2::-1],
    }


def auc(scored: ScoredSet) -> Estimate:
    """Return the ROC AUC, over the pairs of samples that share a stratum."""
    if scored.strata is not None:
        return _auc_within_strata(scored)
    positive, patient = _both_classes(scored), _patients(scored)
    value, std_error = roc_auc(scored.score, positive, patient)
    if (rarer := min(len(set(patient[positive])), len(set(patient[~positive])))) < MIN_EVENTS:
        return Estimate(value, note=f"no interval from fewer than {MIN_EVENTS} patients in a class")
    if value in (0, 1):
        # DeLong's error is 0, so this counts only the pairs that share no patient.
        return _share(np.full(rarer, value), np.arange(rarer)).noting("the classes do not overlap")
    # On the logit scale, as DeLong's error shrinks towards 0 near the ends, where little is known from few samples.
    on_logit = Estimate.wald(float(logit(value)), std_error / (value * (1 - value)))
    return Estimate(value, std_error, float(expit(on_logit.low)), float(expit(on_logit.high)))


def _auc_within_strata(scored: ScoredSet) -> Estimate:
    """Return the AUC within strata, with its error by chance or, if larger, that with each patient as a cluster."""
    positive, patient = _both_classes(scored), np.unique(_patients(scored), return_inverse=True)[1]
    outcome = as_survival(scored.outcome)
    mixed = pd.Series(positive).groupby(scored.strata).transform("nunique").to_numpy() > 1
    if min(len(set(patient[mixed & positive])), len(set(patient[mixed & ~positive]))) < MIN_EVENTS:
        raise NotEstimable(f"under {MIN_EVENTS} patients of a class share a stratum with the other class")
    statistic = harrell_c(scored.score, outcome, scored.strata)
    clustered = statistic.by_cluster(patient).std_error
    std_error = max(clustered, chance_std_error(scored.score, outcome, scored.strata))
    return Estimate.wald(statistic.value, std_error, 0.5).within_unit()


def average_precision(scored: ScoredSet) -> Estimate:
    return Estimate(float(average_precision_score(_both_classes(scored), scored.score)))


def accuracy(scored: ScoredSet) -> Estimate:
    return _share(_both_classes(scored) == _called(scored), _patients(scored)).noting(one_sided(scored))


def one_sided(scored: ScoredSet) -> str | None:
    """Return a warning where the cut-off misses the scores of both classes, as it can on a new platform."""
    if scored.high is None or len(set(scored.labels.positive)) < 2 or len(set(scored.high)) > 1:
        return None
    return f"every sample is called {'positive' if scored.high[0] else 'negative'}, so the cut-off is of no use here"


def f1(scored: ScoredSet) -> Estimate:
    return Estimate(float(f1_score(_both_classes(scored), _called(scored))))


def precision(scored: ScoredSet) -> Estimate:
    positive, called = _both_classes(scored), _called(scored)
    if not called.any():
        raise NotEstimable("no sample is called positive")
    return _share(positive[called], _patients(scored)[called])


def recall(scored: ScoredSet) -> Estimate:
    called, positive = _called(scored), scored.labels.positive
    if not positive.any():
        raise NotEstimable("no sample is positive")
    return _share(called[positive], _patients(scored)[positive])


def specificity(scored: ScoredSet) -> Estimate:
    called, negative = _called(scored), ~scored.labels.positive
    if not negative.any():
        raise NotEstimable("every sample is positive")
    return _share(~called[negative], _patients(scored)[negative])


def _share(right: np.ndarray, patient: np.ndarray) -> Estimate:
    """Return the share of right calls, with Wilson's interval.

    A patient's samples are not independent, so together they count as one.
    """
    value, patients = float(right.mean()), len(set(patient))
    low, high = proportion_confint(value * patients, patients, method="wilson")
    return Estimate(value, low=min(float(low), value), high=max(float(high), value))


def _both_classes(scored: ScoredSet) -> np.ndarray:
    scored.require_patients()
    positive = scored.labels.positive
    if positive.all():
        raise NotEstimable("every sample is positive, so only recall can be measured")
    if not positive.any():
        raise NotEstimable("no sample is positive, so only specificity can be measured")
    return positive


def _called(scored: ScoredSet) -> np.ndarray:
    scored.require_patients()
    if scored.high is None:
        raise NotEstimable("the signature has no cut-off")
    return scored.high


def _patients(scored: ScoredSet) -> np.ndarray:
    return np.arange(len(scored)) if scored.patient is None else scored.patient
