"""Expression with the kind of signal that each of forest-forward, regulon and gene-pairs looks for, or with none."""

import numpy as np
import pandas as pd

from splicesig.discovery.recipe import load_recipe
from splicesig.discovery.training import TrainingSet
from splicesig.matrix import Matrix
from splicesig.outcome import Survival

GENES = pd.Index([f"G{at:03}" for at in range(180)] + [f"TF{at:02}" for at in range(20)], dtype=object)
NETWORK = pd.DataFrame({"source": GENES[180:].repeat(8), "target": GENES[:160], "weight": [1, -1] * 80})
PLANTED = {
    "forest-forward": ["G000", "G001", "G002"],
    "regulon": ["TF00", "TF01"],
    "gene-pairs": ["G000>G001", "G002>G003"],
}
FEWER_ROUNDS = {
    "forest-forward": {"screen": {"trees": 60}, "select": {"repeats": 10}},
    "regulon": {"transform": {"network": "network.tsv"}, "select": {"repeats": 10, "trees": 20}},
    "gene-pairs": {},
}


def quick_recipe(name, folder, **stages):
    NETWORK.to_csv(folder / "network.tsv", sep="\t", index=False)
    return load_recipe(name, "expression", FEWER_ROUNDS[name] | stages, folder)


def cohort(recipe, seed, name="north", patients=200, effect=1.0, gaps=0.0, hazard=1.0):
    """A regulator acts through its targets, half of them repressed: its own expression is noise."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((len(GENES), patients))
    if recipe == "regulon":
        activity = rng.standard_normal((20, patients))
        x[:160] += 0.7 * NETWORK["weight"].to_numpy()[:, None] * activity.repeat(8, axis=0)
        risk = 0.9 * (activity[0] - activity[1])
    elif recipe == "gene-pairs":
        risk = 1.6 * (1.0 * (x[0] > x[1]) - (x[2] > x[3]))
    else:
        risk = 0.8 * (x[0] - x[1] + x[2])
    failure, loss = rng.exponential(4 / hazard * np.exp(-effect * risk)), rng.uniform(1, 12, patients)
    x[rng.random(x.shape) < gaps] = np.nan
    samples = pd.Index([f"{name}-{at:03}" for at in range(patients)], dtype=object)
    return TrainingSet(
        Survival(np.minimum(failure, loss), failure <= loss),
        pd.DataFrame(index=range(patients)),
        matrix=Matrix((8 + x).round(4).astype(np.float32), GENES, samples),
        assay="expression",
        cohort=np.full(patients, name, object),
        patient=samples.to_numpy(),
    )
