"""Tissue, patients and covariates in spellings that the readers do not list."""

import numpy as np
import pandas as pd
import pytest

from splicesig.cohort.variables import stage
from splicesig.errors import InputError
from splicesig.io.clinical.read import read_clinical_sheets
from tests.io.files import assemble, write

PATIENTS = [f"P{number:02}" for number in range(1, 25)]
OUTCOME = pd.DataFrame({"days": 400 + 37 * np.arange(24), "event": (np.arange(24) % 3 == 0) * 1})


def saved(folder, table):
    table.to_csv(folder / "c.csv", index=False)
    return folder / "c.csv"


def used(samples):
    return samples.table.loc[samples.table["eligible"], "sample"].tolist()


def with_second_samples(patient_column):
    """The first six patients have a second sample, whose name sorts first."""
    first = OUTCOME.assign(id=[f"S{number}" for number in range(50, 74)], **{patient_column: PATIENTS})
    return pd.concat([first, first[:6].assign(id=[f"S{number}" for number in range(10, 16)])], ignore_index=True)


@pytest.mark.parametrize("column", ["SAMPLE_TYPE", "Specimen.Class", "biopsyOrigin", "Histology group", "PRS_type"])
@pytest.mark.parametrize(
    ("primary", "other", "tissue"),
    [
        ("Primary", "Liver metastasis", "metastasis"),
        ("primary GBM", "Recurrent GBM", "recurrence"),
        ("Tumor tissue", "tumor-adjacent", "normal"),
    ],
)
def test_a_sample_type_keeps_the_primary_tumour(tmp_path, column, primary, other, tissue):
    table = with_second_samples("Subject No.").assign(**{column: [primary] * 24 + [other] * 6})
    samples = assemble(saved(tmp_path, table), table["id"])
    assert used(samples) == table["id"][:24].tolist()
    assert samples.exclusions["reason"].tolist() == [f"tissue is {tissue}"] * 6


def test_a_sample_type_that_is_not_understood_is_asked_about(tmp_path):
    table = with_second_samples("patient").assign(specimen_type=["Erstdiagnose"] * 24 + ["Rezidiv"] * 6)
    with pytest.raises(InputError, match="keep"):
        assemble(saved(tmp_path, table), table["id"])
    kept = assemble(saved(tmp_path, table), table["id"], keep={"specimen_type": ["Erstdiagnose"]})
    assert used(kept) == table["id"][:24].tolist()


def test_a_later_metastasis_is_no_kind_of_sample(tmp_path):
    table = OUTCOME.assign(id=PATIENTS, new_tumor_event_type=["Distant Metastasis", "New Primary Tumor"] * 12)
    assert used(assemble(saved(tmp_path, table), PATIENTS)) == PATIENTS


def test_cbioportals_sample_table_gives_the_tissue(tmp_path):
    patients = saved(tmp_path, pd.DataFrame({"PATIENT_ID": PATIENTS, "OS_MONTHS": 20, "OS_STATUS": "1:DECEASED"}))
    rows = [(name, f"{name}-P", "Primary") for name in PATIENTS[3:]] + [
        (n, f"{n}-M", "Metastasis") for n in PATIENTS[:6]
    ]
    sample_file = write(
        tmp_path / "s.txt", "\n".join(map("\t".join, [("PATIENT_ID", "SAMPLE_ID", "SAMPLE_TYPE"), *rows]))
    )
    samples = assemble(patients, [row[1] for row in rows], clinical={"preset": "OS", "sample_file": sample_file})
    assert used(samples) == [f"{name}-P" for name in PATIENTS[3:]]


@pytest.mark.parametrize("by_patient", [False, True])
def test_target_barcodes_give_patient_and_tissue(tmp_path, by_patient):
    people = [f"TARGET-20-PAZZ{letter}A" for letter in "ABCDEFGHIJKLMNOPQRSTUVWX"]
    codes = {"09A": people[2:], "04A": people[:4], "14A": people[5:7]}
    names = [f"{person}-{code}" for code, whose in codes.items() for person in whose]
    table = OUTCOME.assign(id=people)
    if not by_patient:
        table = table.set_index("id").loc[[name[:-4] for name in names]].assign(id=names)
    samples = assemble(saved(tmp_path, table), names)
    assert used(samples) == names[:22]
    assert samples.exclusions["reason"].value_counts().to_dict() == {"tissue is recurrence": 4, "tissue is normal": 2}


@pytest.mark.parametrize("column", ["Patient.ID", "donorCode", "CASE NO", "study participant id", "individual"])
def test_a_column_named_for_patients_joins_their_samples(tmp_path, column):
    table = with_second_samples(column)
    assert len(used(assemble(saved(tmp_path, table), table["id"], replicates=True))) == 24


@pytest.mark.parametrize("column", ["Pseudonym", "Fallnummer", "UPN", "chart"])
def test_a_column_that_acts_like_one_of_patients_is_asked_about(tmp_path, column):
    table = with_second_samples(column)
    with pytest.raises(InputError, match=f"columns: {{patient: {column}}}"):
        assemble(saved(tmp_path, table), table["id"])
    stated = {"clinical": {"columns": {"patient": column}}, "replicates": True}
    assert len(used(assemble(saved(tmp_path, table), table["id"], **stated))) == 24


@pytest.mark.parametrize("seed", range(5))
def test_sample_names_may_hold_their_ids_among_other_text(tmp_path, seed):
    rng = np.random.default_rng(seed)
    path = saved(tmp_path, OUTCOME.assign(id=PATIENTS))
    for _ in range(6):
        before = rng.choice(["", "star/", "/data/run7/", "RNA_", "cohortB.", "2021-03_"])
        after = rng.choice(["Aligned.sortedByCoord.out.bam", "_L001.counts", ".CEL.gz", "_rep", ".htseq"])
        table = assemble(path, [f"{before}{name}{after}" for name in PATIENTS]).table
        assert (table["time_years"] * 365.25).round().tolist() == OUTCOME["days"].tolist()


def test_a_barcode_may_have_a_prefix(tmp_path):
    ids = [f"TCGA-ZZ-{number:04}" for number in range(24)]
    samples = assemble(saved(tmp_path, OUTCOME.assign(id=ids)), [f"TCGA_{name}" for name in ids])
    assert samples.table["patient"].tolist() == ids and samples.table["event"].sum() == 8


def test_every_substage_is_its_stage():
    rng = np.random.default_rng(0)
    for _ in range(300):
        level = rng.integers(4)
        roman = ["I", "II", "III", "IV"][level]
        front = rng.choice(["", "Stage ", "STAGE_", "p", "FIGO ", "pStage "])
        text = (
            f"{front}{rng.choice([roman, str(level + 1)])}{rng.choice(['', 'A', 'b', 'D', 'Ai', 'A1', 'C2', 'A1(ii)'])}"
        )
        assert stage(text) == roman, text
    assert not any(map(stage, ["0", "X", "IS", "V", "I-II", "T2", "II/III"]))


@pytest.mark.parametrize("word", ["unknow", "Unkown", "UNKNWON", "unknown.", "not avaliable", "missng", "Not_Reported"])
def test_a_misspelt_unknown_is_missing(tmp_path, word):
    table = OUTCOME.assign(id=PATIENTS, Grade=[word] * 3 + ["G1", "G2", "G3"] * 7, age=[word, *range(40, 63)])
    samples = assemble(saved(tmp_path, table), PATIENTS, covariates=["age", "Grade"])
    assert list(samples.table.dropna(subset="Grade")["sample"]) == PATIENTS[3:]
    assert list(samples.table.dropna(subset="age")["sample"]) == PATIENTS[1:]
    assert set(samples.table["Grade"].dropna()) == {"G1", "G2", "G3"}


@pytest.mark.parametrize("word", ["other", "femal", "X", "refused"])
def test_an_odd_word_for_sex_is_no_third_level(tmp_path, word):
    table = OUTCOME.assign(id=PATIENTS, sex=[word, "F", *["male", "Female"] * 11])
    samples = assemble(saved(tmp_path, table), PATIENTS, covariates=["sex"])
    assert set(samples.table["sex"].dropna()) == {"female", "male"}
    assert word in samples.notes[0]


def test_an_invisible_character_spoils_no_cell(tmp_path):
    table = OUTCOME.assign(id=PATIENTS, stage=["Stage I@", *["Stage I"] * 11, *["Stage II"] * 12])
    path = write(tmp_path / "c.csv", table.to_csv(index=False).replace("@", "\0"))
    assert assemble(path, PATIENTS, covariates=["stage"]).table["stage"].tolist() == ["I"] * 12 + ["II"] * 12


def series(folder, *lines):
    head = ['!Sample_geo_accession\t"GSM1"\t"GSM2"', *lines]
    return write(folder / "GSE1_series_matrix.txt", "\n".join([*head, "!series_matrix_table_begin", ""]))


def test_a_geo_key_may_state_its_coding(tmp_path):
    key = "os status (0:alive, 1:dead)"
    table = read_clinical_sheets(series(tmp_path, f'!Sample_characteristics_ch1\t"{key}: 1"\t"{key}: 0"'))[0]
    assert table[key].tolist() == ["1", "0"]


def test_the_reference_channel_of_an_array_is_not_the_sample(tmp_path):
    lines = [
        '!Sample_characteristics_ch1\t"tissue: normal pool"\t"tissue: normal pool"',
        '!Sample_characteristics_ch2\t"tissue: tumour"\t"tissue: tumour"',
        '!Sample_characteristics_ch2\t"days: 500"\t"days: 900"',
        '!Sample_characteristics_ch2\t"event: 1"\t"event: 0"',
    ]
    samples = assemble(series(tmp_path, *lines), ["GSM1", "GSM2"], clinical={"id": "geo_accession"})
    assert used(samples) == ["GSM1", "GSM2"]


def test_a_covariate_may_stand_among_the_genes_of_a_wide_table(tmp_path):
    genes = pd.DataFrame(np.random.default_rng(0).normal(7, 1, (24, 2500)).round(2)).add_prefix("G")
    samples = assemble(saved(tmp_path, OUTCOME.assign(id=PATIENTS).join(genes)), PATIENTS, covariates=["G1200"])
    assert samples.table["G1200"].tolist() == genes["G1200"].tolist()


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("tumor_status", ["WITH TUMOR", "TUMOR FREE"]),
        ("PERSON_NEOPLASM_CANCER_STATUS", ["With tumor", "Tumor free"]),
        ("at last visit", ["cancer", "cancer-free"]),
        ("Disease at diagnosis", ["Primary", "Metastatic"]),
        ("Recurrence", ["Primary", "Recurrence"]),
        ("course", ["primary only", "relapsed"]),
        ("tissue", ["breast", "Breast"]),
        ("tissue", ["basal breast cancer", "normal-like breast cancer"]),
    ],
)
def test_nobody_is_left_out_for_a_state_of_their_own_or_an_organ(tmp_path, column, values):
    table = OUTCOME.assign(id=PATIENTS, **{column: np.where(OUTCOME["event"], *values)})
    assert used(assemble(saved(tmp_path, table), PATIENTS)) == PATIENTS


def test_tissues_that_are_not_understood_are_asked_about(tmp_path):
    path = saved(tmp_path, OUTCOME.assign(id=PATIENTS, tissue=["colon", "rectum", "colon cancer"] * 8))
    with pytest.raises(InputError, match=r"colon, rectum are tumours.*keep.*tissue: null"):
        assemble(path, PATIENTS)
    assert used(assemble(path, PATIENTS, clinical={"columns": {"tissue": None}})) == PATIENTS
    assert len(used(assemble(path, PATIENTS, keep={"tissue": ["tumour", "colon"]}))) == 16


def test_keeping_values_of_a_sample_type_chooses_the_tissue(tmp_path):
    path = saved(tmp_path, OUTCOME.assign(id=PATIENTS, Type=["T", "T", "N"] * 8))
    assert len(used(assemble(path, PATIENTS))) == 16
    assert used(assemble(path, PATIENTS, keep={"Type": ["T", "N"]})) == PATIENTS


@pytest.mark.parametrize("endings", [("_R1", "_R2"), ("a", "b"), (".1", ".2"), ("-core", "-margin")])
def test_replicates_with_one_follow_up_are_one_patient_and_others_are_not(tmp_path, endings):
    table = pd.concat(
        [
            OUTCOME[:size].assign(id=[n + end for n in PATIENTS[:size]])
            for size, end in zip((24, 6), endings, strict=True)
        ]
    )
    assert len(used(assemble(saved(tmp_path, table), table["id"], replicates=True))) == 24
    assert len(used(assemble(saved(tmp_path, table), table["id"], clinical={"columns": {"patient": None}}))) == 30
    assert len(used(assemble(saved(tmp_path, table.assign(days=np.arange(400, 430))), table["id"]))) == 30
