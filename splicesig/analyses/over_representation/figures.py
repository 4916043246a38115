"""The figures of over-represented gene sets and of their groups."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from splicesig.formatting import p_number
from splicesig.phrases import counted
from splicesig.report.plotting.networks import SIGNIFICANT
from splicesig.report.plotting.volcano import P_LABEL, minus_log10
from splicesig.report.registry import figure
from splicesig.report.rows import ROW_INCHES, label_row, row_axis
from splicesig.report.style import PAGE, PALE, PALETTE, RED, canvas
from splicesig.report.wording import shorten


@figure("Over-represented gene sets", "biology", "signature")
def over_representation(over_representation: pd.DataFrame) -> Figure | None:
    """Up to ten gene sets for each list of genes, by Fisher's exact test against the genes that were tested.
    Red bars have a false discovery rate below 0.05."""
    found = over_representation[over_representation["overlap"] > 0].sort_values("p_value", kind="stable")
    lists = [(name, rows[:10]) for name, rows in found.groupby("gene_list")][::-1]
    if not lists:
        return None
    fig, grid = _list_panels(lists)
    for axes, (_, rows) in zip(grid, lists, strict=True):
        colours = np.where(rows["fdr"] < SIGNIFICANT, RED, PALE)
        axes.barh(range(len(rows)), minus_log10(rows["p_value"]), 0.7, color=colours)
        for at, row in enumerate(rows.itertuples()):
            label_row(axes, at, f"{row.overlap} of {row.set_size}, FDR {p_number(row.fdr)}", right=True)
        row_axis(axes, len(rows), [shorten(text, 44) for text in rows["gene_set"]])
    return fig


def _list_panels(lists: Sequence[tuple[object, pd.DataFrame]]) -> tuple[Figure, list[Axes]]:
    """Return a figure with a panel for each list of genes, with room for its rows of `over_representation`."""
    sizes = [len(rows) for _, rows in lists]
    height = 0.6 + ROW_INCHES * sum(sizes) + 0.4 * len(lists)
    fig, grid = canvas(PAGE, height, len(lists), squeeze=False, sharex=True, height_ratios=sizes)
    for axes, (name, rows) in zip(grid.flat, lists, strict=True):
        axes.set_title(f"The {name}'s {rows['list_size'].iloc[0]:,} genes")
        axes.spines["left"].set_visible(False)
    axes.set_xlabel(P_LABEL)
    return fig, list(grid.flat)


@figure("Groups of enriched gene sets", "biology", "signature")
def gene_set_groups(gene_set_groups: pd.DataFrame, over_representation: pd.DataFrame) -> Figure:
    """Enriched gene sets, grouped by the genes of the list that they share: up to eight groups for each list, and the
    four sets of each with the least p-values. A group's leading set is bold, and a set may be in several groups."""
    sets = gene_set_groups.merge(over_representation)
    sets["members"] = sets.groupby(["gene_list", "set_group"])["gene_set"].transform("size")
    sets = sets[sets["set_group"] <= 8].sort_values(["set_group", "leads", "p_value"], ascending=[True, False, True])
    lists = list(sets.groupby(["gene_list", "set_group"]).head(4).groupby("gene_list"))[::-1]
    fig, grid = _list_panels(lists)
    for axes, (_, rows) in zip(grid, lists, strict=True):
        colours = [PALETTE[(group - 1) % len(PALETTE)] for group in rows["set_group"]]
        axes.barh(range(len(rows)), minus_log10(rows["p_value"]), 0.7, color=colours)
        for at, row in enumerate(rows.itertuples()):
            label_row(axes, at, shorten(row.gene_set, 44), weight="bold" if row.leads else "normal")
            if row.leads:
                label_row(axes, at, f"Group {row.set_group}: {counted(row.members, 'set')}", right=True)
        row_axis(axes, len(rows))
    return fig
