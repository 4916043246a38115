"""The three recipes and a published table of pairs in one pooled study, from files to scores and figures."""

import io

import numpy as np
import pandas as pd
import pytest
import yaml

from splicesig.cli.score import score_file
from splicesig.report.drawing import Place, draw_figures
from splicesig.report.registry import registered
from tests.recipes.planted import FEWER_ROUNDS, GENES, NETWORK, PLANTED, cohort
from tests.studies import build, query

ABSENT_ELSEWHERE = "G004"


def write_cohort(folder, name, seed, **entry):
    """The first 16 genes predict as pairs, one at a time, and as the targets of TF00 and TF01."""
    patients = cohort("regulon", seed, name, patients=130)
    genes = pd.DataFrame(patients.matrix.values, GENES.rename("gene"), patients.matrix.samples)
    genes.drop(ABSENT_ELSEWHERE if entry["role"] == "validation" else []).to_csv(folder / f"{name}.tsv", sep="\t")
    clinical = {"id": patients.patient, "time": patients.survival.time, "event": patients.survival.event.astype(int)}
    pd.DataFrame(clinical).to_csv(folder / f"{name}.csv", index=False)
    columns = {"file": f"{name}.csv", "id": "id", "time": "time", "event": "event", "time_unit": "years"}
    return {"expression": f"{name}.tsv", "clinical": columns, **entry}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recipes")
    NETWORK.to_csv(folder / "network.tsv", sep="\t", index=False)
    table = "first\tsecond\tcoefficient\nG000\tG001\t0.283\nG008\tG009\t\N{EN DASH}0.208\n"
    (folder / "table.tsv").write_text(table, encoding="utf-8")
    signatures = {name: {"recipe": name, "filter": {"measured_in": ["west"]}, **FEWER_ROUNDS[name]} for name in PLANTED}
    settings = {
        "endpoint": "overall survival",
        "settle_seconds": 0,
        "resampling": {"permutations": 0, "repeats": 0},
        "cohorts": {
            "north": write_cohort(folder, "north", 0, role="discovery"),
            "south": write_cohort(folder, "south", 1, role="discovery"),
            "west": write_cohort(folder, "west", 2, role="validation", endpoint="relapse"),
        },
        "signatures": signatures | {"published": {"coefficients": "table.tsv", "cutoff": "roc"}},
    }
    (folder / "study.yaml").write_text(yaml.safe_dump(settings, sort_keys=False))
    build(folder, assets={"risk_scores", "meta_analysis", "signature_file"})
    assert query(folder, "FROM failures").to_dict("records") == []
    return folder


def scored(study, name, matrix, capsys, scaling=None):
    score_file(study / f"results/signatures/{name}.json", matrix, scaling, None, None, None, False, None, False)
    return pd.read_csv(io.StringIO(capsys.readouterr().out), sep="\t", float_precision="round_trip")


def test_each_predicts_a_cohort_that_lacks_a_gene_and_has_its_own_endpoint(study):
    pooled = query(study, "FROM meta_analysis_cohorts WHERE metric = 'c_index'").set_index("signature")
    assert (pooled.loc[list(PLANTED), "low"] > 0.5).all()
    assert set(pooled["endpoint"]) == {"relapse"}
    assert not any(ABSENT_ELSEWHERE in file.read_text() for file in study.glob("results/signatures/*.json"))


@pytest.mark.parametrize(("name", "scaling"), [("regulon", "cohort"), ("gene-pairs", None), ("published", None)])
def test_plain_expression_gives_the_stored_scores(study, name, scaling, capsys):
    where = f"signature = '{name}' AND cohort = 'west'"
    stored = query(study, f"SELECT sample, score, risk_group FROM risk_scores WHERE {where} ORDER BY sample")
    pd.testing.assert_frame_equal(scored(study, name, study / "west.tsv", capsys, scaling), stored, check_exact=True)


def test_a_published_table_gives_the_sum_that_it_describes(study, capsys):
    genes = pd.read_csv(study / "west.tsv", sep="\t", index_col=0).T
    expected = 0.283 * (genes["G000"] > genes["G001"]) - 0.208 * (genes["G008"] > genes["G009"])
    np.testing.assert_allclose(scored(study, "published", study / "west.tsv", capsys)["score"], expected)


@pytest.mark.parametrize(
    "distort",
    [
        lambda x, by: 2 ** (x * by),
        lambda x, by: 100 * by * (x - 7),
        lambda x, by: np.exp(6 * (x - 10 * by)),
        lambda x, by: x.rank() ** by,
    ],
    ids=["unlogged", "partly negative", "tiny and huge", "ranks"],
)
def test_pair_scores_survive_an_increasing_distortion_of_each_sample(study, distort, tmp_path, capsys):
    genes = pd.read_csv(study / "west.tsv", sep="\t", index_col=0)
    distort(genes, np.random.default_rng(0).uniform(0.8, 1.5, genes.shape[1])).to_csv(tmp_path / "x.tsv", sep="\t")
    before, after = (scored(study, "gene-pairs", file, capsys) for file in (study / "west.tsv", tmp_path / "x.tsv"))
    assert before["score"].nunique() > 10
    pd.testing.assert_frame_equal(before, after, check_exact=True)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("forest-forward", {"minimal-depth"}),
        ("regulon", {"variable-hunting", "regulator-targets"}),
        ("gene-pairs", {"sample-clustering", "cohort-screen", "cutoff-roc"}),
    ],
)
def test_each_recipe_has_its_own_figures(study, name, expected, monkeypatch):
    own = [spec for spec in registered("signature") if spec.draw.__module__.endswith("figures.recipes")]
    monkeypatch.setattr("splicesig.report.drawing.registered", lambda scope: own)
    drawn = draw_figures("signature", Place(name), lambda table: query(study, f"FROM {table}"))
    assert {figure.path.rpartition("/")[2] for figure, _ in drawn} == expected
