"""The figures of whether a result holds in every kind of patient."""

import pandas as pd
from matplotlib.figure import Figure

from splicesig.formatting import p_text
from splicesig.report.plotting.forest import forest
from splicesig.report.registry import figure
from splicesig.report.rows import ROW_INCHES, label_row
from splicesig.report.style import BLUE, COLUMN, INK, SKY, add_caption, canvas, reference
from splicesig.report.wording import shorten

MAX_ROWS = 60


@figure("Subgroups", "robustness", "subset")
def subgroups(subgroups: pd.DataFrame) -> Figure | None:
    """The score's hazard ratio within each subgroup, with 95% intervals. Judge a difference by the interaction test,
    which is not adjusted for the number of variables."""
    if subgroups["hazard_ratio"].isna().all():
        return None
    rows = []
    for variable, levels in subgroups.groupby("variable", sort=False):
        test = levels["interaction_p"].max()
        rows.append({"label": shorten(variable), "heading": True, "detail": _if_known("interaction", test)})
        rows += [
            {"label": shorten(level.level), "value": level.hazard_ratio, "low": level.low, "high": level.high}
            | {"detail": f"{level.events} events in {level.patients}", "colour": BLUE}
            for level in levels.itertuples()
        ]
    return forest(pd.DataFrame(rows), "Hazard ratio per SD of the score")


def _if_known(test: str, p_value: float) -> str:
    return f"{test} {p_text(p_value)}".strip() if pd.notna(p_value) else ""


@figure("Score by group of patients", "robustness", "subset", training=True)
def score_associations(score_associations: pd.DataFrame) -> Figure:
    """Median, quartiles and range of the score in each group, with Wilcoxon's test for two groups and Kruskal-Wallis's
    for more."""
    variables = score_associations.head(MAX_ROWS).groupby("variable", sort=False)
    boxes = variables.obj.assign(y=variables.ngroup() + range(1, len(variables.obj) + 1))
    fig, axes = canvas(COLUMN, 0.8 + ROW_INCHES * 0.85 * (boxes["y"].max() + 1))
    if len(score_associations) > MAX_ROWS:
        add_caption(fig, f"The first {MAX_ROWS} of {len(score_associations):,} groups are drawn.")
    for variable, levels in boxes.groupby("variable", sort=False):
        label_row(axes, levels["y"].min() - 1, shorten(variable, 18), weight="bold")
        label_row(axes, levels["y"].min() - 1, _if_known("", levels["p_value"].max()), right=True)
    for box in boxes.itertuples():
        label_row(axes, box.y, f"{shorten(box.level, 16)} (n = {box.patients})")
    axes.hlines(boxes["y"], boxes["minimum"], boxes["maximum"], color=INK, lw=0.6)
    axes.hlines(boxes["y"], boxes["lower_quartile"], boxes["upper_quartile"], color=SKY, lw=6)
    axes.plot(boxes["median"], boxes["y"], "|", color=INK, ms=6, mew=1.2)
    axes.set(ylim=(boxes["y"].max() + 0.7, -0.5), yticks=[], xlabel="Score")
    axes.locator_params(axis="x", nbins=4)
    axes.spines["left"].set_visible(False)
    return fig


@figure("C by minimum follow-up", "robustness", "subset")
def follow_up_concordance(follow_up_concordance: pd.DataFrame) -> Figure | None:
    """Harrell's C with 95% intervals, without the patients who were censored earlier. This is conditional on outcome,
    so it is no estimate of accuracy in new patients."""
    rows = follow_up_concordance.dropna(subset="c_index")
    if len(rows) < 2:
        return None
    fig, axes = canvas(COLUMN, 2.3)
    axes.vlines(rows["minimum_years"], rows["low"], rows["high"], color=BLUE, lw=0.8)
    axes.plot(rows["minimum_years"], rows["c_index"], "o-", color=BLUE)
    reference(axes, y=0.5)
    axes.set_xticks(rows["minimum_years"], [f"{row.minimum_years:g}\n{row.patients}" for row in rows.itertuples()])
    axes.set(xlabel="Minimum follow-up in years, and patients left", ylabel="C, conditional on outcome")
    axes.locator_params(axis="y", nbins=4)
    return fig
