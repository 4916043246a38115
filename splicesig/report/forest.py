"""Forest plots."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, FormatStrFormatter, NullLocator

from splicesig.report.rows import ROW_INCHES, label_row, row_axis
from splicesig.report.style import INK, PAGE, add_caption, canvas, reference
from splicesig.report.wording import interval

GAP = "\N{EM SPACE}"
"""An SVG would close up a run of plain spaces."""
RATIO_LIMIT = 1000.0
"""An interval that goes beyond this ratio, or its inverse, ends in an arrow."""
ARROWS = "An arrow marks an interval that goes on beyond the axis."


def forest(rows: pd.DataFrame, xlabel: str, null: float = 1.0) -> Figure:
    """`rows` has label, value, low and high, and may have detail, colour, marker, size and heading.

    A heading is a row of bold text alone. Where `null` is 1 the values are ratios, on a log scale.
    """
    figure, axes = canvas(PAGE * 0.85, 0.8 + ROW_INCHES * len(rows))
    draw_forest(axes, rows, xlabel, null)
    return figure


def draw_forest(axes: Axes, rows: pd.DataFrame, xlabel: str, null: float = 1.0) -> None:
    defaults = {"detail": "", "colour": INK, "marker": "s", "size": 14.0, "heading": False}
    rows = rows.reset_index(drop=True).reindex(columns=["label", "value", "low", "high", *defaults])
    rows = rows.assign(
        **{name: [default if pd.isna(v) else v for v in rows[name]] for name, default in defaults.items()}
    )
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
        axes.locator_params(axis="x", nbins=6)
    _draw_arrows(axes, ends, rows["colour"])
    ends = ends.clip(*axes.get_xlim())
    reference(axes, x=null)
    axes.hlines(rows.index, ends[:, 1], ends[:, 2], colors=list(rows["colour"]), linewidth=1)
    for marker, same in rows[ends[:, 0] == rows["value"].to_numpy(float)].groupby("marker"):
        axes.scatter(ends[same.index, 0], same.index, same["size"], list(same["colour"]), marker=marker, lw=0, zorder=3)
    for row in rows.itertuples():
        label_row(axes, row.Index, row.label, weight="bold" if row.heading else "normal")
        numbers = "" if row.heading else interval(row.value, row.low, row.high)
        label_row(axes, row.Index, GAP.join(filter(None, (numbers, row.detail))), right=True)
    row_axis(axes, len(rows))
    axes.set_xlabel(xlabel)
    axes.spines["left"].set_visible(False)


def _draw_arrows(axes: Axes, ends: np.ndarray, colours: pd.Series) -> None:
    (left, right), figure = axes.get_xlim(), axes.figure
    assert isinstance(figure, Figure)
    for edge, marker, beyond in ((left, "<", (ends < left).any(axis=1)), (right, ">", (ends > right).any(axis=1))):
        if len(at := np.flatnonzero(beyond)):
            axes.scatter([edge] * len(at), at, 22, list(colours[at]), marker=marker, lw=0, clip_on=False, zorder=4)
            if ARROWS not in str(figure.get_label()):
                add_caption(figure, ARROWS)


def ratio_axis(axes: Axes, values: np.ndarray) -> None:
    """A log scale with plain numbers."""
    values = values.clip(1 / RATIO_LIMIT, RATIO_LIMIT)
    low, high = min(values.min() / 1.08, 0.78), max(values.max() * 1.08, 1.28)
    if high / low < 3:
        ticks = [0.5, 0.6, 0.8, 1, 1.25, 1.5, 2]
    elif high / low < 10:
        ticks = [0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5]
    elif high / low < 100:
        ticks = [0.02, 0.05, 0.1, 0.25, 0.5, 1, 2, 4, 8, 16, 32]
    elif high / low < 1000:
        ticks = [0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300]
    else:
        ticks = [0.001, 0.01, 0.1, 1, 10, 100, 1000]
    axes.set_xscale("log")
    axes.xaxis.set(
        major_locator=FixedLocator([tick for tick in ticks if low <= tick <= high]),
        major_formatter=FormatStrFormatter("%g"),
        minor_locator=NullLocator(),
    )
    axes.set_xlim(low, high)
