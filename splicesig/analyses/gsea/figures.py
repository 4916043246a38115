"""The figures of gene set enrichment between risk groups."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.transforms import offset_copy

from splicesig.formatting import number, p_number
from splicesig.report.plotting.networks import SIGNIFICANT, labelled_rows, legend_key
from splicesig.report.registry import figure
from splicesig.report.rows import ROW_INCHES
from splicesig.report.style import BLUE, PAGE, PALE, PALETTE, RED, canvas, panels, reference
from splicesig.report.wording import shorten


@figure("Gene sets between risk groups", "biology", "signature across cohorts")
def gsea(gsea: pd.DataFrame) -> Figure:
    """The 20 gene sets with the largest mean normalized enrichment score over cohorts. A positive score is higher
    expression in high-risk samples. Filled points have a false discovery rate below 0.05."""
    sets = ["collection", "gene_set"]
    mean = gsea.groupby(sets)["nes"].sum() / gsea["cohort"].nunique()
    top = mean[mean.abs().nlargest(20).index].sort_values(ascending=False, kind="stable")
    shown = gsea.merge(top.index.to_frame(index=False).reset_index(names="row"), on=sets)
    fig, axes = canvas(PAGE * 0.9, 1.1 + ROW_INCHES * len(top))
    axes.hlines(range(len(top)), 0, 1, PALE, linewidth=0.3, transform=axes.get_yaxis_transform())
    reference(axes, x=0)
    keys = []
    for at, (cohort, rows) in enumerate(shown.groupby("cohort")):
        colour, marker = PALETTE[at % len(PALETTE)], "osD^v"[at % 5]
        faces = np.where(rows["fdr"] < SIGNIFICANT, colour, "none")
        axes.scatter(rows["nes"], rows["row"], 18, list(faces), marker=marker, edgecolors=colour, lw=0.8, zorder=3)
        keys.append(legend_key(colour, shorten(cohort, 24), marker))
    labelled_rows(axes, [shorten(name, 44) for _, name in top.index], "Normalized enrichment score")
    fig.legend(keys, [str(key.get_label()) for key in keys], loc="outside lower center", ncols=min(len(keys), 5))
    return fig


@figure("Running enrichment scores", "biology", "signature across cohorts")
def gsea_curves(gsea_curves: pd.DataFrame, gsea: pd.DataFrame) -> Figure:
    """The highest and the lowest gene set in each cohort. Genes run from the most raised in high-risk samples to the
    most lowered, and ticks mark those of the set."""
    cohorts = list(gsea.groupby("cohort"))
    fig, grid = panels(len(cohorts), height=2.5)
    for axes, (cohort, sets) in zip(grid, cohorts, strict=True):
        sets = sets.sort_values("nes", ascending=False, kind="stable")
        lines = []
        for chosen, colour, y in ((sets[sets["es"] >= 0][:1], RED, 0.97), (sets[sets["es"] < 0][-1:], BLUE, 0.03)):
            for row in chosen.itertuples():
                curve = gsea_curves.merge(chosen[["cohort", "collection", "gene_set"]]).sort_values("rank")
                hits = curve.dropna(subset="gene")["rank"]
                axes.vlines(hits, y - 0.025, y + 0.025, colour, linewidth=0.4, transform=axes.get_xaxis_transform())
                label = f"{shorten(row.gene_set, 30)}\nNES {number(row.nes)}, FDR {p_number(row.fdr)}"
                lines += axes.plot(curve["rank"], curve["running_score"], color=colour, label=label)
        reference(axes, y=0)
        axes.margins(y=0.12)
        axes.locator_params(nbins=4)
        axes.set(title=shorten(cohort, 24), xlabel="Rank of gene")
        # At a distance in points: one in shares of the axes would change as the layout shrinks them.
        below = offset_copy(axes.transAxes, fig, y=-26, units="points")
        place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (-0.1, 0), "bbox_transform": below}
        axes.legend(handles=lines, fontsize=6, handlelength=1, **place)
    grid[0].set_ylabel("Running score")
    return fig
