"""The figures of splicing factors, their events and their hazard ratios."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from splicesig.formatting import p_number
from splicesig.report.plotting.forest import forest
from splicesig.report.plotting.networks import evenly_spaced, facing_partners, legend_key, link_lines, node_column
from splicesig.report.registry import figure
from splicesig.report.rows import MAX_FEATURES, ROW_INCHES
from splicesig.report.style import BLUE, INK, PAGE, PALE, RED, canvas
from splicesig.report.wording import FeatureNames, shorten


@figure("Splicing factors and events", "biology", "cohort")
def factor_network(factor_links: pd.DataFrame, factor_nodes: pd.DataFrame, names: FeatureNames) -> Figure:
    """Survival-related splicing factors (left) and the survival-related events that they correlate with (right),
    up to 30 of each by their strongest link. A wider line is a stronger correlation, which need not be regulation."""
    links = factor_links.sort_values("correlation", key=abs, ascending=False, kind="stable")
    for end in ("feature", "factor"):
        links = links[links[end].isin(links[end].unique()[:MAX_FEATURES])]
    factors = evenly_spaced(list(links["factor"].unique()))
    for _ in range(3):
        events = facing_partners(links["feature"], links["factor"].map(factors))
        factors = facing_partners(links["factor"], links["feature"].map(events))
    fig, axes = canvas(PAGE * 0.85, 1 + ROW_INCHES * max(len(factors), len(events), 4))
    r = links["correlation"].to_numpy()
    ends = links["factor"].map(factors), links["feature"].map(events)
    link_lines(axes, (0, 1), *ends, colors=np.where(r > 0, RED, BLUE), linewidths=3 * r**2 + 0.2, alpha=0.6)
    worse = factor_nodes.set_index(["kind", "node"])["hazard_ratio"] > 1
    for x, kind, heights, labels in (
        (0, "factor", factors, map(shorten, factors)),
        (1, "event", events, names(events)),
    ):
        node_column(axes, x, heights, list(labels), [INK if worse[kind, node] else PALE for node in heights])
    keys = [legend_key(RED, "r > 0", ""), legend_key(BLUE, "r < 0", "")]
    keys += [legend_key(INK, "higher is worse"), legend_key(PALE, "higher is better")]
    fig.legend(handles=keys, loc="outside lower center", ncols=4)
    return fig


@figure("Splicing factors and survival", "biology", "cohort")
def factor_hazards(factor_nodes: pd.DataFrame) -> Figure | None:
    """Hazard ratios with 95% intervals of up to 30 splicing factors with the least p-values. They were chosen for
    that in the same patients, so the ratios are overstated. Red factors have a link in the network."""
    factors = factor_nodes[factor_nodes["kind"] == "factor"].sort_values(["p_value", "node"])[:MAX_FEATURES]
    if factors.empty:
        return None
    rows = factors.rename(columns={"hazard_ratio": "value"}).assign(
        label=factors["node"].map(shorten),
        detail=[f"p {p_number(row.p_value)}, FDR {p_number(row.fdr)}" for row in factors.itertuples()],
        colour=np.where(factors["links"] > 0, RED, INK),
    )
    return forest(rows, "Hazard ratio per SD")
