"""UpSet plots of genes by the types of their splicing events.

They are drawn here because the upsetplot package has no wheel, and has had no release since 2023.
"""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from splicesig.biology.event_types import genes_by_type, in_words
from splicesig.phrases import counted
from splicesig.report.registry import figure
from splicesig.report.rows import bars, row_axis
from splicesig.report.style import BLUE, INK, PAGE, PALE, RED, add_caption, canvas

LINKED_P = 0.05
MAX_COMBINATIONS = 25


@figure("Genes by type of event", "patients", "cohort")
def genes_by_event_type(event_counts: pd.DataFrame, cohort_events: pd.DataFrame) -> Figure | None:
    """An UpSet plot of all events in the cohort's PSI matrix, before any filter. Each upright bar counts the genes
    that have exactly the types marked below it."""
    return _upset(cohort_events, BLUE, "All")


@figure("Genes with events linked to survival", "discovery", "signature", training=True)
def linked_genes_by_event_type(screen: pd.DataFrame, features: pd.DataFrame) -> Figure | None:
    """An UpSet plot of the events with p < 0.05 in this signature's screen, not corrected for the number of tests.
    Each upright bar counts the genes whose linked events have exactly the types marked below it."""
    tested = screen.dropna(subset="p_value").merge(features[features["assay"] == "psi"], on="feature")
    fig = _upset(tested[tested["p_value"] < LINKED_P], RED, f"At p < {LINKED_P:g}")
    if fig is not None:
        add_caption(fig, f"Of {len(tested):,} events tested, about {LINKED_P * len(tested):,.0f} would pass by chance.")
    return fig


def _upset(events: pd.DataFrame, colour: str, title: str) -> Figure | None:
    """Draw an UpSet plot of the events' genes; return None with fewer than two types, which have no intersection."""
    has = genes_by_type(events)
    if len(has.columns) < 2:
        return None
    combinations = has.groupby(list(has.columns)).size().iloc[::-1].sort_values(ascending=False, kind="stable")
    shown, types = combinations.head(MAX_COMBINATIONS), len(has.columns)
    ratios = {"width_ratios": [1.0, 1.45, 4.6], "height_ratios": [1.7, 0.18 * types]}
    fig, ((*unused, above), (totals, labels, dots)) = canvas(PAGE, 2.4 + 0.18 * types, 2, 3, **ratios)
    for axes in (*unused, labels):
        axes.set_axis_off()
    places, marked = np.arange(len(shown)), np.array(shown.index.tolist(), bool)
    span = {"xlim": (-0.8, max(len(shown), 10) - 0.4), "xticks": []}

    above.bar_label(above.bar(places, shown, 0.7, color=colour), [f"{size:,}" for size in shown], size=5.5, padding=1)
    above.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    placed = len(events.dropna(subset=["gene", "event_type"]))
    above.set(ylabel="Genes", title=f"{title}: {counted(placed, 'event')} in {counted(len(has), 'gene')}", **span)
    # Its labels hang over the empty corner, and must not push the names away from the dots.
    above.yaxis.set_in_layout(False)

    x, y = np.indices(marked.shape)
    dots.scatter(x.ravel(), y.ravel(), 22, np.where(marked, INK, PALE).ravel(), lw=0, zorder=2)
    dots.vlines(places, marked.argmax(axis=1), types - 1 - marked[:, ::-1].argmax(axis=1), INK, lw=1, zorder=3)
    dots.set(frame_on=False, **span)
    row_axis(dots, types)
    row_axis(labels, types)

    sizes = has.sum()
    bars(totals, [], sizes, colour)
    for at, (kind, size) in enumerate(sizes.items()):
        totals.text(size + 0.03 * sizes.max(), at, f"{size:,}", ha="right", va="center", size=6)
        labels.text(0, at, f"{in_words(kind.split('/')[0])} ({kind})", va="center", size=7, in_layout=False)
    totals.set(xlim=(1.5 * sizes.max(), 0), xticks=[], frame_on=False, xlabel="Genes")
    if len(rest := combinations.iloc[MAX_COMBINATIONS:]):
        add_caption(fig, f"Not shown: {counted(rest.sum(), 'gene')} in {counted(len(rest), 'rarer combination')}.")
    return fig
