"""The search over stored cohorts that measure different features, in different spellings."""

import json

import numpy as np
import pandas as pd
import pytest

from splicesig.assets.inputs import duplicates
from splicesig.matrix import Matrix
from splicesig.resources.step import Step
from splicesig.resources.storage.matrices import write_matrix
from splicesig.resources.storage.store import Stored


def stored_cohort(folder, name, values, genes):
    expression, splits = (Stored(folder / name / asset) for asset in ("expression", "splits"))
    for each in (expression, splits):
        each.path.mkdir(parents=True)
        (each.path / "result.json").write_text(json.dumps({"asset": each.path.name, "cohort": name, "signature": None}))
    samples = pd.Index([f"{name}{at}" for at in range(values.shape[1])], dtype=object)
    write_matrix(Matrix(values, pd.Index(genes, dtype=object), samples), expression.matrix_file)
    members = pd.DataFrame(dict.fromkeys(["sample", "patient", "expression_sample"], samples))
    members = members.assign(cohort=name, tissue="tumour", subset="external", psi_sample=None)
    members.to_parquet(splits.path / "members.parquet")
    pd.DataFrame({"sample": [], "time_years": []}).to_parquet(splits.path / "secondary.parquet")
    members[["sample"]].to_parquet(splits.path / "described.parquet")
    return [expression, splits]


@pytest.mark.parametrize("most", [20_000, 150])
def test_copies_are_found_whichever_features_two_cohorts_share(tmp_path, monkeypatch, most):
    monkeypatch.setattr(duplicates, "MAX_FEATURES", most)
    rng = np.random.default_rng(0)
    values = rng.standard_normal((3, 600, 60), np.float32)
    values[1, :, 5], values[2, :, 6], values[2, :, 17] = values[0, :, 1], values[0, :, 2], values[1, :, 30]
    upstream = []
    for name, own, spelling in zip("abc", values, ["GENE{}", "gene{}", "GENE{}|7"], strict=True):
        rows = rng.permutation(600)[:450]
        upstream += stored_cohort(tmp_path, name, own[rows], list(map(spelling.format, rows)))
    step = Step("", "", upstream, [], [], tmp_path, str, print, print, ())
    found = duplicates.external_duplicates.compute(step).tables["duplicates"]
    assert found[["sample", "other_sample"]].to_numpy().tolist() == [["a1", "b5"], ["a2", "c6"], ["b30", "c17"]]
    assert found["certain"].all()
