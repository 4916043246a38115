"""Which patients are held out, how alike the two subsets are, and what each could detect."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from splicesig.errors import InputError, some, suggest
from splicesig.matrix import Tables
from splicesig.stats.metrics.power import detectable_log_hazard_ratio

AGE_BANDS = 3
BALANCED = ("stage", "sex", "age")
"""The covariates that a random split is stratified by."""
SUBSETS = {"train": "train", "training": "train", "test": "test", "testing": "test"}


def split_cohort(
    samples: pd.DataFrame,
    *,
    role: Literal["discovery", "validation"],
    test: float = 0.0,
    column: str | None = None,
    seed: int,
    covariates: Sequence[str] = (),
    labels: Sequence[str] = (),
    survival: bool = True,
) -> Tables:
    """`splits`, `split_balance` and `split_power`. All samples of a patient share one subset.

    A random split reads no clinical column but the outcome, the labels and the covariates, so naming another moves
    nobody.
    """
    labels = [label for label in labels if label in samples] if role == "discovery" else list(labels)
    eligible = samples["eligible"].astype(bool) & survival
    used = eligible | (samples["included"].astype(bool) & (bool(labels) or not survival))
    rows = samples.assign(eligible=eligible)[used].sort_values("sample", ignore_index=True)
    if role == "validation":
        subset = pd.Series("external", rows.index, dtype=object)
    elif column is not None:
        subset = _from_column(rows, column)
    else:
        subset = _at_random(rows, test, seed, labels, [name for name in covariates if rows[name].count()])
    rows = rows.assign(subset=subset)
    followed = rows[rows["eligible"]]
    if role == "discovery" and len(rows):
        setting = f"split: {{column: {column}}}" if column else f"split: {{test: {test:g}}}"
        if not (subset == "train").any():
            raise InputError(f"`{setting}` leaves no patient to train on.")
        with_event = followed[followed["event"].astype(bool)] if len(followed) else followed
        if len(with_event) and not (with_event["subset"] == "train").any():
            raise InputError(f"`{setting}` leaves no event among the training patients.")
    variables = ["event", "time_years"] * survival + [*labels, *BALANCED]
    return {
        "splits": rows[["sample", "subset"]],
        "split_balance": _balance(followed if survival else rows, variables),
        "split_power": _power(followed),
    }


def _from_column(rows: pd.DataFrame, column: str) -> pd.Series:
    if column not in rows:
        raise InputError(f"split: no clinical column '{column}'. {suggest(column, rows.columns)}")
    subset = rows[column].astype(str).str.strip().str.casefold().map(SUBSETS)
    subset = subset.where(rows[column].notna(), subset.groupby(rows["patient"]).transform("first"))
    if (unclear := subset.isna()).any():
        found = some(rows.loc[unclear, column].astype(object).fillna("nothing").unique(), 3)
        raise InputError(
            f"split: the column '{column}' must hold train or test, but holds {found} "
            f"for {some(rows.loc[unclear, 'sample'], 3)}. Correct it, or leave them out with `keep`."
        )
    if (both := subset.groupby(rows["patient"]).nunique() > 1).any():
        raise InputError(f"split: the column '{column}' puts {some(both.index[both])} in both train and test.")
    return subset


def _at_random(
    rows: pd.DataFrame, test: float, seed: int, labels: Sequence[str], covariates: Sequence[str]
) -> pd.Series:
    """Patients with follow-up are drawn on their own, so that adding a classifier moves none of them.

    Among them, those who lack a covariate are drawn apart too, so that a recipe that needs it still gets its share.
    """
    followed = rows[rows["eligible"]].drop_duplicates("patient")
    others = rows[~rows["patient"].isin(followed["patient"])]
    is_complete = followed[list(covariates)].notna().all(axis=1)
    held = []
    for stream, patients in ((0, followed[is_complete]), (2, followed[~is_complete])):
        if len(patients):
            held += _draw(patients, patients["event"], covariates, test, np.random.default_rng([seed, stream]))
    if len(others):
        classes: dict[str, set[str]] = {}
        for patient, *values in others[["patient", *labels]].itertuples(index=False):
            classes.setdefault(patient, set()).add(str(values))
        patients = others.drop_duplicates("patient")
        outcome = patients["patient"].map(lambda patient: str(sorted(classes[patient])))
        held += _draw(patients, outcome, covariates, test, np.random.default_rng([seed, 1]))
    return rows["patient"].isin(held).map({True: "test", False: "train"})


def _draw(
    patients: pd.DataFrame, outcome: pd.Series, covariates: Sequence[str], share: float, rng: np.random.Generator
) -> list[str]:
    """An evenly spaced sample of patients sorted by outcome, by any covariate stage, sex and age band, and by chance.

    Every cell at every level gets its share to within one patient, however small the cells become.
    """
    keys = [outcome, *(patients[name] for name in ("stage", "sex") if name in covariates)]
    if "age" in covariates and pd.api.types.is_numeric_dtype(patients["age"]):
        keys.append(np.ceil(patients["age"].rank(pct=True) * AGE_BANDS))
    codes = [pd.factorize(key.astype(str), sort=True)[0] for key in keys]
    order = np.lexsort([rng.permutation(len(patients)), *reversed(codes)])
    held = np.diff(np.floor(np.arange(len(patients) + 1) * share + rng.random())) > 0
    return patients["patient"].to_numpy()[order[held]].tolist()


def _balance(rows: pd.DataFrame, variables: Sequence[str]) -> pd.DataFrame:
    columns = ["variable", "level", "train", "test", "method", "p_value"]
    found = []
    for name in dict.fromkeys(variables):
        known = rows.dropna(subset=name) if name in rows else rows[:0]
        if set(known["subset"]) != {"train", "test"}:
            continue
        from scipy import stats

        train, test = (known.loc[known["subset"] == subset, name] for subset in ("train", "test"))
        if name in ("age", "time_years") and pd.api.types.is_numeric_dtype(known[name]):
            varies = min(train.nunique(), test.nunique()) > 1
            p = stats.ttest_ind(train.astype(float), test.astype(float), equal_var=False).pvalue if varies else np.nan
            found.append((name, None, train.mean(), test.mean(), "t", p))
        else:
            levels = known[name].astype(bool).map({True: "yes", False: "no"}) if name == "event" else known[name]
            counts = pd.crosstab(levels.astype(str), known["subset"])
            p = stats.chi2_contingency(counts).pvalue if len(counts) > 1 else np.nan
            found += [(name, level, n["train"], n["test"], "chi-squared", p) for level, n in counts.iterrows()]
    return pd.DataFrame(found, columns=columns).astype(dict.fromkeys(["train", "test", "p_value"], float))


def _power(followed: pd.DataFrame) -> pd.DataFrame:
    event = followed["event"].astype(bool) if len(followed) else pd.Series([], dtype=bool)
    table = event.groupby(followed["subset"]).agg(patients="size", events="sum").reset_index()
    per_sd = detectable_log_hazard_ratio(table["events"].where(table["events"] > 0).astype(float))
    return table.assign(detectable_hazard_ratio=np.exp(2 * per_sd), detectable_per_sd=np.exp(per_sd))
