from collections import Counter
from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from numpy.random import default_rng
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from scipy.stats import chisquare
from sklearn.metrics import roc_auc_score

from splicesig.discovery.folds import fold_of, held_out_scores
from splicesig.discovery.pipeline import discover
from splicesig.discovery.recipe import load_recipe
from splicesig.discovery.select import distilled_ridge
from splicesig.outcome import Labels, Survival
from splicesig.resampling import statistics
from splicesig.resampling.folds import Fold, with_records
from splicesig.resampling.permutation import Permutations
from splicesig.resampling.resample import resample
from splicesig.resampling.ridge_folds import RidgeFold, fold_type
from splicesig.simulation.cohorts import Scenario, simulate
from tests.studies import build, query, write_study

TOP = load_recipe("top", "psi", {"select": {"features": 2}})
PLANTED = Scenario(60, planted=2, effect=1.5, covariates=True)


def cohort(scenario=PLANTED, seed=0, patients=100):
    return simulate(scenario, seed, patients, held_out=1).training


def resampled(training, recipe=TOP, repeats=1, permutations=0, **options):
    return resample(training, recipe, discover(training, recipe, 1), 1, repeats, permutations, **options)


def in_two_cohorts(training):
    return replace(training, cohort=np.where(np.arange(len(training.cohort)) < 40, "east", "west").astype(object))


def assert_same(first, second):
    assert repr(first.metrics) == repr(second.metrics)
    for name, table in first.tables.items():
        assert_frame_equal(table, second.tables[name], check_exact=True)


def test_a_planted_signal_is_found():
    drawn, calls = simulate(PLANTED, 0, 100, held_out=1), []
    found = resampled(drawn.training, repeats=2, permutations=26, progress=lambda *call: calls.append(call))
    assert found.metrics["cv_c_index"].low > 0.6
    assert found.metrics["permutation_p"].value == 1 / 27
    assert found.metrics["random_signature_p"].value < 0.1
    assert set(found.tables["selection_frequencies"].query("frequency > 0.8 and in_signature").feature) == {
        *drawn.planted
    }
    assert found.tables["null_distributions"].kind.value_counts().tolist() == [26, 26]
    assert found.tables["cv_scores"].groupby("sample").size().eq(2).all()
    assert np.ptp(found.tables["cv_folds"].events) <= 1
    assert calls[-1] == (5 * (2 * len(found.tables["panel_sizes"]) + 26 + 26),) * 2


def test_a_fold_never_sees_the_outcomes_of_its_patients():
    training, held = cohort(), np.arange(100) % 5 == 0
    order = np.arange(100)
    order[held] = order[held][::-1]
    fold = Fold(training, TOP, held, 1)
    assert_array_equal(fold.permuted([order])[0], fold.observed().scores)


@pytest.mark.parametrize(
    ("name", "overrides"),
    [("default", {}), ("top", {"filter": {"outliers": 0.9, "min_present": 0.5, "impute": {"neighbours": 3}}})],
)
def test_sharing_the_filter_between_permutations_changes_nothing(name, overrides):
    training, recipe = in_two_cohorts(cohort(replace(PLANTED, missing=0.2))), load_recipe(name, "psi", overrides)
    training.matrix.values[:, 7] = 1 - training.matrix.values[:, 7]  # An outlier.
    held, order = np.arange(100) % 5 == 0, default_rng(0).permutation(100)
    fold = Fold(training, recipe, held, 1)
    fold.observed()
    (shared,), afresh = fold.permuted([order]), discover(with_records(training, training, order).take(~held), recipe, 1)
    assert ("outlying" in str(afresh.note)) == bool(overrides)
    assert_allclose(np.corrcoef(shared, held_out_scores(afresh, training, np.flatnonzero(held)))[0, 1], 1)


def test_permutations_merge_the_levels_that_discovery_merges():
    training = cohort()
    training = replace(training, clinical=pd.DataFrame({"site": default_rng(0).choice([*"abc"], 100)}))
    recipe = load_recipe("top", "psi", {"filter": {"merge_levels": {"site": [["a", "b"]]}}})
    fold = Fold(training, recipe, np.arange(100) % 5 == 0, 1)
    assert_array_equal(fold.permuted([np.arange(100)])[0], fold.observed().scores)


@pytest.mark.parametrize("shape", ["one cohort", "batches", "pooled expression", "imputed"])
def test_draws_that_share_their_products_score_as_whole_discoveries_do(shape, monkeypatch):
    training = cohort(Scenario(300, active_programmes=2, covariates=True, missing=0.03))
    overrides = {"select": {"features": 12}} | ({"filter": {"impute": {"neighbours": 3}}} if shape == "imputed" else {})
    if shape == "batches":
        training = training.within("batch", np.array([*"xyz"], object)[np.arange(100) % 3])
    if shape == "pooled expression":
        training = replace(in_two_cohorts(training), assay="expression")
        training.matrix.values[::3, :40] = training.matrix.values[1::7, 40:] = np.nan
    recipe, rng = load_recipe("default", training.assay, overrides), default_rng(0)
    orders = [rng.permutation(100) for _ in range(3)]
    draws = [rng.choice(300, 36, replace=False) for _ in range(3)]

    shared, whole = (kind(training, recipe, np.arange(100) % 5 == 0, 1) for kind in (fold_type(recipe), Fold))
    for ours, theirs in zip(shared.by_size([1, 5]), whole.by_size([1, 5]), strict=True):
        assert ours.features == theirs.features and theirs.scores.std() > 0.3
        assert_allclose(ours.scores, theirs.scores, atol=2e-3)  # Loadings are rounded to three decimals.

    def drawn(fold):
        at_random = fold.at_random(draws, training.matrix.features, 12)
        return [fold.observed().tested, *fold.permuted([np.arange(100), *orders]), *at_random]

    # Without loadings, a gap counts as the mean.
    monkeypatch.setattr(distilled_ridge, "factor_loadings", lambda x: np.zeros((len(x), 0)))
    assert_allclose(drawn(shared), drawn(whole), atol=1e-4)
    assert_allclose(*drawn(shared)[:2], atol=1e-4)


def test_only_a_ridge_that_stands_alone_shares_its_products():
    def kind(**overrides):
        return fold_type(load_recipe("default", "psi", overrides))

    assert kind() is kind(filter={"min_sd": 0.1}, cutoff="mean") is RidgeFold
    assert kind(screen={"p": 0.1}) is kind(select="top") is kind(fit="cox") is Fold


def test_every_arrangement_that_keeps_the_folds_events_is_equally_likely():
    training, fold = cohort(patients=5), np.array([0, 0, 0, 1, 1])
    event = np.array([1, 0, 0, 1, 0], bool)
    draw, rng = Permutations(replace(training, outcome=Survival(np.arange(5.0), event)), fold).draw, default_rng(0)
    counts = Counter(tuple(draw(rng)) for _ in range(3000))
    assert set(counts) == {order for order in permutations(range(5)) if event[list(order[3:])].sum() == 1}
    assert chisquare(list(counts.values())).pvalue > 0.01


def test_records_stay_in_their_cohort_and_with_their_patient():
    training = replace(in_two_cohorts(cohort()), patient=np.minimum(np.arange(100) // 2, 45))
    draw, rng = Permutations(training, fold_of(training, 5, default_rng(0))).draw, default_rng(1)
    orders = np.array([draw(rng) for _ in range(50)])
    for order in orders:
        assert sorted(order) == list(range(100))
        assert_array_equal(training.cohort[order], training.cohort)
        assert pd.Series(training.patient[order]).groupby(training.patient).nunique().eq(1).all()
    assert 0.4 < (orders[:, :90:2] % 2).mean() < 0.6
    assert len(set(training.patient[orders[:, 0]])) > 10


def test_noise_gives_even_p_values_and_half_concordance_though_covariates_predict():
    trials = [resampled(cohort(Scenario(30, covariates=True), seed, 60), permutations=2).metrics for seed in range(36)]
    c = [trial["cv_c_index"] for trial in trials]
    assert abs(np.mean([each.value for each in c]) - 0.5) < 0.035
    assert np.mean([each.low < 0.5 < each.high for each in c]) > 0.85
    ranks = [round(3 * trial["permutation_p"].value) - 1 for trial in trials]
    assert chisquare(np.bincount(ranks, minlength=3)).pvalue > 0.01


def test_a_score_that_mirrors_a_covariate_has_no_strength():
    training = cohort(Scenario(10, covariates=True), patients=600)
    score, fold = training.design @ [0.03, 0.4, 0.8, 1.2] + default_rng(0).normal(0, 0.2, 600), np.arange(600) % 5
    assert abs(statistics.strength(training, fold, score)) < 2.5
    assert statistics.strength(replace(training, clinical=training.covariates[[]]), fold, score) > 5


def test_a_difference_between_cohorts_is_no_signal():
    training = in_two_cohorts(cohort(Scenario(40)))
    east = training.cohort == "east"
    training = replace(training, outcome=Survival(training.survival.time + 100 * east, training.survival.event))
    assert statistics.cross_validated(training, np.arange(100)[None] % 5, 1.0 - east[None]).value == 0.5


def test_repeats_of_the_same_scores_do_not_narrow_the_interval():
    training, fold, score = cohort(), np.arange(100) % 5, default_rng(0).normal(size=100)
    once, often = (statistics.cross_validated(training, np.tile(fold, (n, 1)), np.tile(score, (n, 1))) for n in (1, 9))
    assert_allclose([once.low, once.high], [often.low, often.high])


def test_a_classifier_is_folded_by_patient(tmp_path):
    training, positive = cohort(patients=60), np.arange(60) % 2 == 0
    training.matrix.values[0] += positive
    training = replace(training, outcome=Labels(positive), clinical=training.covariates[[]], patient=np.arange(60) // 2)
    (tmp_path / "genes.txt").write_text("\n".join(training.matrix.features[:2]))
    steps = {"select": {"file": "genes.txt"}, "fit": {"voters": ["logistic"]}}
    found = resampled(training, load_recipe("known-genes", "psi", steps, tmp_path), permutations=3)
    scores, auc = found.tables["cv_scores"], found.metrics["cv_roc_auc"]
    assert scores.groupby(training.patient).fold.nunique().eq(1).all()
    expected = [roc_auc_score(positive[rows.index], rows.score) for _, rows in scores.groupby("fold")]
    assert_allclose(found.tables["cv_folds"].value, expected)
    assert 0.5 < auc.low < auc.value == pytest.approx(np.mean(expected))
    assert found.metrics["permutation_p"].value == 1 / 4


def test_no_signature_and_too_few_events_give_reasons():
    training = cohort()
    empty = resampled(training, load_recipe("top", "psi", {"screen": {"p": 0}}), permutations=5)
    assert (empty.metrics["cv_c_index"].value, empty.metrics["permutation_p"].note) == (0.5, "no signature")
    assert not empty.tables["cv_scores"].score.any()
    few = resampled(replace(training, outcome=Survival(training.survival.time, np.arange(100) < 4)), permutations=5)
    assert {each.note for each in few.metrics.values()} == {"5 folds need 5 patients with an event"}


def test_neither_the_order_of_the_file_nor_asking_for_more_changes_a_draw():
    training, rng = cohort(), default_rng(0)
    shuffled = training.take(rng.permutation(100))
    shuffled = replace(shuffled, matrix=shuffled.matrix.take(rng.permutation(60)))
    few, more = resampled(training, permutations=2), resampled(shuffled, repeats=0, permutations=3)
    assert set(more.tables) == {"null_distributions"}
    kept = more.tables["null_distributions"].query("draw < 3").reset_index(drop=True)
    assert_frame_equal(few.tables["null_distributions"], kept, check_exact=True)


@pytest.mark.parametrize("backend", ["loky", "dask"])
def test_workers_change_no_bit(backend, request):
    training, recipe = cohort(replace(PLANTED, features=3000)), load_recipe("default", "psi")
    if backend == "dask":
        distributed = pytest.importorskip("distributed")
        client = distributed.Client(
            processes=False, n_workers=2, protocol="tcp", host="127.0.0.1", dashboard_address=None
        )
        request.addfinalizer(client.close)
    with parallel_config(backend=backend):
        spread = resampled(training, recipe, permutations=2, workers=2)
    assert_same(resampled(training, recipe, permutations=2, workers=1), spread)


def test_a_signature_overrides_the_study_which_overrides_the_recipe(tmp_path):
    signatures = {
        "main": {"recipe": "top"},
        "own": {"recipe": "top", "resampling": {"repeats": 1, "permutations": 0}},
        "none": {"recipe": "top", "resampling": {"repeats": 0, "permutations": 0}},
    }
    build(write_study(tmp_path, resampling={"permutations": 3}, signatures=signatures), assets=["resampling"])
    repeats = query(tmp_path, "SELECT signature, max(repeat) FROM cv_folds GROUP BY ALL")
    assert dict(repeats.to_numpy()) == {"main": TOP.repeats, "own": 1}
    metrics = query(tmp_path, "SELECT signature, metric FROM validation_metrics WHERE value > 0 AND NOT apparent")
    assert metrics.groupby("signature").metric.agg(sorted).to_dict() == {
        "main": ["cv_c_index", "permutation_p", "random_signature_p"],
        "own": ["cv_c_index"],
    }
