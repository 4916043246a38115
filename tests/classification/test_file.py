import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import logit
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from splicesig.discovery.pipeline import discover
from splicesig.discovery.recipe import load_recipe
from splicesig.errors import InputError
from splicesig.matrix import Matrix
from splicesig.signature.classifier import Classifier, Forest, Input, LogOdds
from splicesig.signature.file import read_signature, to_json
from splicesig.stats.classifiers.models import fit_logistic, fit_svm
from tests.classification.samples import PLANTED, quick, simulate

POSITIVE = np.arange(80) % 2 == 0
X = np.random.default_rng(0).normal(POSITIVE[:, None] * [1, 0.5, 0], size=(80, 3)) * [1, 1e-3, 1e3] + 5
NEW = np.random.default_rng(1).normal(size=(500, 3)) * [1, 1e-3, 1e3] + 5


def stored_probability(voter, x):
    model = Classifier(inputs=[Input(feature=name, mean=0) for name in "abc"], voters=[voter])
    read_back = Classifier.model_validate(json.loads(json.dumps(model.model_dump(mode="json"))))
    return read_back.probability(Matrix(x.T, pd.Index(list("abc")), pd.RangeIndex(len(x))))


def test_a_stored_forest_gives_scikit_learns_probabilities_even_on_its_thresholds():
    forest = RandomForestClassifier(20, min_samples_leaf=2, random_state=0).fit(X, POSITIVE)
    thresholds = np.concatenate([tree.tree_.threshold for tree in forest.estimators_]).astype(np.float32)
    edges = np.concatenate([thresholds, np.nextafter(thresholds, np.inf), np.nextafter(thresholds, -np.inf)])
    x = np.vstack([X, NEW, *(np.where(np.arange(3) == at, edges[:, None], 5.0) for at in range(3))])
    stored = Forest.from_sklearn([tree.tree_ for tree in forest.estimators_])
    assert stored_probability(stored, x) == approx(forest.predict_proba(x)[:, 1], abs=1e-14)


def test_stored_linear_voters_give_scikit_learns_probabilities_and_margins():
    weights, intercept = fit_logistic(X, POSITIVE, "smote", np.random.default_rng(0))
    stored = stored_probability(LogOdds(kind="logistic", coefficients=weights.tolist(), intercept=intercept), NEW)
    logistic = make_pipeline(StandardScaler(), LogisticRegression()).fit(X, POSITIVE)
    assert stored == approx(logistic.predict_proba(NEW)[:, 1], abs=1e-9)

    weights, intercept = fit_svm(X, POSITIVE, "smote", np.random.default_rng(0), folds=[])
    stored = stored_probability(LogOdds(kind="svm", coefficients=weights.tolist(), intercept=intercept), NEW)
    svm = make_pipeline(StandardScaler(), SVC(kernel="linear")).fit(X, POSITIVE)
    sigmoid = LogisticRegression().fit(svm.decision_function(X)[:, None], POSITIVE)
    assert logit(stored) == approx(sigmoid.decision_function(svm.decision_function(NEW)[:, None]), abs=1e-6)


@pytest.fixture(scope="module")
def text():
    return to_json(discover(simulate(0), quick("known-genes"), 1))


TREE = ("model", "voters", 0, "trees", 0)


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        (TREE, {"feature": [0, -1], "value": [0.5, 1]}, "a branch that ends in no leaf"),
        (TREE, {"feature": [-1, -1], "value": [0, 1]}, "nodes after its last leaf"),
        (TREE, {"feature": [-1], "value": []}, "one value for each node"),
        (TREE, {"feature": [-1], "value": [1.5]}, "must be a probability"),
        (TREE, {"feature": [0] * 2000, "value": [0] * 2000}, "deeper than the limit"),
        ((*TREE, "feature", 0), 3, "forest voter does not match the 3 inputs"),
        ((*TREE, "feature", 0), -2, r"trees\.0\.feature\.0"),
        ((*TREE, "value", 0), float("nan"), "finite number"),
        (("model", "voters", 1, "coefficients"), [1.0], "logistic voter does not match the 3 inputs"),
        (("model", "voters", 1, "intercept"), "high", "valid number"),
        (("model", "voters", 1, "kind"), "boosting", "'boosting'"),
        (("model", "voters"), [], "at least 1 item"),
        (("model", "inputs", 1, "feature"), PLANTED[0], "listed twice"),
        (("model", "inputs", 0, "feature"), "TP53", "does not give TP53"),
        (("transform", "genes"), ["A", "B", "C"], "not among the genes"),
        (("cutoff",), 50, "probability"),
    ],
)
def test_an_edited_file_gets_a_short_message_with_its_name(text, tmp_path, place, value, message):
    content = part = json.loads(text)
    for key in place[:-1]:
        part = part[key]
    part[place[-1]] = value
    (tmp_path / "edited.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match=rf"edited\.json: .*{message}") as error:
        read_signature(tmp_path / "edited.json")
    assert len(str(error.value)) < len(str(tmp_path)) + 250


def test_a_file_cut_short_is_refused(text, tmp_path):
    (tmp_path / "cut.json").write_text(text[: len(text) // 2])
    with pytest.raises(InputError, match=r"cut\.json: is not JSON"):
        read_signature(tmp_path / "cut.json")


def test_a_recipes_cutoff_must_be_a_probability():
    recipe = load_recipe("known-genes", "expression", {"select": {"genes": PLANTED}, "fit": {"trees": 1}, "cutoff": 50})
    with pytest.raises(InputError, match=r"cutoff: .*probability"):
        discover(simulate(0), recipe, 1)
