"""Which of a patient's samples is analysed. A tissue, a barcode or the values prove it, or else the user says."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import takewhile

import numpy as np
import pandas as pd

from splicesig.cohort.exclusions import exclude
from splicesig.cohort.tissue import clinical_columns
from splicesig.cohort.variables import is_unstated, level_key
from splicesig.errors import InputError, some
from splicesig.io.clinical.barcodes import barcode, respelled
from splicesig.phrases import listed
from splicesig.readings import Reading

Profiles = Callable[[], pd.DataFrame]
"""Gives features by `sample`, with NaN where a sample lacks a value. Only a choice needs them."""

SAME_VALUES = 0.45
"""The root mean square difference, in SDs, within which two samples are replicates. It is a correlation of 0.9."""
RARE = 0.05
"""Up to this share of the patients may have samples that nothing at all tells apart."""
_FEWEST_SAMPLES, _FEWEST_FEATURES, _MOST_KINDS = 10, 8, 10
_ABOUT = "sample of each patient"


def keep_one_a_patient(
    reasons: pd.Series,
    table: pd.DataFrame,
    rows: pd.DataFrame,
    profiles: Profiles | None,
    any_will_do: bool,
    place: str,
) -> list[Reading]:
    """Excludes all samples of a patient but one. Raises an InputError that shows the choice where nothing settles it.

    Args:
        reasons: Why each sample is left out already, or "".
        table: The samples, with their `patient` and `tissue`.
        rows: Each sample's row of the clinical table, under the index of `table`.
        profiles: The measurements, where they are known.
        any_will_do: Whether the user says that a patient's samples are replicates.
        place: The clinical table, for messages.
    """
    candidates = table[reasons == ""]
    is_tumour = candidates["tissue"] == "tumour"
    candidates = candidates[is_tumour | ~is_tumour.groupby(candidates["patient"]).transform("any")]
    several = candidates[candidates.duplicated("patient", keep=False)]
    has_barcode = several["sample"].map(barcode).notna().groupby(several["patient"]).transform("all").astype(bool)
    order = several.assign(no_psi=several["psi_sample"].isna(), no_expression=several["expression_sample"].isna())
    order = order.assign(gaps=0, total=0.0, name=several["sample"].map(respelled))
    readings = []
    if has_barcode.any():
        readings.append(
            Reading(_ABOUT, "the first vial", "proven", _of(several[has_barcode], "barcodes of one tissue"))
        )
    if len(others := several[~has_barcode]):
        values = profiles() if profiles else pd.DataFrame(columns=table["sample"], dtype=float)
        readings += _why_any_will_do(others, candidates, rows, values, any_will_do, place)
        # A sample's own values decide, so that neither its name nor another patient does.
        own = values[others["sample"]]
        order.loc[others.index, "gaps"], order.loc[others.index, "total"] = own.isna().sum().array, -own.sum().array
    order = order.sort_values(["no_psi", "no_expression", "gaps", "total", "name", "sample"])
    is_used = table.index.isin(candidates.index.difference(order.index[order.duplicated("patient")]))
    exclude(reasons, ~is_used, "another sample of the patient is used")
    return readings


def _of(samples: pd.DataFrame, what: str) -> str:
    return f"{len(samples):,} samples of {samples['patient'].nunique():,} patients have {what}"


def _why_any_will_do(
    several: pd.DataFrame, everyone: pd.DataFrame, rows: pd.DataFrame, values: pd.DataFrame, stated: bool, place: str
) -> list[Reading]:
    chosen = "the most complete"
    if stated:
        return [Reading(_ABOUT, chosen, "stated", "replicates")]
    unproven = several[~several["patient"].isin(_with_same_values(several, values[everyone["sample"]]))]
    if unproven.empty:
        return [Reading(_ABOUT, chosen, "proven", _of(several, "the same values"))]
    choices = [*_by_column(unproven, rows), *_by_name(unproven)]
    if not choices and unproven["patient"].nunique() <= RARE * everyone["patient"].nunique():
        return [Reading(_ABOUT, chosen, "inferred", _of(unproven, "nothing that tells them apart"))]
    patient = unproven["patient"].iloc[0]
    names = list(unproven.loc[unproven["patient"] == patient, "sample"])
    choices = choices or [f"To leave some out, add to the cohort `drop: {{sample: [{names[-1]}]}}`."]
    raise InputError(
        f"{place}: {unproven['patient'].nunique():,} of {everyone['patient'].nunique():,} patients have several "
        f"samples, as {patient} has {some(names)}, and nothing proves which to analyse. {' '.join(choices)} "
        "If any of a patient's samples will do, add `replicates: true`."
    )


def _with_same_values(several: pd.DataFrame, values: pd.DataFrame) -> Iterator[str]:
    """The patients whose samples are all close to their first."""
    if values.shape[1] < _FEWEST_SAMPLES:
        return
    spread = values.std(axis=1)
    z = values.loc[spread > 0, several["sample"]].div(spread[spread > 0], axis=0)
    for patient, own in several.groupby("patient")["sample"]:
        squares = np.diff(z[own].to_numpy(), axis=1) ** 2
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            is_close = np.sqrt(np.nanmean(squares, axis=0)) < SAME_VALUES
        if (is_close & (np.isfinite(squares).sum(axis=0) >= _FEWEST_FEATURES)).all():
            yield str(patient)


def _by_column(several: pd.DataFrame, rows: pd.DataFrame) -> list[str]:
    """Advice for up to two columns of few values, in which most patients' samples differ."""
    found = []
    for name in clinical_columns(rows):
        stated = rows[name].dropna()
        stated = stated[~is_unstated(stated)]
        if 1 < stated.nunique() <= min(_MOST_KINDS, len(stated) / 2):
            kinds = stated.reindex(several.index).dropna()
            differ = (kinds.map(level_key).groupby(several["patient"]).nunique() > 1).sum()
            if 2 * differ >= several["patient"].nunique():
                found.append((-differ, name, stated[stated.isin(kinds)].value_counts()))
    return [
        f"They differ in '{name}': {_counted(counts)}. To choose by that, add to the cohort "
        f'`keep: {{"{name}": VALUE}}`.'
        for _, name, counts in sorted(found, key=lambda each: each[0])[:2]
    ]


def _by_name(several: pd.DataFrame) -> list[str]:
    """Advice where the names of a patient's samples differ in a part, such as a suffix, that names no patient."""
    patterns = Counter(
        pattern
        for patient, own in several.groupby("patient")["sample"]
        for pattern in _patterns(str(patient), list(own))
    )
    if not patterns or len(patterns) > _MOST_KINDS:
        return []
    counts = pd.Series(patterns).drop("*", errors="ignore").sort_index().sort_values(ascending=False, kind="stable")
    settings = listed((f'`keep: {{sample: "{pattern}"}}`' for pattern in counts.index[:4]), "or")
    return [
        f"Their names are like {_counted(counts)}. To choose by that, add to the cohort {settings}; `drop` leaves "
        "such samples out."
    ]


def _patterns(patient: str, names: list[str]) -> list[str]:
    """Each name with * for the patient's id, or else for the words that all of them start with."""
    if all(patient in name for name in names):
        return [name.replace(patient, "*", 1) for name in names]
    shared = "".join(letters[0] for letters in takewhile(lambda each: len(set(each)) == 1, zip(*names, strict=False)))
    # GSM101 and GSM102 share only a part of a number.
    while shared and any(name[len(shared) - 1 : len(shared) + 1].isdigit() and name != shared for name in names):
        shared = shared[:-1]
    is_an_id = any(map(str.isdigit, shared))
    return [f"*{name[len(shared.rstrip('_-. ')) :]}" for name in names] if is_an_id else []


def _counted(counts: pd.Series) -> str:
    return some((f"{value} ({count:,})" for value, count in counts.items()), _MOST_KINDS)
