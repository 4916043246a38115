"""Files that are laid out in another way give what the clean ones give."""

import numpy as np
import pandas as pd
import pytest
import yaml
from pandas.testing import assert_frame_equal

from splicesig.cli.init import init
from splicesig.errors import InputError
from splicesig.io.annotation.gene_lists import read_collection, read_list
from splicesig.io.clinical.barcodes import barcode
from splicesig.io.formats.matrices.grid_file import read_grid
from splicesig.io.formats.tables.read import as_table
from splicesig.io.formats.tables.reshaping import with_one_header
from splicesig.io.formats.tables.sheets import Sheet
from splicesig.io.psi.read import read_psi
from splicesig.signature.imported import read_coefficients
from splicesig.signature.sketches import accession_of
from splicesig.splicing.features import event_tables
from tests.io.cohorts import GENES, OUTCOME, PATIENTS, logs, read, saved
from tests.studies import build, query


def assert_clean(found):
    assert_frame_equal(found.values, logs(), check_names=False)
    assert np.allclose(found.used[["time_years", "event"]].astype(float), OUTCOME / [12, 1])


def test_a_gct_file_says_which_rows_and_columns_are_no_values(tmp_path):
    matrix = pd.concat([logs(genes=["Purity", "Plex"], seed=3), logs()])
    matrix.insert(0, "length", [np.nan] * 2 + list(range(900, 910)))
    text = f"#1.3\n10\t30\t1\t2\n{matrix.to_csv(sep=chr(9))}"
    assert_clean(read(tmp_path, text))
    with pytest.raises(InputError, match="declares 10 rows, but has 9"):
        read(tmp_path, text[: text.rindex("TP53")])


def test_nanostrings_controls_are_no_genes_and_no_part_of_the_depth(tmp_path):
    genes = [*GENES, *(f"KRT{at}" for at in (1, 2, 3, 4, 7, 8, 9, 10, 12, 13))]
    counts = (2 ** logs(genes=[*genes, "POS_A", "NEG_A"])).round()
    classes = pd.Index(["Endogenous"] * 19 + ["Housekeeping", "Positive", "Negative"], name="CodeClass")
    found = read(tmp_path, counts.set_index([classes, counts.index]))
    assert_frame_equal(found.values, read(tmp_path, counts.loc[genes]).values)


def test_a_table_on_its_side_is_turned(tmp_path):
    assert_clean(read(tmp_path, table=OUTCOME.T.rename_axis("id")))


def test_a_header_of_two_rows_is_joined(tmp_path):
    header = "Table 1\n\nid\tOverall survival\t\tRelapse\t\n\tMonths\tStatus\tMonths\tStatus\n"
    assert_clean(read(tmp_path, table=header + OUTCOME.assign(a=5, b=1).to_csv(sep="\t", header=False)))


def test_a_joined_header_is_as_wide_as_its_rows():
    rows = [["id", "OS", "", ""], ["", "months", "event", ""], ["K01", "9", "1", "a remark"]]
    assert as_table(with_one_header(Sheet("notes", list(enumerate(rows))))).shape == (1, 4)


def test_of_two_columns_with_the_name_of_the_id_the_one_with_the_samples_is_used(tmp_path):
    table = OUTCOME.reset_index().set_axis(pd.Index([f"slide{at}" for at in range(30)], name="id"))
    assert_clean(read(tmp_path, table=table))


def test_a_heading_may_state_the_coding_and_hold_the_variables_name(tmp_path):
    table = OUTCOME.set_axis(["FU (months)", "Status (1, died; 0, living)"], axis=1)
    table = table.assign(
        AgeAtSurgery=np.arange(40, 70), age_at_death=80, path_stage_group=["Stage IIA", "Stage III"] * 15
    )
    named = {"preset": None, "time": table.columns[0], "event": table.columns[1]}
    assert_clean(found := read(tmp_path, table=table, clinical=named, covariates=["age", "stage"]))
    assert found.used[["age", "stage"]].iloc[0].tolist() == [40, "II"]


def test_one_table_of_outcomes_and_genes_needs_no_ids(tmp_path):
    pd.concat([OUTCOME, logs().T, logs(genes=["MYIDX"], seed=2).T], axis=1).to_csv(tmp_path / "all.csv", index=False)
    cohort = {"role": "discovery", "expression": "all.csv", "clinical": {"file": "all.csv", "preset": "OS"}}
    (tmp_path / "study.yaml").write_text(yaml.safe_dump({"cohorts": {"c": cohort}, "settle_seconds": 0}))
    build(tmp_path, assets={"samples"})
    assert sorted(query(tmp_path, "FROM features")["feature"]) == GENES
    rows = query(tmp_path, "FROM samples JOIN expression USING (sample) WHERE feature = 'TP53' ORDER BY time_years")
    assert np.allclose(rows["value"], logs().loc["TP53"]) and list(rows["event"]) == list(OUTCOME["os_event"])


def test_a_position_is_no_sample_whatever_its_column_is_called(tmp_path):
    rows = "".join(f"1_{start}_{start + 900}\t{start}\t4\t7\n" for start in (1000, 5000, 9000))
    assert read_grid(saved(tmp_path, "j.tsv", f"TargetID\tAnchorSite9\ts1\ts2\n{rows}")).columns == ["s1", "s2"]


@pytest.mark.parametrize(
    ("name", "patient", "tissue"),
    [
        ("TARGET-15-SJMPAL012345-14A-01R", "TARGET-15-SJMPAL012345", "normal"),
        ("TARGET.20.PAXYZW.Unsorted.04A.01R", "TARGET-20-PAXYZW", "recurrence"),
    ],
)
def test_targets_patients_may_have_long_names(name, patient, tissue):
    assert barcode(name)[:2] == (patient, tissue) and accession_of(name) == patient


def test_rmats_as_one_long_table(tmp_path):
    header = "splicing_case sample_id GeneID chr strand exonStart_0base exonEnd 1stExonStart_0base 1stExonEnd "
    header += "2ndExonStart_0base 2ndExonEnd upstreamEE downstreamES IJC_SAMPLE_1 SJC_SAMPLE_1 IncLevel1"
    rows = [
        "SE a G1 chr1 + 199 250 NA NA NA NA 100 399 30 10 0.6",
        "SE a G1 chr1 + 199 250 NA NA NA NA 100 399 9 3 0.1",  # The same event, less well covered.
        "SE b G1 chr1 + 199 250 NA NA NA NA 100 399 3 1 0.6",
        "MXE b G2 chr2 - NA NA 199 250 299 350 100 499 20 20 0.25",
    ]
    found = read_psi(saved(tmp_path, "long.tsv", "\n".join([header, *rows]).replace(" ", "\t")))
    assert list(found.matrix.features) == [
        "G1;SE:chr1:100-200:250-400:+",
        "G2;MX:chr2:100-200:250-500:100-300:350-500:-",
    ]
    np.testing.assert_allclose(found.matrix.values, [[0.6, np.nan], [np.nan, 0.75]])


def test_a_table_that_is_not_read_is_named_and_samples_are_never_passed_over_as_text(tmp_path):
    cells = pd.DataFrame("0.4;0.6", pd.Index([*"abc"], name="lsv_id"), PATIENTS).assign(junctions=2)
    with pytest.raises(InputError, match="is a table of MAJIQ"):
        read_psi(saved(tmp_path, "voila.tsv", cells))
    with pytest.raises(InputError, match=r"samples' columns .* hold text"):
        read_psi(saved(tmp_path, "other.tsv", cells.rename_axis("unit")), PATIENTS)


def test_events_get_their_gene_from_their_name_or_a_column(tmp_path):
    def genes(index):
        found = read_psi(saved(tmp_path, "psi.tsv", (logs(genes=range(3)) / 20).set_axis(index)))
        return list(event_tables(found.matrix.features, None, {}, found.described)["features"]["gene"])

    assert genes(["CD44_exon_v6", "ev2:ENSG00000141510:SE", "fusion_BCR_ABL1"]) == ["CD44", "TP53", None]
    assert genes(pd.MultiIndex.from_arrays([["e1", "e2", "e3"], GENES[:3]], names=["key", "host"])) == GENES[:3]
    assert genes(pd.MultiIndex.from_arrays([["TP53"] * 3, ["e1", "e2", "e3"]], names=["host", "key"])) == ["TP53"] * 3


TWO_LISTS = "{}\tgene\tcoef\nfirst\tCDK1\t0.5\nfirst\tTP53\t-1\nsecond\tPLK1\t2\nsecond\tKRT5\t-3\n"


@pytest.mark.parametrize("heading", ["Signature", "Quelle"])
def test_two_signatures_in_one_table_never_become_one(tmp_path, heading):
    path = saved(tmp_path, "lists.tsv", TWO_LISTS.format(heading))
    for reader in (read_list, lambda path: read_coefficients(path, "expression")):
        with pytest.raises(InputError, match=r"first \(2\), second \(2\)"):
            reader(path)
    assert read_list(path, "second").signs == {"KRT5": -1, "PLK1": 1}
    assert read_coefficients(path, "expression", "first").features == ["CDK1", "TP53"]
    assert len(read_list(path, "all").signs) == 4
    assert len(read_collection(tmp_path)) == (2 if heading == "Signature" else 1)


def test_a_column_of_signed_numbers_is_used_or_asked_about(tmp_path):
    rows = "gene\t{}\nCDK1\t2.5\nGATA3\t-1.1\n"
    assert read_list(saved(tmp_path, "a.tsv", rows.format("std.cox.coefficient"))).signs == {"CDK1": 1, "GATA3": -1}
    assert "'Gewicht' has numbers of both signs" in read_list(saved(tmp_path, "a.tsv", rows.format("Gewicht"))).doubt


def test_no_column_of_genes_is_dropped_in_silence(tmp_path):
    rows = "CDK1\tGATA3\nPLK1\tTP53\nTOP2A\t\n"
    assert sum(read_list(saved(tmp_path, "a.tsv", f"GENE (up)\tGENE (down)\n{rows}")).signs.values()) == 1
    path = saved(tmp_path, "a.tsv", f"cycle genes\tother genes\n{rows}")
    with pytest.raises(InputError, match="list different genes"):
        read_list(path)
    assert list(read_list(path, "other genes").signs) == ["GATA3", "TP53"]


def test_a_word_above_numbers_is_a_heading_and_an_id_stands_in_for_a_missing_symbol(tmp_path):
    path = saved(tmp_path, "a.tsv", "arm2\tid2\tweight.7\nCDK1\t983\t1.5\nPLK1\t5347\t2\nNA\t7157\t-1\n")
    assert read_list(path).signs == {"CDK1": 1, "PLK1": 1, "TP53": -1}


@pytest.mark.parametrize("has_ids", [False, True])
def test_text_may_stand_between_the_outcome_and_the_genes_and_hold_the_ids(tmp_path, has_ids):
    described = OUTCOME.assign(trained=[True, False] * 15).assign(**({"key": PATIENTS} if has_ids else {}))
    pd.concat([described, logs().T], axis=1).to_csv(tmp_path / "all.csv", index=False)
    init([tmp_path / "all.csv"], tmp_path)
    (tmp_path / "study.yaml").write_text((tmp_path / "study.yaml").read_text().replace("# preset", "preset"))
    build(tmp_path, assets={"samples"})
    rows = query(tmp_path, "FROM samples JOIN expression USING (sample) WHERE feature = 'TP53' ORDER BY time_years")
    assert np.allclose(rows["value"], logs().loc["TP53"]) and (list(rows["sample"]) == PATIENTS) == has_ids


def test_a_normal_sample_belongs_to_the_patient_whose_name_it_has(tmp_path):
    table = pd.concat([OUTCOME.assign(tissue="tumour"), OUTCOME[:2].rename(index="{}N".format).assign(tissue="normal")])
    found = read(tmp_path, logs(table.index), table, keep={"tissue": ["tumour", "normal"]})
    assert list(found.used.index) == PATIENTS
