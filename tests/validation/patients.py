"""The simulated patients that R was run on, and R's answers."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from splicesig.outcome import Survival
from splicesig.signature.file import Baseline, Linear, Signature, Term
from splicesig.validation.scored import ScoredSet

REFERENCE = Path(__file__).parents[1] / "reference"
R = json.loads((REFERENCE / "validation.json").read_text())
PATIENTS = pd.read_csv(REFERENCE / "validation_patients.tsv", sep="\t").rename(index="P{:03}".format)
OUTCOME = Survival(PATIENTS.time_years.to_numpy(), PATIENTS.event.to_numpy())
SCORE = PATIENTS.score.to_numpy()
COMPETING = Survival(OUTCOME.time, OUTCOME.event, PATIENTS.competing.to_numpy(bool))
SCORED = ScoredSet(
    OUTCOME,
    PATIENTS[["age", "stage", "marker"]].astype({"age": float}),
    subset="external",
    score=SCORE,
    high=SCORE > 0,
    coverage=1.0,
)
SIGNATURE = Signature(
    recipe="imported",
    assay="psi",
    model=Linear(terms=[Term(feature="event", coefficient=1.0)]),
    cutoff=0.0,
    quartiles=(-0.6, 0.0, 0.7),
    baseline=[Baseline(horizon_years=years, cumulative_hazard=0.15 * years) for years in (1, 3, 5)],
)


def simulate(seed, patients=200, effect=0.7, **fields):
    """Patients whose hazard follows SIGNATURE exactly when `effect` is 1."""
    rng = np.random.default_rng(seed)
    score, age = rng.normal(size=(2, patients))
    hazard = 0.15 * np.exp(effect * score + fields.pop("age_effect", 0) * age)
    to_event, to_censoring = rng.exponential(1 / hazard), rng.uniform(0, 12, patients)
    clinical = pd.DataFrame(
        {"age": 65 + 10 * age, "stage": rng.choice(["I", "II", "III"], patients).astype(object)},
        index=[f"S{seed}-{number:04}" for number in range(patients)],
    )
    outcome = Survival(np.minimum(to_event, to_censoring), to_event < to_censoring)
    return ScoredSet(
        outcome, clinical, subset=fields.pop("subset", "external"), score=score, high=score > 0, coverage=1.0, **fields
    )
