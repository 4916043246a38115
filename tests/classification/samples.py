"""Simulated samples of two classes."""

import numpy as np
import pandas as pd

from splicesig.discovery.recipe import load_recipe
from splicesig.discovery.training import TrainingSet
from splicesig.matrix import Matrix
from splicesig.outcome import Labels

PLANTED = ["G000", "G001", "G002"]
QUICK = {
    "boruta-forest": {"trees": 15, "rounds": 12, "alpha": 0.1, "folds": 2},
    "svfs-ensemble": {"repeats": 3, "folds": 3, "max_features": 10},
    "known-genes": {"genes": PLANTED},
}


def quick(name, assay="expression", **select):
    return load_recipe(name, assay, {"select": QUICK[name] | select, "fit": {"trees": 10}})


def simulate(seed, patients=60, genes=60, effect=2.0, replicates=1, share=0.3):
    """A patient's replicates are near copies with one label: the worst case for a leak between folds."""
    rng = np.random.default_rng(seed)
    positive = rng.permutation(patients) < share * patients
    values = rng.normal(size=(genes, patients))
    values[: len(PLANTED)] += effect * positive
    values[-2:] = [[-8], [8]] + 0.1 * values[-2:]  # as in a genome, silent and abundant genes set the range
    patient = np.repeat(np.arange(patients), replicates)
    values = 8 + values[:, patient] + rng.normal(scale=0.05, size=(genes, len(patient)))
    features = pd.Index([f"G{at:03}" for at in range(genes)], dtype=object)
    samples = pd.Index([f"S{at:03}" for at in range(len(patient))], dtype=object)
    return TrainingSet(
        Labels(positive[patient]),
        pd.DataFrame(index=samples),
        matrix=Matrix(values.astype(np.float32), features, samples),
        assay="expression",
        cohort=np.full(len(patient), "simulated"),
        patient=patient.astype(str),
    )
