"""Rows of metrics as cells and tables."""

from collections import defaultdict
from typing import Any

import pandas as pd

from splicesig.formatting import MISSING, interval, number, p_number
from splicesig.privacy import TOO_FEW
from splicesig.report.blocks import Cell, Row, Table
from splicesig.report.populations import grouped_by_description
from splicesig.report.wording import sentence_case, years

NAMES = {
    "c_index": "Harrell's C",
    "uno_c": "Uno's C",
    "hazard_ratio_per_sd": "Hazard ratio per SD",
    "hazard_ratio": "Hazard ratio, high against low risk",
    "adjusted_hazard_ratio": "Adjusted hazard ratio per SD",
    "partly_adjusted_hazard_ratio": "Partly adjusted hazard ratio per SD",
    "cause_specific_hazard_ratio_per_sd": "Cause-specific hazard ratio per SD",
    "cause_specific_hazard_ratio": "Cause-specific hazard ratio, high against low risk",
    "logrank_p": "p between the risk groups",
    "auc": "AUC",
    "observed_over_expected": "Observed over expected risk",
    "brier": "Brier score",
    "coverage": "Share of the signature measured",
    "roc_auc": "ROC AUC",
    "positives": "Positive samples",
    "recall": "Recall (sensitivity)",
    "cv_c_index": "Cross-validated C",
    "cv_roc_auc": "Cross-validated ROC AUC",
    "permutation_p": "p against permuted outcomes",
    "random_signature_p": "p against random signatures",
    "batches": "Strata",
    "score_variance_explained": "Share of the score's variance due to the strata",
    "score_p": "p for score by stratum",
    "outcome_p": "p for outcome by stratum",
    "stratified_hazard_ratio": "Hazard ratio per SD, within strata",
    "stratified_p": "Its p",
    "stratified_c_index": "Harrell's C, within strata",
}
_COUNTS = ("patients", "events", "samples", "positives", "batches")
_RANKS = ("c_index", "cv_c_index", "roc_auc", "cv_roc_auc")


def metric_name(metric: str, horizon: float | None = None) -> str:
    name = NAMES.get(metric) or sentence_case(metric.replace("_", " "))
    return name if horizon is None or pd.isna(horizon) else f"{name} at {years(horizon)}"


def in_order(rows: pd.DataFrame) -> pd.DataFrame:
    """The counts, then the hazard ratio per SD, which rests on no cut-off, then the rest as they are."""
    first = dict.fromkeys(_COUNTS, 0) | {"hazard_ratio_per_sd": 1}
    return rows.sort_values("metric", key=lambda metric: metric.map(first).fillna(2), kind="stable")


def check_name(check: Any) -> str:
    return check.name.replace("_", " ") + (f" in {check.cohort}" if check.cohort else "")


def digits_of(metric: str) -> int:
    return 0 if metric in _COUNTS else 3 if metric == "brier" else 2


def value_of(row: Any) -> str:
    if row.metric.endswith("_p"):
        return p_number(row.value)
    return interval(row.value, row.low, row.high, digits_of(row.metric))


def cell_of(rows: pd.DataFrame, *metrics: str) -> Cell:
    """One of these metrics among the rows of one subset, with the reason if it or its interval is missing."""
    at = next((at for at, metric in enumerate(rows["metric"].tolist()) if metric in metrics), None)
    return Cell(MISSING) if at is None else _cell(rows.iloc[at])


def _cell(row: Any) -> Cell:
    lacks = pd.isna(row.value) or (row.metric in _RANKS and pd.isna(row.low))
    return Cell(value_of(row), row.note if lacks else None)


def why_unscored(rows: pd.DataFrame) -> str:
    """The reason, where the metrics of a subset are of nobody, or of too few to be shown."""
    sizes = rows[rows["metric"].isin(["patients", "samples"])]
    if (sizes["note"] == TOO_FEW).any():
        return f"{TOO_FEW.capitalize()}."
    nobody = sizes[sizes["value"] == 0]
    return "" if nobody.empty else " ".join(["Nobody was scored.", *nobody["note"].dropna().unique()])


def difference_of(row: Any) -> Cell:
    return Cell(interval(row.difference, row.low, row.high, 3), row.note)


def metric_table(title: str, rows: pd.DataFrame) -> Table:
    """Metrics that are missing for one reason share a row."""
    named = [(metric_name(row.metric, getattr(row, "horizon_years", None)), row) for row in in_order(rows).itertuples()]
    lines = [Row([name, Cell(value_of(row), row.note)]) for name, row in named if pd.notna(row.value)]
    missing = grouped_by_description(
        (name, row.note if pd.notna(row.note) else None) for name, row in named if pd.isna(row.value)
    )
    lines += [Row(["; ".join(names), Cell(number(None), note)]) for note, names in missing.items()]
    return Table(title, ["Measure", "Estimate (95% CI)"], lines)


def horizon_table(title: str, rows: pd.DataFrame) -> Table:
    """Metrics in rows and horizons in columns. A metric that is missing throughout for one reason says so once."""
    lines, by_metric = [], defaultdict[str, dict[float, Any]](dict)
    for row in rows.itertuples():
        by_metric[row.metric].setdefault(row.horizon_years, row)
    for metric, timed in by_metric.items():
        cells = [_cell(timed[horizon]) for horizon in sorted(timed)]
        same = all(pd.isna(row.value) for row in timed.values()) and len(set(cells)) == 1
        lines.append(
            Row(
                [Cell(metric_name(metric), cells[0].note), *[MISSING] * len(cells)]
                if same
                else [metric_name(metric), *cells]
            )
        )
    return Table(title, ["By", *map(years, sorted(set(rows["horizon_years"])))], lines)
