"""The forest and funnel plots of how the cohorts differ in their patients."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy.special import logit

from splicesig.formatting import p_text
from splicesig.phrases import counted
from splicesig.report.plotting.forest import draw_forest, draw_funnel
from splicesig.report.registry import figure
from splicesig.report.rows import ROW_INCHES
from splicesig.report.style import BLUE, GREY, PAGE, add_caption, canvas, panels
from splicesig.report.wording import shorten
from splicesig.stats.random_effects import FEWEST_FOR_ASYMMETRY

MOST_PANELS = 9


def _pooled(case_mix: pd.DataFrame, cohorts: pd.DataFrame, fewest: int) -> list[tuple[Any, pd.DataFrame]]:
    """Return each pooled estimate of at least `fewest` cohorts, with those cohorts' rows."""
    rows = case_mix[case_mix["cohorts"] >= fewest]
    return [(row, cohorts.merge(case_mix.loc[[row.Index], ["variable", "level"]])) for row in rows.itertuples()]


def _what(row: Any, share: str = "Share with") -> str:
    if row.measure == "mean":
        return f"Mean {shorten(row.variable, 20)}"
    return f"{share} {'an event' if pd.isna(row.level) else shorten(f'{row.variable}: {row.level}', 20)}"


def _observed(row: Any) -> dict[str, float]:
    """Return a cohort's own estimate, without the half patients that the table adds to a share of 0 or 1."""
    if row.measure == "mean" or pd.isna(row.value):
        return {"value": row.value, "low": row.low, "high": row.high}
    share = round(row.value * row.patients) / row.patients
    return {"value": share, "low": row.low if share > 0 else 0, "high": row.high if share < 1 else 1}


def _explain(fig: Figure, found: list[tuple[Any, pd.DataFrame]], cohorts: pd.DataFrame) -> None:
    if len(found) > MOST_PANELS:
        add_caption(fig, f"The first {MOST_PANELS} of {len(found)} are drawn.")
    if cohorts["endpoint"].nunique() > 1 and any(row.variable == "event" for row, _ in found[:MOST_PANELS]):
        add_caption(fig, "The cohorts' events are of different endpoints.")
    shares = (row for _, rows in found[:MOST_PANELS] for row in rows.itertuples() if row.measure == "share")
    if any(_observed(row)["value"] in (0, 1) for row in shares):
        add_caption(fig, "A share of 0 or 1 gets half a patient on each side for its log odds, interval and pooling.")


@figure("Case mix of the cohorts", "patients", "study")
def case_mix(case_mix: pd.DataFrame, case_mix_cohorts: pd.DataFrame, cohorts: pd.DataFrame) -> Figure | None:
    """Each cohort's mean or share with its 95% interval, and their random-effects mean (diamond and dashed line). I² is
    the share of the variation that lies between cohorts, and p tests that they are alike. The share with an event also
    depends on the length of follow-up."""
    if not (found := _pooled(case_mix, case_mix_cohorts, 2)):
        return None
    heights = [len(members) + 1 for _, members in found[:MOST_PANELS]]
    inches = 0.3 + sum(0.5 + ROW_INCHES * height for height in heights)
    fig, grid = canvas(PAGE * 0.85, inches, len(heights), squeeze=False, height_ratios=heights)
    for axes, (pooled, members) in zip(grid.flat, found, strict=False):
        rows = [
            {"label": shorten(row.cohort, 24)}
            | _observed(row)
            | (
                {"detail": f"n = {row.patients}, weight {row.weight:.0%}", "size": 6 + 60 * row.weight}
                if pd.notna(row.weight)
                else {"detail": f"left out: {row.note}", "colour": GREY}
            )
            for row in members.itertuples()
        ]
        rows.append({"label": "Pooled", "value": pooled.value, "low": pooled.low, "high": pooled.high, "marker": "D"})
        rows[-1] |= {"size": 30, "colour": BLUE, "detail": f"I² = {pooled.i2:.0%}, {p_text(pooled.heterogeneity_p)}"}
        # A null of exactly 1 would be taken for that of a ratio.
        draw_forest(axes, pd.DataFrame(rows), _what(pooled), np.nextafter(pooled.value, np.inf))
    _explain(fig, found, cohorts)
    return fig


@figure("Funnel plots of the case mix", "patients", "study")
def case_mix_funnel(case_mix: pd.DataFrame, case_mix_cohorts: pd.DataFrame, cohorts: pd.DataFrame) -> Figure | None:
    """Each cohort's mean or share against its standard error. If all cohorts are alike, 95% lie in the funnel.
    Asymmetry means that the less precise cohorts have other patients, which need not be publication bias."""
    if not (found := _pooled(case_mix, case_mix_cohorts, 3)):
        return None
    fig, grid = panels(min(len(found), MOST_PANELS))
    for axes, (pooled, members) in zip(grid, found, strict=False):
        rows, is_share = members.dropna(subset="weight"), pooled.measure == "share"
        centre, values = (logit(each) if is_share else each for each in (pooled.value, rows["value"]))
        draw_funnel(axes, centre, values, rows["std_error"])
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.set(xlabel=_what(pooled, "Log odds of"), ylabel="Standard error")
        test = f"Egger's {p_text(pooled.asymmetry_p)}" if pd.notna(pooled.asymmetry_p) else "no test"
        axes.set_title(f"{counted(pooled.cohorts, 'cohort')}, {test}", size=7)
    if any(pooled.cohorts < FEWEST_FOR_ASYMMETRY for pooled, _ in found[:MOST_PANELS]):
        add_caption(fig, f"Fewer than {FEWEST_FOR_ASYMMETRY} cohorts are too few to test for asymmetry.")
    _explain(fig, found, cohorts)
    return fig
