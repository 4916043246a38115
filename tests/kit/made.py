"""Small signatures of every kind with a model of covariates, and new patients for them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from splicesig.discovery.method import STAGES
from splicesig.discovery.pipeline import advance, begin, lock
from splicesig.discovery.recipe import load_recipe
from splicesig.signature.scoring import score_samples
from splicesig.simulation.cohorts import Scenario, simulate
from splicesig.validation.added_value.clinical_models import lock_models
from splicesig.validation.added_value.combined_model import combined_model
from splicesig.validation.scored import ScoredSet

HORIZONS = [1.0, 3.0]
SMALL = {
    "robust-forward": {"screen": {"local_fdr": None}},
    "lasso": {"select": {"repeats": 1}},
    "forest-forward": {"screen": {"trees": 15}, "select": {"repeats": 3}},
    "regulon": {"transform": {"network": "network.tsv"}, "select": {"repeats": 2, "trees": 8}, "screen": {"p": 0.5}},
    "gene-pairs": {"filter": {"outliers": None}, "screen": {"permutations": 50}, "select": {"folds": 3, "rule": "min"}},
    "gene-list": {"select": {"genes": [f"F{at:06}" for at in range(15)]}},
}


def frame_of(matrix):
    return pd.DataFrame(matrix.values.T.astype(float), matrix.samples, matrix.features)


def made(folder, recipe="default", assay="expression", cohorts=1):
    """The signature, its clinical models, and the simulated patients."""
    data = simulate(Scenario(60, active_programmes=2, programmes=3, shared=0.45, covariates=True, assay=assay), 0)
    edges = "".join(
        f"R{at % 6}\t{gene}\t{(-1) ** (at % 4 == 0)}\n" for at, gene in enumerate(data.training.matrix.features)
    )
    (folder / "network.tsv").write_text(f"source\ttarget\tweight\n{edges}")
    training = replace(data.training, cohort=(np.arange(150) % cohorts).astype(str).astype(object)).in_order()
    loaded = load_recipe(recipe, assay, SMALL.get(recipe), folder)
    signature = lock(advance(begin(training), loaded, STAGES, 0, diagnostics=False), loaded, 0, HORIZONS)
    scores = score_samples(signature, training.matrix, trained_here=True)
    clinical, score = training.covariates.set_axis(training.matrix.samples), scores.table["score"].to_numpy()
    scored = [ScoredSet(training.outcome, clinical, subset="train", score=score, risk_withheld=scores.risk_withheld)]
    models = lock_models(scored, ["age", "stage"], HORIZONS, pd.DataFrame())
    return signature.model_copy(update={"combined": combined_model(models, scored)}), models, data


def new_patients(data, count=12):
    """With more and more gaps, so that the last have too few values; and their covariates."""
    x, rng = frame_of(data.held_out.matrix).iloc[:count], np.random.default_rng(1)
    clinical = data.held_out.covariates.iloc[:count].set_axis(x.index)
    return x.mask(rng.random(x.shape) < np.linspace(0, 1, count)[:, None] ** 3), clinical
