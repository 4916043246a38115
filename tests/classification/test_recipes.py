from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

from splicesig.discovery.method import STAGES
from splicesig.discovery.pipeline import advance, begin, discover, lock
from splicesig.discovery.sizing import RankedSelection
from splicesig.matrix import Matrix
from splicesig.outcome import Labels
from splicesig.resampling.resample import resample
from splicesig.signature.file import Signature
from splicesig.signature.scoring import predict, score_samples
from tests.classification.samples import PLANTED, quick, simulate

RECIPES = ["boruta-forest", "svfs-ensemble"]


@pytest.mark.parametrize(("name", "settings"), [("boruta-forest", {"trees": 80}), ("svfs-ensemble", {})])
def test_planted_genes_rank_first_and_the_size_with_the_least_error_predicts_new_samples(name, settings):
    recipe = quick(name, **settings)
    draft = advance(begin(simulate(0, genes=200, effect=2.5)), recipe, STAGES, 1)
    ranked, sizes = draft.tables["classifier_features"], draft.tables["classifier_sizes"]
    assert set(ranked["feature"][:3]) == set(PLANTED)
    chosen = sizes[sizes["chosen"]].squeeze()
    assert chosen["error"] == sizes["error"].min() and chosen["n_features"] == ranked["kept"].sum()
    assert draft.model.features == ranked["feature"][ranked["kept"]].tolist()
    new = simulate(1, patients=300, genes=200, effect=2.5)
    assert roc_auc_score(new.labels.positive, predict(lock(draft, recipe, 1), new.matrix)) > 0.95


def shuffled(seed, paired):
    """Real differences between samples, under labels that have nothing to do with them."""
    training, rng = simulate(seed, patients=40, replicates=3), np.random.default_rng(seed + 100)
    if paired:  # One sample in three of each patient, at random.
        return replace(training, outcome=Labels(rng.permuted(np.tile([True, False, False], (40, 1)), axis=1).ravel()))
    return replace(training, outcome=Labels(np.repeat(rng.permutation(40) < 12, 3)))


def cross_validated(training, recipe):
    signature = Signature(recipe=recipe.name, assay="expression")
    return resample(training, recipe, signature, 1, repeats=1, permutations=0, workers=1).metrics["cv_roc_auc"]


@pytest.mark.parametrize("name", RECIPES)
def test_shuffled_labels_give_chance_with_replicates_and_oversampling(name):
    recipe = quick(name, size=5)
    estimates = [cross_validated(shuffled(seed, False), recipe) for seed in range(3)]
    assert all(estimate.std_error > 0 for estimate in estimates), "folds without a signature give 0.5 trivially"
    assert np.mean([estimate.value for estimate in estimates]) == approx(0.5, abs=0.15)
    assert cross_validated(shuffled(0, True), recipe).value == approx(0.5, abs=0.15)


def test_replicates_would_leak_if_they_were_not_known_as_one_patient():
    strangers = replace(shuffled(0, False), patient=np.arange(120).astype(str))
    assert cross_validated(strangers, quick("svfs-ensemble", size=5, relevance=1)).value > 0.9


def test_the_curve_of_sizes_is_honest_on_noise_only_because_folds_rank_afresh():
    def best_case(nested):
        recipe = quick("svfs-ensemble", nested=nested, repeats=1, max_features=5)
        drafts = [advance(begin(simulate(seed, genes=1000, effect=0)), recipe, STAGES, 1) for seed in range(2)]
        return np.mean([draft.tables["classifier_sizes"]["roc_auc"].iloc[-1] for draft in drafts])

    assert best_case(True) == approx(0.5, abs=0.15)
    assert best_case(False) > 0.8


def test_a_samples_score_depends_neither_on_its_scale_nor_on_other_samples():
    signature, new = discover(simulate(0), quick("known-genes"), 1), simulate(1).matrix
    expected = predict(signature, new)
    rescaled = Matrix(new.values * np.linspace(0.5, 3, 60) - 4, new.features, new.samples)
    assert predict(signature, rescaled) == approx(expected, abs=1e-6)
    assert score_samples(signature, new.take(columns=np.array([7])), "cohort").table["score"].item() == expected[7]


def test_too_few_cases_or_no_listed_gene_is_no_signature():
    assert "One class has 2 training patients" in discover(simulate(0, share=0.03), quick("boruta-forest"), 1).note
    unknown = discover(simulate(0), quick("known-genes", genes=["TP53"]), 1)
    assert unknown.status == "empty" and "TP53" in unknown.note


@pytest.mark.parametrize(("name", "settings"), [("boruta-forest", {"trees": 40}), ("svfs-ensemble", {"relevance": 1})])
def test_three_cases_are_enough(name, settings):
    assert discover(simulate(0, genes=20, share=0.05, effect=6), quick(name, folds=5, **settings), 1).status == "ok"


def test_rounds_of_cross_validation_are_averaged(monkeypatch):
    rounds, one_round = [], RankedSelection._round
    monkeypatch.setattr(RankedSelection, "_round", lambda *given: rounds.append(one_round(*given)) or rounds[-1])
    recipe = quick("svfs-ensemble", fold_repeats=2, repeats=1, folds=2, max_features=2, relevance=1)
    draft = advance(begin(simulate(0, effect=1)), recipe, STAGES, 1)
    first, second = (each["brier"].to_numpy() for each in rounds)
    assert (first != second).all() and draft.tables["classifier_sizes"]["brier"].values == approx((first + second) / 2)
    assert "in 2 rounds of 2-fold" in recipe.steps["select"].method.account(draft)
