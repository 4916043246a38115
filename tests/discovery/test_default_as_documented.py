"""The default recipe, written out a second time from its steps in docs/reference/recipes.md."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from scipy import stats
from scipy.linalg import block_diag

from splicesig.discovery.pipeline import discover
from splicesig.discovery.recipe import load_recipe
from splicesig.discovery.training import pool
from splicesig.simulation.cohorts import Scenario, simulate

SIZE = 30


def deviance_residuals(cohorts):
    frame = pd.concat(
        pd.DataFrame({"time": each.survival.time, "event": each.survival.event, "cohort": at}).assign(
            age=each.covariates["age"].to_numpy(float)
        )
        for at, each in enumerate(cohorts)
    ).reset_index(drop=True)
    model = CoxPHFitter().fit(frame, "time", "event", strata="cohort")
    risk = np.exp(model.params_["age"] * frame["age"])
    expected = pd.Series(0.0, frame.index)
    for _, own in frame.groupby("cohort"):
        at_risk = own["time"].to_numpy()[:, None] >= own["time"].to_numpy()
        expected[own.index] = risk[own.index] * (at_risk @ (own["event"] / (risk[own.index] @ at_risk)))
    martingale = frame["event"] - expected
    logarithm = np.log(expected.where(frame["event"], 1))
    return (np.sign(martingale) * np.sqrt(-2 * (martingale + logarithm))).to_numpy()


def documented_weights(cohorts):
    tables = [pd.DataFrame(each.matrix.values.T.astype(float), columns=each.matrix.features) for each in cohorts]
    standardized = [(table - table.mean()) / table.std() for table in tables]
    z = pd.concat(standardized, keys=range(len(cohorts))).clip(-1.5, 1.5)
    known = [np.column_stack([np.ones(len(each.outcome)), each.covariates["age"]]) for each in cohorts]
    unexplained = np.eye(len(z)) - block_diag(*(each @ np.linalg.pinv(each) for each in known))
    response = pd.Series(stats.zscore(unexplained @ deviance_residuals(cohorts)), z.index)

    b, statistic, information = (pd.Series(0.0, z.columns) for _ in range(3))
    for at, fixed in enumerate(known):
        x = z.loc[at].dropna(axis=1)
        precision = np.linalg.inv(0.25 * x @ x.T / x.shape[1] + 0.75 * np.eye(len(x)))
        projection = precision - precision @ fixed @ np.linalg.solve(fixed.T @ precision @ fixed, fixed.T @ precision)
        own = x.T @ (projection @ response.loc[at])
        b[x.columns] += 0.25 / x.shape[1] * own
        statistic[x.columns] += own
        information[x.columns] += np.trace(x.to_numpy().T @ precision @ x.to_numpy()) / x.shape[1]

    estimate, variance = statistic / information, 1 / information
    bayes_factor = stats.norm.pdf(estimate, 0, (variance + 0.04) ** 0.5) / stats.norm.pdf(estimate, 0, variance**0.5)
    b += bayes_factor / (bayes_factor + len(b)) * estimate * 0.04 / (variance + 0.04)

    adjusted = unexplained @ z.fillna(0).to_numpy()
    covariance = pd.DataFrame(adjusted.T @ adjusted / len(z), z.columns, z.columns)
    kept = (b * (covariance @ b) / z.notna().mean()).abs().nlargest(SIZE).index
    believed = 0.2 * covariance + 0.8 * np.eye(len(b))
    return pd.Series(np.linalg.solve(believed.loc[kept, kept], (believed @ b)[kept]), kept)


@pytest.mark.parametrize("panels", [[slice(None)], [slice(0, 150), slice(90, 200)]], ids=["one cohort", "pooled"])
@pytest.mark.parametrize("seed", range(3))
def test_the_documented_steps_give_the_signatures_features_and_weights(panels, seed):
    scenario = Scenario(features=200, planted=3, active_programmes=2, covariates=True, assay="expression")
    data = simulate(scenario, seed, held_out=120)
    cohorts = [
        replace(each, matrix=each.matrix.take(np.arange(200)[panel]), clinical=each.covariates[["age"]])
        for each, panel in zip((data.training, data.held_out), panels, strict=False)
    ]
    signature = discover(pool(cohorts), load_recipe("default", "expression", {"select": {"features": SIZE}}), 1)
    found = pd.Series({term.feature: term.coefficient for term in signature.model.terms})
    expected = documented_weights(cohorts)
    assert set(found.index) == set(expected.index)
    np.testing.assert_allclose(found / found.abs().sum(), expected[found.index] / expected.abs().sum(), atol=1e-4)
