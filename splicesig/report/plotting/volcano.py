"""Volcano plots, which draw many features as points, each as high as its p-value is small."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from splicesig.report.style import COLUMN, canvas

GRID = 400
"""The side of a grid, in cells. One point is drawn for each cell, so a million cost no more than thousands."""
P_LABEL = "\N{MINUS SIGN}log₁₀ p"


def minus_log10(p_value: pd.Series | float) -> pd.Series:
    """Return minus the base-10 logarithm of a p-value, which is finite even where the p-value has underflowed."""
    return -np.log10(np.maximum(p_value, 1e-300))


def volcano(groups: Iterable[tuple[pd.DataFrame, str, str]], column: str) -> tuple[Figure, Axes]:
    """Plot `column` against `p_value`, for each group of rows with its colour and label."""
    fig, axes = canvas(COLUMN, 2.9)
    for rows, colour, label in groups:
        if len(rows):
            x, y = thinned(np.column_stack([rows[column], minus_log10(rows["p_value"])])).T
            axes.plot(x, y, "o", ms=2.2, mew=0, color=colour, label=f"{len(rows):,} {label}", rasterized=len(x) > 200)
    axes.set(ylabel=P_LABEL, ylim=(0, None))
    fig.legend(loc="outside lower center", ncols=3, markerscale=2, handletextpad=0, columnspacing=0.5)
    return fig, axes


def thinned(points: np.ndarray) -> np.ndarray:
    cells = ((points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-300) * (GRID - 1)).astype(int)
    return points[np.unique(cells @ [GRID, 1], return_index=True)[1]]
