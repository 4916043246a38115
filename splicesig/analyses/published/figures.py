"""The figure of a signature's rank among published ones."""

import pandas as pd
from matplotlib.figure import Figure

from splicesig.formatting import number
from splicesig.report.plotting.forest import forest
from splicesig.report.registry import figure
from splicesig.report.style import BLUE, GREY, RED, add_caption
from splicesig.report.wording import BASES, shorten
from splicesig.validation.subsets import ALPHA

AT_EACH_END = 25
"""Of a long ranking, the best and the worst so many are drawn."""


@figure("Ranking among published signatures", "published", "signature across cohorts")
def published_ranking(published_ranking: pd.DataFrame, signatures: pd.DataFrame) -> Figure | None:
    """Harrell's C of this signature, or a classifier's ROC AUC, minus that of each published one, on the same patients,
    with 95% intervals. Where it is clearly ahead after Holm's adjustment, a row is blue, and where it is clearly
    behind, red."""
    ranked = published_ranking.dropna(subset="difference")
    if ranked.empty:
        return None
    basis = ranked.groupby("basis")["events"].max().idxmax()
    rows = ranked[ranked["basis"] == basis].sort_values(["difference", "published"])
    measure = "ROC AUC" if (signatures["task"] == "classification").any() else "C"
    lines = [
        {"label": shorten(row.published, 40), "value": row.difference, "low": row.low, "high": row.high}
        | {"detail": f"its {measure} {number(row.published_c_index)}"}
        | {"colour": (BLUE if row.difference > 0 else RED) if row.holm_p_value < ALPHA else GREY}
        for row in rows.itertuples()
    ]
    if (hidden := len(lines) - 2 * AT_EACH_END) > 1:
        lines[AT_EACH_END:-AT_EACH_END] = [{"label": f"{hidden} more", "heading": True}]
    name = shorten(rows["signature"].iloc[0], 20)
    fig = forest(pd.DataFrame(lines), f"{measure} of {name} minus that of each,\nin {BASES[basis]}", 0.0)
    if ranked["basis"].nunique() > 1:
        add_caption(fig, "Of the rankings, this one has most events.")
    return fig
