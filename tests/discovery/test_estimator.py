"""`SignatureModel`, `cox_screen` and the settings of recipes, as a Python user meets them."""

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from statsmodels.stats.outliers_influence import variance_inflation_factor

from splicesig import SignatureModel, cox_screen
from splicesig.discovery.joint import vif
from splicesig.discovery.recipe import load_recipe
from splicesig.errors import InputError
from splicesig.simulation.cohorts import Scenario, simulate

DATA = simulate(Scenario(features=60, planted=2, effect=1.4, covariates=True), 0, 200)
MATRIX = DATA.training.matrix
X = pd.DataFrame(MATRIX.values.T.astype(float), MATRIX.samples, MATRIX.features)
Y = DATA.training.survival.structured()
CLINICAL = DATA.training.covariates.set_axis(X.index)


def lifelines_fit(features):
    z = (X[features] - X[features].mean()) / X[features].std()
    frame = z.join(pd.get_dummies(CLINICAL, drop_first=True, dtype=float)).assign(time=Y["time"], event=Y["event"])
    return CoxPHFitter().fit(frame, "time", "event").summary.loc[features]


def test_the_screen_is_lifelines_per_sd_in_the_order_of_x():
    screen = cox_screen(X.iloc[:, ::-1].assign(flat=0.5), Y, covariates=CLINICAL.iloc[::-1])
    assert screen.index.tolist() == [*X.columns[::-1], "flat"]
    assert screen.loc["flat", "status"] == "constant" and np.isnan(screen.loc["flat", "p_value"])
    expected = lifelines_fit(DATA.planted[:1])[["coef", "se(coef)"]]
    np.testing.assert_allclose(screen.loc[DATA.planted[:1], ["coefficient", "std_error"]], expected, rtol=1e-3)


def test_the_score_is_the_feature_terms_of_the_adjusted_model():
    model = SignatureModel("top").fit(X, Y, covariates=CLINICAL)
    chosen = X[model.features_]
    assert len(model.features_) == 5 and set(model.features_[:2]) == set(DATA.planted)
    expected = (chosen - chosen.mean()) / chosen.std() @ lifelines_fit(model.features_)["coef"]
    np.testing.assert_allclose(model.predict(X), expected, atol=2e-3)
    assert model.signature_.cutoff == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("recipe", ["top", "lasso", "robust-forward"])
def test_a_complement_adds_nothing(recipe):
    steps = {"screen": {"local_fdr": None}} | ({"select": {"repeats": 1}} if recipe == "lasso" else {})
    mirrored = X.join((1 - X[DATA.planted]).add_prefix("mirror-").astype(np.float32))
    plain, both = (SignatureModel(recipe, steps).fit(each, Y) for each in (X, mirrored))
    assert both.features_ == plain.features_ and set(DATA.planted) <= set(plain.features_)


def test_vif_is_statsmodels():
    values = MATRIX.values[:4].astype(float)
    values[3] += values[0] + values[1]
    design = np.column_stack([values.T, np.ones(len(X))])
    np.testing.assert_allclose(vif(values), [variance_inflation_factor(design, at) for at in range(4)])


def test_no_signature_names_the_step_that_emptied_the_list():
    model = SignatureModel("robust-forward", {"screen": {"p": 1e-40}}).fit(X, Y)
    assert "screen step 'p below 1e-40' kept 0" in model.signature_.note
    assert model.tables_["feature_funnel"]["kept"].iloc[-1] == 0


def test_plain_arrays_in_any_order_give_one_signature():
    rows = np.random.default_rng(0).permutation(len(X))
    first, second = (SignatureModel().fit(X.to_numpy()[each], Y[each]) for each in (slice(None), rows))
    assert first.signature_ == second.signature_
    with pytest.raises(InputError, match="60 features"):
        first.predict(X.to_numpy()[:, 1:])


def test_a_pandas_pipeline_hands_on_names():
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline

    pipeline = make_pipeline(SimpleImputer().set_output(transform="pandas"), SignatureModel()).fit(X, Y)
    np.testing.assert_array_equal(pipeline.predict(X), SignatureModel().fit(X, Y).predict(X))


def test_predicting_without_the_features_names_them():
    model = SignatureModel("top").fit(X, Y)
    with pytest.raises(InputError, match=DATA.planted[0]):
        model.predict(X.drop(columns=DATA.planted))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": X.T}, "60 samples in its rows, but y has 200"),
        ({"X": X.assign(sex="F")}, "only numbers, unlike sex"),
        ({"X": X.assign(F000001=np.inf)}, "infinite values in F000001"),
        ({"X": X.rename(columns={"F000001": "F000002"})}, "more than one column named F000002"),
        ({"y": Y["time"]}, "structured"),
        ({"y": pd.DataFrame({"event": False, "time": Y["time"]})}, "no events"),
        ({"covariates": CLINICAL.rename(str.lower)}, "different indexes"),
    ],
)
def test_faulty_data_is_named(change, message):
    with pytest.raises(InputError, match=message):
        SignatureModel().fit(**{"X": X, "y": Y} | change)


def test_only_a_papers_recipe_needs_every_covariate():
    gaps = CLINICAL.assign(age=CLINICAL["age"].mask(np.arange(len(CLINICAL)) % 2 == 0))
    assert np.ptp(SignatureModel().fit(X, Y, covariates=gaps).predict(X)) > 0
    with pytest.raises(InputError, match="missing values in age"):
        SignatureModel("robust-forward").fit(X, Y, covariates=gaps)


@pytest.mark.parametrize(
    ("name", "steps", "message"),
    [
        ("laso", {}, "Did you mean 'lasso'"),
        ("top", {"sreen": {}}, "Did you mean 'screen'"),
        ("top", {"screen": {"local_frd": 0.1}}, "Did you mean 'local_fdr'"),
        ("top", {"screen": {"p": 5}}, "screen.p: .* not 5"),
        ("top", {"select": "laso"}, "Did you mean 'lasso'"),
        ("top", {"select": "boruta"}, "cannot be used for survival"),
        ("top", {"select": ["lasso"]}, "select: give a method's name or its settings"),
        ("top", {"cutoff": True}, "cutoff: give a method's name or its settings"),
        ("top", {"screen": 0.01}, "screen: give a method's name or its settings"),
        ("top", {"transform": {"network": "a.tsv"}}, "name a method"),
    ],
)
def test_a_faulty_setting_is_named(name, steps, message):
    with pytest.raises(InputError, match=message):
        load_recipe(name, "psi", steps)


def test_settings_are_laid_over_the_recipes_unless_the_method_changes():
    steps = load_recipe("robust-forward", "expression", {"screen": {"p": 0.2}, "select": "lasso", "cutoff": 0}).steps
    assert (steps["screen"].method.p, steps["screen"].method.local_fdr) == (0.2, 0.2)
    assert (steps["filter"].method.min_sd, steps["select"].method.repeats, steps["cutoff"].method.value) == (0.25, 1, 0)
