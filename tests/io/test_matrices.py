import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from splicesig.errors import InputError
from splicesig.io.expression.copy_number import read_copy_number
from splicesig.io.expression.read import read_expression
from splicesig.io.formats.matrices import grid_text
from splicesig.io.matrix import read as matrix
from splicesig.io.matrix.read import read_matrix
from splicesig.io.psi.read import describe_features, naming_scheme, read_psi
from tests.io.files import TITLED_FORMS, delimited, rows_of, workbook, write
from tests.studies import build, query

ROWS = rows_of("""
event | P-2 | P-1 | P-3
B;SE:chr1:1-2:3-4:+ | 0.25 | NA | 1
A,1 | 0.5 | 0.125 | 0
C 2 | 0 | 0.75 | 0.375
""")
VALUES = [[0.125, 0.5, 0], [np.nan, 0.25, 1], [0.75, 0, 0.375]]
IDS = ["P-1", "P-2", "P-3"]
SPLICESEQ = """
symbol | as_id | splice_type | exons | from_exon | to_exon | novel_splice | pct_with_values | psi_range | std_psi \
| TCGA_3L_AA1B | TCGA_3L_AA1B_Norm
gender | null | null | null | null | null | null | null | null | null | FEMALE | FEMALE
days_to_death |  |  |  |  |  |  |  |  |  | 120 | 120
SDF4 | 38 | AT | 8.2 | null | null | 0 | 1 | 0.04 | 0.004 | 0.5 | null
CCNL2 | 155 | ES | 6.1:6.2 | 5 | 7 | 0 | 1 | 0.04 | 0.004 | 1 | 0.25
"""


def assert_is_the_matrix(path):
    found = read_psi(path, IDS).matrix
    assert list(found.samples) == IDS
    assert list(found.features) == ["A,1", "B;SE:chr1:1-2:3-4:+", "C 2"]
    assert_array_equal(found.values, VALUES)
    assert found.values.dtype == np.float32 and found.values.flags.c_contiguous


def table(tmp_path, text, name="m.tsv"):
    return write(tmp_path / name, delimited(rows_of(text)))


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("form", TITLED_FORMS)
def test_every_form_reads_alike(tmp_path, form, turned):
    assert_is_the_matrix(TITLED_FORMS[form](tmp_path, [*map(list, zip(*ROWS, strict=True))] if turned else ROWS))


@pytest.mark.parametrize("end", ["\n", "\t\n"])
@pytest.mark.parametrize("corner", [[], [""], ["event"], ["#id"], ["anything"]])
def test_the_first_cell_may_be_absent_empty_or_named(tmp_path, corner, end):
    text = delimited([corner + ROWS[0][1:]]) + delimited(ROWS[1:], end=end)
    assert_is_the_matrix(write(tmp_path / "m.tsv", text))


@pytest.mark.parametrize("suffix", ["tsv", "parquet"])
def test_columns_that_describe_the_rows_are_not_samples(tmp_path, suffix):
    frame = pd.DataFrame(ROWS[1:], columns=ROWS[0]).assign(remark="checked")
    frame.insert(1, "Length", [1200, 800, 950])
    frame.insert(1, "biotype", "coding")
    path = tmp_path / f"m.{suffix}"
    frame.to_parquet(path) if suffix == "parquet" else frame.to_csv(path, sep="\t")
    assert_is_the_matrix(path)


@pytest.mark.parametrize("names", [["Sample1", "Sample2"], ["sampleA", "sampleB"], ["gene1", "gene2"]])
@pytest.mark.parametrize("corner", [[], ["id"]])
def test_numbered_names_are_not_taken_for_descriptions(tmp_path, corner, names):
    found = read_matrix(write(tmp_path / "m.tsv", delimited([corner + names, ["x", "1", "2"], ["y", "3", "4"]])))
    assert list(found.samples) == names
    assert_array_equal(found.values, [[1, 2], [3, 4]])


def test_parquet_keeps_its_index(tmp_path):
    pd.DataFrame(VALUES, ["A,1", "B;SE:chr1:1-2:3-4:+", "C 2"], IDS).T.to_parquet(tmp_path / "m.parquet")
    assert_is_the_matrix(tmp_path / "m.parquet")


def test_a_matrix_of_many_blocks_is_sorted_on_both_sides(tmp_path, monkeypatch):
    for module in (grid_text, matrix):
        monkeypatch.setattr(module, "BLOCK_CELLS", 100)
    rng = np.random.default_rng(0)
    rows, columns = ([f"{letter}{n}" for n in rng.permutation(size)] for letter, size in (("e", 300), ("s", 41)))
    frame = pd.DataFrame(rng.random((300, 41)).astype(np.float32), rows, columns)
    saved = frame.copy()
    saved.insert(7, "", np.nan)
    saved.to_csv(tmp_path / "m.csv")
    assert_array_equal(read_matrix(tmp_path / "m.csv").values, frame.loc[sorted(rows), sorted(columns)])


def test_spliceseq(tmp_path):
    measured = read_psi(table(tmp_path, SPLICESEQ), ["TCGA-3L-AA1B"])
    assert list(measured.matrix.features) == ["CCNL2|155|ES", "SDF4|38|AT"]
    assert list(measured.matrix.samples) == ["TCGA_3L_AA1B", "TCGA_3L_AA1B_Norm"]
    assert_array_equal(measured.matrix.values, [[1, 0.25], [0.5, np.nan]])
    assert measured.notes == ("2 rows that are not splicing events were left out.",)
    assert describe_features(measured.matrix.features).iloc[1].tolist() == ["SDF4|38|AT", "SDF4", "AT"]


def test_a_spliceseq_event_is_never_dropped_for_its_spelling(tmp_path):
    found = read_psi(table(tmp_path, SPLICESEQ.replace("38 | AT", "38.0 | at"))).matrix
    assert "SDF4|38|AT" in found.features
    with pytest.raises(InputError, match=r"line 4: .* splice_type"):
        read_psi(table(tmp_path, SPLICESEQ.replace("38 | AT", "38 | A T")))


def test_suppa_has_three_spellings_of_missing(tmp_path):
    found = read_psi(write(tmp_path / "m.psi", "a\tb\tc\td\nG;RI:1:1:2-3:4:-\tnan\tNA\t-1.0\t1.0000000000000002\n"))
    assert_array_equal(found.matrix.values, [[np.nan, np.nan, np.nan, 1]])
    assert naming_scheme(found.matrix.features) == "suppa"


def test_a_feature_map_renames_spliceseq_events(tmp_path):
    renames = table(tmp_path, "SDF4|38|AT | A;AL:chr1:1-2:3:1-4:5:+", "map.tsv")
    found = read_psi(table(tmp_path, SPLICESEQ), feature_map=renames).matrix
    assert list(found.features) == ["A;AL:chr1:1-2:3:1-4:5:+", "CCNL2|155|ES"]
    assert_array_equal(found.values[:, 0], [0.5, 1])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id | a | b\nx | 35.5 | 80\ny | 0 | 100", "x is 35.5 in a. These look like per cent"),
        ("id | a | b\nx | 0.5 | -0.2\ny | 0 | 1", "between 0 and 1, but x is -0.2 in b"),
        ("id | a | b\nx | 0.5 | 0.2\nx | 0 | 1", "features occur more than once: x"),
        ("id | a | a\nx | 0.5 | 0.2\ny | 0 | 1", "samples occur more than once: a"),
        ("id | a | b\n1-Mar | 0.5 | 0.2\n1-Mar | 0 | 1", "occur more than once: 1-Mar"),
        ("id | a | b\nx | 0.5 | 0.2\ny | 0 | low", "line 3, column 'b': 'low' is not a number"),
        ("id | a | b\nx | 0.5 | 0.2\ny | 0 | Inf", "line 3, column 'b': 'Inf' is not a finite"),
        ("id | a | b\nx | 0.5 | 0,2\ny | 0.1 | 1", "line 2, column 'b': '0,2' does not fit"),
        ("id | a | b\nx | 0.5 | 0.2\ny | 0.1 | 1\nz | 0.1", "line 4: 2 fields where 3 are expected"),
        ("id | a | b\nx | 0.5 | 0.2\n | 0.1 | 1", "line 3: the row has values but no name"),
        ("x | 0.5 | 0.2\ny | 0.1 | 1", "line 1: holds values, but the samples' names should come first"),
        ("x | 0 | 1\ny | 0.1 | 1", "line 1: holds values"),
        ("x | 1 | 1 | NA\ny | 0.1 | 1 | 0.5", "line 1: holds values"),
        ("TP53 | 120 | 7 | 55\nMYC | 3 | 900 | 41", "line 1: holds values"),
        ("7157 | 120 | 7 | 55\n4609 | 3 | 900 | 41", "line 1: holds values"),
        ("a | b | c\n0.5 | 0.2 | 1\n0.1 | 1 | 0", "first column, 'a', holds values"),
        ("id | a | b", "no rows of values"),
        ("TP53\nMYC\nEGFR", "no column of numbers"),
    ],
)
def test_faults_are_named(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"m\.tsv.*{message}"):
        read_psi(table(tmp_path, text))


@pytest.mark.parametrize(
    "text",
    [
        "id | 120 | 17 | 55\nMYC | 3 | 900 | 41",
        "120 | 17 | 55\nMYC | 3 | 900 | 41",
        "mouse | 120 | 17 | 55\nMYC | 3.5 | 9.1 | 4",
        "mouse | 1 | 2 | 3\nMYC | 3 | 900 | 41",
    ],
)
def test_numbered_samples_are_a_header(tmp_path, text):
    matrix = read_expression(table(tmp_path, text), scale="linear").matrix
    assert list(matrix.features) == ["MYC"] and len(matrix.samples) == 3


def test_psi_under_expression_gets_a_note(tmp_path):
    assert "under `psi`" in read_expression(table(tmp_path, "id | a | b\nx | 0.5 | 0.2")).notes[0]


def test_names_that_fit_both_sides_are_not_guessed(tmp_path):
    with pytest.raises(InputError, match="equally well"):
        read_psi(table(tmp_path, "id | 1 | 2\n1 | 0.5 | 0.2\n2 | 0.1 | 1"), ["1", "2"])


def test_identifiers_stay_text(tmp_path):
    names = ["007", "1e5", "NA", "TRUE", "1.10", "#3", "a'; DROP--", '<b>"x"</b>', "=1+1", "$\\beta$", "基因"]
    found = read_matrix(write(tmp_path / "m.csv", delimited([["id", "01", "1"], *([n, "0", "1"] for n in names)], ",")))
    assert list(found.features) == sorted(names)
    assert list(found.samples) == ["01", "1"]


def test_an_outcome_among_the_features_is_left_out(tmp_path):
    path = table(tmp_path, "id | futime | fustat | TP53 | OS9\np1 | 1200 | 1 | 5.5 | 2\np2 | 300 | 0 | 6.5 | 3")
    measured = read_expression(path, ["p1", "p2"])
    assert list(measured.matrix.features) == ["OS9", "TP53"]
    assert_array_equal(measured.matrix.values, [[2, 3], [5.5, 6.5]])
    assert "fustat, futime" in measured.notes[0]


def test_one_table_may_be_both_matrix_and_clinical_table(tmp_path):
    table(tmp_path, "id | T | Progressed | TP53 | MYC\np1 | 1200 | 1 | 5.5 | 2\np2 | 300 | 0 | 6.5 | 3")
    clinical = "{file: m.tsv, id: id, time: t, time_unit: days, event: Progressed}"
    write(tmp_path / "study.yaml", f"cohorts: {{a: {{role: discovery, expression: m.tsv, clinical: {clinical}}}}}")
    build(tmp_path, assets={"expression"})
    found = query(tmp_path, "SELECT feature, sum(value) FROM expression GROUP BY 1")
    assert dict(found.to_numpy()) == {"MYC": 5, "TP53": 12}


def test_firehoses_second_header_is_passed_over(tmp_path):
    assert_is_the_matrix(write(tmp_path / "m.txt", delimited([ROWS[0], ["gene_id", *["scaled"] * 3], *ROWS[1:]])))


def test_one_stray_value_does_not_have_logarithms_logged_again(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(8, 2, (500, 40))).add_prefix("s").add_prefix("g", axis=0)
    frame.loc["g7", "s3"] = 999
    frame.to_csv(tmp_path / "m.csv")
    with pytest.raises(InputError, match="g7 is 999 in s3"):
        read_expression(tmp_path / "m.csv")


def test_unlogged_expression_is_logged_with_a_note(tmp_path):
    measured = read_expression(table(tmp_path, "gene | a | b\nx | 0 | 1023\ny | 0.5 | NA\n__no_feature | 9000 | 8000"))
    assert_allclose(measured.matrix.values, [[0, 10], [np.log2(1.5), np.nan]], atol=1e-6)
    assert "__no_feature" in measured.notes[0] and "log2(x + 1)" in measured.notes[1]


@pytest.mark.parametrize("values", [[2.5, 14, 9, 0], [-1.5, 45, -0.5, 0.25]], ids=["log2", "z-scores"])
def test_logged_expression_is_left_alone(tmp_path, values):
    measured = read_expression(table(tmp_path, "gene | a | b\nx | {} | {}\ny | {} | {}".format(*values)))
    assert measured.matrix.values.ravel().tolist() == values and not measured.notes


@pytest.mark.parametrize(
    "probes",
    [
        "probe | gene\np1 | A\np2 | A\np3 | A /// B\np4 | ---\np5 | C",
        "p1 | A\np2 | A\np3 | A\np3 | B\np5 | C /// C",
        "^Annotation\n#ID = probe\n!platform_table_begin\nID | Gene title | Gene symbol | Gene ID\n"
        "p1 | a | A | 1\np2 | a | A | 1\np3 | a///b | A///B | 1///2\np4 |  |  | \np5 | c | C | 3\n!platform_table_end",
        "ID | gene_assignment\np1 | NM_1 // A // a /// NM_2 // A // a\np2 | NM_1 // A // a\n"
        "p3 | NM_1 // A // a /// NM_3 // B // b\np4 | ---\np5 | NM_4 // C // c",
    ],
)
def test_probes_of_one_gene_are_averaged_and_of_several_left_out(tmp_path, probes):
    path = table(tmp_path, "ID_REF | a | b\np1 | 2 | NA\np2 | 4 | 5\np3 | 20 | 20\np4 | 1 | 1\np5 | 7 | NA")
    measured = read_expression(path, probes=table(tmp_path, probes, "probes.txt"))
    assert list(measured.matrix.features) == ["A", "C"]
    assert_array_equal(measured.matrix.values, [[3, 5], [7, np.nan]])
    assert "3 of 5 probes" in measured.notes[0]


def test_a_probe_map_of_another_platform_is_refused(tmp_path):
    with pytest.raises(InputError, match="right platform"):
        read_expression(table(tmp_path, "id | a\np1 | 2\np2 | 3"), probes=table(tmp_path, "q1 | A", "probes.txt"))


def test_a_workbook_keeps_every_digit(tmp_path):
    path = workbook(tmp_path / "m.xlsx", {"m": [["gene", "12", "13"], ["7157", "1.2345678e-9", "0.5"]]})
    found = read_matrix(path)
    assert list(found.samples) == ["12", "13"] and list(found.features) == ["7157"]
    assert_allclose(found.values, [[1.2345678e-9, 0.5]], rtol=1e-7)


def test_copy_number_is_missing_where_a_genes_rows_differ(tmp_path):
    text = (
        "Hugo_Symbol | Entrez_Gene_Id | TCGA-AA-0001-01 | TCGA-AA-0002-01\nB | 1 | -1 | 2\nB | 2 | -1 | 0\nA |  | 0 | 1"
    )
    found = read_copy_number(table(tmp_path, text))
    assert list(found.features) == ["A", "B"]
    assert_array_equal(found.values, [[0, 1], [-1, np.nan]])


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("2e-3", 0.002),
        ("", np.nan),
        ("#N/A", np.nan),
        (" 0.5", 0.5),
        ('"0.5"', 0.5),
        ("inf", "finite"),
        ("x", "number"),
    ],
)
def test_a_cell_far_down_is_read_as_it_would_be_at_the_top(tmp_path, monkeypatch, cell, expected):
    monkeypatch.setattr(grid_text, "BLOCK_CELLS", 8)
    lines = ["id,a,b", *(f"G{at:02},0.25,{cell if at == 17 else 0.75}" for at in range(20))]
    (path := tmp_path / "matrix.csv").write_text("\n".join(lines))
    if isinstance(expected, str):
        with pytest.raises(InputError, match=f"line 19, column 'b': '{cell}' is not a {expected}"):
            read_matrix(path)
    else:
        assert_allclose(read_matrix(path).values, [[0.25, expected if at == 17 else 0.75] for at in range(20)])
