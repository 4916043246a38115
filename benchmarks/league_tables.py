"""The league's trials as Markdown tables. A cohort counts once, and intervals are over cohorts."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from scipy import stats

from benchmarks.league_data import ONE, POOLED, SIMULATED, WITHIN
from splicesig.outcome import concatenate
from splicesig.stats.cox.model import fit_cox

INTERSECTION, STAND_INS, AT_THE_MEAN = "default, shared features", "stand-ins", "gaps at the mean"
"""The default recipe: on what all cohorts measure; and on all features, with two rules for those a cohort lacks."""


def _sets(trials: pd.DataFrame, by_family: bool = False) -> Iterator[tuple[str, pd.DataFrame]]:
    for group, own in trials.groupby("group"):
        if group == SIMULATED:
            yield from ((f"{name} (simulated)", rows) for name, rows in own.groupby("name", sort=False))
            continue
        if by_family:
            yield from ((f"{name} ({_units(rows)})", rows) for name, rows in own.groupby("family"))
        yield f"**All ({_units(own)})**", own


def _units(trials: pd.DataFrame) -> int:
    return len(_c(trials))


def _c(trials: pd.DataFrame) -> pd.DataFrame:
    """C by contender, for each cohort or each draw of a simulation."""
    unit = ["draw"] if (trials["kind"] == SIMULATED).all() else ["family", "name", "kind"]
    return trials.pivot_table("c", unit, "contender")


def _interval(values: pd.Series, sign: str = "") -> str:
    if len(values := values.dropna()) < 3:
        return f"{values.mean():{sign}.3f}"
    low, high = stats.t.interval(0.95, len(values) - 1, values.mean(), max(values.sem(), 1e-12))
    return f"{values.mean():{sign}.3f} ({low:{sign}.3f}, {high:{sign}.3f})"


def _mean(trials: pd.DataFrame, name: str) -> str:
    return f"{_c(trials)[name].mean():.3f}"


def _lead(trials: pd.DataFrame, name: str) -> str:
    c = _c(trials)
    return _interval(c["default"]) if name == "default" else _interval(c["default"] - c[name], "+")


def _slope(trials: pd.DataFrame, name: str) -> str:
    """One Cox slope over all trials, each with its own baseline hazard."""
    own = trials[trials["contender"] == name]
    strata = np.repeat(np.arange(len(own)), own["score"].map(len))
    fit = fit_cox(np.concatenate(list(own["score"]))[:, None], concatenate(list(own["outcome"])), strata)
    return f"{fit.coefficients[0]:.2f}"


def _size(trials: pd.DataFrame, name: str) -> str:
    own = trials[trials["contender"] == name]
    unscored = int(own["refused"].sum())
    return f"{own['features'].median():.0f}" + f" ({unscored} without a score)" * bool(unscored)


def _table(title: str, names: list[str], sets: Iterator, cell: Callable[[pd.DataFrame, str], str]) -> None:
    sets = list(sets)
    if names := [name for name in names if any((rows["contender"] == name).any() for _, rows in sets)]:
        print(f"\n### {title}\n\n| | {' | '.join(names)} |\n|---|{'---|' * len(names)}")
        for label, rows in sets:
            cells = (cell(rows, name) if (rows["contender"] == name).any() else "" for name in names)
            print(f"| {label} | {' | '.join(cells)} |")


def print_tables(trials: pd.DataFrame) -> None:
    names = [name for name in trials["contender"].unique() if name not in (STAND_INS, AT_THE_MEAN)]
    recipes = [name for name in names if trials.loc[trials["contender"] == name, "features"].notna().any()]
    parts = {"From the rest of a family": [POOLED], "From one cohort": [ONE, WITHIN, SIMULATED]}
    for title, kinds in parts.items():
        own = trials[trials["kind"].isin(kinds)]
        _table(f"{title}: mean C", names, _sets(own, by_family=True), _mean)
        if "default" in names:
            _table(f"{title}: C of default, and its lead over each other", names, _sets(own), _lead)
        _table(f"{title}: calibration slope", recipes, _sets(own), _slope)
        _table(f"{title}: median number of features", recipes, _sets(own), _size)
    across = trials[trials["kind"].isin([POOLED, ONE])]
    if "default" in names and len(across):
        key, rules = ["family", "name", "kind"], ["default", STAND_INS, AT_THE_MEAN]
        shares = across[across["contender"] == AT_THE_MEAN][[*key, "coverage"]]
        labels = ["under 20%", "20 to 80%", "more"]
        shares["measured"] = pd.cut(shares.pop("coverage"), [-1, 0.2, 0.8, 1], labels=labels)
        bands = across.merge(shares).groupby("measured", observed=True)
        bands = [(f"{band} ({_units(rows)})", rows) for band, rows in bands]
        for what, cell in {"mean C": _mean, "calibration slope": _slope, "median number of features": _size}.items():
            _table(f"By the share of the signature that is measured: {what}", rules, iter(bands), cell)
    seconds = trials[trials["kind"].isin([ONE, WITHIN])].groupby("contender", sort=False)["seconds"].median()
    print("\nMedian CPU seconds:", "; ".join(f"{name} {value:.2f}" for name, value in seconds.items()))
