"""Files that R itself wrote, with r/make.R."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from splicesig.errors import InputError
from splicesig.io.formats.tables.read import read_table
from splicesig.io.matrix.read import read_matrix
from tests.io.files import assemble, tarred, write

R = Path(__file__).parent / "r"


@pytest.mark.parametrize("name", ["clinical.Rds", "clinical-ascii.Rds", "clinical-v2.Rds"])
def test_a_data_frame_reads_as_r_prints_it(name):
    assert read_table(R / name).to_dict("list") == {
        "": ["P1", "P2", "P3"],
        "days": ["400", "", "100000"],
        "event": ["TRUE", "FALSE", ""],
        "age": ["61.25", "", "70"],
        "stage": ["II", "", "I"],
        "seen": ["2020-02-29", "", "1969-12-31"],
        "at": ["2020-02-29", "", "2021-07-01"],
        "name": ["Müller", "", "男"],
        "number": ["1", "2", "3"],
        "code": ["7", "8", "9"],
        "treatments": ["surgery", "surgery;drug", ""],
    }


@pytest.mark.parametrize(
    ("name", "first", "last"),
    [
        ("genes.rds", 1.5, 6.25),
        ("genes-frame.rds", 1.5, 6.25),
        ("workspace.RData/genes", 1.5, 6.25),
        ("counts.rds", 1, 6),
    ],
)
def test_a_matrix_keeps_its_names_and_missing_values(name, first, last):
    found = read_matrix(R / name)
    assert (list(found.features), list(found.samples)) == (["MYC", "TP53"], ["P1", "P2", "P3"])
    assert_array_equal(found.values, [[2, 4, last], [first, np.nan, 5]])


@pytest.mark.parametrize("part", ["Dataset2", "cohorts/Dataset2", "dataset2"])
def test_a_list_s_entry_is_named_as_a_file_in_a_folder_is(part):
    path = R / "workspace.RData" / part
    assert read_table(path)["MYC"].tolist() == ["3", "5", "7.25"]
    given = {"id": "ID", "time": "OS.time", "event": "OS"}
    assert assemble(path, ["P1", "P2", "P3"], clinical=given).table["event"].tolist() == [1, 0, 1]


def test_an_r_file_may_lie_in_an_archive(tmp_path):
    archive = tarred(tmp_path / "a.tgz", {"data/w.RData": (R / "workspace.RData").read_bytes(), "README": "Data"})
    assert read_table(archive / "w.RData/Dataset1")["MYC"].tolist() == ["2", "4", "6.25"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("workspace.RData", r"holds 3 tables \(Dataset1, Dataset2, genes\).*workspace.RData/Dataset1"),
        ("workspace.RData/Dataset3", "holds no 'Dataset3'"),
        ("unnamed.rds", r"set colnames\(\) and rownames\(\)"),
        ("s4.rds", r"class ExpressionSet, which cannot be read without R"),
        ("sequence.rds", "unpacks to more than the limit"),
    ],
)
def test_what_is_not_one_table_is_refused_with_the_way_out(name, message):
    with pytest.raises(InputError, match=message):
        read_matrix(R / name)


def test_a_file_cut_at_any_point_is_refused(tmp_path):
    whole = (R / "counts.rds").read_bytes()
    for end in range(6, len(whole)):
        with pytest.raises(InputError, match="damaged"):
            read_matrix(write(tmp_path / f"{end}.rds", whole[:end]))
