"""Each variable of the Cox model with covariates, by itself and beside the others."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from splicesig.report.patient_sets import PatientSet, held_out_patient_sets
from splicesig.report.wording import shorten
from splicesig.study.variable import Variable, label_of, unit_of

_ESTIMATE = ["hazard_ratio", "low", "high", "p_value", "note"]
SPLINES = "Numbers were fitted as splines where the events allowed, and their ratios are those of the mean slope."


def cox_sets(univariable_tests: pd.DataFrame, adjusted_tests: pd.DataFrame) -> list[PatientSet]:
    """For one signature, each held-out set's terms. The multivariable model's columns end in `_adjusted`.

    Where too few patients have every covariate, that `model` is the partial one.
    """
    keys, adjusted = (
        ["cohort", "subset", "term"],
        adjusted_tests[adjusted_tests["model"].isin(["covariates", "partial"])],
    )
    is_partial = adjusted["model"] == "partial"
    adjusted = adjusted[is_partial == is_partial.groupby([adjusted["cohort"], adjusted["subset"]]).transform("any")]
    terms = univariable_tests.merge(
        adjusted[[*keys, *_ESTIMATE, "adjusted_for", "model", "degrees_of_freedom"]],
        "left",
        keys,
        suffixes=("", "_adjusted"),
    )
    return held_out_patient_sets(terms)


def term_name(term: Any, limit: int = 60, variables: Mapping[str, Variable] | None = None) -> str:
    """Return a term's name, with the label and unit that `variables` has for its covariate."""
    if pd.isna(term.covariate):
        return "Score, per SD"
    label = shorten(label_of(term.covariate, variables or {}), limit)
    if pd.notna(term.level):
        return f"{label}: {shorten(term.level, limit)} against {shorten(term.reference, limit)}"
    unit = unit_of(term.covariate, variables or {}) or "unit"
    return f"{label}, per {'year' if unit == 'years' else unit}"
