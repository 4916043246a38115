"""Bioconductor's containers and rarer R objects, written by r/make_experiments.R, and AnnData files."""

import gzip
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from splicesig.errors import InputError
from splicesig.io.expression.probes import read_probe_map
from splicesig.io.formats.tables.read import read_table
from splicesig.io.kinds import look_at
from splicesig.io.matrix.read import read_matrix
from tests.io.files import assemble, tarred, write

R = Path(__file__).parent / "r"
SAMPLES = ["P1", "P2", "P3"]
VALUES = np.array([[1.5, np.nan, 5], [2, 4, 6.25]])


def assert_is_the_matrix(path, factor=1):
    found = read_matrix(path)
    assert (list(found.features), list(found.samples)) == (["a_at", "b_at"], SAMPLES)
    assert_array_equal(found.values, np.float32(factor * VALUES[::-1]))


def assert_is_the_clinical_table(path):
    table = assemble(path, SAMPLES, clinical={"id": None, "time": "OS.time", "event": "OS"}).table
    assert table["event"].tolist() == [1, 0, 1]
    assert read_table(path)["stage"].tolist() == ["II", "", "I"]


@pytest.mark.parametrize("name", ["eset.rda", "esets.rds/first", "esets.rds/second", "summarized.rds", "grouped.rds"])
def test_one_path_is_both_matrix_and_clinical_table(name):
    assert_is_the_matrix(R / name)
    assert_is_the_clinical_table(R / name)


@pytest.mark.parametrize(
    ("name", "factor"),
    [("eset.rda/exprs", 1), ("eset.rda/se.exprs", 0.1), ("ranged.rds/counts", 1), ("ranged.rds/doubled", 2)],
)
def test_an_assay_is_read_by_its_name(name, factor):
    assert_is_the_matrix(R / name, factor)


@pytest.mark.parametrize(
    "name", ["eset.rda/fData", "summarized.rds/rowData", "ranged.rds/rowData", "grouped.rds/rowData"]
)
def test_the_annotation_maps_the_row_names_and_not_another_id(name):
    assert read_probe_map(R / name).to_dict() == {"b_at": "TP53", "a_at": "MYC"}


def test_the_columns_of_s4vectors_are_expanded():
    table = read_table(R / "summarized.rds/colData")
    assert table["site"].tolist() == ["A", "A", "B"]
    assert table["drugs"].tolist() == ["x", "x;y", ""]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("ranged.rds", r"holds 2 assays \(counts, doubled\).*ranged.rds/counts"),
        ("esets.rds", r"holds 2 assays \(first/exprs, second/exprs\)"),
        ("eset.rda/pData", "describes the samples"),
        ("summarized-unnamed.rds", "features have no names"),
    ],
)
def test_no_matrix_is_chosen_for_the_user(name, message):
    with pytest.raises(InputError, match=message):
        read_matrix(R / name)


def test_init_sees_the_parts():
    kinds = {found.path.name: found.kind for found in look_at(R / "eset.rda")}
    assert kinds.keys() == {"exprs", "pData", "fData"}
    assert (kinds["exprs"], kinds["pData"]) == ("expression", "table")


@pytest.mark.parametrize("name", ["rare.RData", "rare-ascii.RData"])
def test_rare_columns_read_as_in_r_and_other_objects_are_passed_over(name):
    assert read_table(R / name).to_dict("list") == {
        "id": ["100000", "1000000000000000", "12345678901"],
        "rank": ["3", "2", "1"],
        "whole": ["110000", "", "1200000"],
        "fraction": ["0.3", "0.333333333333333", ""],
        "bytes": ["01", "02", "ff"],
        "listed": ["a", "1;2", ""],
        "east": ["2020-01-01", "", "2020-06-01"],
        "local": ["2020-02-29", "", "1969-12-31 08:30:00"],
        "inner.a": ["1", "2", "3"],
        "inner.b": ["x", "y", "z"],
    }


def write_h5ad(path, storage="dense"):
    with h5py.File(path, "w") as file:
        if storage == "dense":
            file["X"] = VALUES.T
        else:
            matrix = getattr(sparse, storage)(VALUES.T)
            file["X/data"], file["X/indices"], file["X/indptr"] = matrix.data, matrix.indices, matrix.indptr
            file["X"].attrs.update({"encoding-type": storage, "shape": matrix.shape})
        file["obs/_index"], file["obs/OS.time"], file["obs/OS"] = SAMPLES, [400, 800, 900], [True, False, True]
        file["obs/stage/codes"], file["obs/stage/categories"] = [1, -1, 0], ["I", "II"]
        file["obs/age/values"], file["obs/age/mask"] = [61, 1, 70], [False, True, False]
        file["obs"].attrs.update({"_index": "_index", "column-order": ["OS.time", "OS", "stage", "age"]})
        file["var/_index"], file["var/symbol"] = ["b_at", "a_at"], ["TP53", "MYC"]
        file["var"].attrs.update({"_index": "_index", "column-order": ["symbol"]})
    return path


@pytest.mark.parametrize("storage", ["dense", "csr_matrix", "csc_matrix"])
def test_anndata_is_matrix_clinical_table_and_annotation(tmp_path, storage):
    path = write_h5ad(tmp_path / "cohort", storage)
    assert_is_the_matrix(path)
    assert_is_the_clinical_table(path)
    assert read_table(path / "obs")["age"].tolist() == ["61", "", "70"]
    assert read_probe_map(path / "var").to_dict() == {"b_at": "TP53", "a_at": "MYC"}


def test_anndata_may_be_packed(tmp_path):
    data = write_h5ad(tmp_path / "a.h5ad").read_bytes()
    assert_is_the_matrix(write(tmp_path / "packed", gzip.compress(data)))
    assert_is_the_matrix(tarred(tmp_path / "a.tgz", {"a.h5ad": data, "README": "Data"}) / "a.h5ad/X")


def test_a_layer_or_x_has_to_be_named(tmp_path):
    path = write_h5ad(tmp_path / "a.h5ad")
    with h5py.File(path, "a") as file:
        file["layers/doubled"] = 2 * VALUES.T
    with pytest.raises(InputError, match=r"holds 2 assays \(X, doubled\).*a.h5ad/X"):
        read_matrix(path)
    assert_is_the_matrix(path / "X")
    assert_is_the_matrix(path / "doubled", 2)
    assert_is_the_clinical_table(path)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("X/indices", [0, 1, 0, 1, 0, 99], "damaged"),
        ("var/_index", ["one"], "damaged"),
        ("X", h5py.ExternalLink("other.h5", "X"), "links to other files"),
        ("obs", None, "HDF5 file, but not AnnData"),
    ],
)
def test_faulty_anndata_is_refused(tmp_path, name, value, message):
    path = write_h5ad(tmp_path / "a.h5ad", "csr_matrix")
    with h5py.File(path, "a") as file:
        del file[name]
        if value is not None:
            file[name] = value
    with pytest.raises(InputError, match=message):
        read_matrix(path)


def test_anndata_that_is_cut_short_or_declares_too_much_is_refused(tmp_path):
    path = write_h5ad(tmp_path / "a.h5ad", "csr_matrix")
    with pytest.raises(InputError, match="cut short"):
        read_matrix(write(tmp_path / "cut.h5ad", path.read_bytes()[:-100]))
    with h5py.File(path, "a") as file:
        file["X"].attrs["shape"] = (3, 9_000_000)
    with pytest.raises(InputError, match="limit"):
        read_matrix(path)
