"""Real downloads, against the same files read with plain pandas."""

import gzip
import io
from functools import cache

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from splicesig.io.annotation.knowledge import read_gene_list, read_gene_sets, read_interactions, read_network
from splicesig.io.expression.read import read_expression
from splicesig.io.psi.read import read_psi
from tests.io.files import assemble

pytestmark = pytest.mark.filterwarnings("ignore:The default load_merged_cells")  # pandas' own call.

CDR = "data/tcga/TCGA-CDR-SupplementalTableS1.xlsx"


@cache
def read_workbook(path):
    return pd.read_excel(path, engine="calamine")


def spliceseq_samples(shared, cancer):
    return list(pd.read_csv(shared / f"data/tcga/PSI_download_{cancer}.zip", sep="\t", nrows=0).columns[10:])


def assert_outcomes(found, years, events, key="patient"):
    """`years` and `events` are the table's; those who were measured and have both must be the eligible ones."""
    expected = pd.DataFrame({"time_years": years, "event": events}).astype(float).dropna().query("time_years >= 0")
    expected = expected[expected.index.isin(found.table.query("tissue == 'tumour'")[key])].sort_index()
    eligible = found.table.query("eligible").set_index(key).sort_index()
    assert list(eligible.index) == list(expected.index) and len(expected) > 20
    assert_allclose(eligible[["time_years", "event"]].astype(float), expected)
    assert len(eligible) + len(found.exclusions) == len(found.table)


@pytest.mark.parametrize(
    ("cancer", "events", "tumours"),
    [("COAD", 2750, 458), ("READ", 12095, 166), ("MESO", 19131, 87), ("SKCM", 18929, 103)],
)
def test_spliceseq_with_tcga_cdr(shared, cancer, events, tumours):
    path = shared / f"data/tcga/PSI_download_{cancer}.zip"
    found = read_psi(path).matrix
    table = pd.read_csv(path, sep="\t", keep_default_na=False, na_values="null", low_memory=False)
    table = table.iloc[:, :-1]  # Lines end in a tab.
    table.index = table["symbol"] + "|" + table["as_id"].astype(str) + "|" + table["splice_type"]
    assert found.values.shape == (events, table.shape[1] - 10)
    assert_array_equal(found.values, table.loc[found.features, found.samples].astype(np.float32))

    samples = assemble(shared / CDR, found.samples, clinical={"preset": "PFI"})
    assert (samples.table["tissue"] == "tumour").sum() == tumours
    cdr = read_workbook(shared / CDR).set_index("bcr_patient_barcode")
    assert_outcomes(samples, cdr["PFI.time"] / 365.25, cdr["PFI"])
    ours = samples.table.query("included").set_index("patient")
    theirs = cdr.loc[ours.index]
    assert_array_equal(ours["age"], theirs["age_at_initial_pathologic_diagnosis"])
    assert list(ours["sex"]) == list(theirs["gender"].str.lower())
    stages = theirs["ajcc_pathologic_tumor_stage"].str.extract(r"^Stage (IV|I+)[ABC]?$")[0]
    assert list(ours["stage"].fillna("")) == list(stages.fillna(""))


def test_cbioportal_export(shared):
    path = shared / "data/clinical/cbioportal_coadread_export.xlsx"
    table = read_workbook(path).set_index("Patient ID")
    found = assemble(path, spliceseq_samples(shared, "COAD"), clinical={"preset": "PFI"})
    assert_outcomes(found, table["Progress Free Survival (Months)"] / 12, table["Progression Free Status"].str[0])


def test_cbioportal_native(shared):
    patients, samples = (shared / f"data/clinical/cbioportal_ov_data_clinical_{n}.txt" for n in ("patient", "sample"))
    table, biopsies = (pd.read_csv(path, sep="\t", skiprows=4, index_col=0) for path in (patients, samples))
    clinical = {"preset": "OS", "sample_file": samples, "columns": {"aneuploidy": "ANEUPLOIDY_SCORE"}}
    found = assemble(patients, biopsies["SAMPLE_ID"], clinical=clinical)
    assert_outcomes(found, table["OS_MONTHS"] / 12, table["OS_STATUS"].str[0])
    assert_array_equal(found.table["aneuploidy"], biopsies.sort_values("SAMPLE_ID")["ANEUPLOIDY_SCORE"])


def test_xena(shared):
    path = shared / "data/clinical/xena_coad_survival.tsv"
    table = pd.read_csv(path, sep="\t").rename(columns=str.strip).groupby("_PATIENT").first()
    found = assemble(path, spliceseq_samples(shared, "COAD"), clinical={"preset": "OS"})
    assert_outcomes(found, table["OS.time"] / 365.25, table["OS"])


def test_gdc(shared):
    path = shared / "data/clinical/gdc_coad_clinical.tsv.gz"
    patients = pd.read_csv(path, sep="\t", na_values="'--", low_memory=False).groupby("cases.submitter_id")
    dead = patients["demographic.vital_status"].first().map({"Dead": 1, "Alive": 0})
    days = (
        patients["demographic.days_to_death"].max().where(dead == 1, patients["diagnoses.days_to_last_follow_up"].max())
    )
    found = assemble(path, spliceseq_samples(shared, "COAD"), clinical={"preset": "OS"})
    assert_outcomes(found, days / 365.25, dead)
    # TCGA-CDR was curated from the same records by other people.
    eligible = found.table.query("eligible").set_index("patient")
    cdr = read_workbook(shared / CDR).set_index("bcr_patient_barcode").loc[eligible.index]
    assert (eligible["event"] == cdr["OS"]).all()
    assert np.isclose(eligible["time_years"] * 365.25, cdr["OS.time"]).mean() > 0.95


def series_matrix(path):
    lines = gzip.decompress(path.read_bytes()).decode().splitlines()
    values = pd.read_csv(io.StringIO("\n".join(line for line in lines if line[:1] != "!")), sep="\t", index_col=0)
    traits = [line.replace('"', "").split("\t")[1:] for line in lines if line.startswith("!Sample_characteristics")]
    return values.rename(index=str), pd.DataFrame(traits, columns=values.columns).T


def test_a_series_matrix_with_survival(shared):
    path = shared / "data/geo/GSE19161_series_matrix.txt.gz"
    values, traits = series_matrix(path)
    found = read_expression(path).matrix
    assert found.values.shape == values.shape
    assert_allclose(found.values, values.loc[found.features, found.samples], rtol=1e-6)
    samples = assemble(path, found.samples, clinical={"preset": "OS", "event_value": "event"})
    months = traits[0].str.removeprefix("survival in months: ").astype(float)
    assert_outcomes(samples, months / 12, traits[1] == "event indicator: event")


def test_a_series_matrix_with_its_platform(shared):
    path, platform = shared / "data/geo/GSE4107_series_matrix.txt.gz", shared / "data/geo/GPL97.annot.gz"
    values, traits = series_matrix(path)
    genes = pd.read_csv(platform, sep="\t", skiprows=27, index_col=0, low_memory=False)["Gene symbol"].dropna()
    expected = np.log2(values + 1).groupby(genes[~genes.str.contains("///")]).mean()
    found = read_expression(path, probes=platform).matrix
    assert list(found.features) == list(expected.index)
    assert_allclose(found.values, expected[found.samples], rtol=1e-5)
    clinical = {"preset": None}
    samples = assemble(path, found.samples, clinical=clinical, required=["age", "gender"], survival=False).table
    assert list(samples["age"]) == list(traits[1].str.extract(r"(\d+)")[0].astype(float))
    assert list(samples["gender"].str[0].str.upper()) == list(traits[0].str.strip().str[-1])


def test_geo_phenotypes_in_one_cell(shared):
    path = shared / "data/geo/GSE14333_full_pdata.csv"
    table = pd.read_csv(path, index_col=0)["characteristics_ch1"].str.extract(r"DFS_Time: ([\d.]+); DFS_Cens: (\d)")
    found = assemble(path, table.index, clinical={"preset": "DFS", "time_unit": "months", "event_value": 0})
    assert_outcomes(found, table[0].astype(float) / 12, 1 - table[1].astype(float))


def test_geo_phenotypes_in_columns(shared):
    path = shared / "data/geo/GSE17536_full_pdata.csv"
    table = pd.read_csv(path, index_col=0)
    months, status, stage = (table[f"characteristics_ch1.{at}"].str.rpartition(": ")[2] for at in (8, 5, 3))
    found = assemble(path, table.index, clinical={"preset": "OS", "time_unit": "months", "event_value": "death"})
    assert_outcomes(found, months.astype(float) / 12, status == "death")
    assert list(found.table["stage"]) == [("I", "II", "III", "IV")[int(number) - 1] for number in stage.sort_index()]


def test_knowledge(shared):
    folder = shared / "data/knowledge"
    assert read_gene_list(folder / "splicing_factors.txt") == sorted(
        {*(folder / "splicing_factors.txt").read_text().split()}
    )
    for name in ("ReactomePathways.gmt", "h.all.v7.0.symbols.gmt"):
        lines = [line.split("\t") for line in (folder / name).read_text().splitlines()]
        assert read_gene_sets(folder / name) == {cells[0]: set(filter(None, cells[2:])) for cells in lines}
    network = pd.read_csv(folder / "collectri.tsv.gz", sep="\t").sort_values(["source", "target"])
    assert_array_equal(read_network(folder / "collectri.tsv.gz"), network)
    path = folder / "string_v12_score800_edges.tsv.gz"
    edges = {frozenset(edge) for edge in pd.read_csv(path, sep="\t").to_numpy() if edge[0] != edge[1]}
    assert set(map(frozenset, read_interactions(path)[["first", "second"]].to_numpy())) == edges
