"""What the figures of biology share: legends, labelled rows, and networks drawn as columns of linked nodes."""

from collections.abc import Mapping, Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from splicesig.report.rows import label_row, row_axis

SIGNIFICANT = 0.05


def legend_key(colour: str, label: str, marker: str = "o", filled: bool = True) -> Line2D:
    face = colour if filled else "white"
    return Line2D([], [], color=colour, marker=marker, mfc=face, label=label, linestyle="" if marker else "-")


def labelled_rows(axes: Axes, labels: Sequence[str], xlabel: str) -> None:
    row_axis(axes, len(labels), labels)
    axes.set_xlabel(xlabel)
    axes.spines["left"].set_visible(False)


def evenly_spaced(nodes: Sequence[str]) -> dict[str, float]:
    return {node: (at + 0.5) / len(nodes) for at, node in enumerate(nodes)}


def facing_partners(ends: pd.Series, others: pd.Series) -> dict[str, float]:
    """Return evenly spaced heights for nodes, ordered by their partners' mean height, which leaves few crossings."""
    return evenly_spaced(list(others.groupby(ends.to_numpy()).mean().sort_values(kind="stable").index))


def node_column(axes: Axes, x: float, heights: Mapping[str, float], labels: Sequence[str], colours: object) -> None:
    axes.scatter([x] * len(heights), list(heights.values()), 22, colours, lw=0, zorder=3, clip_on=False)  # type: ignore[arg-type]
    for y, label in zip(heights.values(), labels, strict=True):
        label_row(axes, y, label, right=x > 0)


def link_lines(axes: Axes, x: tuple[float, float], left: pd.Series, right: pd.Series, **style: object) -> None:
    segments = [[(x[0], start), (x[1], end)] for start, end in zip(left, right, strict=True)]
    axes.add_collection(LineCollection(segments, **style))  # type: ignore[arg-type]
    axes.set(xlim=(-0.02, 1.02), ylim=(1, 0))
    axes.set_axis_off()
