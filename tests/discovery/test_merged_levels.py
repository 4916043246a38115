"""The recipe with the authors' scripts' settings adjusts for stage as I-II against III-IV."""

from dataclasses import replace

import numpy as np
import pandas as pd
from lifelines import CoxPHFitter

from splicesig.discovery.pipeline import advance, begin
from splicesig.discovery.recipe import load_recipe
from splicesig.simulation.cohorts import SCENARIOS, simulate


def test_the_screen_adjusts_for_early_against_late_stage():
    training = simulate(SCENARIOS["sparse"], 0).training
    stage = np.random.default_rng(0).choice(["I", "II", "III", "IV"], len(training.outcome))
    covariates = pd.DataFrame({"stage": pd.Categorical(stage, ordered=True)})
    training = replace(training, clinical=covariates, matrix=training.matrix.take(np.arange(40)))
    draft = advance(begin(training), load_recipe("robust-forward-scripts", "psi"), ("filter", "screen"), seed=0)
    assert draft.training.encoding.columns == ["stage: III-IV"]

    row = draft.tables["screen"].dropna(subset="p_value").iloc[0]
    values = training.matrix.reindex([row["feature"]]).values[0]
    table = pd.DataFrame({"psi": values, "late": np.isin(stage, ["III", "IV"])})
    fit = CoxPHFitter().fit(table.assign(t=training.survival.time, e=training.survival.event), "t", "e")
    np.testing.assert_allclose(row["p_value"], fit.summary.loc["psi", "p"], rtol=1e-3)
