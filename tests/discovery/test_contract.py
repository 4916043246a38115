"""What every recipe in `discovery/recipes` promises. A new recipe is tested here without being named."""

from copy import deepcopy
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit
from sklearn.base import clone
from sklearn.model_selection import KFold, cross_val_score

from splicesig import SignatureModel
from splicesig.discovery.frames import as_matrix, as_outcome, as_training
from splicesig.discovery.pipeline import discover
from splicesig.discovery.recipe import RECIPES, load_recipe, recipe_names
from splicesig.outcome import Survival
from splicesig.resampling.ridge_folds import fold_type
from splicesig.signature.file import read_signature, to_json
from splicesig.signature.scoring import score_samples

GENES = [f"G{at:02}" for at in range(30)]
FEW_TREES = {"fit": {"trees": 5}}
SMALL = {
    "robust-forward": {"screen": {"local_fdr": None}},
    "lasso": {"select": {"repeats": 1}},
    "forest-forward": {"screen": {"trees": 15}, "select": {"repeats": 3}},
    "regulon": {"transform": {"network": "network.tsv"}, "select": {"repeats": 2, "trees": 8}},
    "gene-pairs": {"filter": {"outliers": None}, "screen": {"permutations": 50}, "select": {"folds": 3, "rule": "min"}},
    "boruta-forest": {"select": {"rounds": 10, "trees": 8, "alpha": 0.2, "size": 2}} | FEW_TREES,
    "svfs-ensemble": {"select": {"repeats": 2, "size": 3}} | FEW_TREES,
    "gene-list": {"select": {"genes": GENES[:20]}},
    "known-genes": {"select": {"genes": GENES[:4]}} | FEW_TREES,
}
ON_EXPRESSION = {"regulon", "gene-pairs", "svfs-ensemble"}
# Thresholds that let noise through, so that there is a signature to test.
LENIENT = {"robust-forward": {"select": {"keep_p": None}}, "lasso": {"select": {"folds": 3}}}
NOISE_COHORTS = {"forest-forward": 25, "regulon": 25, "gene-pairs": 50}


@pytest.fixture(scope="module", autouse=True)
def beside_a_network(tmp_path_factory):
    folder = tmp_path_factory.mktemp("contract")
    edges = "".join(f"R{at % 6}\t{gene}\n" for at, gene in enumerate(GENES))
    (folder / "network.tsv").write_text(f"source\ttarget\n{edges}")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        yield


def estimator(name, **stages):
    steps = deepcopy(SMALL.get(name, {}))
    for stage, settings in stages.items():
        steps[stage] = steps.get(stage, {}) | settings
    return SignatureModel(name, steps, "expression" if name in ON_EXPRESSION else "psi", random_state=3)


def recipe_of(model):
    return load_recipe(model.recipe, model.assay, model.steps)


def patients(model, seed, count=120, effect=1.5):
    """The first two features act; ties in time and a gap in one feature are as in real files."""
    rng = np.random.default_rng(seed)
    latent = rng.standard_normal((count, len(GENES)))
    risk = effect * (latent[:, 0] - latent[:, 1])
    X = pd.DataFrame(expit(latent) if model.assay == "psi" else 8 + latent, columns=GENES).rename("P{:03}".format)
    X.iloc[5, -1] = np.nan
    covariates = pd.DataFrame({"age": rng.integers(40, 80, count), "stage": rng.choice(["I", "II"], count)}, X.index)
    if recipe_of(model).task == "classification":
        return X, risk + 0.3 * rng.standard_normal(count) > 0, covariates
    failure, loss = rng.exponential(4 * np.exp(-risk)), rng.uniform(2, 12, count)
    return X, Survival(np.minimum(failure, loss).round(1) + 0.1, failure <= loss).structured(), covariates


@dataclass
class Fitted:
    model: SignatureModel
    X: pd.DataFrame
    y: np.ndarray
    covariates: pd.DataFrame
    new: pd.DataFrame

    @property
    def training(self):
        return as_training(self.X, as_outcome(self.y, recipe_of(self.model).task), self.covariates, self.model.assay)


@pytest.fixture(scope="module", params=recipe_names())
def fitted(request, beside_a_network):
    model = estimator(request.param)
    X, y, covariates = patients(model, 1)
    assert model.fit(X, y, covariates=covariates).features_
    return Fitted(model, X, y, covariates, patients(model, 2)[0])


def test_held_out_outcomes_change_no_score_and_held_out_features_no_signature(fitted):
    training, held, rng = fitted.training, np.arange(120) % 6 == 0, np.random.default_rng(0)
    order = np.arange(120)
    order[held] = rng.permutation(order[held])
    other_outcomes = replace(training, outcome=training.outcome.take(order), clinical=training.covariates.iloc[order])
    other_features = replace(training, matrix=replace(training.matrix, values=training.matrix.values[:, order]))
    real, outcomes, features = (
        fold_type(recipe := recipe_of(fitted.model))(each, recipe, held, 1).observed()
        for each in (training, other_outcomes, other_features)
    )
    assert real.features and real.features == outcomes.features == features.features
    np.testing.assert_array_equal(real.scores, outcomes.scores)
    np.testing.assert_array_equal(real.scores[order[held] // 6], features.scores)


def test_the_file_alone_gives_each_sample_its_score(fitted, tmp_path):
    text = to_json(fitted.model.signature_)
    (tmp_path / "locked.json").write_text(text)
    locked, expected = read_signature(tmp_path / "locked.json"), fitted.model.predict(fitted.new)
    assert to_json(locked) == text and "P0" not in text
    np.testing.assert_array_equal(score_samples(locked, as_matrix(fitted.new)).table["score"], expected)
    alone = score_samples(locked, as_matrix(fitted.new.iloc[[7], ::-1])).table["score"]
    np.testing.assert_allclose(alone, expected[7], rtol=1e-12)


def test_the_order_of_rows_and_columns_does_not_matter(fitted):
    rng = np.random.default_rng(0)
    rows, columns = rng.permutation(120), rng.permutation(len(GENES))
    shuffled = clone(fitted.model).fit(fitted.X.iloc[rows, columns], fitted.y[rows], covariates=fitted.covariates)
    assert to_json(shuffled.signature_) == to_json(fitted.model.signature_)


def test_skipping_diagnostics_changes_nothing(fitted):
    assert discover(fitted.training, recipe_of(fitted.model), 3) == fitted.model.signature_


def test_scikit_learn_cross_validates_it_and_higher_is_worse(fitted):
    scores = cross_val_score(fitted.model, fitted.X, fitted.y, cv=KFold(2), params={"covariates": fitted.covariates})
    assert scores.mean() > 0.55


def test_no_signature_is_a_result_that_names_its_setting(fitted):
    model = estimator(fitted.model.recipe, filter={"min_sd": 50}).fit(fitted.X, fitted.y)
    assert model.features_ == [] and model.signature_.status == "empty"
    assert "min_sd: 50" in model.signature_.note
    assert np.ptp(model.predict(fitted.new)) == 0 and model.score(fitted.X, fitted.y) == 0.5


def survival_recipes():
    return [name for name in recipe_names() if "task: classification" not in (RECIPES / f"{name}.yaml").read_text()]


def log_rank_p(outcome, high):
    groups = (stats.CensoredData.right_censored(outcome.time[each], ~outcome.event[each]) for each in (high, ~high))
    return stats.logrank(*groups).pvalue


@pytest.mark.parametrize("name", survival_recipes())
def test_on_noise_held_out_log_rank_tests_are_significant_by_chance_alone(name):
    model = estimator(name, **({} if name == "gene-list" else {"screen": {"p": 0.2}}), **LENIENT.get(name, {}))
    recipe, held = recipe_of(model), np.arange(120) >= 60
    apparent, held_out = [], []
    for seed in range(NOISE_COHORTS.get(name, 60)):
        X, y, _ = patients(model, seed, effect=0)
        everyone = as_training(X, as_outcome(y, "survival"), None, model.assay)
        signature = discover(everyone.take(~held), recipe, seed)
        high = (score_samples(signature, everyone.matrix).table["risk_group"] == "high").to_numpy()
        for found, among in (apparent, ~held), (held_out, held):
            if 0 < high[among].mean() < 1:
                found.append(log_rank_p(everyone.survival.take(among), high[among]) < 0.05)
    assert stats.binomtest(sum(held_out), len(held_out), 0.05).pvalue > 0.005
    # The same test does notice patients who were trained on.
    assert stats.binomtest(sum(apparent), len(apparent), 0.05).pvalue < 0.005
