"""The figure of splicing switches."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from splicesig.formatting import number
from splicesig.report.plotting.networks import labelled_rows, legend_key
from splicesig.report.registry import figure
from splicesig.report.rows import MAX_FEATURES, ROW_INCHES, label_row
from splicesig.report.style import BLUE, GREY, PAGE, PALE, RED, canvas
from splicesig.report.wording import FeatureNames


@figure("Splicing switches", "biology", "cohort")
def splicing_switches(splicing_switches: pd.DataFrame, tumour_events: pd.DataFrame, names: FeatureNames) -> Figure:
    """The largest switches, one to a gene. Arrows run from mean PSI in normal tissue to that in tumours."""
    size = splicing_switches["rising_change"] - splicing_switches["falling_change"]
    top = splicing_switches.loc[size.sort_values(ascending=False, kind="stable").index].drop_duplicates("gene")
    top = top[: MAX_FEATURES // 2]
    events = tumour_events.set_index("feature").loc[top[["rising", "falling"]].to_numpy().ravel()]
    fig, axes = canvas(PAGE * 0.75, 1.1 + ROW_INCHES * len(events))
    at = np.arange(len(events))
    for rows, colour, marker in ((at[::2], RED, ">"), (at[1::2], BLUE, "<")):
        axes.hlines(rows, events["mean_normal"].iloc[rows], events["mean_tumour"].iloc[rows], colour)
        axes.scatter(events["mean_tumour"].iloc[rows], rows, 16, colour, marker=marker, lw=0, zorder=3)
    axes.scatter(events["mean_normal"], at, 12, "white", edgecolors=GREY, lw=0.8, zorder=2)
    for pair, r in enumerate(top["correlation"]):
        label_row(axes, 2 * pair + 0.5, f"r = {number(r)}", right=True)
        if pair % 2 == 0:
            axes.axhspan(2 * pair - 0.5, 2 * pair + 1.5, color=PALE, alpha=0.3, lw=0, zorder=0)
    labelled_rows(axes, names(events.index), "Mean PSI")
    axes.set_xlim(-0.02, 1.02)
    keys = [
        legend_key(GREY, "normal", filled=False),
        legend_key(RED, "tumour, higher", ">"),
        legend_key(BLUE, "tumour, lower", "<"),
    ]
    fig.legend(handles=keys, loc="outside lower center", ncols=3)
    return fig
