"""No setting of validation, reporting or biology changes what a signature file holds of its model."""

import json

import numpy as np
import pandas as pd
import pytest

from splicesig.study.analyses import Biology, Validation
from splicesig.study.validation import Markers, Resampling
from tests.studies import PLANTED, build, edit_study, query, write_cohort, write_study

SIGNATURES = {"main": {}, "paper": {"recipe": "top"}}
MODEL = ("transform", "model", "cutoff", "quartiles", "training")
SETTINGS = {
    ("markers", "clinical"): ["age", "sex", "grade"],
    ("markers", "expression"): ["GENE1"],
    ("markers", "copy_number"): ["GENE1"],
    ("markers", "proliferation"): "genes.txt",
    ("markers", "gene_sets"): "sets.gmt",
    ("markers", "published"): "coad-as-pfs",
    ("validation", "subgroups"): [{"age": 65}, "sex"],
    ("validation", "landmarks"): [1],
    ("validation", "neighbour_roc"): [2],
    ("validation", "case_mix"): True,
    ("validation", "restricted_mean"): 3,
    ("resampling", "repeats"): 1,
    ("resampling", "permutations"): 19,
    ("resampling", "leave_one_cohort_out"): False,
    ("biology", "switches"): True,
    ("biology", "factor_network"): "genes.txt",
    ("biology", "over_representation"): "sets.gmt",
    ("biology", "gsea"): "sets.gmt",
    ("biology", "interactions"): "network.tsv",
    ("biology", "cancer_genes"): "genes.txt",
    ("horizons",): [1, 2],
    ("description",): "Made up.",
    ("endpoint",): "relapse",
    ("covariates",): ["stage", "only_in_south"],
    ("signatures", "classifier"): {
        "label": "grade",
        "positive": "high",
        "recipe": "known-genes",
        "select": {"genes": PLANTED},
    },
    ("cohorts", "north", "secondary_endpoints"): {"late": {"time": "late", "time_unit": "years", "event": "died"}},
    ("cohorts", "south", "keep"): {"stage": ["I", "II"]},
    ("cohorts", "west"): None,
}


def study_with(folder, chosen):
    """The columns that these settings name have gaps, which is where a setting could move or drop a patient."""
    write_study(folder, covariates=["stage"], split={"test": 0.3}, signatures=SIGNATURES)
    rng = np.random.default_rng(0)
    for cohort in ("north", "south"):
        rows = pd.read_csv(folder / f"{cohort}.clinical.tsv", sep="\t", index_col=0)
        more = {"sex": rng.choice([*"FM"], 120), "grade": rng.choice(["low", "high"], 120), "late": rows["years"] + 1}
        rows = rows.assign(**more, **{f"only_in_{cohort}": rng.random(120)})
        gappy = ["age", "stage", *more]
        rows[gappy] = rows[gappy].mask(rng.random((120, len(gappy))) < 0.15)
        rows.to_csv(folder / f"{cohort}.clinical.tsv", sep="\t")
        genes = pd.DataFrame(rng.normal(8, 1, (60, 120)), [f"GENE{at}" for at in range(1, 61)], rows.index)
        genes.to_csv(folder / f"{cohort}.genes.tsv", sep="\t")
    (folder / "genes.txt").write_text("GENE1\nGENE2\nGENE3\n")
    (folder / "sets.gmt").write_text("set\t\tGENE1\tGENE2\tGENE3\n")
    (folder / "network.tsv").write_text("source\ttarget\nGENE1\tGENE2\n")

    def apply(study):
        for name, cohort in study["cohorts"].items():
            cohort.update(expression=f"{name}.genes.tsv", expression_scale="log")
        for *path, key in chosen:
            block = study
            for part in path:
                block = block.setdefault(part, {})
            block[key] = write_cohort(folder, key, seed=7) if key == "west" else SETTINGS[*path, key]

    edit_study(folder, apply)
    build(folder, assets={"signature_file"})
    assert list(query(folder, "FROM failures").message) == []
    files = (json.loads((folder / f"results/signatures/{name}.json").read_text()) for name in SIGNATURES)
    return [{key: each.get(key) for key in MODEL} for each in files]


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    models = study_with(tmp_path_factory.mktemp("plain"), [])
    assert all(each["model"]["terms"] for each in models)
    return models


def test_every_such_setting_is_tried():
    blocks = {"markers": Markers, "validation": Validation, "resampling": Resampling, "biology": Biology}
    assert {(name, key) for name, block in blocks.items() for key in block.model_fields} <= set(SETTINGS)


@pytest.mark.parametrize(("seed", "share"), [(0, 1), (1, 0.5), (2, 0.5), (3, 0.2), (4, 0.2)])
def test_any_choice_of_them_leaves_the_models_as_they_were(tmp_path, plain, seed, share):
    rng = np.random.default_rng(seed)
    assert study_with(tmp_path, [key for key in SETTINGS if rng.random() < share]) == plain
