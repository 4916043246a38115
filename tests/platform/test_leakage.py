"""From the files on: what held-out patients bring changes nothing that is fitted, whatever the recipe."""

import shutil

import numpy as np
import pandas as pd
import pytest

from splicesig.discovery.recipe import recipe_names
from tests.report.shapes import published
from tests.studies import add_cohort, build, contents, edit_study, query, write_study

GENES = [f"G{number}" for number in range(60)]
CLASSIFY = {"label": "status", "positive": "case"}
QUICK = {
    "robust-forward": {"screen": {"local_fdr": None}},
    "lasso": {"select": {"repeats": 2}},
    "forest-forward": {"screen": {"trees": 30}, "select": {"repeats": 3}},
    "regulon": {"assay": "expression", "transform": {"network": "network.tsv"}, "select": {"repeats": 2, "trees": 20}},
    "gene-pairs": {"assay": "expression", "filter": {"outliers": None}, "select": {"folds": 3, "rule": "min"}},
    "boruta-forest": CLASSIFY | {"select": {"rounds": 12, "trees": 30}, "fit": {"trees": 20}},
    "svfs-ensemble": CLASSIFY | {"assay": "expression", "select": {"repeats": 3}, "fit": {"trees": 20}},
    "gene-list": {"assay": "expression", "select": {"file": "genes.txt"}},
    "known-genes": CLASSIFY | {"assay": "expression", "select": {"file": "genes.txt"}, "fit": {"trees": 20}},
}
FITTED = ("filtered_features", "screen", "signatures", "signature_features")


def rewrite(path, change):
    change(pd.read_csv(path, sep="\t", index_col=0)).to_csv(path, sep="\t")


def run(study):
    build(study, assets={"risk_scores", "signature_file"})
    tables = contents(study)
    files = {path.name: path.read_bytes() for path in (study / "results/signatures").iterdir()}
    assert not tables["failures"]
    return {name: tables[name] for name in FITTED} | files, tables["risk_scores"]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    signatures = {name: {"recipe": name} | QUICK.get(name, {}) for name in recipe_names()}
    study = tmp_path_factory.mktemp("leakage")
    write_study(study, effect=1.5, signatures=signatures, covariates=["age", "stage"], split={"column": "half"})
    for name in ("north", "south"):
        psi = pd.read_csv(study / f"{name}.psi.tsv", sep="\t", index_col=0)
        (6 + 4 * psi).set_axis(pd.Index(GENES, name="gene")).to_csv(study / f"{name}.genes.tsv", sep="\t")
        status = np.where(psi.iloc[0] > psi.iloc[1], "case", "control")
        rewrite(study / f"{name}.clinical.tsv", lambda table, status=status: table.assign(status=status))
        edit_study(study, lambda s, name=name: s["cohorts"][name].update(expression=f"{name}.genes.tsv"))
    network = "".join(f"R{number % 12}\t{gene}\n" for number, gene in enumerate(GENES))
    (study / "network.tsv").write_text(f"source\ttarget\n{network}")
    (study / "genes.txt").write_text("\n".join(GENES[:4]))
    fitted, scores = run(study)
    assert {row[0] for row in scores} == set(signatures)
    return study, fitted, scores


def held_out(study, cohort):
    clinical = pd.read_csv(study / f"{cohort}.clinical.tsv", sep="\t", index_col=0)
    return clinical.index[(clinical["half"] == "test") | (cohort == "south")]


def scrambled(table, rows):
    table.loc[rows] = table.loc[np.random.default_rng(0).permutation(rows)].set_axis(rows)
    return table


def test_held_out_outcomes_and_covariates_change_no_score(original, tmp_path):
    study = shutil.copytree(original[0], tmp_path / "study")
    for cohort in ("north", "south"):
        rows = held_out(study, cohort)
        rewrite(study / f"{cohort}.clinical.tsv", lambda table, rows=rows: scrambled(table, rows))
    assert run(study) == original[1:]


def test_held_out_features_and_new_cohorts_change_no_signature(original, tmp_path):
    study = shutil.copytree(original[0], tmp_path / "study")
    for cohort in ("north", "south"):
        rows = held_out(study, cohort)
        for assay in ("psi", "genes"):
            noise = pd.DataFrame(np.random.default_rng(1).uniform(0.5, 1, (len(GENES), len(rows))), columns=rows)
            noise = noise.mask(noise > 0.99) * (1 if assay == "psi" else 9)
            rewrite(study / f"{cohort}.{assay}.tsv", lambda t, noise=noise: t.assign(**noise.set_axis(t.index)))
    add_cohort(study, "west")
    rewrite(study / "west.clinical.tsv", lambda table: table.assign(status="case"))
    fitted, scores = run(study)
    assert fitted == original[1]
    assert scores != original[2]


@pytest.mark.slow
def test_pooled_cohorts_learn_nothing_from_those_that_judge_them(tmp_path):
    """Cohorts on different genes. East is external, and west is left out in its turn."""

    def results():
        build(tmp_path, assets={"published_ranking", "signature_file"})
        assert query(tmp_path, "FROM failures").empty
        return {
            "signature": (tmp_path / "results/signatures/main.json").read_bytes(),
            "left out": query(tmp_path, "FROM left_out_scores ORDER BY ALL").to_csv(),
            "west": query(tmp_path, "FROM left_out_scores WHERE cohort = 'west' ORDER BY ALL").to_csv(),
            "lists": query(tmp_path, "FROM published_cohorts WHERE basis = 'left out' ORDER BY ALL").to_csv(),
        }

    def reverse_time(cohort):
        rewrite(tmp_path / f"{cohort}.clinical.tsv", lambda table: table.assign(years=12 - table["years"], died=1))

    published(tmp_path)
    rewrite(tmp_path / "west.clinical.tsv", lambda table: table.assign(died=1))
    before, theirs = (
        results(),
        "SELECT published_c_index FROM published_cohorts WHERE cohort = 'west' ORDER BY published",
    )
    c_before = query(tmp_path, theirs).dropna()
    reverse_time("east")
    rewrite(tmp_path / "east.genes.tsv", lambda table: table.iloc[::-1].set_axis(table.index).rename({"GENE60": "NEW"}))
    assert results() == before
    reverse_time("west")
    after = results()
    assert after["west"] == before["west"] and after["left out"] != before["left out"]
    # The lists' scores in west are unchanged too, so with time reversed each C becomes its complement.
    assert len(c_before) == 3
    np.testing.assert_allclose(query(tmp_path, theirs).dropna(), 1 - c_before, atol=1e-3)
