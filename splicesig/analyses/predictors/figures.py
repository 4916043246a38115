"""The figures of signatures and single covariates side by side, in one cohort's held-out patients."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from splicesig.formatting import number
from splicesig.report.populations import places
from splicesig.report.registry import figure
from splicesig.report.style import MIDDLE, PALETTE, add_caption, canvas, panels, reference, roc_axes, shared_legend
from splicesig.report.wording import shorten, years

_WHO = ["kind", "predictor"]


def _lines(fig: Figure, rows: pd.DataFrame) -> Iterator[tuple[pd.DataFrame, dict[str, Any]]]:
    """Yield each predictor's rows and line style, as far as there are colours, and name the patients in the caption."""
    predictors = rows.groupby(_WHO, sort=False)
    add_caption(fig, f"The patients are those of {places(rows)}; each signature has all whom it scored.")
    if "covariate" in set(rows["kind"]):
        add_caption(fig, "A covariate (dashed) is scored as in training, in the patients who have every covariate.")
    if predictors.ngroups > len(PALETTE):
        add_caption(fig, f"The first {len(PALETTE)} of {predictors.ngroups} are drawn.")
    for ((kind, name), own), colour in zip(predictors, PALETTE, strict=False):
        label = shorten(name, 20)
        if kind == "covariate":
            label += " (covariate)"
        if own["apparent"].any():
            label += ", apparent"
        yield own, {"label": label, "color": colour, "ls": "--" if kind == "covariate" else "-", "lw": 1}


@figure("C after landmarks", "comparison", "cohort")
def landmark_concordance(landmark_concordance: pd.DataFrame) -> Figure | None:
    """Harrell's C with 95% intervals, among the patients who were still followed and free of the event at each
    landmark. Chance is 0.5."""
    rows = landmark_concordance.dropna(subset=["c_index", "low"])
    if not (rows["landmark_years"] > 0).any():
        return None
    fig, axes = canvas(MIDDLE, 3.2)
    first = rows.drop_duplicates("landmark_years").sort_values("landmark_years")
    lines = list(_lines(fig, rows))
    for (own, look), shift in zip(lines, 0.06 * (np.arange(len(lines)) - (len(lines) - 1) / 2), strict=True):
        x = np.searchsorted(first["landmark_years"], own["landmark_years"]) + shift
        axes.vlines(x, own["low"], own["high"], color=look["color"], lw=0.6)
        axes.plot(x, own["c_index"], marker="o", ms=3, **look)
    reference(axes, y=0.5)
    axes.set_xticks(range(len(first)), [f"{r.landmark_years:g}\n{r.patients}\n{r.events}" for r in first.itertuples()])
    axes.set(xlabel="Landmark in years, patients left, and their events", ylabel="Harrell's C")
    axes.locator_params(axis="y", nbins=5)
    if len(lines) > 1:
        add_caption(fig, "Counts are those of the first predictor at each landmark.")
    shared_legend(fig)
    return fig


@figure("Nearest-neighbour ROC curves", "comparison", "cohort")
def neighbour_roc(neighbour_roc_curves: pd.DataFrame, neighbour_roc_areas: pd.DataFrame) -> Figure:
    """Time-dependent ROC curves by nearest-neighbour estimation. Numbers are the areas under the curves."""
    horizons = sorted(neighbour_roc_curves["horizon_years"].unique())
    fig, grid = panels(len(horizons), 3.2 if len(horizons) < 3 else 2.4)
    lines = list(_lines(fig, neighbour_roc_areas.dropna(subset="auc")))
    for axes, horizon in zip(grid, horizons, strict=True):
        roc_axes(axes)
        drawn, areas = [], []
        for own, look in lines:
            if len(area := own[own["horizon_years"] == horizon]):
                curve = neighbour_roc_curves.merge(area[[*_WHO, "horizon_years"]])
                drawn += axes.plot(curve["false_positive_rate"], curve["true_positive_rate"], **look)
                areas.append(number(area["auc"].iloc[0]))
        axes.legend(drawn, areas, loc="lower right", fontsize=6, labelspacing=0.15, markerfirst=False)
        axes.set(ylabel="Sensitivity", title=f"By {years(horizon)}")
    shared_legend(fig)
    return fig
