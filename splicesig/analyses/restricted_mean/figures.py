"""The figure of restricted mean survival time by risk group."""

import pandas as pd
from matplotlib.figure import Figure

from splicesig.formatting import interval, number, p_number
from splicesig.report.registry import figure
from splicesig.report.style import DASHED, INK, RISK, add_caption, canvas


@figure("Restricted mean survival time", "performance", "subset")
def restricted_mean_survival(restricted_means: pd.DataFrame) -> Figure | None:
    """Mean time free of the event up to the horizon (dashed) in each risk group, with any 95% interval."""
    rows = restricted_means.set_index("term")
    groups = rows.reindex(["low", "high"])
    if groups["years"].isna().any():
        return None
    horizon = groups["horizon_years"].iloc[0]
    fig, axes = canvas(height=1.8)
    axes.barh([0, 1], groups["years"], height=0.55, color=[RISK["low"], RISK["high"]])
    axes.hlines([0, 1], groups["low"], groups["high"], color=INK, linewidth=1.2)
    axes.axvline(horizon, **DASHED)
    labels = [f"{str(term).capitalize()} risk\nn = {number(size, 0)}" for term, size in groups["patients"].items()]
    axes.set_yticks([0, 1], labels)
    axes.set(xlim=(0, 1.03 * horizon), ylim=(1.6, -0.6), xlabel=f"Mean event-free years, up to year {horizon:g}")

    difference = rows.to_dict("index")["difference"]
    if pd.notna(difference["years"]):
        estimate = interval(difference["years"], difference["low"], difference["high"])
        test = f"\np-value {p_number(difference['p_value'])}" if pd.notna(difference["p_value"]) else ""
        axes.set_title(f"High less low: {estimate} years{test}", loc="left", fontsize=8)
        if difference["within_strata"]:
            add_caption(fig, "The difference is taken within strata, so it need not equal the gap between the bars.")
    for term, note in rows["note"].dropna().items():
        subject = "Difference" if term == "difference" else f"{str(term).capitalize()} risk"
        add_caption(fig, f"{subject}: {note}.")
    return fig
