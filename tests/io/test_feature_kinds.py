"""What counts as a feature, under which name and on which scale."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from splicesig.analyses.interactions.links import connect
from splicesig.errors import InputError
from splicesig.io.annotation.knowledge import read_interactions
from splicesig.io.expression.probes import read_probe_map
from splicesig.io.expression.read import read_expression
from splicesig.io.names import match_genes
from splicesig.signature.imported import read_coefficients
from tests.io.files import write

SAMPLES = [f"P{number:02}" for number in range(40)]


def saved(folder, values):
    genes = pd.Index([f"G{number:04}" for number in range(len(values))], name="gene")
    pd.DataFrame(values, genes, SAMPLES[: values.shape[1]]).to_csv(folder / "m.tsv", sep="\t")
    return folder / "m.tsv"


def counts(seed, genes=600):
    rng = np.random.default_rng(seed)
    shares = rng.lognormal(0, 2.5, (genes, 1)) * rng.lognormal(0, 0.3, (genes, 40))
    return rng.poisson(shares / shares.sum(axis=0) * rng.uniform(1, 6, 40) * 300 * genes)


def per_million(values):
    return np.log2(values / values.sum(axis=0) * 1e6 + 1)


@pytest.mark.parametrize("seed", range(3))
def test_counts_become_counts_per_million_however_they_were_saved(tmp_path, seed):
    whole, rng = counts(seed), np.random.default_rng(seed)
    shared_out = (whole + (rng.random(whole.shape) < 0.5) * rng.random(whole.shape)).round(2)
    scaled = (whole * rng.uniform(20, 40, whole.shape)).round(3)
    for given, reads in [
        (whole, whole),
        (shared_out, shared_out),
        (scaled, scaled),
        (np.log2(whole + 1).round(4), whole),
    ]:
        measured = read_expression(saved(tmp_path, given))
        assert_allclose(measured.matrix.values, per_million(reads), atol=1e-3)
        assert "counts per million" in measured.notes[0]


def test_a_samples_values_depend_on_no_other_sample(tmp_path):
    everyone, few = (read_expression(saved(tmp_path, counts(0)[:, :size])).matrix for size in (40, 1))
    assert (everyone.values[:, :1] == few.values).all()


@pytest.mark.parametrize("digits", [1, 2, 5])
def test_values_that_are_corrected_already_are_only_logged(tmp_path, digits):
    tpm = (2 ** per_million(counts(1)) - 1).round(digits)
    assert_allclose(read_expression(saved(tmp_path, tpm)).matrix.values, np.log2(tpm + 1), atol=1e-5)
    logged = per_million(counts(1)).round(digits)
    assert_allclose(read_expression(saved(tmp_path, logged)).matrix.values, logged, atol=1e-5)


def test_featurecounts_output_is_read_as_it_is(tmp_path):
    reads = counts(2, 40)
    front = pd.DataFrame({"Geneid": [f"G{n:02}" for n in range(40)], "Chr": "chr1;chr1", "Start": "1;9", "Length": 300})
    table = front.join(pd.DataFrame(reads, columns=[f"star/{name}Aligned.out.bam" for name in SAMPLES]))
    path = write(tmp_path / "counts.txt", "# Program:featureCounts\n" + table.to_csv(sep="\t", index=False))
    assert_allclose(read_expression(path, SAMPLES).matrix.values, per_million(reads), atol=1e-4)


def test_a_scale_that_the_values_do_not_show_is_asked_for_and_a_stated_one_is_obeyed(tmp_path):
    skewed = np.random.default_rng(0).lognormal(2, 0.7, (3, 40)).clip(max=29.5).round(2)
    for values in (skewed, counts(0)[:5] + 40):
        with pytest.raises(InputError, match="expression_scale"):
            read_expression(saved(tmp_path, values))
        stated = read_expression(saved(tmp_path, values), scale="linear")
        assert_allclose(stated.matrix.values, np.log2(values + 1), atol=1e-5)
    obeyed = read_expression(saved(tmp_path, counts(0)), scale="log")
    assert obeyed.matrix.values.max() == counts(0).max() and "far too much" in obeyed.notes[0]
    with pytest.raises(InputError, match="which no counts do"):
        read_expression(saved(tmp_path, skewed - 9), scale="counts")


def test_the_rows_of_a_repeated_gene_are_averaged_on_the_log_scale(tmp_path):
    rows = "Hugo_Symbol\tEntrez_Gene_Id\ta\tb\nA\t1\t0.5\t63\nB\t2\t3\t15\nB\t3\t15\tNA\n"
    measured = read_expression(write(tmp_path / "m.txt", rows))
    assert_allclose(measured.matrix.select(["B"]).values, [[3, 4]], atol=1e-6)
    assert measured.notes[-1].endswith("log scale: B.")


GENES = ["TP53", "STAT3", "OS9", "DIO3OS", "TIMELESS", "AGER", "PROB1", "C1orf112", "HLA-F", "EFS"]


@pytest.mark.parametrize("seed", range(12))
def test_nothing_made_from_the_outcome_is_a_feature(tmp_path, seed):
    rng = np.random.default_rng(seed)
    genes = pd.DataFrame(rng.normal(7, 1, (40, 10)).round(2), SAMPLES, GENES)
    days, dead = rng.integers(30, 3000, 40), rng.integers(0, 2, 40)
    score = genes.iloc[:, rng.choice(10, 3, replace=False)] @ rng.choice([-0.6, 0.4, 0.5], 3)
    made = {
        rng.choice(["RS", "PI", "IRGPI", "LP2"]): rng.choice([score, np.exp(score - score.mean())]).round(4),
        rng.choice(["TTD", "FU_M", "Y1"]): (days / 30.4).round(2),
        rng.choice(["D5", "HR_GRP", "Q"]): (score > score.median()) * 1,
        rng.choice(["myModel", "lasso.fit", "风险", "ImmuneScore", "pfsMonths"]): rng.normal(size=40),
    }
    extra = pd.DataFrame(made, SAMPLES).iloc[:, rng.permutation(4)[: 1 + seed % 4]]
    outcome = pd.DataFrame({"T_END": days, "GONE": dead}, SAMPLES)
    parts = [outcome, genes, extra] if seed % 2 else [outcome, extra, genes]
    pd.concat(parts, axis=1).to_csv(tmp_path / "m.csv")
    measured = read_expression(tmp_path / "m.csv", SAMPLES, outcomes=["T_END", "GONE"])
    assert list(measured.matrix.features) == sorted(GENES)
    assert_allclose(measured.matrix.select(GENES).values, genes.T, atol=1e-5)
    assert all(name in " ".join(measured.notes) for name in extra)


def test_clinical_columns_are_known_by_their_words_and_genes_are_not_mistaken_for_them(tmp_path):
    clinical = ["death_days_to", "last_contact_days_to", "months", "OS.time", "futime", "riskScore", "OSstatus"]
    genes = [*GENES, "OSTalpha", "Dio3os", "STAT5A", "DSS1", "MAGEA1", "DAYL1"]
    values = np.random.default_rng(0).normal(7, 1, (len(genes + clinical), 40)).round(2)
    pd.DataFrame(values, [*genes[:2], *clinical, *genes[2:10], *genes[10:]], SAMPLES).to_csv(tmp_path / "m.csv")
    assert list(read_expression(tmp_path / "m.csv").matrix.features) == sorted(genes)


def test_genes_match_in_other_spellings_but_only_one_to_one():
    wanted = ["ENSG00000000003.10", "ENSG00000000005", "HLA-F", "TP53", "C1orf112", "1007_s_at", "AC004.1", "NKX2-1"]
    given = ["ENSG00000000003.14", "ENSG00000000005.6", "HLA.F", "TP53|7157", "C1ORF112", "X1007_s_at", "AC004.2"]
    assert match_genes(wanted, [*given, "NKX2.1", "NKX2_1"]).tolist() == [0, 1, 2, 3, 4, 5, -1, -1]


@pytest.mark.parametrize("seed", range(6))
def test_a_platforms_column_of_symbols_is_found_by_its_values(tmp_path, seed):
    rng = np.random.default_rng(seed)
    columns = {
        "GENE": ["7157", "1956"],
        rng.choice(["GENE_SYMBOL", "GeneSymbol", "HUGO", "Approved symbol"]): ["TP53", "EGFR"],
        "GENE_NAME": ["tumor protein p53", "epidermal growth factor receptor"],
        "REFSEQ": ["NM_000546", "NM_005228"],
        "UNIGENE_ID": ["Hs.437460", "Hs.488293"],
    }
    table = pd.DataFrame(columns, pd.Index(["A_23_P1", "A_23_P2"], name="ID")).iloc[:, rng.permutation(5)]
    path = write(tmp_path / "GPL1.txt", "#ID = Agilent feature number\n" + table.to_csv(sep="\t"))
    assert read_probe_map(path).to_dict() == {"A_23_P1": "TP53", "A_23_P2": "EGFR"}


@pytest.mark.parametrize(
    "text",
    [
        "Gene\tCoef\nGENEA\t0.5\nHLA-F\t-0.25",
        "id\tcoef\tHR\tHR.95L\tpvalue\nGENEA\t0.5\t1.65\t1.2\t0.002\n`HLA-F`\t-0.25\t0.78\t0.6\t0.03",
        ',coef,exp(coef),se(coef),z\n"GENEA",0.5,1.65,0.1,5\n"HLA-F",-0.25,0.78,0.1,-2.5',
        "s0\n(Intercept)\t1.2\nGENEA\t0.5\nGENEB\t.\nHLA-F\t-0.25",
        "Table 2\n\nNo.;Gene symbol;Full name;LASSO coefficient (β)\n1;GENEA;first gene;0,5\n2;HLA-F;its other;-0,25",
        "term,estimate,std.error\nGENEA,0.5,0.1\nHLA-F,-0.25,0.1",
    ],
)
def test_coefficients_are_found_under_the_headings_that_papers_and_r_use(tmp_path, text):
    terms = read_coefficients(write(tmp_path / "multiCox.xls", text), "expression").model.terms
    assert {term.feature: term.coefficient for term in terms} == {"GENEA": 0.5, "HLA-F": -0.25}


def test_two_columns_of_coefficients_are_not_chosen_between(tmp_path):
    with pytest.raises(InputError, match="'uni_coef', 'multi_coef' could each hold"):
        read_coefficients(write(tmp_path / "t.csv", "gene,uni_coef,multi_coef\nA,1,2\n"), "expression")


@pytest.mark.parametrize(
    ("header", "high", "low"),
    [("combined_score", "900", "150"), ("Confidence", "0.9", "0.15"), ("mi score", "miscore:0.9", "miscore:0.15")],
)
def test_weak_interactions_are_left_out_and_counted(tmp_path, header, high, low):
    path = write(tmp_path / "links.csv", f"protein1,protein2,textmining,{header}\nA,B,0,{high}\nA,C,999,{low}\n")
    found = connect({"main": {"A", "B", "C"}}, read_interactions(path), min_score=0.4)
    assert found.tables["interaction_links"][["gene", "partner"]].to_numpy().tolist() == [["A", "B"]]
    assert "1 of 2 known interactions score under 0.4" in found.summary
