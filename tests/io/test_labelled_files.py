"""SPSS, Stata and SAS files."""

import gzip
from datetime import date, time

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from numpy.testing import assert_array_equal

from splicesig.errors import InputError
from splicesig.io.formats.tables.read import read_table
from splicesig.io.matrix.read import read_matrix
from tests.io.files import assemble, write

SAMPLES = ["P1", "P2", "P3"]
CLINICAL = pd.DataFrame(
    {
        "id": SAMPLES,
        "days": [400.0, 800, 900],
        "status": [1.0, 0, 1],
        "sex": [1.0, 2, np.nan],
        "seen": [date(2020, 2, 29), None, date(1959, 12, 31)],
    }
)
LABELS = {"status": {0: "Censored", 1: "Died"}, "sex": {1: "Male", 2: "Female"}}
WRITERS = [pyreadstat.write_sav, pyreadstat.write_dta, pyreadstat.write_xport]


def events(path, **settings):
    given = {"id": "id", "time": "days", "event": "status", **settings}
    return assemble(path, SAMPLES, clinical=given).table["event"].tolist()


@pytest.mark.parametrize("save", WRITERS)
def test_a_data_set_is_told_by_content_and_shows_its_dates(tmp_path, save):
    save(CLINICAL, path := tmp_path / "clinical")
    for each in (path, write(tmp_path / "packed", gzip.compress(path.read_bytes()))):
        table = read_table(each)
        assert table["seen"].tolist() == ["2020-02-29", "", "1959-12-31"]
        assert table["sex"].tolist() == ["1", "2", ""]


@pytest.mark.parametrize("save", WRITERS[:2])
def test_labels_are_shown_and_an_event_keeps_its_code(tmp_path, save):
    save(CLINICAL, path := tmp_path / "clinical", variable_value_labels=LABELS)
    table = read_table(path)
    assert table["status"].tolist() == ["1:Died", "0:Censored", "1:Died"]
    assert table["sex"].tolist() == ["Male", "Female", ""]
    assert events(path) == [1, 0, 1]


def test_labels_that_reverse_the_event_are_heeded(tmp_path):
    pyreadstat.write_sav(CLINICAL, path := tmp_path / "a", variable_value_labels={"status": {0: "Dead", 1: "Alive"}})
    with pytest.raises(InputError, match="1 is not the event"):
        events(path)
    assert events(path, event_value="Dead") == events(path, event_value="0") == [0, 1, 0]


def test_values_declared_missing_are_missing(tmp_path):
    pyreadstat.write_sav(CLINICAL, path := tmp_path / "a", missing_ranges={"days": [900]})
    assert read_table(path)["days"].tolist() == ["400", "800", ""]


@pytest.mark.parametrize("version", [114, 117, 118])
def test_stata_s_floats_and_times_read_as_it_shows_them(tmp_path, version):
    table = pd.DataFrame({"name": ["Müller"], "age": np.float32([61.3]), "at": pd.to_datetime(["2020-02-29 08:30"])})
    table.to_stata(path := tmp_path / "a", write_index=False, version=version)
    assert read_table(path).to_numpy().tolist() == [["Müller", "61.3", "2020-02-29 08:30:00"]]


def test_times_of_day_and_months_are_not_left_as_counts(tmp_path):
    pyreadstat.write_sav(pd.DataFrame({"id": ["P1"], "at": [time(8, 30)]}), tmp_path / "a")
    assert read_table(tmp_path / "a")["at"].tolist() == ["08:30:00"]
    months = pd.DataFrame({"id": ["P1"], "at": pd.to_datetime(["2020-02-01"])})
    months.to_stata(tmp_path / "b", convert_dates={"at": "tm"})
    assert read_table(tmp_path / "b")["at"].tolist() == ["2020m2"]


@pytest.mark.parametrize("save", WRITERS)
def test_a_data_set_may_be_a_matrix_with_numbers_for_names(tmp_path, save):
    save(pd.DataFrame({"id": [12345678901.0, 2], "MYC": [1.5, 2], "TP53": [3, np.nan]}), path := tmp_path / "a")
    found = read_matrix(path, is_feature={"MYC", "TP53"}.__contains__)
    assert list(found.samples) == ["12345678901", "2"]
    assert_array_equal(found.values, [[1.5, 2], [3, np.nan]])


@pytest.mark.parametrize("version", [5, 8])
def test_each_data_set_of_a_transport_file_is_a_part(tmp_path, version):
    files = []
    for name, table in {"FIRST": CLINICAL[["id"]], "SECOND": CLINICAL[["id", "days"]]}.items():
        pyreadstat.write_xport(table, tmp_path / name, table_name=name, file_format_version=version)
        files.append((tmp_path / name).read_bytes())
    path = write(tmp_path / "both.xpt", files[0] + files[1][240:])  # Without the second library header.
    assert read_table(path / "FIRST").to_dict("list") == {"id": SAMPLES}
    assert read_table(path / "SECOND")["days"].tolist() == ["400", "800", "900"]


@pytest.mark.parametrize("save", WRITERS[:2])
def test_a_cut_file_is_refused_or_has_lost_nothing(tmp_path, save):
    save(CLINICAL, path := tmp_path / "whole", variable_value_labels=LABELS)
    whole, expected = path.read_bytes(), read_table(path)
    for end in range(16, len(whole), 7):
        try:
            found = read_table(write(tmp_path / str(end), whole[:end]))
        except InputError as error:
            assert "damaged" in str(error)
        else:
            assert found.equals(expected), end
