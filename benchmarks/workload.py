"""A simulated cohort of the size that the speed targets are set at."""

import numpy as np
import pandas as pd
from scipy.special import expit

from splicesig.discovery.training import TrainingSet
from splicesig.matrix import Matrix
from splicesig.outcome import Survival

PATIENTS, EVENTS, FEATURES = 133, 38, 15_769
PLANTED = 4


def workload(patients: int = PATIENTS, features: int = FEATURES) -> TrainingSet:
    """Three covariate columns, times in whole days, and skewed PSI that passes the papers' filter."""
    rng = np.random.default_rng(0)
    latent = rng.standard_normal((features, patients), np.float32)
    age, sex, late = rng.normal(65, 10, patients).round(), rng.integers(0, 2, patients), rng.integers(0, 2, patients)
    failure = rng.exponential(5, patients) / np.exp(0.5 * latent[:PLANTED].sum(axis=0) + 0.03 * (age - 65) + 0.7 * late)
    # Follow-up is stretched until the paper's share of patients has an event.
    follow_up = rng.uniform(0.2, 1, patients)
    follow_up *= np.quantile(failure / follow_up, EVENTS / PATIENTS)
    outcome = Survival(np.ceil(np.minimum(failure, follow_up) * 365.25) / 365.25, failure <= follow_up)
    latent += rng.uniform(-1, 1, (features, 1)).astype(np.float32)
    names = pd.Index([f"F{at:06}" for at in range(features)], dtype=object)
    samples = pd.Index([f"P{at:05}" for at in range(patients)], dtype=object)
    covariates = pd.DataFrame({"age": age, "sex": sex, "late_stage": late})
    cohort = np.full(patients, "simulated", object)
    return TrainingSet(
        outcome,
        covariates,
        matrix=Matrix(expit(latent), names, samples),
        assay="psi",
        cohort=cohort,
        patient=samples.to_numpy(),
    )
