"""`score` gives a study's own scores from any part of its matrix, or says why it cannot."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
import yaml
from numpy.testing import assert_allclose

from splicesig.cli.score import score_file
from splicesig.errors import InputError
from tests.studies import build, query

SAMPLES = [f"P{number:03}T" for number in range(120)]
GENES = [f"ENSG{number:011}.4" for number in range(300)]


def trained(folder, unlogged):
    """A three-gene signature. Its genes stay under 30, so that by themselves they look like logarithms."""
    rng = np.random.default_rng(0)
    latent = rng.standard_normal((300, 120))
    levels = np.r_[[3.0] * 3, rng.uniform(2, 10, 297)][:, None]
    matrix = pd.DataFrame(unlogged(2 ** (levels + 0.4 * latent)), GENES, SAMPLES)
    matrix.to_csv(folder / "all.csv")
    years = rng.exponential(3 / np.exp(latent[:3].sum(axis=0))).clip(0.01, 12)
    pd.DataFrame({"id": SAMPLES, "years": years, "died": (years < 12) * 1}).to_csv(folder / "c.csv", index=False)
    clinical = {"file": "c.csv", "id": "id", "time": "years", "time_unit": "years", "event": "died"}
    (folder / "genes.csv").write_text("gene,coef\n" + "".join(f"{gene[:-2]},0.5\n" for gene in GENES[:3]))
    top = {"recipe": "top", "select": {"features": 3}}
    study = {
        "cohorts": {"c": {"role": "discovery", "expression": "all.csv", "clinical": clinical}},
        "signatures": {"main": top, "published": {"coefficients": "genes.csv", "fitted_on": "log2"}},
    }
    (folder / "study.yaml").write_text(yaml.safe_dump(study))
    build(folder, assets=["risk_scores", "signature_file"])
    return folder, matrix


@pytest.fixture(scope="module")
def tpm(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("tpm"), lambda values: values.round(3))


def score(study, table, folder, name="main", scaling="training", scale=None):
    table.to_csv(folder / "new.csv")
    signature = study / f"results/signatures/{name}.json"
    score_file(signature, folder / "new.csv", scaling, scale, None, None, True, folder / "out.tsv", True)
    return pd.read_csv(folder / "out.tsv", sep="\t", index_col=0)["score"]


def stored(study, name="main"):
    return query(study, f"SELECT score FROM risk_scores WHERE signature = '{name}' ORDER BY sample")["score"]


@pytest.mark.parametrize("logged", [False, True])
def test_a_panel_on_the_recorded_scale_is_scored_in_a_study_too(tpm, tmp_path, logged):
    study, matrix = tpm
    panel = np.log2(matrix[:3] + 1) if logged else matrix[:3]
    panel.to_csv(tmp_path / "panel.csv")
    shutil.copy(study / "results/signatures/main.json", tmp_path)
    cohort = yaml.safe_load((study / "study.yaml").read_text())["cohorts"]["c"]
    cohort |= {"role": "validation", "expression": "panel.csv", "scaling": "training"}
    cohort["clinical"]["file"] = str(study / "c.csv")
    settings = {"cohorts": {"panel": cohort}, "signatures": {"main": {"file": "main.json"}}}
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(settings))
    build(tmp_path, assets=["risk_scores", "signature_file"])
    assert_allclose(stored(tmp_path), stored(study), atol=1e-4)


@pytest.mark.parametrize("name", ["main", "published"])
def test_a_signatures_own_genes_score_as_the_whole_matrix_does(tpm, tmp_path, name):
    study, matrix = tpm
    assert json.loads((study / f"results/signatures/{name}.json").read_text())["expression_scale"] == "linear"
    assert matrix[:3].max(axis=None) < 30
    other_version = matrix[:3].rename(index=lambda gene: gene.replace(".4", ".11"))
    for table in (matrix, matrix[:3], matrix[:3].T, other_version.T):
        assert_allclose(score(study, table, tmp_path, name), stored(study, name), atol=1e-5)
    assert_allclose(score(study, matrix.iloc[:3, :1], tmp_path, name), stored(study, name)[:1], atol=1e-5)


def test_values_on_another_scale_are_refused_until_it_is_stated(tpm, tmp_path):
    study, matrix = tpm
    logged = np.log2(matrix[:3] + 1)
    for table in (matrix[:3] / 20, matrix[:3] * 40):
        with pytest.raises(InputError, match=r"far outside the training range.*expression_scale"):
            score(study, table, tmp_path)
    assert_allclose(score(study, logged, tmp_path, scale="log"), stored(study), atol=1e-5)


def test_logarithms_of_the_same_genes_are_never_logged_again_in_silence(tpm, tmp_path):
    study, matrix = tpm
    with pytest.raises(InputError, match="look like their logarithms"):
        score(study, np.log2(matrix[:3] + 1), tmp_path)


def test_one_sample_far_out_of_range_gets_no_score(tpm, tmp_path, capsys):
    study, matrix = tpm
    scores = score(study, matrix.assign(P007T=matrix["P007T"] * 100), tmp_path)
    assert scores.index[scores.isna()].tolist() == ["P007T"]
    assert "No score for P007T" in capsys.readouterr().err


def test_a_few_genes_counts_give_no_depth(tmp_path):
    study, matrix = trained(tmp_path, lambda values: (values * np.linspace(20, 80, 120)).round())
    assert_allclose(score(study, matrix * 3, tmp_path), stored(study), atol=1e-4)
    with pytest.raises(InputError, match="counts of all genes"):
        score(study, matrix[:30], tmp_path)


@pytest.mark.parametrize("told_by", ["letter", "word", "column"])
def test_normal_tissue_has_no_part_in_a_cohorts_scale(tpm, tmp_path, told_by):
    study, matrix = tpm
    names = {"letter": "P{:03}N", "word": "adjacent_normal.{}", "column": "Q{}"}[told_by]
    normal = (matrix.iloc[:, :40] / 8).set_axis(map(names.format, range(40)), axis=1)
    table = matrix.join(normal).T
    if told_by == "column":
        table.insert(0, "Sample type", ["Primary Tumor"] * 120 + ["Solid Tissue Normal"] * 40)
    pd.testing.assert_series_equal(*(score(study, each, tmp_path, scaling="cohort") for each in (table, matrix)))


def test_another_base_of_the_logarithm_and_logged_counts_of_a_few_genes_are_refused(tmp_path):
    rng = np.random.default_rng(0)
    terms = [{"feature": gene, "coefficient": 0.2, "center": 6, "scale": 1, "mean": 6} for gene in GENES[:12]]
    content = {"format": "splicesig-signature", "version": 1, "recipe": "top", "assay": "expression"}
    (tmp_path / "results/signatures").mkdir(parents=True)
    (tmp_path / "results/signatures/main.json").write_text(
        json.dumps(content | {"model": {"kind": "linear", "terms": terms}})
    )
    table = pd.DataFrame(rng.normal(6, 1, (12, 120)), GENES[:12], SAMPLES)
    assert score(tmp_path, table + np.resize([1.5, -1.5], (12, 1)), tmp_path).notna().all()
    with pytest.raises(InputError, match="far outside"):
        score(tmp_path, table * np.log(2), tmp_path)
    with pytest.raises(InputError, match="counts of all genes"):
        score(tmp_path, np.log2(np.rint(2**table) + 1).round(4), tmp_path)
