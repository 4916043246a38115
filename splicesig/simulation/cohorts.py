"""Simulated patients whose true risk is known, for tests and for comparing recipes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from splicesig.discovery.training import TrainingSet
from splicesig.matrix import Matrix
from splicesig.outcome import Survival
from splicesig.settings import Assay


@dataclass(frozen=True)
class Scenario:
    """Features follow a few latent programmes, as co-regulated events do, plus noise of their own."""

    features: int = 2_000
    planted: int = 0
    """Features that act on the hazard themselves."""
    active_programmes: int = 0
    """Programmes that act on the hazard, which spreads the signal over all their features."""
    effect: float = 1.0
    """The log hazard ratio per SD of the true score, where there is one."""
    programmes: int = 20
    shared: float = 0.3
    """The mean share of a feature's variance that comes from its programme."""
    complements: float = 0.0
    """The share of events that are 1 minus another."""
    shift: float = 0.0
    """The size, in SD, of each feature's offset and added noise in the held-out cohort."""
    missing: float = 0.0
    """The share of features that lack a twentieth of their values."""
    covariates: bool = False
    """Whether age and stage act on the hazard too."""
    censoring: float = 1.0
    """The rate of censoring against that of events; at 1 about half of patients have an event."""
    assay: Assay = "psi"


SCENARIOS = {
    "no signal": Scenario(),
    "sparse": Scenario(planted=4),
    "diffuse": Scenario(active_programmes=5, effect=0.8),
    "correlated": Scenario(planted=2, active_programmes=2, shared=0.5, complements=0.4, missing=0.2),
    "shift": Scenario(planted=2, active_programmes=2, shift=0.5, assay="expression"),
}


@dataclass(frozen=True, eq=False)
class Simulated:
    training: TrainingSet
    held_out: TrainingSet
    planted: list[str]
    true_score: np.ndarray
    """Of the held-out patients, without the covariates."""


def simulate(scenario: Scenario, seed: int, patients: int = 150, held_out: int = 300) -> Simulated:
    rng, count = np.random.default_rng(seed), patients + held_out
    drawn = scenario.features - int(scenario.features * min(scenario.complements, 0.5))
    programmes = rng.standard_normal((scenario.programmes, count))
    sizes = 1 / np.sqrt(np.arange(1, scenario.programmes + 1))
    follows = rng.choice(scenario.programmes, drawn, p=sizes / sizes.sum())
    shared = rng.uniform(0, min(2 * scenario.shared, 0.98), (drawn, 1))
    latent = np.sqrt(shared) * rng.choice([-1, 1], (drawn, 1)) * programmes[follows]
    latent += np.sqrt(1 - shared) * rng.standard_normal((drawn, count))

    planted = np.sort(rng.choice(drawn, scenario.planted, replace=False))
    active = rng.choice(scenario.programmes, scenario.active_programmes, replace=False)
    causes = np.vstack([latent[planted], programmes[active]])
    score = rng.choice([-1, 1], len(causes)) @ causes * scenario.effect / np.sqrt(max(len(causes), 1))
    clinical, log_hazard = pd.DataFrame(index=range(count)), score
    if scenario.covariates:
        age, stage = rng.normal(65, 10, count).round(), rng.integers(0, 4, count)
        clinical = pd.DataFrame({"age": age, "stage": np.array(["I", "II", "III", "IV"], object)[stage]})
        log_hazard = score + 0.03 * (age - 65) + 0.4 * (stage - 1.5)
    failure, exit_time = (
        rng.exponential(5 * np.exp(-log_hazard)),
        rng.exponential(5 / scenario.censoring, count),
    )
    outcome = Survival(np.minimum(failure, exit_time), failure <= exit_time)

    offset, noise = rng.standard_normal((drawn, 1)), rng.standard_normal((drawn, held_out))
    latent[:, patients:] += scenario.shift * (offset + noise)
    centre, spread = rng.standard_normal((drawn, 1)), rng.uniform(0.3, 1.2, (drawn, 1))
    # A planted feature must pass every recipe's filter, or the comparison is one of filters.
    centre[planted], spread[planted] = 0.0, 0.8
    values = 8 + centre + spread * latent if scenario.assay == "expression" else expit(centre + spread * latent)
    gappy = rng.random(drawn) < scenario.missing
    gappy[planted] = False
    values[gappy[:, None] & (rng.random(values.shape) < 0.05)] = np.nan
    values = np.vstack([values, 1 - values[: scenario.features - drawn]]).astype(np.float32)

    features = pd.Index([f"F{at:06}" for at in range(scenario.features)], dtype=object)
    samples = pd.Index([f"P{at:05}" for at in range(count)], dtype=object)
    trains = np.arange(count) < patients
    cohort = np.where(trains, "training", "held-out").astype(object)
    matrix = Matrix(values, features, samples)
    everyone = TrainingSet(
        outcome, clinical, matrix=matrix, assay=scenario.assay, cohort=cohort, patient=samples.to_numpy()
    )
    return Simulated(everyone.take(trains), everyone.take(~trains), features[planted].tolist(), score[~trains])
