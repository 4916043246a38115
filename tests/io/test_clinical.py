import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose

from splicesig.errors import InputError
from tests.io.files import TITLED_FORMS, assemble, delimited, rows_of, workbook, write

ROWS = rows_of("""
id | days | event | age | sex | stage | site
a | 730.5 | 1 | 61.5 | F | Stage IIIB | Zürich
b | 0 | 0 | 70 | male | I | Lyon, Sud
c | 1461 | 1 | NA | Female | 4 | Zürich
""")


@pytest.fixture
def cohort(tmp_path):
    """Assembles patients a, b, c... from columns. Follow-up and events are filled in unless given."""

    def make(columns, samples=None, **options):
        size = len(next(iter(columns.values())))
        columns = {"id": "abcdefghijkl"[:size], "days": [365] * size, "event": [1] * size} | columns
        path = write(tmp_path / "c.tsv", delimited([list(columns), *zip(*columns.values(), strict=True)]))
        return assemble(path, samples or sorted(set(columns["id"])), **options)

    return make


def reasons(samples):
    return dict(samples.exclusions[["sample", "reason"]].to_numpy())


@pytest.mark.parametrize("form", TITLED_FORMS)
def test_every_form_reads_alike(tmp_path, form):
    found = assemble(TITLED_FORMS[form](tmp_path, ROWS), "abc", covariates=["age", "sex", "stage", "site"])
    assert_allclose(found.table[["time_years", "age"]], [[2, 61.5], [0, 70], [4, np.nan]])
    assert found.table[["event", "sex", "stage", "site"]].to_numpy().tolist() == [
        [1, "female", "III", "Zürich"],
        [0, "male", "I", "Lyon, Sud"],
        [1, "female", "IV", "Zürich"],
    ]
    assert reasons(found) == {}


@pytest.mark.parametrize(
    "coding",
    ["1/0", "1.0/0.0", "TRUE/FALSE", "Yes/no", "Dead/Alive", "DECEASED/LIVING", "1:PROGRESSION/0:CENSORED"],
)
def test_clear_event_codings(cohort, coding):
    assert cohort({"event": coding.split("/")}).table["event"].tolist() == [1, 0]


@pytest.mark.parametrize("coding", ["2/1", "event/censored", "relapse/none", "-1/1"])
def test_other_event_codings_need_event_value(cohort, coding):
    values = coding.split("/")
    with pytest.raises(InputError, match=r"column 'event'.*`event_value`"):
        cohort({"event": values})
    assert cohort({"event": values}, clinical={"event_value": values[0]}).table["event"].tolist() == [1, 0]


def test_a_cohort_of_ones_from_a_table_coded_one_and_two_is_not_guessed(cohort):
    with pytest.raises(InputError, match="`event_value`"):
        cohort({"event": [1, 1, 2]}, samples="ab")


def test_a_column_named_for_censoring_needs_event_value(cohort):
    with pytest.raises(InputError, match=r"censoring.*`event_value`"):
        cohort({"DFS_Cens": [1, 0]}, clinical={"event": "DFS_Cens"})
    found = cohort({"DFS_Cens": [1, 0]}, clinical={"event": "DFS_Cens", "event_value": 0})
    assert found.table["event"].tolist() == [0, 1]


def test_a_mistyped_event_value_is_refused(cohort):
    with pytest.raises(InputError, match="never holds the `event_value` 'relaps'"):
        cohort({"event": ["relapse", "none"]}, clinical={"event_value": "relaps"})


def test_competing_events(cohort):
    found = cohort({"event": [1, 2, 0]}, clinical={"competing_event": 2, "event_value": 1}).table
    assert found[["event", "competing"]].to_numpy().tolist() == [[1, 0], [0, 1], [0, 0]]


def test_time_zero_is_kept_and_negative_or_missing_time_is_not(cohort):
    found = cohort({"days": [0, -3, "", 400, 500], "event": [1, 1, 1, "", 0]})
    assert reasons(found) == {"b": "negative time", "c": "missing time", "d": "missing event"}
    assert found.table.query("eligible")["time_years"].tolist() == [0, 500 / 365.25]


@pytest.mark.parametrize(("unit", "years"), [("years", 61), ("days", 61 / 365.25)])
def test_an_unlikely_unit_is_an_error_unless_overridden(cohort, unit, years):
    with pytest.raises(InputError, match=f"time_unit: {unit}.*check_follow_up: false"):
        cohort({"days": [61, 2]}, clinical={"time_unit": unit})
    found = cohort({"days": [61, 2]}, clinical={"time_unit": unit, "check_follow_up": False})
    assert found.table["time_years"][0] == years


def test_a_year_has_twelve_months(cohort):
    assert cohort({"time": [18]}, clinical={"time": "time", "time_unit": "months"}).table["time_years"][0] == 1.5


@pytest.mark.parametrize("days", [["1,500", "120"], ["1.500", "120"], ["1.000", "365"]])
def test_a_thousands_separator_is_not_taken_for_a_decimal_mark(cohort, days):
    with pytest.raises(InputError, match=r"line 2, column 'days'.*thousands separator"):
        cohort({"days": days})


def test_no_events_is_an_error_in_discovery_only(cohort):
    with pytest.raises(InputError, match="none of the 2 discovery patients has an event"):
        cohort({"event": [0, 0]})
    assert cohort({"event": [0, 0]}, role="validation").table["eligible"].all()


@pytest.mark.parametrize(
    "blank", ["[Not Available]", "[Discrepancy]", "[Not Applicable]", "'--", "--", "#N/A", "NA", "n/a", "NaN", ".", ""]
)
def test_spellings_of_missing(cohort, blank):
    found = cohort({"age": [50, blank], "sex": ["m", blank], "days": [400, blank]}, covariates=["age", "sex"]).table
    assert found.loc[1, ["age", "sex", "time_years"]].isna().all()
    assert found["age"].dtype == float


def test_stage_has_four_levels_and_others_are_counted(cohort):
    stages = ["Stage IIIB", "III", "3", "stage 3b", "STAGE IIIC1", "3.0", "\N{ROMAN NUMERAL THREE}", "IVA"]
    found = cohort({"stage": [*stages, "Stage 0", "Stage X", "IS"]}, covariates=["stage"])
    assert found.table["stage"].tolist() == ["III"] * 7 + ["IV"] + [None] * 3
    assert found.notes[0].endswith("counts as missing: 3 in all.")


def test_a_level_has_one_spelling(cohort):
    sites = ["Zürich", "zürich", "Zu\N{COMBINING DIAERESIS}rich", "Zürich.", "Zürich"]
    found = cohort({"sex": ["F", "female", "FEMALE", "m", "Male."], "site": sites}, covariates=["sex", "site"]).table
    assert found["sex"].tolist() == ["female"] * 3 + ["male"] * 2
    assert set(found["site"]) == {"Zürich"}


def test_one_word_does_not_make_a_number_a_factor(cohort):
    with pytest.raises(InputError, match="line 4, column 'age': '>89' is not a number"):
        cohort({"age": [50, 61, ">89"]}, covariates=["age"])
    assert cohort({"grade": [1, 2]}, covariates=["grade"], categorical=["grade"]).table["grade"].tolist() == ["1", "2"]


def test_a_missing_covariate_excludes_nobody(cohort):
    assert cohort({"age": [50, ""]}, covariates=["age"]).table["eligible"].all()
    assert cohort({"age": [50, ""]}, covariates=["age", "sex"], role="validation").table["eligible"].all()
    assert "has no column for age" in cohort({"years": [50, 60]}, covariates=["age"]).notes[0]


def test_keep_takes_values_as_people_write_them(cohort):
    found = cohort({"stage": ["Stage IIA", "Stage IV", "IIIB", "NA"]}, keep={"stage": [2, "III"]})
    assert reasons(found) == {"b": "stage outside the inclusion criteria", "d": "missing stage, an inclusion criterion"}


def test_a_repeated_id_is_named_unless_its_rows_agree(cohort):
    assert cohort({"id": "aab", "days": [400, 400, 500]}).table["eligible"].sum() == 2
    with pytest.raises(InputError, match="lines 2, 3: 'a' occurs more than once, with different 'days'"):
        cohort({"id": "aab", "days": [400, 401, 500]})


def test_ids_that_do_not_match_are_shown_from_each_side(cohort):
    with pytest.raises(InputError, match=r"Ids: a, b\. Samples: x, y\."):
        cohort({"id": "ab"}, samples="xy")
    found = cohort({"id": "ab"}, samples="ax")
    assert reasons(found) == {"x": "no clinical row"}
    assert "no clinical row: x. Ids without a sample: b." in found.notes[0]


def test_ids_match_after_r_or_a_spreadsheet_has_changed_them(cohort):
    found = cohort({"id": ["P-1", "12", "7"], "days": [100, 200, 400]}, samples=["P.1", "X12", "007"]).table
    assert dict(zip(found["sample"], found["patient"], strict=True)) == {"P.1": "P-1", "X12": "12", "007": "7"}


TCGA = ["TCGA-AA-0001-01A-11R-A32Z-07", "TCGA.AA.0001.01B", "TCGA_AA_0001_Norm", "tcga-aa-0002-06", "TCGA_AA_0003"]
PATIENTS = {"id": ["TCGA-AA-0001", "TCGA-AA-0002", "TCGA-AA-0003"]}


def test_barcodes_match_at_patient_level_whatever_the_order(cohort):
    for samples in itertools.islice(itertools.permutations(TCGA), 0, None, 29):
        found = cohort(PATIENTS, samples=samples)
        assert found.table.query("eligible")["sample"].tolist() == [TCGA[0], TCGA[4]]
        assert reasons(found) == {
            TCGA[1]: "another sample of the patient is used",
            TCGA[2]: "tissue is normal",
            TCGA[3]: "tissue is metastasis",
        }


def test_other_tissue_enters_survival_through_keep_and_is_there_for_classification(cohort):
    found = cohort(PATIENTS, samples=TCGA, keep={"tissue": ["tumor", "metastatic"]}).table
    assert found.query("eligible")["patient"].sort_values().tolist() == PATIENTS["id"]
    found = cohort(PATIENTS, samples=TCGA, required=["tissue"], survival=False)
    assert found.table["included"].all() and found.exclusions.empty


def test_tissue_comes_from_its_column_else_is_tumour(cohort):
    found = cohort({"tissue": ["Primary Tumor", "adjacent non-tumor", "NA"]}).table
    assert found["tissue"].tolist() == ["tumour", "normal", "tumour"]


def test_a_patients_tissue_does_not_make_their_normal_sample_a_tumour(cohort):
    found = cohort(PATIENTS | {"tissue": ["tumour"] * 3}, samples=TCGA[1:3]).table
    assert found["tissue"].tolist() == ["tumour", "normal"]


def test_two_assays_name_one_sample_differently(cohort):
    found = cohort(PATIENTS, samples=["TCGA_AA_0001"], expression=["TCGA-AA-0001-11A", "TCGA-AA-0001-01A"]).table
    assert found.query("eligible")[["psi_sample", "expression_sample"]].to_numpy().tolist() == [
        ["TCGA_AA_0001", "TCGA-AA-0001-01A"]
    ]


def test_the_sheet_with_the_columns_and_the_ids_is_used(tmp_path):
    header = ["id", "days", "event"]
    sheets = {
        "ages": [["id", "age"], ["a", "50"]],
        "others": [header, ["x", "100", "1"]],
        "ours": [header, ["a", "730.5", "1"]],
    }
    assert assemble(workbook(tmp_path / "c.xlsx", sheets), "a").table["time_years"][0] == 2
    path = workbook(tmp_path / "c.xlsx", sheets | {"updated": [header, ["a", "1461", "1"]]})
    with pytest.raises(InputError, match=r"'ours' and 'updated'.*`sheet`"):
        assemble(path, "a")
    assert assemble(path, "a", clinical={"sheet": "updated"}).table["time_years"][0] == 4


@pytest.mark.parametrize("prefixes", [("", "", ""), ("cases.", "demographic.", "diagnoses.")])
def test_gdc_death_wins_else_the_latest_contact(tmp_path, prefixes):
    case, person, diagnosis = prefixes
    text = f"""
{case or "case_"}submitter_id | {person}vital_status | {person}days_to_death | {diagnosis}days_to_last_follow_up
a | Dead | 730.5 | 100
a | Dead | 730.5 | '--
b | Alive | '-- | 365.25
b | Alive | '-- | 1461
c | Alive | 200 | 100
d | Dead | 200 | 300
e | Dead | 200 | '--
e | Dead | 250 | '--
f | Dead | '-- | 100
"""
    found = assemble(write(tmp_path / "clinical.tsv", delimited(rows_of(text))), "abcdef", clinical={"preset": "OS"})
    assert found.table.query("eligible")[["time_years", "event"]].to_numpy().tolist() == [[2, 1], [4, 0]]
    assert reasons(found) == {
        "c": "alive, but with a date of death",
        "d": "last contact is after death",
        "e": "different dates of death",
        "f": "missing time",
    }


def test_geo_characteristics_are_read_by_key(tmp_path):
    text = """
!Series_title | A study
!Sample_title | one | two
!Sample_geo_accession | GSM1 | GSM2
!Sample_characteristics_ch1 | age: 50 | os months: 24
!Sample_characteristics_ch1 | OS months: 12 | os event: 0
!Sample_characteristics_ch1 | os event: 1 | NA
!series_matrix_table_begin
ID_REF | GSM1 | GSM2
"""
    path = write(tmp_path / "series.txt", delimited(rows_of(text)))
    found = assemble(path, ["GSM1", "GSM2"], clinical={"preset": "OS"}).table
    assert_allclose(found[["time_years", "event", "age"]].astype(float), [[1, 1, 50], [2, 0, np.nan]])


def test_a_preset_that_the_table_lacks_lists_those_that_it_has(cohort):
    columns = {"bcr_patient_barcode": "ab", "OS": [1, 0], "OS.time": [400, 500]}
    with pytest.raises(InputError, match=r"`preset: PFI`. Choose `preset: OS`"):
        cohort(columns, clinical={"preset": "PFI"})
    with pytest.raises(InputError, match="is in days, not months"):
        cohort(columns, clinical={"preset": "OS", "time_unit": "months"})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,site,days,event\na,Oslo,400,1\nb,Lyon, Sud,500,0\nc,Oslo,1,1\n", "line 3: 5 fields under a header of 4"),
        ("id,days,event\na,400,1\nb,500,0\nc,1", "line 4: 2 fields under a header of 3"),
        ('id,days,event\na,400,1\nb,"500,0\nc,1,1\n', "line 3: a quotation mark is opened"),
        ("id,days,event,days\na,400,1,500\n", "2 columns are named 'days'"),
        ("id,day,event\na,400,1\n", "no column 'days'. Did you mean 'day'"),
        ("id,days,event\na,2020-01-02,1\n", "'days' holds dates, not durations"),
    ],
)
def test_faults_are_named(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"c\.csv.*{message}"):
        assemble(write(tmp_path / "c.csv", text), "abc")
