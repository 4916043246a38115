"""Columns that can be read as an outcome, but would give wrong results."""

import pytest

from splicesig.errors import InputError
from tests.io.files import assemble, delimited, write

SAMPLES = [f"p{number}" for number in range(40)]


@pytest.fixture
def file(tmp_path):
    rows = [["id", "os_days", "os", "dss_days", "dss", "pfs_days", "pfs", "death_day", "vital", "gender"]]
    for at, name in enumerate(SAMPLES):
        days, dead = 200 + 30 * at, at % 2
        outcomes = [days, dead, days, int(at % 4 == 1), days - 90, int(at % 3 > 0)]
        rows.append([name, *outcomes, days if dead else "", "Dead" if dead else "Alive", "FM"[at % 3 == 0]])
    return write(tmp_path / "clinical.tsv", delimited(rows))


@pytest.mark.parametrize(
    ("time", "event", "covariates", "message"),
    [
        ("os_days", "pfs", [], "the time of the event 'pfs' is 'pfs_days'"),
        ("death_day", "os", [], "no time for 20 of the 20 samples without an event"),
        ("os", "os_days", [], "swapped"),
        ("OS.time", "os", [], r"no column 'OS.time'.*os_days and os \(OS\)"),
        ("os_days", "os", ["os_days"], "'os_days' is the outcome itself"),
        ("os_days", "os", ["vital"], "'vital' is the outcome itself"),
    ],
)
def test_it_is_refused(file, time, event, covariates, message):
    with pytest.raises(InputError, match=message):
        assemble(file, SAMPLES, clinical={"time": time, "event": event}, covariates=covariates)


def test_endpoints_may_share_a_time_and_sex_may_be_called_gender(file):
    table = assemble(file, SAMPLES, clinical={"time": "os_days", "event": "dss"}, covariates=["sex"]).table
    assert table["event"].sum() == 10 and (table["sex"] == "male").sum() == 14
