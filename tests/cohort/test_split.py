import numpy as np
import pandas as pd
import pytest
from scipy import stats

from splicesig.cohort.split import split_cohort
from splicesig.errors import InputError


def cohort(count=200):
    rng, names = np.random.default_rng(0), [f"P{at:03}" for at in range(count)]
    columns = {
        "sample": names,
        "patient": names,
        "eligible": True,
        "included": True,
        "event": rng.random(count) < 0.3,
        "time_years": rng.exponential(3, count),
        "stage": rng.choice(["I", "II", "III", "IV"], count),
        "sex": rng.choice(["female", "male"], count),
        "age": rng.normal(65, 10, count).round(),
    }
    return pd.DataFrame(columns)


def subsets(samples, seed=1, **settings):
    return split_cohort(samples, role="discovery", seed=seed, **settings)["splits"].set_index("sample")["subset"]


@pytest.mark.parametrize("share", [0.2, 1 / 3, 0.5])
def test_every_cell_gets_its_share_to_within_one_patient(share):
    samples = cohort()
    held = pd.Series((subsets(samples, test=share, covariates=["age", "sex", "stage"]) == "test").to_numpy())
    for keys in ["eligible"], ["event"], ["event", "stage"], ["event", "stage", "sex"]:
        cells = held.groupby([samples[key] for key in keys])
        assert (cells.sum() - share * cells.size()).abs().max() < 1


def test_a_column_that_is_no_covariate_moves_nobody():
    samples = cohort()
    without = subsets(samples.drop(columns=["age", "sex"]), test=0.3, covariates=["stage"])
    assert subsets(samples, test=0.3, covariates=["stage"]).equals(without)


def test_the_seed_decides_and_the_order_of_rows_does_not():
    samples = cohort()
    assert subsets(samples, test=0.3).equals(subsets(samples.sample(frac=1, random_state=0), test=0.3))
    assert not subsets(samples, test=0.3).equals(subsets(samples, seed=2, test=0.3))


def test_without_a_split_all_train_and_a_validation_cohort_is_never_split():
    assert set(subsets(cohort())) == {"train"}
    assert set(split_cohort(cohort(), role="validation", test=0.5, seed=1)["splits"]["subset"]) == {"external"}


def test_a_classifiers_extra_samples_follow_their_patients_and_move_nobody():
    tumours = cohort(60).assign(tissue="tumour")
    normals = tumours.assign(sample=tumours["sample"] + "-N", tissue="normal", eligible=False)
    both = pd.concat([tumours, normals], ignore_index=True)
    alone, with_labels = subsets(both, test=0.5), subsets(both, test=0.5, labels=["tissue"])
    assert alone.index.tolist() == tumours["sample"].tolist()
    assert with_labels[alone.index].tolist() == with_labels[alone.index + "-N"].tolist() == alone.tolist()


def test_balance_and_power_of_a_split_that_a_column_gives():
    samples = cohort().assign(half=[" Training", "TEST"] * 100)
    tables = split_cohort(samples, role="discovery", column="half", seed=1)
    train, test = samples[::2], samples[1::2]
    assert tables["splits"]["subset"].tolist() == ["train", "test"] * 100
    p = tables["split_balance"].groupby("variable")["p_value"].first()
    assert p["age"] == pytest.approx(stats.ttest_ind(train["age"], test["age"], equal_var=False).pvalue)
    assert p["stage"] == pytest.approx(stats.chi2_contingency(pd.crosstab(samples["stage"], samples["half"])).pvalue)
    # Schoenfeld's formula asks for 65.3 events to detect a hazard ratio of 2.
    ratio = tables["split_power"].set_index("subset").loc["test", "detectable_hazard_ratio"]
    assert np.log(ratio) ** 2 * test["event"].sum() == pytest.approx(np.log(2) ** 2 * 65.3, rel=1e-3)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"halve": "train"}, "Did you mean 'halve'"),
        ({"half": ["train", "test", "validation", "train"]}, "holds validation for P002"),
        ({"half": ["train", "test", None, "train"]}, "holds nothing for P002"),
        ({"half": ["train", "test", "test", "train"], "patient": list("AABC")}, "puts A in both"),
        ({"half": "test"}, "no patient to train on"),
        ({"half": ["train", "test"] * 2, "event": [False, True] * 2}, "no event among the training"),
    ],
)
def test_a_faulty_column_is_named(columns, message):
    with pytest.raises(InputError, match=message):
        subsets(cohort(4).assign(**columns), column="half")
