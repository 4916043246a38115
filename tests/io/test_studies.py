"""What only a whole study shows about its inputs."""

import json

import pandas as pd

from tests.io.files import write
from tests.studies import EVENTS, build, edit_study, query, write_study

SCORED = "SELECT count(score) AS n FROM risk_scores WHERE cohort = 'south'"


def rewrite(path, change):
    change(pd.read_csv(path, sep="\t", index_col=0)).to_csv(path, sep="\t")


def test_spliceseq_names_meet_suppas_only_through_a_feature_map(tmp_path):
    write_study(tmp_path, signatures={"main": {"coefficients": "table.tsv", "cutoff": 0.5}})
    write(tmp_path / "table.tsv", f"feature\tcoefficient\n{EVENTS[0]}\t1\n")
    names = {event: f"GENE{number}|{number}|ES" for number, event in enumerate(EVENTS)}
    rewrite(tmp_path / "south.psi.tsv", lambda psi: psi.rename(index=names))
    build(tmp_path, assets={"risk_scores", "signature_file"})
    (failure,) = query(tmp_path, "SELECT cohort, message FROM failures").itertuples()
    assert failure.cohort == "south" and "no coordinates" in failure.message

    write(tmp_path / "map.tsv", "".join(f"{theirs}\t{ours}\n" for ours, theirs in names.items()))
    edit_study(tmp_path, lambda study: study["cohorts"]["south"].update(feature_map="map.tsv"))
    build(tmp_path, assets={"risk_scores", "signature_file"})
    assert query(tmp_path, SCORED)["n"][0] == 120


def test_odd_names_survive_and_a_missing_covariate_does_not_stop_scoring(tmp_path):
    write_study(tmp_path, covariates=["age"], signatures={"main": {"recipe": "top"}})
    features = {EVENTS[0]: "007", EVENTS[1]: '=a\'; "b" <i>$x$'}
    samples = {"south-000": "0012", "south-001": "1e5", "south-002": 'O\'Neil, "2"'}
    for cohort in ("north", "south"):
        rewrite(tmp_path / f"{cohort}.psi.tsv", lambda psi: psi.rename(index=features, columns=samples))
    rewrite(tmp_path / "south.clinical.tsv", lambda rows: rows.rename(index=samples).assign(age=[None, *range(119)]))
    build(tmp_path, assets={"risk_scores", "signature_file"})
    assert set(features.values()) <= set(query(tmp_path, "FROM signature_features")["feature"])
    locked = json.loads((tmp_path / "results/signatures/main.json").read_text())
    assert set(features.values()) <= {term["feature"] for term in locked["model"]["terms"]}
    assert set(samples.values()) <= set(query(tmp_path, "FROM risk_scores")["sample"])
    assert query(tmp_path, SCORED)["n"][0] == 120
