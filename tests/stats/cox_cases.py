"""The cohort that R analysed in tests/reference/cox.R, and random ones."""

import json
from pathlib import Path

import numpy as np

from splicesig.outcome import Survival

R = json.loads((Path(__file__).parents[1] / "reference" / "cox.json").read_text())
OUTCOME = Survival(R["time"], R["event"])
VALUES, COVARIATES = np.array(R["values"], float), np.array(R["covariates"], float)
STRATA = {"plain": None, "stratified": np.array(R["stratum"])}


def simulate(seed, patients=80, features=40, effect=0.8):
    """Values, outcome and covariates, with tied times. The first two features are prognostic."""
    rng = np.random.default_rng(seed)
    values, covariates = rng.normal(size=(features, patients)), rng.normal(size=(patients, 2))
    hazard = np.exp(effect * (values[0] - values[1]) + 0.5 * covariates[:, 0])
    time = (rng.exponential(size=patients) / hazard).round(1)
    return values, Survival(time, rng.random(patients) < 0.7), covariates


def awkward(seed):
    """A tiny cohort of few distinct values, so that ties, constants and separation are common."""
    rng = np.random.default_rng(seed)
    n = rng.integers(1, 14)
    outcome = Survival(rng.integers(0, 5, n), rng.random(n) < rng.random())
    values, covariates = rng.integers(0, 3, (6, n)), rng.integers(0, 2, (n, rng.integers(3)))
    return values.astype(float), outcome, covariates.astype(float), rng.integers(0, rng.integers(1, 4), n)
