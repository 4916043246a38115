"""Whatever the suffixes, headings and codes, the result is the clean one, or a stop whose advice gives it."""

import re
import string

import numpy as np
import pandas as pd
import pytest
import yaml
from pandas.testing import assert_frame_equal

from splicesig.errors import InputError
from tests.io.cohorts import GENES, OUTCOME, PATIENTS, logs, read, saved

SEEDS = range(12)


def words(rng, count):
    return ["".join(rng.choice(list(string.ascii_letters), rng.integers(4, 8))) for _ in range(count)]


def advice(error, containing=""):
    """The first setting that a message offers with this text in it."""
    offered = re.findall(r"`(\w+: [^`]+)`", str(error.value))
    return yaml.safe_load(next(each for each in offered if containing in each))


@pytest.mark.parametrize("seed", SEEDS)
def test_samples_that_differ_by_a_suffix_or_prefix_are_asked_about(tmp_path, seed):
    rng = np.random.default_rng(seed)
    wanted, other = words(rng, 2)
    form = rng.choice(["{id}_{kind}", "{id}-{kind}", "{id}.{kind}", "{kind}_{id}"])
    twice = rng.choice(PATIENTS, rng.choice([1, 3, 20]), replace=False)
    clean = logs([form.format(id=name, kind=wanted) for name in PATIENTS])
    matrix = clean.join(logs([form.format(id=name, kind=other) for name in twice], seed=1))
    with pytest.raises(InputError, match=f"{len(twice)} of 30 patients have several samples") as error:
        read(tmp_path, matrix)
    assert other in str(error.value)
    assert list(read(tmp_path, matrix, **advice(error, wanted)).used.index) == list(clean)
    assert list(read(tmp_path, matrix, drop={"sample": f"*{other}*"}).used.index) == list(clean)


@pytest.mark.parametrize("seed", SEEDS)
def test_samples_that_differ_in_a_column_are_asked_about(tmp_path, seed):
    rng = np.random.default_rng(seed)
    heading, wanted, other = words(rng, 3)
    table = pd.concat([OUTCOME.assign(**{heading: wanted}), OUTCOME[:9].assign(**{heading: other})])
    table = table.rename_axis("patient").reset_index().set_axis([f"GSM{at}" for at in rng.permutation(39) + 100])
    table, matrix = table.rename_axis("id"), logs(table.index)
    with pytest.raises(InputError, match=f"differ in '{heading}': {wanted} .30., {other} .9."):
        read(tmp_path, matrix, table)
    assert set(read(tmp_path, matrix, table, keep={heading: wanted}).used.index) == set(table.index[:30])


@pytest.mark.parametrize(("twice", "noise", "settings"), [(8, 0.1, {}), (8, 1, {"replicates": True}), (1, 1, {})])
def test_renaming_samples_never_changes_which_is_analysed(tmp_path, twice, noise, settings):
    first = logs()
    matrix = pd.concat([first, (first.iloc[:, :twice] + noise * (logs(seed=1) - 8).iloc[:, :twice]).round(2)], axis=1)
    analysed = []
    for seed in SEEDS:
        names = [f"GSM{at}" for at in np.random.default_rng(seed).permutation(30 + twice) + 100]
        table = OUTCOME.loc[matrix.columns].rename_axis("patient").reset_index().set_axis(pd.Index(names, name="id"))
        found = read(tmp_path, matrix.set_axis(names, axis=1), table, **settings)
        analysed.append(sorted(map(names.index, found.used.index)))
    assert len(analysed[0]) == 30 and analysed == analysed[:1] * len(SEEDS)
    grounds = found.readings["sample of each patient"].grounds
    assert grounds == ("stated" if settings else "proven" if noise < 1 else "inferred")


def test_a_single_patient_under_two_names_is_asked_about(tmp_path):
    table = pd.concat([OUTCOME, OUTCOME[4:5].set_axis(["K31"])]).rename_axis("id")
    table["pseudonym"] = [*np.random.default_rng(0).permutation(30) * 7 + 900, 0]
    table.loc["K31", "pseudonym"] = table.loc["K05", "pseudonym"]
    with pytest.raises(InputError, match="seem to be 1 patient") as error:
        read(tmp_path, logs(table.index), table)
    assert len(read(tmp_path, logs(table.index), table, advice(error)).used) == 30


@pytest.mark.parametrize("seed", SEEDS)
def test_rows_are_never_folded_by_a_column_that_names_no_genes(tmp_path, seed):
    rng = np.random.default_rng(seed)
    of_classes, of_names, *classes = words(rng, 5)

    def matrix(names):
        index = pd.MultiIndex.from_arrays([np.resize(classes, 10), names], names=[of_classes, of_names])
        return logs().set_axis(index)

    assert_frame_equal(read(tmp_path, matrix(GENES)).values, logs(), check_names=False)
    unknown = [f"x{word}" for word in words(rng, 10)]
    with pytest.raises(InputError, match="10 rows have only 3 different names") as error:
        read(tmp_path, matrix(unknown))
    assert list(read(tmp_path, matrix(unknown), **advice(error)).values.index) == sorted(unknown)


@pytest.mark.parametrize("seed", SEEDS)
def test_no_word_for_no_event_loses_the_censored(tmp_path, seed):
    rng = np.random.default_rng(seed)
    none, events = rng.choice(["Not Applicable", "NA", "", "-", "unknown", "[Not Available]"]), words(rng, 2)
    table = OUTCOME.assign(os_event=np.where(OUTCOME["os_event"], np.resize(events, 30), none))
    with pytest.raises(InputError, match="20 samples have a time, but no event is stated") as error:
        read(tmp_path, table=table, clinical={"event_value": events})
    used = read(tmp_path, table=table, clinical={"event_value": events} | advice(error)).used
    assert list(used["event"]) == list(OUTCOME["os_event"])


@pytest.mark.parametrize("seed", SEEDS)
def test_logarithms_are_never_logged_again_for_a_few_large_rows(tmp_path, seed):
    rng = np.random.default_rng(seed)
    matrix = logs(genes=[f"G{at}" for at in range(rng.choice([10, 60, 400]))]) - rng.choice([0, 7])
    large = rng.choice(len(matrix), rng.integers(1, 4), replace=False)
    matrix.iloc[large] = rng.integers(20, rng.choice([90, 9000]), (len(large), 30))
    try:
        values = read(tmp_path, matrix).values
    except InputError as error:
        assert matrix.index[large[0]] in str(error)
        values = read(tmp_path, matrix, expression_scale="log").values
    assert_frame_equal(values.loc[matrix.index], matrix, check_names=False, atol=1e-3)


@pytest.mark.parametrize("usual", [19, 24, 31])
def test_cycle_thresholds_are_asked_about_and_negated(tmp_path, usual):
    cycles = (logs() - 8 + usual).round(2)
    with pytest.raises(InputError, match="to ct, log or linear"):
        read(tmp_path, cycles)
    text = cycles.astype(object)
    text.iloc[0, 0], cycles.iloc[0, 0] = "Undetermined", np.nan
    found = read(tmp_path, text, expression_scale="ct")
    assert_frame_equal(found.values, -cycles, check_names=False)
    assert "1 cycle thresholds are undetermined" in found.notes


def test_negative_values_are_clipped_only_where_the_scale_is_stated(tmp_path):
    matrix = (2 ** logs() - 150).round(2)
    with pytest.raises(InputError, match="are negative, and would become 0"):
        read(tmp_path, matrix)
    assert read(tmp_path, matrix, expression_scale="linear").values.min(axis=None) == 0


def test_a_gene_is_not_averaged_with_its_empty_copy(tmp_path):
    probes = [f"probe{at}" for at in range(11)]
    matrix = logs(genes=probes[:10])
    matrix.loc["probe10"] = -9.97
    genes = pd.Series([*GENES, GENES[0]], pd.Index(probes, name="probe"), name="gene")
    assert_frame_equal(read(tmp_path, matrix, probes=saved(tmp_path, "p.tsv", genes)).values, logs(), check_names=False)
