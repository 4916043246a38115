"""Gene sets grouped by kappa, and genes looked up in a list of cancer genes."""

import io

import networkx as nx
import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from splicesig.analyses.cancer_genes.lookup import mark_genes
from splicesig.analyses.over_representation.figures import gene_set_groups
from splicesig.analyses.over_representation.fisher import over_represent
from splicesig.analyses.over_representation.groups import kappa_scores, merge_groups
from splicesig.analyses.over_representation.settings import OverRepresentation
from splicesig.biology.gene_sets import Collection
from splicesig.io.annotation.knowledge import read_gene_list
from splicesig.report.style import styled
from tests.report.layout import faults


def genes(*ranges):
    return frozenset(f"G{at}" for bounds in ranges for at in range(*bounds))


def test_kappa_equals_scikit_learns():
    holds = np.random.default_rng(0).random((6, 40)) < np.linspace(0.1, 0.7, 6)[:, None]
    holds[:, -5:] = False  # Genes of the list that are in no set count too.
    scores = kappa_scores([{f"G{at}" for at in np.flatnonzero(row)} for row in holds], 40)
    assert scores == pytest.approx(np.array([[cohen_kappa_score(a, b) for b in holds] for a in holds]))
    assert kappa_scores([{"A", "B"}, {"A", "B"}, {"A"}], 2)[0].tolist() == [1, 1, 0]


def test_one_link_does_not_join_two_large_groups():
    graph = nx.barbell_graph(5, 0)
    graph.add_node(10)
    linked = nx.to_numpy_array(graph, dtype=bool) | np.eye(11, dtype=bool)
    assert merge_groups(linked) == [[0, 1, 2, 3, 4, 5], [4, 5, 6, 7, 8, 9], [10]]


def test_a_chain_of_links_does_not_become_one_group():
    groups = merge_groups(nx.to_numpy_array(nx.path_graph(20), dtype=bool) | np.eye(20, dtype=bool))
    assert set().union(*groups) == set(range(20)) and max(map(len, groups)) <= 6


def test_enriched_sets_are_grouped_across_files_under_the_most_significant():
    first = {"cycle": genes((0, 12)), "repair": genes((20, 29)), "unrelated": genes((100, 130))}
    second = {"mitosis": genes((2, 10), (200, 204)), "repair": genes((21, 28), (300, 303))}

    def found(**settings):
        collections = [Collection("a.gmt", first), Collection("b.gmt", second)]
        settings = OverRepresentation.model_construct(**settings)
        return over_represent({"screen": genes((0, 40))}, genes((0, 1000)), collections, settings)

    grouped = found(kappa=0.4)
    assert grouped.tables["gene_set_groups"][["set_group", "collection", "gene_set", "leads"]].values.tolist() == [
        [1, "a.gmt", "cycle", True],
        [1, "b.gmt", "mitosis", False],
        [2, "a.gmt", "repair", True],
        [2, "b.gmt", "repair", False],
    ]
    # Cycle and mitosis agree on 36 of 40 genes, and by chance on 0.3 * 0.2 + 0.7 * 0.8 of them.
    assert grouped.tables["gene_set_links"]["kappa"][0] == pytest.approx((0.9 - 0.62) / (1 - 0.62))
    network = nx.read_graphml(io.BytesIO(grouped.graphml))
    assert (len(network), network.number_of_edges()) == (4, 2)
    assert grouped.summary.endswith("the screen's 4 sets in 2 groups.")
    with styled():
        assert faults(gene_set_groups(grouped.tables["gene_set_groups"], grouped.tables["over_representation"])) == []
    assert found(kappa=1).summary.endswith("4 sets in 4 groups.")
    assert found(kappa=0.4, group_fdr=1e-99).summary.endswith("none was grouped.")
    assert list(found().tables) == ["over_representation"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "Census_all.csv",
            "Gene Symbol,Name,Entrez GeneId,Tier,Role in Cancer,Synonyms\r\n"
            'APC,adenomatous polyposis,324,1,TSG,"DP2,DP3"\r\nTP53,"protein, p53",7157,1,"oncogene, TSG",\r\n',
        ),
        ("census.tsv", "GENE_SYMBOL\tNAME\tCOSMIC_GENE_ID\nAPC\tpolyposis\tCOSG1\nTP53\tp53\tCOSG2\n"),
        (
            "cancerGeneList.tsv",
            "Hugo Symbol\tEntrez Gene ID\tGRCh37 Isoform\t# of occurrence within resources (Column J-P)\t"
            "OncoKB Annotated\tGene Aliases\nAPC\t324\tENST00000257430\t7\tYes\tDP2, DP3\nTP53\t7157\t\t7\tYes\t\n",
        ),
        ("from-r.csv", '"","Entrez.Gene.ID","Hugo.Symbol"\n"1",324,"APC"\n"2",7157,"TP53"\n'),
        ("reordered.tsv", "Entrez Gene ID\tHugo Symbol\n324\tAPC\n7157\tTP53\n"),
    ],
)
def test_lists_of_cancer_genes_are_read_as_they_are_saved(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert read_gene_list(tmp_path / name) == ["APC", "TP53"]


def test_genes_of_signatures_and_intermediaries_are_marked():
    found = mark_genes({"main": {"APC", "SCD"}, "empty": set()}, {"TP53"}, {"APC", "TP53", "KRAS"})
    assert found.tables["cancer_genes"].fillna("").values.tolist() == [
        ["main", "APC", True],
        ["main", "SCD", False],
        ["", "TP53", True],
    ]
    assert found.summary == "On the list of 3 genes: 1 of the 2 of 'main'; 1 of the 1 intermediaries."
