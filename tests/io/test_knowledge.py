import pytest

from splicesig.errors import InputError
from splicesig.io.annotation.knowledge import read_gene_list, read_gene_sets, read_interactions, read_network
from splicesig.signature.imported import read_coefficients
from tests.io.files import FORMS, TITLED_FORMS, rows_of, write

EDGES = [["MYC", "TERT", "0.5"], ["TF", "MYC", "-1"], ["TP53", "ID1", "1"]]


@pytest.mark.parametrize("header", [[], [["Source", "Target", "Weight"]]])
@pytest.mark.parametrize("form", FORMS)
def test_a_network_with_or_without_a_header(tmp_path, form, header):
    network = read_network(FORMS[form](tmp_path, header + EDGES))
    assert network.to_numpy().tolist() == [[source, target, float(weight)] for source, target, weight in EDGES]


def test_a_networks_columns_are_found_by_name_and_its_modes_are_signs(tmp_path):
    path = write(tmp_path / "n.csv", "Edge,,\nmode,target,tf\nRepression,B,A\nActivation,C,A\n")
    assert read_network(path).to_numpy().tolist() == [["A", "B", -1], ["A", "C", 1]]


def test_interactions_are_undirected(tmp_path):
    path = write(tmp_path / "i.txt", "protein1 protein2 combined_score\nB A 900\nA B 900\nC C 800\nC A 850\n")
    assert read_interactions(path).to_numpy().tolist() == [["A", "B", 0.9], ["A", "C", 0.85]]


@pytest.mark.parametrize("form", TITLED_FORMS)
def test_coefficients(tmp_path, form):
    rows = rows_of("Feature | Coefficient\nA|1|ES | -0.000000012345\nB;SE:1:1-2:3-4:+ | 1.234")
    terms = read_coefficients(TITLED_FORMS[form](tmp_path, rows), "psi").model.terms
    assert [(term.feature, term.coefficient) for term in terms] == [("A|1|ES", -1.2345e-8), (rows[2][0], 1.234)]


@pytest.mark.parametrize(
    "text",
    [
        "TF\nMYC\nID1\n",
        "TF, MYC, ID1",
        "TF MYC ID1\n",
        "# Ours\r\nTF \r\n\r\nMYC\r\nID1\r\nMYC\r\n",
        "Gene symbol\nTF\nMYC\nID1\n",
        '"","x"\n"1","TF"\n"2","MYC"\n"3","ID1"\n',
        '"x"\n"1" "TF"\n"2" "MYC"\n"3" "ID1"\n',
        ",logFC,p\nTF,1,0.1\nMYC,2,0.2\nID1,3,0.3\n",
        "p\tgene\n0.1\tTF\n0.2\tMYC\n0.3\tID1\n",
        "TF\t0.1\nMYC\t0.2\nID1\t0.3\n",
    ],
)
def test_gene_lists(tmp_path, text):
    assert read_gene_list(write(tmp_path / "genes.txt", text)) == ["ID1", "MYC", "TF"]


def test_gene_sets(tmp_path):
    path = write(tmp_path / "s.gmt", "Set B\tabout, it\tMYC\tTP53\t\t\r\n\r\nA\t\tEGFR,1.0\r\nEmpty\tna\r\n")
    assert read_gene_sets(path) == {"A": {"EGFR"}, "Set B": {"MYC", "TP53"}}


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_gene_list, "gene\n", "lists no genes"),
        (read_gene_list, "TP53, MYC\nEGFR, KRAS\n", "several names to a line"),
        (read_gene_sets, "A,na,TP53\n", "line 1: a GMT line"),
        (read_gene_sets, "A\tna\tTP53\nA\tna\tMYC\n", "line 2: a second, different set"),
        (read_network, "source,target\nMYC,\n", "needs rows with two names"),
        (read_network, "source,target,weight\nMYC,TERT,strong\n", "'strong' is not a number"),
    ],
)
def test_faults_are_named(tmp_path, read, text, message):
    with pytest.raises(InputError, match=message):
        read(write(tmp_path / "k.txt", text))
