"""Published coefficients give their authors' scores, on whichever scale those fitted them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from splicesig.cli.score import score_file
from splicesig.discovery.frames import as_matrix
from splicesig.signature.imported import as_fitted, read_coefficients
from splicesig.signature.scoring import score_samples
from tests.studies import build, edit_study, query, write_study

WEIGHTS = pd.Series({"GENE1": 0.02, "GENE2": -0.004, "GENE3": 0.3}, name="coefficient").rename_axis("gene")
SCALES = {
    "linear": lambda fpkm: fpkm,
    "log2": lambda fpkm: np.log2(fpkm + 1),
    "z": lambda fpkm: np.log2(fpkm + 1).apply(lambda gene: (gene - gene.mean()) / gene.std()),
}


def study(folder, **settings):
    """One cohort of unlogged values, which are returned with samples in rows."""
    write_study(folder, signatures={"main": {"coefficients": "weights.csv", **settings}})
    WEIGHTS.to_csv(folder / "weights.csv")
    samples = pd.read_csv(folder / "south.clinical.tsv", sep="\t")["sample"]
    values = np.random.default_rng(0).lognormal(3, 1.3, (120, 300)).round(3)
    fpkm = pd.DataFrame(values, samples, [f"GENE{at}" for at in range(300)])
    fpkm.T.to_csv(folder / "fpkm.csv")

    def only_expression(settings):
        south = settings["cohorts"]["south"]
        settings["cohorts"] = {"south": {"role": "validation", "expression": "fpkm.csv", "clinical": south["clinical"]}}

    edit_study(folder, only_expression)
    build(folder, assets={"risk_scores", "signature_file"})
    return fpkm


@pytest.mark.parametrize("fitted_on", SCALES)
def test_the_score_is_the_authors(tmp_path, fitted_on):
    fpkm = study(tmp_path, fitted_on=fitted_on)
    expected = SCALES[fitted_on](fpkm[WEIGHTS.index]) @ WEIGHTS
    assert_allclose(query(tmp_path, "FROM risk_scores ORDER BY sample")["score"], expected, rtol=1e-4, atol=1e-5)
    signature, output = tmp_path / "results/signatures/main.json", tmp_path / "scores.tsv"
    scaling = "cohort" if fitted_on == "z" else "training"
    score_file(signature, tmp_path / "fpkm.csv", scaling, None, None, None, True, output, True)
    assert_allclose(pd.read_csv(output, sep="\t")["score"], expected, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("value", [-1.5, 250.0])
def test_linear_coefficients_refuse_what_is_not_a_logarithm_with_an_offset(tmp_path, value):
    WEIGHTS.to_csv(tmp_path / "weights.csv")
    signature = as_fitted(read_coefficients(tmp_path / "weights.csv", "expression"), "linear")
    scores = score_samples(signature, as_matrix(pd.DataFrame([[3.0, value, 5.0]], columns=WEIGHTS.index)))
    assert scores.refused and "not log2(x + 1)" in scores.note


def test_unlogged_values_need_the_scale_to_be_stated(tmp_path):
    study(tmp_path)
    assert "add `fitted_on: linear`" in query(tmp_path, "FROM failures").message.item()
    assert query(tmp_path, "FROM risk_scores").empty
