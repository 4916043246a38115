"""Survival curves by risk group, over their numbers at risk."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from splicesig.formatting import interval, p_text
from splicesig.report.style import INK, RISK
from splicesig.report.wording import sentence_case, shorten

LINE_POINTS = 9.5
FEWEST_AT_RISK = 5
"""The fewest patients at risk for a curve to go on. With fewer, one event moves it by over a fifth of its height."""
_DASHES = {"Q2": (0, (4, 1.5)), "Q3": (0, (1.5, 1))}


def draw_survival(axes: Axes, curves: pd.DataFrame, groups: pd.DataFrame, endpoint: str) -> None:
    """Draw survival curves from the rows of `survival_curves` and `risk_groups` for one endpoint and grouping."""
    draw_curves(axes, curves)
    draw_at_risk(axes, curves)
    axes.set_ylabel(f"{sentence_case(shorten(endpoint))}\n({quantity(curves)})")
    axes.set_title(", ".join(tests_of(groups, curves)), size=7)
    axes.legend(loc="best", ncols=2 if len(groups) > 2 else 1, columnspacing=1)


def draw_curves(axes: Axes, curves: pd.DataFrame, ticks: int = 6) -> None:
    shown = curves[curves["at_risk"] >= _fewest(curves)]
    for group, curve in shown.groupby("risk_group", sort=False):
        time, colour = curve["time_years"], RISK[group]
        name = f"{group.capitalize()} risk" if group in ("low", "high") else group
        axes.step(time, curve["estimate"], where="post", color=colour, label=name, ls=_DASHES.get(group, "-"))
        if curves["risk_group"].nunique() <= 2:
            axes.fill_between(time, curve["low"], curve["high"], step="post", color=colour, alpha=0.13, lw=0)
        censored = curve[curve["censored"] > 0]
        axes.plot(censored["time_years"], censored["estimate"], "|", color=colour, ms=3, mew=0.5)
    end = shown["time_years"].max() or 1
    times = [time for time in MaxNLocator(ticks, steps=[1, 2, 3, 5, 10]).tick_values(0, end) if 0 <= time <= end]
    axes.set(xlim=(0, end * 1.02), ylim=(0, 1.02), xticks=times, yticks=[0, 0.25, 0.5, 0.75, 1], xlabel="Years")


def _fewest(curves: pd.DataFrame) -> pd.Series:
    """Return, for each row, the patients at risk that its curve needs: fewer in a tiny group, or it would have none."""
    return (curves.groupby("risk_group")["at_risk"].transform("max") / 2).clip(upper=FEWEST_AT_RISK)


def draw_at_risk(axes: Axes, curves: pd.DataFrame, named: bool = True) -> None:
    """Write the numbers at risk under each tick of the curves. Unless `named`, only colour tells a line's group."""
    times = list(axes.get_xticks())
    _below(axes, 0, 0, "Number at risk", ha="left")
    for line, (group, curve) in enumerate(curves.groupby("risk_group", sort=False), 1):
        if named:
            _below(axes, 0, line, group.capitalize(), ha="right", shift=-13, colour=RISK[group])
        for at, count in zip(times, at_risk(curve, times), strict=True):
            _below(axes, at, line, str(count), colour=RISK[group])


def at_risk(curve: pd.DataFrame, times: list[float]) -> np.ndarray:
    """Return the number of patients who were followed until each time or longer."""
    return np.append(curve["at_risk"], 0)[np.searchsorted(curve["time_years"], times)]


def quantity(curves: pd.DataFrame) -> str:
    return "cumulative incidence" if curves["estimator"].iloc[0] == "cumulative-incidence" else "share event-free"


def name_of_test(curves: pd.DataFrame) -> str:
    """Return the name of the test that compares these curves."""
    return "Gray's" if (curves["estimator"] == "cumulative-incidence").any() else "log-rank"


def tests_of(groups: pd.DataFrame, curves: pd.DataFrame) -> list[str]:
    """Return, as text, the hazard ratio and the test between the groups, as far as there are any."""
    if len(groups) == 1:
        return ["All are in one group"]
    high = groups[groups["risk_group"] == "high"].dropna(subset="hazard_ratio")
    found = [f"HR {interval(row.hazard_ratio, row.low, row.high)}" for row in high.itertuples()]
    return found + [f"{name_of_test(curves)} {p_text(p)}" for p in groups["logrank_p"].dropna().unique()]


def explained(curves: pd.DataFrame, groups: pd.DataFrame) -> str:
    """Return the caption's sentences that explain the curves of one or more sets of patients."""
    competes = curves["estimator"] == "cumulative-incidence"
    kinds = []
    if not competes.all():
        kinds.append("Kaplan-Meier")
    if competes.any():
        kinds.append("cumulative incidence where events compete")
    bands = "95% bands and " if curves["risk_group"].nunique() <= 2 else ""
    or_half = ", or half of a smaller group" if (groups["patients"] < 2 * FEWEST_AT_RISK).any() else ""
    sentences = [
        f"Curves are {', or '.join(kinds)}, with {bands}a tick for each censored patient.",
        f"Each ends when fewer than {FEWEST_AT_RISK} patients are left{or_half}.",
    ]
    if groups.loc[groups["risk_group"] == "high", "hazard_ratio"].notna().any():
        of_incidence = " Where events compete, it is Fine and Gray's, of the incidence." if competes.any() else ""
        sentences.append(f"HR is the hazard ratio of high against low risk, with its 95% interval.{of_incidence}")
    return " ".join(sentences)


def _below(
    axes: Axes, time: float, line: int, text: str, ha: str = "center", shift: float = 0, colour: str = INK
) -> None:
    offset = (shift, -34 - LINE_POINTS * line)
    axes.annotate(
        text, (time, 0), offset, ("data", "axes fraction"), "offset points", None, False, ha=ha, size=7, color=colour
    )
