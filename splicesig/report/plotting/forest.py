"""Drawing forest plots and funnel plots of estimates with their uncertainty."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, Locator, NullLocator

from splicesig.formatting import interval
from splicesig.report.rows import ROW_INCHES, label_row, row_axis
from splicesig.report.style import BLUE, INK, PAGE, add_caption, canvas, reference
from splicesig.stats.statistic import Z

GAP = "\N{EM SPACE}"
"""The space between a row's numbers. An SVG would close up a run of plain spaces."""
RATIO_LIMIT = 1000.0
"""An interval that goes beyond this ratio, or its inverse, ends in an arrow."""
ARROWS = "An arrow marks an interval that goes on beyond the axis."


def forest(rows: pd.DataFrame, xlabel: str, null: float = 1.0) -> Figure:
    """Draw a forest plot of `rows`: label, value, low and high, and perhaps detail, colour, marker, size and heading.

    A heading is a row of bold text alone. Where `null` is 1 the values are ratios, on a log scale.
    """
    figure, axes = canvas(PAGE * 0.85, 0.8 + ROW_INCHES * len(rows))
    draw_forest(axes, rows, xlabel, null)
    return figure


def draw_forest(axes: Axes, rows: pd.DataFrame, xlabel: str, null: float = 1.0, digits: int = 2) -> None:
    defaults = {"detail": "", "colour": INK, "marker": "s", "size": 14.0, "heading": False}
    columns = {name: rows[name].to_numpy() if name in rows else np.nan for name in ("label", "value", "low", "high")}
    for name, default in defaults.items():
        columns[name] = [default if pd.isna(v) else v for v in rows.get(name, [None] * len(rows))]
    rows = pd.DataFrame(columns | {"y": range(len(rows))})
    draw_intervals(axes, rows, xlabel, null)
    for row in rows.itertuples():
        label_row(axes, row.Index, row.label, weight="bold" if row.heading else "normal")
        numbers = "" if row.heading else interval(row.value, row.low, row.high, digits)
        label_row(axes, row.Index, GAP.join(filter(None, (numbers, row.detail))), right=True)
    row_axis(axes, len(rows))


def draw_intervals(axes: Axes, rows: pd.DataFrame, xlabel: str, null: float) -> None:
    """Draw an interval for each row. `rows` has y, value, low, high, colour, marker and size, under a plain index."""
    ends = rows[["value", "low", "high"]].to_numpy(float)
    if null == 1:
        # An interval that needs an arrow anyway must not squeeze the others.
        endless = ((ends > RATIO_LIMIT) | (ends < 1 / RATIO_LIMIT)).any(axis=1)
        wanted = np.concatenate([ends[~endless].ravel(), ends[endless, 0], [null]])
        ratio_axis(axes, wanted[(wanted <= RATIO_LIMIT) & (wanted >= 1 / RATIO_LIMIT)])
    else:
        known = np.append(ends[np.isfinite(ends)], null)
        margin = 0.05 * np.ptp(known) + 0.01
        axes.set_xlim(known.min() - margin, known.max() + margin)
        axes.locator_params(axis="x", nbins="auto", min_n_ticks=2, steps=[1, 2, 5, 10])
    _draw_arrows(axes, ends, rows)
    ends = ends.clip(*axes.get_xlim())
    reference(axes, x=null)
    axes.hlines(rows["y"], ends[:, 1], ends[:, 2], colors=list(rows["colour"]), linewidth=1)
    y, sizes, colours, markers = (rows[name].to_numpy() for name in ("y", "size", "colour", "marker"))
    inside = ends[:, 0] == rows["value"].to_numpy(float)
    for marker in sorted(set(markers[inside])):
        same = inside & (markers == marker)
        axes.scatter(ends[same, 0], y[same], sizes[same], list(colours[same]), marker=marker, lw=0, zorder=3)
    axes.set_xlabel(xlabel)
    axes.spines["left"].set_visible(False)


def draw_funnel(axes: Axes, centre: float, values: pd.Series, errors: pd.Series, ratios: bool = False) -> None:
    """Draw a funnel plot of estimates against their standard errors, which for `ratios` are those of the logarithms."""
    depth = 1.2 * errors.max()
    offsets = Z * depth * np.array([-1, 0, 1])
    corners = centre * np.exp(offsets) if ratios else centre + offsets
    axes.fill(corners, [depth, 0, depth], color=BLUE, alpha=0.1, lw=0)
    axes.plot([centre] * 2, [0, depth], color=BLUE, lw=0.8)
    axes.plot(values, errors, "o", color=INK)
    axes.set_ylim(depth, 0)
    if ratios:
        ratio_axis(axes, np.append(corners, values))


def _draw_arrows(axes: Axes, ends: np.ndarray, rows: pd.DataFrame) -> None:
    (left, right), figure = axes.get_xlim(), axes.figure
    assert isinstance(figure, Figure)
    for edge, marker, beyond in ((left, "<", (ends < left).any(axis=1)), (right, ">", (ends > right).any(axis=1))):
        if beyond.any():
            own = rows[beyond]
            place = [edge] * len(own), own["y"]
            axes.scatter(*place, 22, list(own["colour"]), marker=marker, lw=0, clip_on=False, zorder=4)
            if ARROWS not in str(figure.get_label()):
                add_caption(figure, ARROWS)


class _RoundRatios(Locator):
    """Round ratios from 1 outwards, as far as their labels have room on the axis as it is laid out."""

    ROUND = (1, 10, 0.1, 100, 0.01, 1000, 0.001, 2, 0.5, 5, 0.2, 20, 0.05, 3, 0.3, 1.5, 0.7, 1.25, 0.8)
    APART_INCHES = 0.36

    def __init__(self, axes: Axes) -> None:
        self._axes = axes

    def __call__(self) -> list[float]:
        low, high = self._axes.get_xlim()
        step = np.log(high / low) * self.APART_INCHES * self._axes.figure.dpi / self._axes.bbox.width
        ticks: list[float] = []
        for ratio in self.ROUND:
            if low <= ratio <= high and all(abs(np.log(ratio / tick)) >= step for tick in ticks):
                ticks.append(ratio)
        return sorted(ticks)


def ratio_axis(axes: Axes, values: np.ndarray) -> None:
    """Give the x axis a log scale that spans these ratios, labelled with plain numbers."""
    values = values.clip(1 / RATIO_LIMIT, RATIO_LIMIT)
    axes.set_xscale("log")
    axes.xaxis.set(
        major_locator=_RoundRatios(axes), major_formatter=FormatStrFormatter("%g"), minor_locator=NullLocator()
    )
    axes.set_xlim(min(values.min() / 1.08, 0.78), max(values.max() * 1.08, 1.28))
