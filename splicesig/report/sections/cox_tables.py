"""Univariable and multivariable Cox models of the primary signature, in held-out patients."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from splicesig.formatting import MISSING, interval, number, p_number
from splicesig.report.blocks import Cell, Row, Section, Table, section
from splicesig.report.content import Content
from splicesig.report.cox_terms import SPLINES, cox_sets, term_name
from splicesig.report.patient_sets import FEW, PatientSet, of_other_signatures
from splicesig.report.populations import size, strata_in
from splicesig.report.wording import in_words

TITLE = "Univariable and multivariable Cox models"
_HEADER = ["Univariable HR (95% CI)", "p", "Multivariable HR (95% CI)", "p"]


def cox_table(content: Content) -> Table:
    """For the report: every term, or of many sets of patients only the score."""
    if len(sets := _sets(content)) <= FEW:
        return _in_full(content, sets, "cox")
    rows = []
    for each in sets:
        score = next(each.rows.itertuples())
        others = MISSING if pd.isna(score.adjusted_for) else in_words(score.adjusted_for)
        rows.append(Row([each.label(), others, f"{score.events}/{number(score.patients, 0)}", *_fits(score)]))
    note = f"For the score, per SD. {_note(content, sets)}"
    return Table(TITLE, ["", "Adjusted for", "Events", *_HEADER], rows, note, 2, "cox")


def all_cox_terms(content: Content) -> Section:
    """For the supplement, where the report has only the score."""
    sets = _sets(content)
    return section("cox-terms", "Cox models in full", [_in_full(content, sets, "cox-in-full")] * (len(sets) > FEW))


def _sets(content: Content) -> list[PatientSet]:
    return cox_sets(
        *(content.rows(table, signature=content.primary) for table in ("univariable_tests", "adjusted_tests"))
    )


def _in_full(content: Content, sets: Sequence[PatientSet], key: str) -> Table:
    rows = []
    for each in sets:
        rows.append(Row([f"{each.label()} ({size(*each.rows.iloc[0][['patients', 'events']])})"], "heading"))
        rows += [
            Row([term_name(term, variables=content.study.variables), *_fits(term)]) for term in each.rows.itertuples()
        ]
    return Table(TITLE, ["Variable", *_HEADER], rows, _note(content, sets), key=key)


def _fits(term: Any) -> list[Cell | str]:
    """With the reason where there is no ratio."""
    cells: list[Cell | str] = []
    for suffix in ("", "_adjusted"):
        ratio, low, high, p, note = (
            getattr(term, name + suffix) for name in ("hazard_ratio", "low", "high", "p_value", "note")
        )
        cells += [Cell(interval(ratio, low, high), note if pd.isna(ratio) and pd.notna(note) else None), p_number(p)]
    return cells


def _note(content: Content, sets: Sequence[PatientSet]) -> str:
    populations, terms = content.rows("populations", signature=content.primary), [each.rows for each in sets]
    populations = populations[populations["cohort"].isin([each.cohort for each in sets])]
    strata = strata_in(populations)
    sentences = [
        "HR is the hazard ratio, and p is from Wald's test.",
        f"The models were fitted in the patients who have all their covariates{', ' if strata else ''}{strata}.",
    ]
    if (populations["competing_events"] > 0).any():
        sentences.append("Where events compete, they are Fine and Gray's models of the cumulative incidence.")
    if any((rows["degrees_of_freedom"] > 1).any() for rows in terms):
        sentences.append(SPLINES)
    if partial := [each.label() for each in sets if (each.rows["model"] == "partial").any()]:
        sentences.append(f"Too few patients have every covariate in {'; '.join(partial)}, so those models are partial.")
    return " ".join([*sentences, *of_other_signatures(pd.Series([each.subset for each in sets]))])
