"""From the study file to tables, figures and GraphML."""

import shutil

import networkx as nx
import pandas as pd
import pytest
from scipy.stats import spearmanr

from splicesig.errors import InputError
from splicesig.report.drawing import Place, draw_figures
from splicesig.simulation.demo import write_demo
from splicesig.study.load import load_study
from tests.studies import build, edit_study, query, write_study

pytestmark = pytest.mark.slow

ANALYSES = {"splicing_switches", "factor_network", "over_representation", "gsea", "interaction_network"}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("biology") / "demo"
    planted = write_demo(folder, genes=80)

    def shrink(study):
        del study["cohorts"]["west"], study["signatures"]["main"]
        study["settle_seconds"] = 0

    edit_study(folder, shrink)
    build(folder, assets=ANALYSES)
    assert query(folder, "FROM failures").empty
    return folder, planted


def test_what_the_demo_plants_is_recovered(demo):
    folder, planted = demo
    gtf = pd.read_csv(folder / "annotation.gtf", sep="\t", header=None)[8].drop_duplicates()
    isoforms = gtf.str.extract(r'gene_name "(\w+)"')[0].value_counts()
    switches = query(folder, "FROM splicing_switches")
    # Only a switch has two events in two isoforms.
    assert len(switches) == 2 and (isoforms[switches["gene"]] == 2).all()

    links = query(folder, "FROM factor_links WHERE abs(correlation) > 0.4")
    driven = {(f"FACTOR{at + 1}", planted[at]) for at in range(3)}
    assert set() < set(zip(links["factor"], links["feature"], strict=True)) <= driven
    assert set(nx.read_graphml(folder / "results/networks/factors-north.graphml").edges) & driven

    best = "SELECT {0}, arg_min(gene_set, p_value) FROM {1} WHERE fdr < 0.05 GROUP BY ALL ORDER BY ALL"
    assert query(folder, best.format("signature", "over_representation")).to_numpy().tolist() == [
        ["genes", "PLANTED_EXPRESSION"],
        ["paper", "PLANTED_SPLICING"],
    ]
    highest = query(folder, "SELECT cohort, arg_max(gene_set, nes) AS name, min(fdr) AS fdr FROM gsea GROUP BY ALL")
    assert list(highest["name"]) == ["PLANTED_EXPRESSION"] * 2 and (highest["fdr"] < 0.05).all()
    assert nx.read_graphml(folder / "results/networks/interactions.graphml").number_of_edges() > 0


def test_the_test_split_stays_out_of_switches_and_the_factor_network(demo):
    summaries = query(demo[0], "FROM biology WHERE cohort = 'north'").set_index("analysis")["summary"]
    assert "280 tumours and 40 normal" in summaries["switches"] and "In 280 patients" in summaries["factor_network"]


def test_each_analysis_has_a_figure(demo):
    def source(name):
        mine = ("switches", "tumour_", "factor_", "over_", "gsea", "interaction_", "features")
        return query(demo[0], f"FROM {name}") if name in tables and any(map(name.count, mine)) else pd.DataFrame()

    tables = set(query(demo[0], "SHOW TABLES")["name"]) - {"signature_features", "filtered_features"}
    places = {"study": Place(), "cohort": Place(cohort="north")}
    places |= dict.fromkeys(("signature", "signature across cohorts"), Place("paper"))
    drawn = {
        figure.path.split("/")[-1]: files["svg"].decode()
        for scope, place in places.items()
        for figure, files in draw_figures(scope, place, source)
    }
    shown = {
        "splicing-switches-north": "r = \N{MINUS SIGN}1.00",
        "factor-network-north": "FACTOR",
        "over-representation": "PLANTED_SPLICING",
        "gsea": "PLANTED_EXPRESSION",
        "gsea-curves": "PLANTED_EXPRESSION",
        "interaction-network": "GENE",
    }
    assert all(text in drawn[name] for name, text in shown.items())


def test_a_knowledge_file_recomputes_its_own_analysis_and_other_names_are_refused(demo, tmp_path):
    folder = shutil.copytree(demo[0], tmp_path / "demo")
    (folder / "knowledge/factors.txt").write_text("FACTOR1\nFACTOR2\n")
    (folder / "knowledge/interactions.tsv").write_text("gene_a\tgene_b\nTrp53\tMdm2\n")
    assert build(folder, assets=ANALYSES) == {"factor_network [north]"}
    (message,) = query(folder, "FROM failures")["message"]
    assert "interactions.tsv: only 0 of its 2 genes" in message and "Mdm2" in message


def test_no_signature_is_explained(tmp_path):
    (tmp_path / "sets.gmt").write_text("set\t-\tGENE1\tGENE2\n")
    (tmp_path / "edges.tsv").write_text("GENE11\tGENE12\n")
    biology = {"switches": None, "over_representation": "sets.gmt", "interactions": "edges.tsv"}
    write_study(tmp_path, biology=biology, signatures={"main": {"filter": {"min_sd": 0.9}}})
    build(tmp_path, assets=ANALYSES)
    assert query(tmp_path, "FROM failures").empty
    assert query(tmp_path, "SELECT summary FROM biology ORDER BY analysis")["summary"].tolist() == [
        "The signature 'main' has no genes to connect.",
        "Neither the signature nor the screen gives any gene.",
        "There are 120 tumours and 0 normal samples, by `tissue`; switches need 5 of each.",
    ]


@pytest.mark.parametrize(
    ("biology", "cause"),
    [
        ({"switch": None}, "Did you mean 'switches'"),
        ({"switches": "nort"}, "there is no cohort 'nort'. Did you mean 'north'"),
        ({"switches": {"tree": 5}}, "Did you mean 'trees'"),
        ({"gsea": None}, "gene_sets: is required"),
        ({"gsea": "sets.gmt"}, "biology.gsea: needs a cohort with expression"),
        ({"factor_network": {"factors": "f.txt", "cohorts": "south"}}, "needs psi and expression"),
        ({"interactions": {"network": "n.tsv", "signatures": ["main", "other"]}}, "there is no signature 'other'"),
    ],
)
def test_faulty_settings_are_refused(tmp_path, biology, cause):
    with pytest.raises(InputError, match=cause):
        load_study(write_study(tmp_path, biology=biology) / "study.yaml")


def public_study(shared, name, folder, change):
    text = (shared / "studies" / name / "study.yaml").read_text().replace("../..", str(shared))
    (folder / "study.yaml").write_text(text)
    edit_study(folder, change)
    build(folder, assets=ANALYSES)


def test_coad_has_switches(shared, tmp_path):
    def change(study):
        del study["split"], study["cohorts"]["read"]
        study["biology"] = {"switches": {"trees": 40, "rounds": 15, "max_events": 60}}

    public_study(shared, "colorectal", tmp_path, change)
    # Two of the 458 tumours have no clinical row.
    assert "456 tumours and 41 normal" in query(tmp_path, "FROM biology")["summary"][0]
    psi = pd.read_csv(shared / "data/tcga/PSI_download_COAD.zip", sep="\t", index_col="as_id").filter(like="TCGA")
    normal = psi.columns.str.endswith("_Norm")
    change = psi.loc[:, ~normal].mean(axis=1) - psi.loc[:, normal].mean(axis=1)
    switches = query(tmp_path, "FROM splicing_switches")
    assert len(switches) >= 3
    for end in ("rising", "falling"):
        ids = switches[end].str.split("|").str[1].astype(int)
        assert list(switches[f"{end}_change"]) == pytest.approx(list(change[ids]), abs=0.002)


def test_the_lung_network_agrees_with_scipy_on_the_raw_files(shared, tmp_path):
    expression = shared / "data/luad/splicing_factor_expression.tsv.gz"

    def change(study):
        del study["split"]
        study["cohorts"]["luad"]["expression"] = str(expression)
        study["biology"] = {"factor_network": str(shared / "data/knowledge/splicing_factors.txt")}

    public_study(shared, "lung", tmp_path, change)
    links, psi = query(tmp_path, "FROM factor_links"), pd.read_csv(shared / "data/luad/psi.tsv", sep="\t", index_col=0)
    factors = pd.read_csv(expression, sep="\t", index_col=0).filter(regex=r"^.{13}01").sort_index(axis=1)
    factors = factors.rename(columns=lambda name: name[:12]).filter(regex="|".join(psi.columns))
    factors = factors.loc[:, ~factors.columns.duplicated()]
    assert len(links) > 10 and set(links["patients"]) == {factors.shape[1]}
    expected = [
        spearmanr(factors.loc[row.factor], psi.loc[row.feature, factors.columns])[0] for row in links.itertuples()
    ]
    assert list(links["correlation"]) == pytest.approx(expected, abs=1e-3)
