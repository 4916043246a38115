"""The figures of resampled discovery: null distributions, panel sizes and selection frequencies."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from splicesig.formatting import number
from splicesig.report.registry import figure
from splicesig.report.rows import MAX_FEATURES, bars
from splicesig.report.style import BLUE, COLUMN, PALE, RED, add_caption, canvas, panels, reference
from splicesig.report.wording import FeatureNames, sentence_case

NULLS = {"permutation": "permutations of the outcome", "random_signature": "random signatures"}


@figure("Null distributions of the permutation and random-signature tests", "resampling", "signature")
def null_distributions(null_distributions: pd.DataFrame) -> Figure | None:
    """The real analysis (red line) among those that chance gives."""
    kinds = null_distributions[np.isfinite(null_distributions["value"])].groupby("kind", sort=False)
    if not kinds.ngroups:
        return None
    fig, axes = panels(kinds.ngroups, 2.0)
    for ax, (kind, draws) in zip(axes, kinds, strict=True):
        observed = draws["observed"].iloc[0]
        if kind != "permutation":
            add_caption(fig, "Random signatures have its size, and were weighted in the same way.")
        ax.stairs(*np.histogram(draws["value"], bins=min(30, 5 + len(draws) // 10)), fill=True, color=PALE)
        ax.axvline(observed, color=RED)
        ax.set_title(f"{len(draws):,} {NULLS[kind]}; observed {number(observed)}", size=7)
        ax.set(xlabel=textwrap.fill(sentence_case(draws["statistic"].iloc[0]), 52), ylabel="Draws")
        ax.locator_params(nbins=5)
        ax.locator_params(axis="y", integer=True)
    return fig


@figure("Panel size", "resampling", "signature")
def panel_sizes(panel_sizes: pd.DataFrame) -> Figure | None:
    """Cross-validated C when selection may keep at most so many features, by the setting features, with its
    95% interval. All sizes share their folds, so their differences are surer than the band suggests. A size that is
    chosen from this curve is flattered by it, and needs new patients to confirm it."""
    rows = panel_sizes.dropna(subset="low").sort_values("max_features")
    if len(rows) < 2:
        return None
    fig, axes = canvas()
    axes.fill_between(rows["max_features"], rows["low"], rows["high"], color=BLUE, alpha=0.15, lw=0)
    axes.plot(rows["max_features"], rows["value"], "o-", color=BLUE, markersize=3)
    reference(axes, y=0.5)
    axes.set_xscale("log")
    axes.minorticks_off()
    axes.set_xticks(rows["max_features"], map(str, rows["max_features"]))
    axes.set(xlabel="Most features allowed", ylabel="Cross-validated C")
    last = rows.iloc[-1]
    if last["median_features"] < last["max_features"]:
        add_caption(fig, f"Allowed {last['max_features']}, selection kept a median of {last['median_features']:g}.")
    return fig


@figure("Selection frequency", "resampling", "signature")
def selection_frequency(selection_frequencies: pd.DataFrame, names: FeatureNames) -> Figure:
    """The features that cross-validation chose most often. Any in the locked signature are blue and starred.
    Low frequencies mean that other patients would have given another list."""
    rows = selection_frequencies.sort_values(["frequency", "in_signature"], ascending=False).head(MAX_FEATURES)
    fig, axes = canvas(COLUMN, 0.75 + 0.135 * len(rows))
    labels = np.where(rows["in_signature"], "* ", "").astype(object) + names(rows["feature"])
    bars(axes, labels, rows["frequency"], list(np.where(rows["in_signature"], BLUE, PALE)))
    axes.set(xlim=(0, 1), xticks=[0, 0.5, 1], xlabel="Share of folds")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return fig
