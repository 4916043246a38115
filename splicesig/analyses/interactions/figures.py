"""The figure of known interactions between two signatures' genes."""

from collections.abc import Set

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from splicesig.report.plotting.networks import evenly_spaced, facing_partners, legend_key, link_lines, node_column
from splicesig.report.registry import figure
from splicesig.report.rows import MAX_FEATURES, ROW_INCHES
from splicesig.report.style import BLUE, GREY, PAGE, RED, add_caption, canvas
from splicesig.report.wording import shorten


@figure("Interactions between signatures' genes", "biology", "study")
def interaction_network(
    interaction_links: pd.DataFrame, interaction_genes: pd.DataFrame, cancer_genes: pd.DataFrame
) -> Figure:
    """Known interactions between the genes. Each column has at most 30; the GraphML file has all."""
    genes = interaction_genes.set_index("gene")
    first = genes.index[genes["role"].isin(["first", "both"])]
    second = genes.index[genes["role"].isin(["second", "both"])]
    parts = dict(list(interaction_links.groupby("kind")))
    fig, grid = canvas(
        PAGE if len(parts) > 1 else PAGE * 0.6, 3, 1, len(parts), squeeze=False, gridspec_kw={"wspace": 0.12}
    )
    if len(second):
        add_caption(fig, "The first signature's genes are blue, and the second's red.")
    if "intermediary" in parts:
        add_caption(fig, "Up to ten intermediaries with the most links are drawn.")
    known = set(cancer_genes.loc[cancer_genes["listed"], "gene"]) if len(cancer_genes) else set()
    if known & set(genes.index):
        add_caption(fig, "An asterisk marks a gene on the list of cancer genes.")
    rows = []
    if "direct" in parts:
        rows.append(_direct(grid.flat[0], parts["direct"], first, second, known))
    if "intermediary" in parts:
        rows.append(_through(grid.flat[-1], parts["intermediary"], first, second, known))
    fig.set_figheight(1 + ROW_INCHES * max(*rows, 4))
    named = [genes.loc[genes["role"] == role, "signatures"][:1] for role in ("first", "second")]
    keys = [
        legend_key(colour, shorten(name)) for colour, names in zip((BLUE, RED), named, strict=True) for name in names
    ]
    if keys:
        fig.legend(keys, [str(key.get_label()) for key in keys], loc="outside lower center", ncols=2)
    return fig


def _busiest(links: pd.DataFrame, end: str, most: int = MAX_FEATURES) -> pd.DataFrame:
    return links[links[end].isin(links.groupby(end).size().nlargest(most).index)]


def _gene(name: str, known: Set[str]) -> str:
    label = shorten(name, 16)
    return f"{label}*" if name in known else label


def _direct(axes: Axes, links: pd.DataFrame, first: pd.Index, second: pd.Index, known: Set[str]) -> int:
    """Draw the direct links, and return the length of the longest column, as `_through` does."""
    as_given = links["gene"].isin(first) & (links["partner"].isin(second) | second.empty)
    links = links.assign(
        gene=links["gene"].where(as_given, links["partner"]), partner=links["partner"].where(as_given, links["gene"])
    )
    links = _busiest(_busiest(links, "gene"), "partner")
    right = facing_partners(links["partner"], links["gene"].map(evenly_spaced(list(links["gene"].unique()))))
    left = facing_partners(links["gene"], links["partner"].map(right))
    link_lines(axes, (0, 1), links["gene"].map(left), links["partner"].map(right), colors=GREY, linewidths=0.6)
    for x, heights, colour in ((0, left, BLUE), (1, right, BLUE if second.empty else RED)):
        node_column(axes, x, heights, [_gene(gene, known) for gene in heights], colour)
    axes.set_title("Direct")
    return max(len(left), len(right))


def _through(axes: Axes, links: pd.DataFrame, first: pd.Index, second: pd.Index, known: Set[str]) -> int:
    links = _busiest(links, "partner", 10)
    sides = [_busiest(links[links["gene"].isin(genes)], "gene") for genes in (first, second)]
    middle = facing_partners(links["partner"], links["gene"].map(evenly_spaced(list(links["gene"].unique()))))
    rows = len(middle)
    for x, side, colour in zip((0, 1), sides, (BLUE, RED), strict=True):
        heights = facing_partners(side["gene"], side["partner"].map(middle))
        link_lines(axes, (x, 0.5), side["gene"].map(heights), side["partner"].map(middle), colors=GREY, linewidths=0.4)
        node_column(axes, x, heights, [_gene(gene, known) for gene in heights], colour)
        rows = max(rows, len(heights))
    box = {"boxstyle": "round,pad=0.2", "facecolor": "white", "edgecolor": GREY, "linewidth": 0.5}
    for gene, y in middle.items():
        axes.text(0.5, y, _gene(gene, known), ha="center", va="center", size=7, bbox=box)
    axes.set_title("Through one gene")
    return rows
