"""The numbers that papers read off the survival curves: medians, and the share event-free at each horizon."""

from collections.abc import Sequence

import pandas as pd

from splicesig.formatting import MISSING, number
from splicesig.report.blocks import Row, Section, Table, section
from splicesig.report.content import Content
from splicesig.report.patient_sets import FEW, PatientSet, held_out_patient_sets, of_other_signatures
from splicesig.report.wording import years

NOT_REACHED = "NR"


def group_table(content: Content) -> Table:
    """For the report; empty where there are many sets of patients."""
    sets = _sets(content)
    return _table(content, sets if len(sets) <= FEW else [])


def many_groups(content: Content) -> Section:
    """For the supplement, where the report has no room."""
    sets = _sets(content)
    return section("groups-in-full", "Outcome by risk group", [_table(content, sets if len(sets) > FEW else [])])


def _sets(content: Content) -> list[PatientSet]:
    curves = content.rows("survival_curves", signature=content.primary, grouping="cutoff")
    return held_out_patient_sets(curves[curves["endpoint"].isna()])


def _table(content: Content, sets: Sequence[PatientSet]) -> Table:
    horizons = content.settings("signature", signature=content.primary).get("horizons") or []
    competes = any((each.rows["estimator"] == "cumulative-incidence").any() for each in sets)
    rows = []
    for each in sets:
        rows.append(Row([each.label()], "heading"))
        for group, curve in each.rows.groupby("risk_group", sort=False):
            risk = _risk(curve)
            counts = f"{curve['events'].sum():,}/{curve['at_risk'].max():,}"
            shares = (_at(risk, horizon, competes) for horizon in horizons)
            rows.append(Row([f"{str(group).capitalize()} risk", counts, _median(risk), *shares]))
    header = [
        "",
        "Events",
        "Median, years",
        *(f"{'Risk by' if competes else 'Event-free at'} {years(h)}" for h in horizons),
    ]
    note = f"With 95% intervals. {NOT_REACHED} is not reached, and a dash that follow-up ended earlier."
    note = " ".join([note, *of_other_signatures(pd.Series([each.subset for each in sets]), False)])
    return Table("Outcome by risk group", header, rows, note, key="groups")


def _risk(curve: pd.DataFrame) -> pd.DataFrame:
    """By time, the risk of the event with its lower and upper limit."""
    values = curve.set_index("time_years")[["estimate", "low", "high"]]
    if curve["estimator"].iloc[0] == "cumulative-incidence":
        return values
    return 1 - values.rename(columns={"low": "high", "high": "low"})


def _median(risk: pd.DataFrame) -> str:
    median, early, late = (_halfway(risk[column]) for column in ("estimate", "high", "low"))
    return NOT_REACHED if early == NOT_REACHED else f"{median} ({early} to {late})"


def _halfway(risk: pd.Series) -> str:
    """When a curve reaches one half. As in R, the middle of a stretch that is exactly there."""
    reached, passed = (risk.index[risk >= 0.5 + margin] for margin in (-1e-9, 1e-9))
    return number((reached[0] + (passed[0] if len(passed) else reached[0])) / 2, 1) if len(reached) else NOT_REACHED


def _at(risk: pd.DataFrame, horizon: float, as_risk: bool) -> str:
    row = risk[risk.index <= horizon].iloc[-1]
    if horizon > risk.index[-1] and row["estimate"] < 1 - 1e-9:
        return MISSING
    shares = 100 * (row if as_risk else 1 - row)
    low, high = sorted(shares[["low", "high"]])
    return f"{shares['estimate']:.0f}%" + f" ({low:.0f} to {high:.0f})" * bool(low < high)
