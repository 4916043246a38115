"""A locked model is one that its events, and the platform in hand, can support."""

import inspect

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sksurv.util import Surv

from splicesig import SignatureModel
from splicesig.assets.discovery.signature_checks import check_signature
from splicesig.discovery.adopt import adopt
from splicesig.discovery.frames import as_matrix, as_outcome, as_training
from splicesig.discovery.method import STAGES
from splicesig.discovery.pipeline import advance, begin
from splicesig.discovery.recipe import load_recipe, recipe_names
from splicesig.signature.file import Linear, Signature, Term
from splicesig.signature.patient import patient_table
from splicesig.signature.scoring import score_samples
from splicesig.study.study import Study

WEIGHTS = {"A": 0.8, "B": 0.5, "C": -0.3}


def patients(seed, count=200):
    rng = np.random.default_rng(seed)
    genes = pd.DataFrame(rng.normal(8, 1, (count, 3)), [f"{seed}-{n:03}" for n in range(count)], list(WEIGHTS))
    years = rng.exponential(5 / np.exp((genes - 8) @ pd.Series(WEIGHTS)))
    return genes, Surv.from_arrays(years < 8, years.clip(max=8))


def adopted(genes, y, times=1, cohorts=None):
    terms = [Term(feature=name, coefficient=weight * times) for name, weight in WEIGHTS.items()]
    published = Signature(recipe="imported", assay="expression", model=Linear(scaling="none", terms=terms))
    return adopt(published, as_training(genes, as_outcome(y, "survival"), None, "expression", cohorts), {})


def test_imported_coefficients_meet_another_platform_on_the_training_scale():
    genes, y = patients(0)
    signature, as_published = adopted(genes, y), genes @ pd.Series(WEIGHTS)
    assert_allclose(score_samples(signature, as_matrix(genes)).table["score"], as_published)
    elsewhere = score_samples(signature, as_matrix(genes * 0.4 - [9, 2, 5]), "cohort")
    assert_allclose(elsewhere.table["score"], as_published)
    assert "risks_from" not in patient_table(signature, elsewhere)


def test_pooled_platforms_share_one_cut_off():
    (first, y), (second, other_y) = patients(0), patients(1)
    signature = adopted(pd.concat([first, second * 2 - 30]), np.r_[y, other_y], cohorts=["a"] * 200 + ["b"] * 200)
    for genes in (first, second * 2 - 30):
        assert 0.4 < (score_samples(signature, as_matrix(genes)).table["risk_group"] == "high").mean() < 0.6


def test_a_risk_that_does_not_carry_is_withheld():
    genes, y = patients(0)
    signature = adopted(genes, y)
    assert patient_table(signature, score_samples(signature, as_matrix(patients(1)[0])))["risk_5y"].count() == 200
    shifted = score_samples(signature, as_matrix(patients(1)[0] + np.array([2, 2, -2])))
    assert "risks_from" not in patient_table(signature, shifted) and "Absolute risk is withheld" in shifted.note
    inflated = adopted(genes, y, times=10)
    assert inflated.baseline == [] and "calibration slope" in inflated.note and inflated.cutoff is not None


@pytest.mark.parametrize(
    ("recipe", "steps"), [("lasso", {"select": {"repeats": 1}}), ("top", {"select": {"features": 27}})]
)
def test_no_more_features_are_refitted_than_the_events_support(recipe, steps):
    rng = np.random.default_rng(0)
    psi, years = rng.random((90, 3000)), rng.uniform(0.1, 8, 90)
    model = SignatureModel(recipe, steps).fit(psi, Surv.from_arrays(np.arange(90) < 28, years))
    assert len(model.features_) == 5 and "28 events support 5 of" in model.signature_.note
    assert max(abs(term.coefficient) for term in model.signature_.model.terms) < np.log(10)


def holds_proportional(seed, fades):
    rng = np.random.default_rng(seed)
    psi = rng.random((400, 20))
    years = rng.exponential(3 / np.exp(4 * (psi[:, 0] - 0.5)))
    years = np.where(fades & (years > 1), 1 + rng.exponential(3, 400), years)
    training = as_training(psi, as_outcome(Surv.from_arrays(years > 0, years), "survival"), None, "psi")
    draft = advance(begin(training), load_recipe("default", "psi"), STAGES, 0)
    return check_signature(draft)["proportional_hazards"].passed


def test_the_default_recipes_score_is_tested_for_proportional_hazards():
    assert sum(holds_proportional(seed, fades=False) for seed in range(12)) >= 9
    assert not any(holds_proportional(seed, fades=True) for seed in range(12))


def test_python_and_a_study_have_one_default_seed():
    assert inspect.signature(SignatureModel).parameters["random_state"].default == Study.model_fields["seed"].default


@pytest.mark.parametrize("name", recipe_names())
def test_every_recipe_has_an_internal_test(name, tmp_path):
    needs = {"regulon": {"transform": {"network": "n.tsv"}}, "known-genes": {"select": {"file": "g.txt"}}}
    needs["gene-list"] = needs["known-genes"]
    assert load_recipe(name, "expression", needs.get(name), tmp_path).repeats > 0
