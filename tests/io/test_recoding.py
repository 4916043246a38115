"""`recode`, `units`, and levels that cohorts spell differently."""

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from splicesig.cli.check import check_study
from splicesig.errors import InputError
from splicesig.resources.folder import Folders
from tests.io.cohorts import OUTCOME, read
from tests.studies import build, edit_study, query, write_study

TABLE = OUTCOME.assign(
    os_event=[0, 0, 1, 1, 0] * 6,
    histology=["DMG", "hgg", "LGG"] * 10,
    stage=["Stage IA", "Stage IIB", "III"] * 10,
    gender=[1, 2] * 15,
)


@pytest.mark.parametrize(
    ("name", "groups", "levels"),
    [
        ("histology", {"High-grade": ["DMG", "HGG"]}, ["High-grade", "High-grade", "LGG"]),
        ("histology", {"NA": "LGG"}, ["DMG", "hgg", None]),
        ("stage", {"early": ["I", "II"]}, ["early", "early", "III"]),
        ("sex", {"male": 1, "female": 2}, ["male", "female", "male"]),
    ],
)
def test_recode_regroups_any_variable(tmp_path, name, groups, levels):
    found = read(tmp_path, table=TABLE, clinical={"recode": {name: groups}}, covariates=[name])
    assert list(found.used[name][:3]) == levels


def test_recode_leaves_another_name_for_the_column_alone_and_reports_slips(tmp_path):
    clinical = {"columns": {"grade": "histology"}, "recode": {"grade": {"high": ["DMG", "HGGG"]}}}
    found = read(tmp_path, table=TABLE, clinical=clinical, covariates=["grade", "histology"])
    assert found.used[["grade", "histology"]].iloc[0].tolist() == ["high", "DMG"] and "'HGGG'" in found.notes
    with pytest.raises(ValidationError, match="listed under two levels"):
        read(tmp_path, table=TABLE, clinical={"recode": {"histology": {"a": "DMG", "b": "dmg"}}})


def test_an_age_in_days_is_reported_in_years(tmp_path):
    days = np.arange(40, 70) * 365.25
    with pytest.raises(InputError, match=r"units: \{age: days\}"):
        read(tmp_path, table=OUTCOME.assign(age=days), covariates=["age"])
    stated = read(tmp_path, table=OUTCOME.assign(age=days), clinical={"units": {"age": "days"}}, covariates=["age"])
    named = read(tmp_path, table=OUTCOME.assign(age_in_days=days), covariates=["age"])
    assert list(stated.used["age"]) == list(named.used["age"]) == list(range(40, 70))


def test_check_shows_its_readings_and_the_levels_that_a_cohort_lacks(tmp_path, capsys):
    write_study(tmp_path, covariates=["site"])
    for cohort, levels in {"north": ["Left colon", "rectum"], "south": ["LEFTCOLON", "Rectum ", "caecum"]}.items():
        rows = pd.read_csv(path := tmp_path / f"{cohort}.clinical.tsv", sep="\t")
        rows.assign(site=np.resize(levels, 120)).to_csv(path, sep="\t", index=False)
    assert check_study(Folders.of(tmp_path)) == 0
    said = " ".join(capsys.readouterr().out.split())
    assert "In south, site has the levels caecum (40 patients," in said and "In north, site" not in said
    assert "How north was read" in said and "north-000" in said and "samples in columns" in said
    for recode, patients in (({}, 80), ({"site": {"rectum": "caecum"}}, 120)):
        edit_study(tmp_path, lambda study, recode=recode: study["cohorts"]["south"]["clinical"].update(recode=recode))
        build(tmp_path, assets={"added_value"})
        assert set(query(tmp_path, "FROM added_value WHERE cohort = 'south'")["patients"]) == {patients}
