"""Events and times in spellings that the readers do not list: read rightly, or refused with the true cause."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from splicesig.errors import InputError
from tests.io.files import assemble, write

IDS = [f"P{number:02}" for number in range(1, 61)]
DEAD = np.arange(60) % 3 == 0
DAYS = np.where(DEAD, 150 + 11 * np.arange(60), 900 + 23 * np.arange(60))


def read(folder, columns, ids=IDS, name="c.csv", **clinical):
    pd.DataFrame({"id": ids} | columns).to_csv(folder / name, index=False)
    return assemble(folder / name, ids, clinical=clinical)


def assert_right(samples):
    assert samples.table["eligible"].all()
    assert samples.table["event"].tolist() == DEAD.tolist()
    assert_allclose(samples.table["time_years"] * 365.25, DAYS)


def respelt(rng, name):
    joined = str(rng.choice(["_", ".", " ", "-"])).join(name.split())
    return rng.choice([joined, joined.upper(), joined.title(), name.title().replace(" ", "")])


OPPOSITE = [
    *("CNSR", "Alive", "is alive", "still living", "os cens", "censor flag", "survivor", "no event", "event free"),
    *("not dead", "lebt", "vivant", "in vita", "recurrence free", "without relapse", "lost or ongoing", "flag", "y"),
]


@pytest.mark.parametrize("seed", range(3))
def test_a_reversed_column_is_never_read_unless_event_value_says_how(tmp_path, seed):
    rng = np.random.default_rng(seed)
    for name in (respelt(rng, name) for name in OPPOSITE):
        yes, no = [("1", "0"), ("Yes", "No"), ("TRUE", "FALSE")][rng.integers(3)]
        columns = {"days": DAYS, name: np.where(DEAD, no, yes)}
        with pytest.raises(InputError, match="event_value"):
            read(tmp_path, columns, event=name)
        assert_right(read(tmp_path, columns, event=name, event_value=no))


@pytest.mark.parametrize("form", ["{} (1={}, 0={})", "{} [1: {}; 0: {}]", "{} ({}=1/{}=0)", "{}, 1-{} 0-{}"])
@pytest.mark.parametrize(("spared", "struck"), [("alive", "dead"), ("censored", "event"), ("no relapse", "relapse")])
def test_a_coding_in_the_header_is_believed(tmp_path, form, spared, struck):
    backwards, forwards = form.format("OS status", spared, struck), form.format("OS status", struck, spared)
    with pytest.raises(InputError, match="event_value"):
        read(tmp_path, {"days": DAYS, backwards: 1 - DEAD}, event=backwards)
    assert_right(read(tmp_path, {"days": DAYS, forwards: DEAD * 1}, event=forwards))


@pytest.mark.parametrize("seed", range(3))
def test_a_name_for_the_event_needs_no_setting(tmp_path, seed):
    rng = np.random.default_rng(seed)
    for name in ("patient died", "death observed", "has relapsed", "dmfs event", "os status", "tumour recurrence"):
        name = respelt(rng, name)
        assert_right(read(tmp_path, {"days": DAYS, name: DEAD * 1}, event=name))


def test_events_that_fall_with_stage_are_refused_and_those_that_rise_or_stay_level_are_not(tmp_path):
    rng, ids = np.random.default_rng(0), [f"P{number}" for number in range(200)]
    for _ in range(10):
        stage = rng.integers(0, 4, 200)
        columns = {"days": rng.integers(30, 3000, 200), "TNM stage": np.array(["I", "IIa", "IIIB", "IV"])[stage]}
        died = (rng.random(200) < 0.15 + 0.2 * stage) * 1
        read(tmp_path, columns | {"event": died}, ids)
        read(tmp_path, columns | {"event": rng.permutation(died)}, ids)
        with pytest.raises(InputError, match=r"falls with stage.*event_value"):
            read(tmp_path, columns | {"event": 1 - died}, ids)
        assert (
            read(tmp_path, columns | {"event": 1 - died}, ids, event_value=1).table["event"].sum() == 200 - died.sum()
        )


def two_times(death, contact):
    # A patient who died may have an earlier contact on record.
    return {death: np.where(DEAD, DAYS, np.nan), contact: np.where(DEAD, np.where(DAYS % 2, 30, np.nan), DAYS)}


def test_the_first_time_with_a_value_counts(tmp_path):
    assert_right(read(tmp_path, two_times("tod", "seen") | {"event": DEAD * 1}, time=["tod", "seen"]))


@pytest.mark.parametrize(
    ("key", "death", "contact", "extra"),
    [
        ("submitter_id", "days_to_death", "days_to_last_follow_up", []),
        ("bcr_patient_barcode", "death_days_to", "last_contact_days_to", ["form_completion_date", "CDE_ID:"]),
    ],
    ids=["TCGAbiolinks", "Biotab"],
)
def test_presets_take_the_day_of_death_or_else_of_the_last_contact(tmp_path, key, death, contact, extra):
    ids = [f"TCGA-ZZ-{number:04}" for number in range(60)]
    table = pd.DataFrame({key: ids, "vital_status": np.where(DEAD, "Dead", "Alive")} | two_times(death, contact))
    if extra:
        table.insert(0, "bcr_patient_uuid", [f"u{number}" for number in range(60)])
        table = pd.concat([pd.DataFrame([[word] * 5 for word in extra], columns=table.columns), table])
    table.to_csv(tmp_path / "c.txt", sep="\t", index=False, na_rep="[Not Applicable]")
    assert_right(assemble(tmp_path / "c.txt", ids, clinical={"preset": "OS"}))
    with pytest.raises(InputError, match=rf"time: \[{death}, {contact}\]"):
        assemble(tmp_path / "c.txt", ids, clinical={"id": key, "time": contact, "event": "vital_status"})


def test_gdc_needs_its_follow_up_table_where_the_living_have_no_other_contact(tmp_path):
    ids = [f"TCGA-ZZ-{number:04}" for number in range(60)]
    elsewhere = ~DEAD & (np.arange(60) > 12)
    cases = {
        "cases.submitter_id": ids,
        "demographic.vital_status": np.where(DEAD, "Dead", "Alive"),
        "demographic.days_to_death": np.where(DEAD, DAYS, np.nan),
        "diagnoses.days_to_last_follow_up": np.where(DEAD | elsewhere, np.nan, DAYS),
    }
    pd.DataFrame(cases).to_csv(tmp_path / "clinical.tsv", sep="\t", index=False, na_rep="'--")
    with pytest.raises(InputError, match=r"follow_up\.tsv"):
        assemble(tmp_path / "clinical.tsv", ids, clinical={"preset": "OS"})
    visits = pd.DataFrame({"cases.submitter_id": ids * 2, "follow_ups.days_to_follow_up": [*DAYS // 2, *DAYS]})
    visits.to_csv(tmp_path / "follow_up.tsv", sep="\t", index=False)
    assert_right(assemble(tmp_path / "clinical.tsv", ids, clinical={"preset": "OS"}))


def test_legacy_dfs_is_not_the_disease_free_interval(tmp_path):
    ids = [f"TCGA-ZZ-{number:04}" for number in range(60)]
    status = np.where(DEAD, "1:Recurred/Progressed", "0:DiseaseFree")
    table = pd.DataFrame({"PATIENT_ID": ids, "DFS_STATUS": status, "DFS_MONTHS": DAYS / 365.25 * 12})
    table.to_csv(tmp_path / "c.txt", sep="\t", index=False)
    with pytest.raises(InputError, match="`preset: DFS`"):
        assemble(tmp_path / "c.txt", ids, clinical={"preset": "DFI"})
    assert_right(assemble(tmp_path / "c.txt", ids, clinical={"preset": "DFS"}))


def dated(spell, starts):
    ends = [spell(start + timedelta(int(days))) for start, days in zip(starts, DAYS, strict=True)]
    return {
        "operated": list(map(spell, starts)),
        "died on": np.where(DEAD, ends, ""),
        "seen": np.where(DEAD, "", ends),
        "event": DEAD * 1,
    }


SPELLINGS = ["%Y-%m-%d", "%m/%d/%Y", "%d.%m.%y", "%d-%b-%Y", "%B %d, %Y", "%Y/%m/%d 00:00", "%Y%m%d", "%d%b%Y", None]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_dates_give_the_days_between_them(tmp_path, spelling):
    starts = [date(2005, 1, 1) + timedelta(int(days)) for days in np.random.default_rng(1).integers(0, 2000, 60)]
    columns = dated(lambda day: day.strftime(spelling) if spelling else str((day - date(1899, 12, 30)).days), starts)
    assert_right(read(tmp_path, columns, time=["died on", "seen"], start="operated", time_unit=None))
    with pytest.raises(InputError, match="`start`"):
        read(tmp_path, columns, time=["died on", "seen"])


def test_a_day_and_month_that_could_be_swapped_are_refused(tmp_path):
    path = write(tmp_path / "c.csv", "id,from,to,event\na,1/2/2010,3/4/2012,1\nb,5/6/2010,7/8/2015,0\n")
    with pytest.raises(InputError, match="ambiguous"):
        assemble(path, ["a", "b"], clinical={"start": "from", "time": "to"})


@pytest.mark.parametrize("lost", [DEAD, ~DEAD], ids=["deaths", "survivors"])
def test_times_may_be_missing_at_random_but_not_for_one_outcome(tmp_path, lost):
    rng = np.random.default_rng(2)
    for share in (0.25, 0.5, 0.7):
        gone = np.isin(np.arange(60), rng.choice(np.flatnonzero(lost), int(share * lost.sum()), replace=False))
        columns = {"days": np.where(gone, np.nan, DAYS), "event": DEAD * 1}
        with pytest.raises(InputError, match=f"no time for {gone.sum()} of the {lost.sum()}"):
            read(tmp_path, columns)
        assert read(tmp_path, columns, check_follow_up=False).table["eligible"].sum() == 60 - gone.sum()
    evenly = np.where(np.arange(60) < 12, np.nan, DAYS)
    assert read(tmp_path, {"days": evenly, "event": DEAD * 1}).table["eligible"].sum() == 48


@pytest.mark.parametrize("seed", range(5))
def test_months_pass_for_no_other_unit(tmp_path, seed):
    rng = np.random.default_rng(seed)
    columns = {"t": rng.uniform(1, rng.uniform(45, 200), 60).round(1), "event": DEAD * 1}
    assert read(tmp_path, columns, time="t", time_unit="months").table["eligible"].all()
    for unit in ("days", "years"):
        with pytest.raises(InputError, match=f"`time_unit: {unit}`.*check_follow_up"):
            read(tmp_path, columns, time="t", time_unit=unit)
        read(tmp_path, columns, time="t", time_unit=unit, check_follow_up=False)


def test_a_filler_of_zero_is_no_time_and_the_time_of_the_event_comes_first(tmp_path):
    columns = {"tod": np.where(DEAD, DAYS, 0), "seen": np.where(DEAD, 30, DAYS), "event": DEAD * 1}
    assert_right(read(tmp_path, columns, time=["tod", "seen"]))
    with pytest.raises(InputError, match="no time for 40 of the 40"):
        read(tmp_path, columns, time="tod")
    with pytest.raises(InputError, match=r"time: \[tod, seen\]"):
        read(tmp_path, columns, time=["seen", "tod"])
