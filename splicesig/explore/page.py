"""One page of figures for a look.

Panels have fixed sizes in inches, and the page grows downwards. A layout engine would measure every label of every
panel several times, which takes longer than all the rest of the command.
"""

import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from splicesig.explore import text
from splicesig.explore.effects import Effect
from splicesig.explore.groups import Curves, Spread
from splicesig.explore.look import Finding, Look
from splicesig.formatting import p_text
from splicesig.report.plotting.forest import GAP, draw_forest
from splicesig.report.plotting.survival_plot import FEWEST_AT_RISK, draw_survival, name_of_test
from splicesig.report.rows import ROW_INCHES, label_row, row_axis
from splicesig.report.style import BLUE, GREY, INK, RED, styled
from splicesig.report.wording import sentence_case, shorten

CELLS, CELL, MARGIN = 4, 2.8, 0.25
"""The page is four cells wide, between its margins."""
WIDTH = CELLS * CELL + 2 * MARGIN
TITLE, LINE = 0.4, 0.14
CURVES = 1.6
"""The height of survival axes."""
CHARACTERS = 1300
"""That fit on a line, times the font's size."""
MOST_PIXELS = 60_000
"""Agg draws nothing longer than 65,536."""


@dataclass(frozen=True)
class _Panel:
    draw: Callable[[Axes], None]
    title: str
    cells: int
    height: float
    """Of the axes. It and the room around them are in inches."""
    left: float
    right: float
    below: float


@dataclass(frozen=True)
class _Words:
    text: str
    size: float = 7
    weight: str = "normal"
    colour: str = INK
    above: float = 0.02

    @property
    def lines(self) -> list[str]:
        width = CHARACTERS / self.size * (0.85 if self.weight == "bold" else 1)
        return textwrap.wrap(shorten(self.text, 5000), int(width), break_on_hyphens=False)


_Strip = _Words | list[_Panel]


def save_page(look: Look, warnings: Sequence[str], path: Path) -> None:
    """In the format that the file's name ends in."""
    with styled():
        figure = draw_page(look, warnings)
        figure.savefig(path, dpi=min(150, MOST_PIXELS / figure.get_figheight()))


def draw_page(look: Look, warnings: Sequence[str] = ()) -> Figure:
    """Call it within `styled`. `warnings` are about the results themselves."""
    strips = list(_strips(look, warnings))
    height = sum(map(_height, strips)) + 2 * MARGIN
    figure = Figure(figsize=(WIDTH, height))
    top = height - MARGIN
    for strip in strips:
        if isinstance(strip, _Words):
            font = {"size": strip.size, "weight": strip.weight, "color": strip.colour}
            for at, line in enumerate(strip.lines, 1):
                y = top - strip.above - (at - 0.25) * LINE * strip.size / 7
                figure.text(MARGIN / WIDTH, y / height, line, font)
        else:
            left = MARGIN
            for panel in strip:
                box = (left + panel.left, top - TITLE - panel.height, _width(panel), panel.height)
                panel.draw(figure.add_axes(tuple(np.divide(box, (WIDTH, height, WIDTH, height)))))
                figure.text((left + 0.05) / WIDTH, (top - 0.19) / height, panel.title, weight="bold")
                left += panel.cells * CELL
        top -= _height(strip)
    return figure


def _width(panel: _Panel) -> float:
    return panel.cells * CELL - panel.left - panel.right


def _height(strip: _Strip) -> float:
    if isinstance(strip, _Words):
        return strip.above + len(strip.lines) * LINE * strip.size / 7
    return TITLE + max(panel.height + panel.below for panel in strip)


def _strips(look: Look, warnings: Sequence[str]) -> Iterator[_Strip]:
    yield _Words(look.name, 13, "bold")
    yield from (_Words(sentence, 8, "bold", RED) for sentence in warnings)
    yield _Words(text.label(look), 8, colour=RED)
    yield from map(_Words, text.choice(look))
    for finding in (each for each in look.findings if each.is_drawn):
        yield _Words(finding.feature.title, 9, "bold", above=0.2)
        yield _Words(" ".join(text.remarks(finding, look.covariates)))
        yield from _in_rows([*([panel] for panel in _forests(finding.effects)), *_cohorts(finding)])
    yield _Words(" ".join(_key(look)), colour=GREY, above=0.15)


def _key(look: Look) -> Iterator[str]:
    """How to read what this page has."""
    drawn = [each for each in look.findings if each.is_drawn]
    effects = [effect for each in drawn for effect in each.effects]
    spreads = [spread for each in drawn for own in each.spreads.values() for spread in own]
    if any(not effect.label for effect in effects):
        yield "A hazard ratio has its 95% interval, then events/patients."
    if any(effect.label for effect in effects):
        yield "A ROC AUC has its 95% interval, then positive/all samples."
    if any(len(effect.cohorts) > 1 for effect in effects):
        yield "Cohorts are pooled by random effects, and a patient counts in one cohort only."
    if any(isinstance(curves, Curves) for each in drawn for curves in each.curves.values()):
        yield "Curves part each cohort at its own median; no cut-off was searched for."
        yield f"Each ends when fewer than {FEWEST_AT_RISK} patients are left, or half of a smaller group."
    if spreads:
        yield "Boxes span the quartiles around the median, and dots are samples, with or without a known outcome."
    if any(spread.variable == "tissue" and spread.test for spread in spreads):
        yield "The p-value of tissue compares tumour with normal."
    if not look.has_stage:
        yield "The results have no stage; to see it, name its column under `columns` in the study file."
    yield f"From the results of {look.computed}."


def _in_rows(groups: Iterable[list[_Panel]]) -> Iterator[list[_Panel]]:
    """The panels of a group stay side by side."""
    row: list[_Panel] = []
    for group in groups:
        if sum(panel.cells for panel in (*row, *group)) > CELLS:
            yield row
            row = []
        row += group
    if row:
        yield row


def _forests(effects: Sequence[Effect]) -> Iterator[_Panel]:
    """Alone and adjusted share an axis while that is no taller than a cohort's panels."""
    ratios = [each for each in effects if not each.label]
    fit = sum(len(each.rows) + 1 for each in ratios) * ROW_INCHES <= CURVES + 0.5
    groups = [ratios] if ratios and fit else [[each] for each in ratios]
    for group in (*groups, *([each] for each in effects if each.label)):
        rows = pd.DataFrame([row for effect in group for row in _forest_rows(effect, len(group) > 1)])
        if group[0].label:
            title, xlabel, null = shorten(group[0].title, 70), "ROC AUC: above 0.5, it is higher in positives", 0.5
        else:
            title, xlabel, null = "Hazard ratio", "Hazard ratio per SD: above 1, more is worse", 1
            title += f", {_kind(group[0]).lower()}" * (len(groups) > 1)
        draw = partial(draw_forest, rows=rows, xlabel=xlabel, null=null)
        yield _Panel(draw, title, 2, ROW_INCHES * (len(rows) + 0.5), 1.3, 2.35, 0.45)


def _kind(effect: Effect) -> str:
    return "Adjusted" if effect.metric == "adjusted_hazard_ratio" else "Alone"


def _forest_rows(effect: Effect, headed: bool) -> Iterator[dict[str, object]]:
    if headed:
        yield {"label": _kind(effect), "heading": True}
    for name, row in effect.rows:
        details = [f"{row['events']}/{row['patients']}"] * bool(row["patients"])
        details += [p_text(row["p_value"])] * bool(pd.notna(row["p_value"]) and not effect.label)
        look = {} if "cohort" in row else {"marker": "D", "colour": BLUE, "size": 20.0}
        numbers = {key: row[key] for key in ("value", "low", "high")}
        yield {"label": shorten(name, 18), "detail": GAP.join(details)} | numbers | look


def _cohorts(finding: Finding) -> Iterator[list[_Panel]]:
    xlabel = "PSI" if finding.feature.assay == "psi" else "Expression (log scale)"
    for cohort, spreads in finding.spreads.items():
        name, panels = shorten(cohort, 28), []
        if isinstance(curves := finding.curves.get(cohort), Curves):
            panels.append(_Panel(partial(_draw_curves, found=curves), name, 1, CURVES, 0.68, 0.17, 0.85))
        elif curves:
            panels.append(_Panel(partial(_draw_reason, reason=curves), name, 1, 0.4, 0.05, 0.1, 0.1))
        if spreads:
            rows = sum(len(each.levels) + 1 for each in spreads)
            draw = partial(_draw_spreads, spreads=spreads, xlabel=xlabel)
            panels.append(_Panel(draw, "" if panels else name, 1, 0.23 * rows, 1.15, 0.2, 0.45))
        yield panels


def _draw_curves(axes: Axes, found: Curves) -> None:
    draw_survival(axes, found.curves, found.groups, found.groups["endpoint"].iloc[0])
    # A high value need not be a high risk, and the one hazard ratio on this page is that per SD.
    names = [f"{name}: {rule}" for name, rule in zip(("Low", "High"), found.rules, strict=True)]
    axes.legend(axes.get_legend_handles_labels()[0], names, loc="best")
    axes.set_title(f"{name_of_test(found.curves).capitalize()} {p_text(found.groups['logrank_p'].max())}", size=7)


def _draw_reason(axes: Axes, reason: str) -> None:
    axes.set_axis_off()
    axes.text(0, 1, textwrap.fill(f"No curves: {reason}.", 42), va="top", size=7, color=GREY)


def _draw_spreads(axes: Axes, spreads: Sequence[Spread], xlabel: str) -> None:
    y, rng = 0, np.random.default_rng(0)
    for spread in spreads:
        label_row(axes, y, sentence_case(shorten(spread.variable, 14)), weight="bold")
        if spread.test:
            words = f"{p_text(spread.p_value)} ({spread.test})"
            axes.text(0.02, y, words, transform=axes.get_yaxis_transform(), va="center", size=6.5)
        for level, values in spread.levels.items():
            y += 1
            label_row(axes, y, f"{shorten(level, 12)} ({len(values):,})")
            axes.plot(values, y + rng.uniform(-0.28, 0.28, len(values)), ".", ms=2.5, mew=0, color=BLUE, alpha=0.5)
            low, median, high = np.percentile(values, [25, 50, 75])
            axes.plot([low, high, high, low, low], y + 0.36 * np.array([-1, -1, 1, 1, -1]), color=INK, lw=0.6)
            axes.plot([median, median], [y - 0.36, y + 0.36], color=INK, lw=1.4, solid_capstyle="butt")
        y += 1
    row_axis(axes, y)
    axes.locator_params(axis="x", nbins=3)
    axes.set_xlabel(xlabel)
    axes.spines["left"].set_visible(False)
