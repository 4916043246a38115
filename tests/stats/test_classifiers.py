from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE, RandomOverSampler
from pytest import approx
from scipy.stats import norm
from sklearn import metrics
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import mutual_info_classif

from splicesig.outcome import Labels
from splicesig.signature.classifier import Classifier, Input, LogOdds
from splicesig.signature.file import Signature
from splicesig.stats.classifiers.boruta import _OversampledForest, boruta
from splicesig.stats.classifiers.models import random_forest
from splicesig.stats.classifiers.mutual_information import mutual_information
from splicesig.stats.classifiers.oversampling import oversample
from splicesig.stats.classifiers.svfs import dependent_groups, svfs
from splicesig.stats.metrics.roc_auc import roc_auc
from splicesig.validation.classification import classification_metrics, classification_tables
from splicesig.validation.scored import ScoredSet

MODEL = Classifier(inputs=[Input(feature="G", mean=0)], voters=[LogOdds(kind="svm", coefficients=[1], intercept=0)])
SIGNATURE = Signature(recipe="svfs-ensemble", assay="expression", model=MODEL, cutoff=0.5)
POSITIVE = np.arange(60) % 3 == 0
SCORE = norm.cdf(np.random.default_rng(0).normal(POSITIVE - 0.5)).round(1)
SCORED = ScoredSet(
    Labels(POSITIVE), pd.DataFrame(index=range(60)), subset="external", score=SCORE, high=SCORE > 0.5, coverage=1.0
)


def measure(scored):
    return classification_metrics(SIGNATURE, scored).set_index("metric")


def test_metrics_are_those_of_scikit_learn():
    found, called = measure(SCORED)["value"], SCORE > 0.5
    assert found["roc_auc"] == approx(metrics.roc_auc_score(POSITIVE, SCORE))
    for name in ("accuracy", "f1", "precision", "recall"):
        assert found[name] == approx(getattr(metrics, f"{name}_score")(POSITIVE, called))
    assert found["specificity"] == approx(metrics.recall_score(~POSITIVE, ~called))

    tables = classification_tables(SCORED)
    for cell in tables["confusion_matrix"].itertuples():
        assert cell.samples == ((cell.actual == POSITIVE) & (called == cell.predicted)).sum()
    false, true, _ = metrics.roc_curve(POSITIVE, SCORE, drop_intermediate=False)
    curves = tables["classifier_curves"]
    assert curves[["false_positive_rate", "recall"]].to_numpy() == approx(np.c_[false, true][1:])
    assert curves["precision"].to_numpy() == approx(metrics.precision_recall_curve(POSITIVE, SCORE)[0][-2::-1])


def test_a_cohort_of_cases_gives_recall_alone():
    found = measure(SCORED.take(POSITIVE))
    assert found.loc["recall", "value"] == approx((SCORE[POSITIVE] > 0.5).mean())
    others = found.loc[["roc_auc", "average_precision", "accuracy", "f1", "precision", "specificity"]]
    assert others["value"].isna().all() and others["note"].str.contains("every sample is positive").all()


def test_a_cutoff_that_misses_both_classes_is_named():
    found = measure(replace(SCORED, high=np.ones(60, bool)))
    assert found.loc["specificity", "value"] == 0
    assert "every sample is called positive" in found.loc["accuracy", "note"]
    assert pd.isna(measure(SCORED).loc["accuracy", "note"])


def test_a_perfect_ranking_of_few_samples_has_a_wide_interval():
    few = replace(SCORED, score=POSITIVE + SCORE / 2).take(np.arange(24))
    assert tuple(measure(few).loc["roc_auc", ["value", "low", "high"]]) == approx((1, 8 / (8 + 1.96**2), 1), abs=1e-4)


def test_the_error_of_auc_is_delongs_and_copies_add_nothing():
    cases, controls = SCORE[POSITIVE, None], SCORE[~POSITIVE]
    right = (cases > controls) + (cases == controls) / 2
    delong = np.sqrt(right.mean(axis=1).var(ddof=1) / 20 + right.mean(axis=0).var(ddof=1) / 40)
    assert roc_auc(SCORE, POSITIVE, np.arange(60)) == approx((right.mean(), delong))
    thrice = np.repeat(np.arange(60), 3)
    assert roc_auc(SCORE[thrice], POSITIVE[thrice], thrice) == approx((right.mean(), delong))


def test_the_error_of_auc_matches_its_spread_over_paired_samples():
    rng, patient, positive = np.random.default_rng(1), np.repeat(np.arange(40), 2), np.arange(80) % 2 == 0
    draws = [roc_auc(2 * rng.normal(size=40)[patient] + rng.normal(positive), positive, patient) for _ in range(400)]
    values, errors = np.transpose(draws)
    assert np.sqrt(np.mean(errors**2)) == approx(values.std(), rel=0.1)


@pytest.mark.parametrize("cases", [8, 25, 52])
def test_mutual_information_is_that_of_scikit_learn(cases):
    positive = np.arange(60) < cases
    x = np.random.default_rng(2).normal(positive[:, None] * np.linspace(0, 3, 8))
    ours = mutual_information(x, positive, np.random.RandomState(0))
    assert ours == approx(mutual_info_classif(x, positive, random_state=0), abs=1e-9)


def test_svfs_groups_columns_that_depend_on_each_other():
    a = np.random.default_rng(3).normal(size=(40, 20))
    a[:, 1], a[:, 4] = 2 * a[:, 0], a[:, 2] - a[:, 3]
    assert sorted(g.tolist() for g in dependent_groups(a, 4, 50) if len(g) > 1) == [[0, 1], [2, 3, 4]]
    assert max(map(len, dependent_groups(a, 4, 2))) == 2


def test_svfs_on_coordinates_weighs_as_the_pseudo_inverse_does():
    positive = np.arange(30) < 10
    x = np.random.default_rng(4).normal(positive[:, None] * (np.arange(300) < 5) * 2.0)
    weight = np.abs(np.linalg.pinv(x) @ positive)
    chosen = svfs(x, positive, np.random.default_rng(0), repeats=2).frequency > 0
    assert chosen.tolist() == (weight > 3 * weight.mean()).tolist() and chosen[:5].all()


def test_svfs_never_chooses_a_constant():
    x = np.c_[np.ones(30), np.random.default_rng(4).normal(scale=0.02, size=(30, 100))]
    frequency = svfs(x, np.arange(30) < 10, np.random.default_rng(0), repeats=2).frequency
    assert frequency[0] == 0 and frequency.any()


@pytest.mark.parametrize("how", ["smote", "random"])
@pytest.mark.parametrize("cases", [1, 2, 12])
def test_oversampling_evens_the_classes_within_the_range_of_the_rarer(how, cases):
    x, positive = np.random.default_rng(5).normal(size=(40, 3)), np.arange(40) < cases
    more, labels = oversample(x, positive, how, np.random.default_rng(0))
    assert labels.sum() == (~labels).sum() == 40 - cases and (more[:40] == x).all()
    assert (more[40:] >= x[positive].min(axis=0)).all() and (more[40:] <= x[positive].max(axis=0)).all()


@pytest.mark.parametrize("cases", [3, 12, 20, 31])
def test_oversampling_draws_the_samples_of_imbalanced_learn(cases):
    x, positive = np.random.default_rng(5).normal(size=(40, 3)), np.arange(40) < cases
    seed = int(np.random.default_rng(0).integers(2**32))
    smote = SMOTE(k_neighbors=min(5, cases - 1), random_state=seed)
    for how, sampler in {"smote": smote, "random": RandomOverSampler(random_state=seed)}.items():
        ours, theirs = oversample(x, positive, how, np.random.default_rng(0)), sampler.fit_resample(x, positive)
        assert ours[0] == approx(theirs[0]) and ours[1].tolist() == theirs[1].tolist()


def test_trees_are_those_of_scikit_learns_forest():
    x = np.random.default_rng(6).normal(POSITIVE[:, None], size=(60, 10)).round(1)
    theirs = RandomForestClassifier(10, random_state=3).fit(x, POSITIVE)
    for tree, estimator in zip(random_forest(x, POSITIVE, 10, 3), theirs, strict=True):
        for part in ("feature", "threshold", "value"):
            np.testing.assert_array_equal(getattr(tree, part), getattr(estimator.tree_, part))


def test_borutas_importances_are_those_of_a_random_forest():
    positive = np.arange(100) % 2
    x = np.random.default_rng(6).normal(positive[:, None] * np.array([2, 1, 0.5, 0, 0, 0]))
    ours = _OversampledForest(300, 300, random_state=np.random.RandomState(0)).fit(x, positive)
    theirs = RandomForestClassifier(300, max_depth=7, random_state=0).fit(x, positive)
    assert ours.feature_importances_ == approx(theirs.feature_importances_, abs=0.04)


def test_boruta_confirms_little_noise_when_one_class_is_rare():
    """Oversampling before the shadows are drawn would confirm most of it."""
    rng = np.random.default_rng(7)
    found = boruta(rng.normal(size=(100, 30)), np.arange(100) < 10, rng, trees=40, rounds=20)
    assert found.confirmed.sum() <= 3
