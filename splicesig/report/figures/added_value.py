"""The figures of what a score adds to clinical variables and known markers."""

import re

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from splicesig.formatting import p_text
from splicesig.report.cox_terms import SPLINES
from splicesig.report.plotting.forest import forest
from splicesig.report.populations import how_compared, size, with_strata
from splicesig.report.registry import figure
from splicesig.report.rows import label_row
from splicesig.report.style import BLUE, INK, PAGE, add_caption, canvas
from splicesig.report.wording import has_no_weight, in_words, shorten

CHARACTERS_ACROSS = 102
"""How much text fits across a nomogram, with the titles of its axes."""
_MODELS = {"unadjusted": "Unadjusted", "covariates": "With covariates", "partial": "With some covariates"}


@figure("Adjusted tests", "added value", "subset")
def adjusted_tests(adjusted_tests: pd.DataFrame, populations: pd.DataFrame) -> Figure | None:
    """Models fitted in these patients, with 95% intervals and Wald tests. The score's hazard ratio is per SD."""
    if adjusted_tests["hazard_ratio"].count() < 2:
        return None
    rows, models = [], []
    for (model, marker), terms in adjusted_tests.groupby(["model", "marker"], sort=False, dropna=False):
        title = _MODELS.get(model, f"With {shorten(marker, 24)}")
        first = terms.iloc[0]
        rows.append({"label": title, "heading": True, "detail": size(first["patients"], first["events"])})
        if pd.notna(first["adjusted_for"]) and pd.notna(first["hazard_ratio"]):
            models.append(f"{title}: adjusted for {in_words(first['adjusted_for'])}.")
        for term in terms[(terms["role"] != "covariate") | (model != "marker")].itertuples():
            detail = p_text(term.p_value) if pd.notna(term.p_value) else shorten(term.note or "", 28)
            rows.append(
                {"label": shorten(term.term), "value": term.hazard_ratio, "low": term.low, "high": term.high}
                | {"detail": detail, "colour": BLUE if term.role == "score" else INK}
            )
    fig = forest(pd.DataFrame(rows), with_strata("Hazard ratio", populations))
    if models:
        add_caption(fig, "Other ratios are per SD of a gene, per unit of a number, or against a factor's reference.")
        add_caption(fig, " ".join(models))
    if (adjusted_tests["degrees_of_freedom"] > 1).any():
        add_caption(fig, SPLINES)
    add_caption(fig, how_compared(populations))
    return fig


@figure("Nomogram", "added value", "signature")
def nomogram(nomogram: pd.DataFrame, clinical_models: pd.DataFrame) -> Figure:
    """A Cox model locked on training patients. Read each variable's points off the top scale, and add them."""
    variables, risks = (nomogram[nomogram["kind"] == kind].sort_values("position") for kind in ("variable", "risk"))
    fig, axes = canvas(PAGE * 0.85, 0.45 + 0.36 * (nomogram["position"].nunique() + 2))
    scales = [_points("Points", np.arange(0, 101, 10), 100)]
    for name, ticks in variables.groupby("axis", sort=False):
        arms = [rows for _, rows in ticks.groupby("position")]
        for rows in arms:
            title = name if len(arms) == 1 else _arm_title(name, rows["label"].astype(float))
            scales.append((title, rows["points"] / 100, rows["label"]))
    if len(risks):
        most = max(variables.groupby("axis")["points"].max().sum(), risks["points"].max())
        step = 10 * np.ceil(most / 100)
        total = step * np.ceil(most / step)
        scales.append(_points("Total points", np.arange(0, total + 1, step), total))
        scales += [
            (rows["axis"].iloc[0], rows["points"] / total, rows["label"]) for _, rows in risks.groupby("position")
        ]
    room, unlabelled = CHARACTERS_ACROSS - 1.4 * max(len(shorten(title, 26)) for title, _, _ in scales), []
    for y, (title, places, labels) in enumerate(scales):
        label_row(axes, y, shorten(title, 26), weight="bold")
        if crowded := _draw_scale(axes, y, sorted(zip(places, labels, strict=True)), room):
            unlabelled.append(f"The other points of {title} are {'; '.join(crowded)}.")
    axes.set(xlim=(-0.04, 1.04), ylim=(len(scales) - 0.5, -0.7), xticks=[], yticks=[], frame_on=False)
    add_caption(fig, "Read the risks below that total." if len(risks) else "This model gives no absolute risk.")
    if has_no_weight(clinical_models):
        axes.set_title("Covariates alone: the score earned no weight")
        add_caption(fig, "It holds the covariates alone, since the score earned no weight beside them.")
    else:
        add_caption(fig, "It holds the score and the covariates.")
    add_caption(fig, " ".join(unlabelled))
    return fig


def _arm_title(name: str, values: pd.Series) -> str:
    return f"{shorten(name, 12)}, {values.min():g} to {values.max():g}"


def _points(title: str, ticks: np.ndarray, total: float) -> tuple[str, pd.Series, pd.Series]:
    return title, pd.Series(ticks / total), pd.Series([f"{tick:g}" for tick in ticks])


def _draw_scale(axes: Axes, y: int, ticks: list[tuple[float, str]], room: float) -> list[str]:
    """Draw one scale of a nomogram, and return the levels whose labels had no room.

    A label goes above the line, or else below. A number without room is left out.
    """
    path, free, crowded = [(ticks[0][0], float(y))], {-1: -np.inf, 1: -np.inf}, []
    for x, label in ticks:
        text = shorten(label, 16)
        half = (len(text) + 1 + 0.3 * sum(map(str.isupper, text))) / room / 2
        centre = min(max(x, half - 0.05), 1.05 - half)
        if side := next((side for side in free if centre - half >= free[side]), None):
            free[side] = centre + half
            path += [(x, y), (x, y + 0.1 * side), (x, y)]
            axes.text(centre, y + 0.14 * side, text, ha="center", va="top" if side > 0 else "bottom", size=6.5)
        elif not re.fullmatch(r"[-+\d.e]+%?", label):
            crowded.append(f"{100 * x:.0f} for {label}")
    axes.plot(*zip(*path, (ticks[-1][0], y), strict=True), color=INK, lw=0.7)
    return crowded
