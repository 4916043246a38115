"""The figures of the locked risk groups within named subgroups, and after landmarks."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from splicesig.formatting import p_text
from splicesig.report.drawing import Place
from splicesig.report.plotting.forest import GAP, forest
from splicesig.report.plotting.survival_plot import draw_survival, explained, tests_of
from splicesig.report.registry import figure
from splicesig.report.style import BLUE, GREY, add_caption, head, panels
from splicesig.report.wording import shorten, years
from splicesig.validation.estimate import MIN_EVENTS, NO_ESTIMATE

MOST_PANELS = 12
_WHOSE = ["endpoint", "variable", "level", "landmark_years"]


@figure("Risk groups within subgroups", "robustness", "subset", training=True)
def subgroup_risk_groups(subgroup_risk_groups: pd.DataFrame) -> Figure | None:
    """The hazard ratio of high against low risk within each named subgroup, with its 95% interval, the patients at high
    and low risk, and the test between them. Judge a difference by the interaction test. No test is adjusted for the
    number of subgroups."""
    named = subgroup_risk_groups[subgroup_risk_groups["endpoint"].isna()].dropna(subset="level")
    if named["hazard_ratio"].isna().all():
        return None
    rows = []
    for variable, levels in named.groupby("variable", sort=False):
        test = levels["interaction_p"].max()
        rows.append({"label": shorten(variable), "heading": True})
        rows[-1]["detail"] = f"interaction {p_text(test)}" if pd.notna(test) else ""
        for level in levels.itertuples():
            detail = f"{level.high_risk:.0f} high, {level.patients - level.high_risk:.0f} low{GAP}{_result(level)}"
            ratio = {"value": level.hazard_ratio, "low": level.low, "high": level.high}
            rows.append({"label": shorten(level.level, 24), "detail": detail, "colour": BLUE} | ratio)
    return forest(pd.DataFrame(rows), "Hazard ratio, high against low risk")


@figure("Outcome by risk group within subgroups", "robustness", "subset", training=True)
def subgroup_survival(subgroup_curves: pd.DataFrame, subgroup_risk_groups: pd.DataFrame, place: Place) -> Figure | None:
    """The patients of each named subgroup, grouped at the locked cut-off."""
    rows = subgroup_risk_groups.dropna(subset="level")
    # A variable's secondary endpoints follow its main one.
    rows = rows.iloc[pd.factorize(rows["variable"])[0].argsort(kind="stable")]
    titles = [f"{shorten(row.variable, 14)}: {shorten(row.level, 14)}" for row in rows.itertuples()]
    return _curves(rows.assign(title=titles), subgroup_curves, place, "Years")


@figure("Outcome by risk group after landmarks", "robustness", "subset", training=True)
def landmark_survival(subgroup_curves: pd.DataFrame, subgroup_risk_groups: pd.DataFrame, place: Place) -> Figure | None:
    """The patients who were still followed and free of the event at each landmark, grouped at the locked cut-off."""
    rows = subgroup_risk_groups[subgroup_risk_groups["patients"] > 0].dropna(subset="landmark_years")
    titles = [f"Event-free at {years(time)}" for time in rows["landmark_years"]]
    return _curves(rows.assign(title=titles), subgroup_curves, place, "Years after the landmark")


def _curves(rows: pd.DataFrame, curves: pd.DataFrame, place: Place, xlabel: str) -> Figure | None:
    if rows.empty:
        return None
    shown = rows.head(MOST_PANELS)
    fig, grid = panels(len(shown), 2.9, across=2)
    drawn, groups = [], []
    for at, axes in enumerate(grid):
        row = shown.iloc[at]
        drawn.append(curves.merge(shown.iloc[[at]][_WHOSE]))
        sizes = {"low": row["patients"] - row["high_risk"], "high": row["high_risk"]}
        groups.append(pd.DataFrame([dict(row, risk_group=name, patients=n) for name, n in sizes.items() if n]))
        draw_survival(axes, drawn[-1], groups[-1], place.endpoint if pd.isna(row["endpoint"]) else row["endpoint"])
        if not tests_of(groups[-1], drawn[-1]):
            axes.set_title(f"No test: {row['note']}", size=7, color=GREY)
        axes.set_xlabel(xlabel)
        head(axes, row["title"], at if len(shown) > 1 else None, above=1)
    add_caption(fig, explained(pd.concat(drawn), pd.concat(groups)))
    if len(rows) > len(shown):
        add_caption(fig, f"The first {len(shown)} of {len(rows)} are drawn.")
    return fig


def _result(level: Any) -> str:
    """Give a subgroup's p-value, or why it has none. A model that failed has too long a note for the figure."""
    if pd.notna(level.hazard_ratio):
        return p_text(level.logrank_p)
    was_fitted = level.events >= MIN_EVENTS and 0 < level.high_risk < level.patients
    return NO_ESTIMATE if was_fitted else str(level.note)
