"""Whatever the file, a reader gives what was written or an InputError."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from splicesig.errors import InputError
from splicesig.io.annotation.knowledge import read_gene_list, read_gene_sets, read_interactions, read_network
from splicesig.io.expression.copy_number import read_copy_number
from splicesig.io.expression.read import read_expression, read_probe_map
from splicesig.io.formats.numbers import to_numbers
from splicesig.io.formats.tables.read import read_table
from splicesig.io.kinds import look_at
from splicesig.io.matrix.read import read_matrix
from splicesig.io.psi.read import read_psi
from splicesig.study.load import load_study
from tests.io.files import FORMS, STUDY, TITLED_FORMS, assemble, write

seeded = settings(
    max_examples=60, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)

NAMES = st.text("AbZ019-_.|:;,'\" é基", max_size=6).map(lambda rest: f"Q{rest}".strip())
NUMBERS = st.one_of(st.none(), st.integers(-99, 99), st.integers(-(10**6), 10**6).map(lambda whole: whole / 100))


@st.composite
def matrices(draw):
    rows = draw(st.lists(NAMES, min_size=1, max_size=5, unique=True))
    columns = draw(st.lists(NAMES.map("S{}".format), min_size=2, max_size=5, unique=True))
    cells = [[draw(NUMBERS) for _ in columns] for _ in rows]
    cells[0][0] = 0.5
    blank = draw(st.sampled_from(["", "NA", "null"]))
    text = [[name, *(blank if c is None else str(c) for c in row)] for name, row in zip(rows, cells, strict=True)]
    return pd.DataFrame(cells, rows, columns, np.float32), [[draw(st.sampled_from(["", "id"])), *columns], *text]


@seeded
@given(matrices(), st.sampled_from(list(TITLED_FORMS)))
def test_a_matrix_comes_back_as_written(tmp_path, matrix, form):
    frame, rows = matrix
    found = read_matrix(TITLED_FORMS[form](tmp_path, rows))
    assert list(found.features) == sorted(frame.index) and list(found.samples) == sorted(frame.columns)
    assert_array_equal(found.values, frame.loc[found.features, found.samples])


@seeded
@given(matrices(), st.data())
def test_a_field_too_many_or_too_few_never_shifts_values(tmp_path, matrix, data):
    frame, rows = matrix
    row = data.draw(st.sampled_from(rows[1:]))
    at = data.draw(st.integers(1, len(row) - 1))
    row[at : at + 1] = data.draw(st.sampled_from([[], ["7", "7"]]))
    whole = [[f"R{number}", *["1"] * frame.shape[1]] for number in range(2)]
    with suppress(InputError):
        found = read_matrix(FORMS["tabs"](tmp_path, rows + whole))
        # Only an empty last field can go unnoticed, and it looks like a stray separator.
        assert row[-1] == "" and len(row) > len(rows[0]) and list(found.samples) == sorted(frame.columns)


@seeded
@given(st.lists(st.tuples(NAMES, st.just("") | NAMES, NAMES), min_size=1, max_size=5), st.sampled_from(list(FORMS)))
def test_a_table_comes_back_as_written(tmp_path, rows, form):
    found = read_table(FORMS[form](tmp_path, [["id", "one", "two"], *rows]), ["id", "two"])
    assert list(found.itertuples(index=False, name=None)) == rows


@settings(seeded, max_examples=200)
@given(
    st.lists(st.integers(-(10**7), 10**7), min_size=1, max_size=6),
    st.sampled_from([0, 1, 2, 4]),
    st.sampled_from([",.", ".,", " ,", "'."]),
    st.booleans(),
)
def test_numbers_in_any_notation_are_right_or_refused(wholes, decimals, marks, grouped):
    wholes = [*wholes, 365 * 10**decimals]
    text = [
        f"{whole / 10**decimals:{',' * grouped}.{decimals}f}".translate(str.maketrans(",.", marks)) for whole in wholes
    ]
    try:
        assert to_numbers(pd.Series(text), "file").tolist() == [whole / 10**decimals for whole in wholes]
    except InputError:
        assert grouped and not decimals


def clinical(**settings):
    return lambda path: assemble(path, ["a", "b"], clinical=settings, optional=["age", "stage"])


MATRIX = "id\ta\tb\nx\t0.5\tNA\ny\t1\t0.25\n"
PAIRS = "source,target,weight\nA,B,1\nA,C,-1\n"
READERS = {
    "psi": (lambda path: read_psi(path, ["a", "b"]), MATRIX),
    "spliceseq": (read_psi, "symbol\tas_id\tsplice_type\ta\nsex\t\t\tF\nA\t1\tES\t0.5\n"),
    "expression": (read_expression, MATRIX),
    "copy number": (read_copy_number, MATRIX),
    "kind": (look_at, MATRIX),
    "clinical": (clinical(), "id,days,event,age,stage\na,400,1,50,II\nb,500,0,60,IV\n"),
    "gdc": (clinical(preset="OS"), "case_submitter_id,vital_status,days_to_death\na,Dead,400\na,Dead,400\nb,Alive,\n"),
    "geo": (
        clinical(preset="OS"),
        "!Sample_geo_accession\ta\tb\n!Sample_characteristics_ch1\tos days: 400; os: 1\tos: 0\n",
    ),
    "probes": (read_probe_map, "probe\tgene\np1\tA\np2\tA /// B\n"),
    "network": (read_network, PAIRS),
    "interactions": (read_interactions, PAIRS),
    "genes": (read_gene_list, "gene,p\nA,0.1\nB,0.2\n"),
    "sets": (read_gene_sets, "A\tna\tB\tC\n"),
    "study": (load_study, STUDY),
}
DAMAGE = st.sampled_from([*"\t\n\r,; \"'#!:-.%1a\0\x1f²[{&*", "", "\n\n", "NA", "1e999", "id", "age", "Total"])


@pytest.mark.parametrize("name", READERS)
@settings(seeded, max_examples=40)
@given(st.lists(st.tuples(st.integers(0, 300), st.integers(0, 12), DAMAGE), min_size=1, max_size=4))
def test_damage_gives_a_result_or_a_message_that_names_the_file(tmp_path, name, edits):
    read, text = READERS[name]
    for start, length, damage in edits:
        start %= len(text) + 1
        text = text[:start] + damage + text[start + length :]
    try:
        read(write(tmp_path / "damaged.txt", text))
    except InputError as error:
        assert "damaged.txt" in str(error)
