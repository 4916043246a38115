"""The published signatures and markers that a study can name without a file."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from splicesig.io.annotation.gene_lists import read_list
from splicesig.study.ready import FILES, READY, series_named
from splicesig.study.signature import SignatureSpec
from splicesig.study.validation import Markers
from tests.studies import build, edit_study, query, write_study

PAPERS = Path(__file__).resolve().parents[3] / "shared" / "papers"
PAIRS, REGULATORS = (pd.read_csv(FILES / f"{name}.tsv", sep="\t") for name in ("chen2018", "liu2017"))
EVENTS = read_list(FILES / "coad-as-pfs.tsv").signs


@pytest.mark.skipif(not PAPERS.is_dir(), reason="needs the papers")
def test_the_coefficients_are_those_of_the_papers():
    liu, chen = (next(PAPERS.glob(f"{number}_*")).read_text("utf-8") for number in ("002", "004"))
    rows = re.findall(r"(?m)^(\w+) .*_at\t(\w+) .*_at\t(\S+)$", chen.replace("\N{EN DASH}", "-"))
    assert [[a, b, float(value)] for a, b, value in rows] == PAIRS.to_numpy().tolist()
    rows = re.findall(r"(?m)^(\w+)\t\d+\t(-?\d\.\d+)\t", liu)
    assert [[gene, float(value)] for gene, value in rows] == REGULATORS.to_numpy().tolist()


@pytest.mark.parametrize(
    ("kind", "given", "message"),
    [
        (SignatureSpec, {"published": "chen"}, "known ones are: chen2018, coad-as-pfs, liu2017"),
        (SignatureSpec, {"published": ["chen2018"]}, "not a known id"),
        (SignatureSpec, {"published": "chen2018", "genes": "own.txt"}, "so remove genes"),
        (SignatureSpec, {"published": "chen2018", "recipe": "top"}, "so remove recipe"),
        (SignatureSpec, {"published": "liu2017"}, "needs `network: FILE`"),
        (SignatureSpec, {"recipe": "regulon", "network": "own.tsv"}, "goes under transform"),
        (Markers, {"published": "chen2018"}, "known ones are: coad-as-pfs"),
    ],
)
def test_a_wrong_entry_names_its_cause(kind, given, message):
    with pytest.raises(ValidationError, match=message):
        kind.model_validate(given)


def test_the_markers_join_the_users_own():
    markers = Markers.model_validate({"published": "coad-as-pfs", "expression": ["MKI67", "TP53"]})
    assert (len(markers.expression), len(markers.copy_number), markers.expression[0]) == (20, 18, "MKI67")


def test_a_training_series_is_known_by_accession_or_name():
    assert READY["coad-as-pfs"].series_of("TCGA_A6_2670_01A") == "TCGA-COAD"
    assert READY["coad-as-pfs"].series_of("TCGA-AG-3574") is None  # A rectal cancer.
    assert [READY["liu2017"].series_of(name) for name in ("GSM971957.CEL", "GSM437093")] == ["GSE39582", None]
    assert series_named(["gse38832_series_matrix.txt", "GSE143330", "tcga_coad"]) == ["GSE38832", "TCGA-COAD"]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """`south` has the accessions of GSE14333, which trained chen2018 alone. TP73 has no target."""
    entries = {"pairs": {"published": "chen2018"}, "events": {"published": "coad-as-pfs"}}
    entries["regulators"] = {"published": "liu2017", "network": "network.tsv"}
    folder, rng = write_study(tmp_path_factory.mktemp("ready"), signatures=entries), np.random.default_rng(0)
    genes = sorted({*PAIRS["first"], *PAIRS["second"]})
    edges = [
        (name, genes[2 * at + side], 1 - 2 * side) for at, name in enumerate(REGULATORS["gene"]) for side in (0, 1)
    ]
    pd.DataFrame(edges[:-2], columns=["source", "target", "weight"]).to_csv(
        folder / "network.tsv", sep="\t", index=False
    )
    for name in ("north", "south"):
        clinical = pd.read_csv(folder / f"{name}.clinical.tsv", sep="\t")
        if name == "south":
            clinical["sample"] = [f"GSM{358341 + at}" for at in clinical.index]
        clinical.to_csv(folder / f"{name}.clinical.tsv", sep="\t", index=False)
        # Another annotation's spelling of the same events.
        events = [re.sub(r"^\w+;(..):", r"GENE;\1:chr", event) for event in EVENTS]
        for assay, rows, values in (
            ("psi", events, rng.random((5, 120))),
            ("genes", genes, rng.normal(8, 1, (24, 120))),
        ):
            table = pd.DataFrame(values.round(4), pd.Index(rows, name="feature"), clinical["sample"].tolist())
            table.to_csv(folder / f"{name}.{assay}.tsv", sep="\t")
    edit_study(folder, lambda s: [own.update(expression=f"{name}.genes.tsv") for name, own in s["cohorts"].items()])
    build(folder, assets=["verdicts", "signature_file"])
    assert query(folder, "FROM failures").empty
    return folder


def test_each_score_is_the_papers_formula(study):
    psi, genes = (pd.read_csv(study / f"north.{assay}.tsv", sep="\t", index_col=0).T for assay in ("psi", "genes"))
    edges, centred = pd.read_csv(study / "network.tsv", sep="\t"), genes - genes.median()
    weights = REGULATORS.set_index("gene")["coefficient"]
    signs = np.where(psi.columns.str.contains(":chr10:|:chr3:"), -1, 1)  # BMPR1A and ARPC4.
    expected = {
        "pairs": sum(b * (genes[first] > genes[second]) for first, second, b in PAIRS.to_numpy()),
        "events": ((psi - psi.mean()) / psi.std()) @ signs / 5,
        "regulators": sum(weights[name] * sign * centred[target] for name, target, sign in edges.to_numpy()),
    }
    scores = query(study, "FROM risk_scores WHERE cohort = 'north'").pivot(index="sample", columns="signature")
    for name, own in expected.items():
        np.testing.assert_allclose(scores["score"][name], own, atol=1e-4)
    assert ((scores["risk_group"]["pairs"] == "high") == (expected["pairs"] > 1.168)).all()
    assert "leaves out TP73" in json.loads((study / "results/signatures/regulators.json").read_text())["note"]


def test_a_cohort_that_trained_it_is_not_external(study):
    found = query(
        study, "SELECT DISTINCT signature, cohort FROM validation_metrics WHERE apparent AND metric = 'c_index'"
    )
    assert found.to_numpy().tolist() == [["pairs", "south"]]
    summary = query(study, "FROM verdicts WHERE signature = 'pairs'")["summary"].item()
    assert "south" not in summary and "by name and accession only" in summary


def test_the_methods_cite_the_paper(study):
    methods = query(study, "FROM signatures").set_index("signature")["methods"]
    assert "Chen et al. (2018)" in methods["pairs"] and "Liu et al. (2017)" in methods["regulators"]
    assert "10.1038/s41598-026-35903-w" in methods["events"]
