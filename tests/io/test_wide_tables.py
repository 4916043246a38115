"""Tables with samples in rows that hold clinical columns and thousands of genes."""

import pytest

from splicesig.errors import InputError
from splicesig.io.formats.matrices.grid_file import read_grid
from splicesig.io.formats.tables.read import read_table
from tests.io.files import delimited, write

GENES = [f"G{number}" for number in range(2500)]


def wide_rows():
    """A gene's value is its number. `site` and `OS.time` stand in the middle."""
    values = [name[1:] for name in GENES]
    rows = [[f"P{row}", "male", *values[:1200], "colon", "400", *values[1200:], "1"] for row in range(30)]
    return [["", "sex", *GENES[:1200], "site", "OS.time", *GENES[1200:], "OS"], *rows]


@pytest.mark.parametrize("corner", [True, False], ids=["write.csv", "write.table"])
def test_only_the_genes_in_the_middle_are_passed_over(tmp_path, corner):
    header, *rows = wide_rows()
    table = read_table(write(tmp_path / "t", delimited([header[not corner :], *rows])), ["g777"])
    assert table.shape == (30, 203)
    assert table.iloc[-1][["", "sex", "site", "OS.time", "OS"]].tolist() == ["P29", "male", "colon", "400", "1"]
    assert all(set(table[name]) == {name[1:]} for name in table.columns if name[1:].isdigit())


@pytest.mark.parametrize(("cells", "fields"), [([], "2,504"), (["1", "1"], "2,506")])
def test_a_field_too_many_or_too_few_among_the_genes_is_refused(tmp_path, cells, fields):
    rows = wide_rows()
    rows[20][900:901] = cells
    with pytest.raises(InputError, match=f"line 21: {fields} fields under a header of 2,505"):
        read_table(write(tmp_path / "t", delimited(rows)))


def test_numbers_among_the_text_columns_in_front_are_no_genes(tmp_path):
    rows = [["", "OS.time", "size", "sex", *GENES[:9]], *([f"P{row}", 400, 3, "male", *range(9)] for row in range(5))]
    grid = read_grid(write(tmp_path / "t", delimited(rows)))
    assert (grid.columns, grid.passed_over) == (GENES[:9], ["OS.time", "size"])


def test_a_sample_whose_values_are_words_does_not_hide_the_samples_before_it(tmp_path):
    rows = [["gene", *(f"S{n}" for n in range(9))], *([gene, 1, "failed", *range(7)] for gene in GENES[:5])]
    with pytest.raises(InputError, match="column 'S1': 'failed' is not a number"):
        read_grid(write(tmp_path / "t", delimited(rows)))
