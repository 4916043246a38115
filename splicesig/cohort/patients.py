"""Finding the column that says which samples come from one patient."""

import re

import numpy as np
import pandas as pd

from splicesig.cohort.tissue import clinical_columns
from splicesig.cohort.variables import is_unstated
from splicesig.errors import InputError
from splicesig.io.clinical.read import ClinicalTable
from splicesig.io.formats.dates import is_date
from splicesig.io.formats.words import phrase
from splicesig.phrases import counted
from splicesig.study.clinical import Endpoint

_PERSON = r"(patients?|pat|pt|subject|subj|case|donor|individual|participant|person)"
_NAMES_A_PATIENT = re.compile(
    rf"(\w+ )?{_PERSON} ?(submitter )?(id|no|nr|num|number|code|identifier|name|barcode|uuid)( ch 1)?"
    rf"|(id )?{_PERSON}( ch 1)?|pid|u?subjid|mrn"
)
_A_MEASURE = re.compile(r"time|day|month|year|\bage\b|date|surv|follow")
_FEWEST_REPEATED = 3
_SURPRISING = 0.02


def _repeats(column: pd.Series) -> pd.Series | None:
    """The values that several rows share, if the column has as many values as a column of ids would."""
    given = column[~is_unstated(column)]
    if given.nunique() < max(3, len(given) / 6):
        return None
    return given[given.duplicated(keep=False)]


def _agreement(shared: pd.Series, facts: pd.DataFrame) -> float:
    """The share of values whose rows do not contradict each other."""
    return float((facts.loc[shared.index].groupby(shared).nunique() <= 1).all(axis=1).mean())


def _chance_of_agreeing(shared: pd.Series, times: pd.Series) -> float:
    """How often strangers would share their follow-up times, as the rows with each of these values do."""
    counts, known = times.value_counts(), times.count()
    # Each different time is one coincidence: many rows that end with the study prove no more than two do.
    others_with_it = counts[times[shared.index].unique()].to_numpy() - 1
    alike = (counts * (counts - 1)).sum() / (known * (known - 1))
    return float(np.prod(np.where(others_with_it > 1, others_with_it / (known - 1), alike)))


def _is_like_ids(column: pd.Series, times: pd.Series) -> bool:
    """Another endpoint's time groups equal outcomes too, but it is a number that rises with follow-up, or a date."""
    numbers = pd.to_numeric(column, errors="coerce")
    if numbers.notna().mean() < 0.5:
        is_prose = column.str.count(" ").median() > 2  # It may repeat the outcome among its words.
        return not is_prose and not any(map(is_date, column[:20]))
    follows_time = abs(numbers.rank().corr(pd.to_numeric(times, errors="coerce").rank())) > 0.5
    return bool((numbers.dropna() % 1 == 0).all()) and not follows_time


def find_patient_column(rows: pd.DataFrame, table: ClinicalTable, endpoint: Endpoint | None) -> str | None:
    """The column, of these rows of the table, whose name says patient and which joins some samples.

    Raises an InputError where such a column is contradicted, or where one of another name seems to join samples.
    """
    rows = rows.drop_duplicates(table.id).reset_index(drop=True)
    outcome = rows[endpoint.columns_named if endpoint else []].apply(lambda column: column.mask(is_unstated(column)))
    names = [name for name in clinical_columns(rows) if name not in (table.id, *outcome.columns)]
    repeats = {name: shared for name in names if (shared := _repeats(rows[name])) is not None}
    named = [name for name in repeats if _NAMES_A_PATIENT.fullmatch(phrase(name))]
    joining = [name for name in named if len(repeats[name])]
    fix = (
        "Under `clinical`, set `columns: {{patient: {}}}` if it names the patients, "
        "or `columns: {{patient: null}}` if every sample is from another patient."
    )
    if joining:
        first = joining[0]
        if rivals := [name for name in joining if not repeats[name].index.equals(repeats[first].index)]:
            cause = f"'{first}' and '{rivals[0]}' both seem to name patients, but join different samples"
        elif endpoint and _agreement(repeats[first], outcome[[endpoint.event]]) < 0.9:
            cause = f"samples with the same '{first}' differ in '{endpoint.event}'"
        else:
            return first
        raise InputError(f"{table.place}: {cause}. {fix.format(first)}")
    if named or not endpoint:
        return None
    times = outcome[endpoint.times].bfill(axis=1).iloc[:, 0]
    for name, shared in repeats.items():
        shared = shared[times[shared.index].notna()]
        shared = shared[shared.duplicated(keep=False)]
        if (
            len(shared)
            and _chance_of_agreeing(shared, times) * len(repeats) < _SURPRISING
            and not _A_MEASURE.search(phrase(name))
            and _agreement(shared, outcome) >= 0.9
            and _is_like_ids(rows[name], times)
        ):
            raise InputError(
                f"{table.place}: {len(shared):,} samples share their '{name}' and their follow-up with another, so "
                f"they seem to be {counted(shared.nunique(), 'patient')}. {fix.format(name)}"
            )
    return None


def join_other_tissue(table: pd.DataFrame) -> list[str]:
    """Gives a sample of other tissue, such as P1N, the `patient` of the tumour P1 or P1T. Returns notes."""
    stems = table["patient"].str.replace(r"(?<=\d)[\W_]*[A-Za-z]+$", "", regex=True)
    tumours = table.loc[table["tissue"] == "tumour", "patient"].groupby(stems).agg(["first", "nunique"])
    whose = stems.map(tumours.loc[tumours["nunique"] == 1, "first"])
    is_joined = (table["tissue"] != "tumour") & whose.notna() & (whose != table["patient"])
    if not is_joined.any():
        return []
    sample, tumour = table.loc[is_joined, "sample"].iloc[0], whose[is_joined].iloc[0]
    table["patient"] = whose.where(is_joined, table["patient"])
    return [
        f"Samples of other tissue count as the patient's whose name they have, as '{sample}' has that of '{tumour}'."
    ]


def join_replicates(table: pd.DataFrame) -> list[str]:
    """Gives one `patient` to samples such as P1_R1 and P1_R2, if all such share their follow-up. Returns notes."""
    stems = table["patient"].str.replace(r"(?<=\d)([\W_]+[^\W_]+|[A-Za-z]+\d?)$", "", regex=True)
    timed = table.assign(stem=stems).dropna(subset=["time_years", "event"]).drop_duplicates("patient")
    shared = timed[timed.duplicated("stem", keep=False)]
    facts = timed[["time_years", "event"]]
    if shared["time_years"].nunique() < _FEWEST_REPEATED or _agreement(shared["stem"], facts) < 1:
        return []
    table["patient"] = stems.where(stems.isin(shared["stem"]), table["patient"])
    first, second = shared.loc[shared["stem"] == shared["stem"].iloc[0], "sample"][:2]
    return [f"Samples such as '{first}' and '{second}' share a name and a follow-up, so count as one patient's."]
