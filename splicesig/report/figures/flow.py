"""The flow diagram: from the samples that were measured to the patients in the primary signature's results."""

import textwrap
from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from splicesig.phrases import counted, listed
from splicesig.report.registry import figure
from splicesig.report.style import COLUMN, GREY, INK, PAGE, canvas
from splicesig.report.wording import shorten

MOST_COHORTS, MOST_CAUSES = 3, 4
"""More than these are counted, and not named."""
_SUBSETS = {"train": "Training", "test": "Test split", "external": "External validation"}
_LINE_INCHES, _GAP_LINES = 0.135, 2.2


@figure("Flow of patients", "summary", "primary")
def summary_flow(
    populations: pd.DataFrame, cohorts: pd.DataFrame, exclusions: pd.DataFrame, signatures: pd.DataFrame
) -> Figure:
    """Samples that were measured, those that were excluded, and the patients who entered the signature's results."""
    classifies = bool((signatures["task"] == "classification").any())
    analysed = populations[populations["subset"].isin(_SUBSETS) & (populations["patients"] > 0)]
    columns = []
    for role, own in cohorts.groupby("role"):
        sets, excluded = (table[table["cohort"].isin(own["cohort"])] for table in (analysed, exclusions))
        lost = int(own["samples"].sum() - sets["patients"].sum())
        columns.append([_measured(str(role), own), _excluded(lost, excluded["cause"]), _analysed(sets, classifies)])
    lines = [max(len(column[step]) for column in columns) for step in range(3)]
    height = sum(lines) + 3 * _GAP_LINES
    fig, _ = canvas(COLUMN if len(columns) == 1 else PAGE, _LINE_INCHES * height + 0.1, 1, len(columns))
    for panel, boxes in zip(fig.axes, columns, strict=True):
        panel.set(xlim=(0, 1), ylim=(height - _GAP_LINES / 2, -_GAP_LINES / 2))
        panel.set_axis_off()
        _draw_column(panel, boxes, lines)
    return fig


def _measured(role: str, cohorts: pd.DataFrame) -> list[str]:
    names = [shorten(name, 24) for name in cohorts["cohort"]]
    which = listed(names) if len(names) <= MOST_COHORTS else counted(len(names), "cohort")
    return [
        *textwrap.wrap(f"{role.capitalize()}: {which}", 48),
        f"{counted(cohorts['samples'].sum(), 'sample')} measured",
    ]


def _excluded(lost: int, causes: pd.Series) -> list[str]:
    """The counts add up to `lost`, also where a sample has no row in `exclusions` or has several."""
    if not lost:
        return ["None excluded"]
    counts = causes.value_counts().sort_index().sort_values(ascending=False, kind="stable").head(MOST_CAUSES)
    counts = counts[counts.cumsum() <= lost]
    reasons = [f"{count:,}: {cause.replace('`', '')}" for cause, count in counts.items()]
    if rest := lost - counts.sum():
        reasons.append(f"{rest:,}: other reasons")
    return [f"{lost:,} excluded", *(line for text in reasons for line in textwrap.wrap(text, 42, max_lines=3))]


def _analysed(sets: pd.DataFrame, classifies: bool) -> list[str]:
    return list(_sizes(sets, classifies)) or ["None analysed"]


def _sizes(sets: pd.DataFrame, classifies: bool) -> Iterator[str]:
    for subset, title in _SUBSETS.items():
        own = sets[sets["subset"] == subset]
        if own.empty:
            continue
        size = counted(own["patients"].sum(), "sample" if classifies else "patient")
        if own["events"].isna().any():  # Those of a very small set are withheld.
            yield f"{title}: {size}"
        elif classifies:
            yield f"{title}: {size}, {own['events'].sum():,.0f} positive"
        else:
            yield f"{title}: {size}, {counted(own['events'].sum(), 'event')}"


def _draw_column(axes: Axes, boxes: list[list[str]], lines: list[int]) -> None:
    """The axis counts lines of text from the top. The exclusions branch off to the right."""
    tops = [0.0, lines[0] + _GAP_LINES, lines[0] + lines[1] + 2 * _GAP_LINES]
    frame = {"boxstyle": "square,pad=0.5", "facecolor": "white", "edgecolor": INK, "linewidth": 0.7}
    for left, top, box in zip((0.04, 0.25, 0.04), tops, boxes, strict=True):
        axes.text(left, top, "\n".join(box), va="top", size=7.5, linespacing=1.3, bbox=frame, zorder=2)
    arrow = {"arrowstyle": "-|>", "color": GREY, "linewidth": 0.8, "shrinkA": 0, "shrinkB": 4}
    axes.annotate("", (0.12, tops[2]), (0.12, 0), arrowprops=arrow, zorder=1)
    axes.annotate("", (0.25, tops[1] + 0.4), (0.12, tops[1] + 0.4), arrowprops=arrow, zorder=1)
