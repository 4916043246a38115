"""On whom something was computed, as a sentence says it."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import TypeVar

import pandas as pd

from splicesig.phrases import counted, listed, within
from splicesig.validation.subsets import held_out, names_in, place

K = TypeVar("K", bound=Hashable)


def grouped_by_description(pairs: Iterable[tuple[str, K]]) -> dict[K, list[str]]:
    """The names that share each description, so that it is said once."""
    names = defaultdict(list)
    for name, description in pairs:
        names[description].append(name)
    return names


def size(patients: float, events: float) -> str:
    return f"{counted(patients, 'patient')}, {counted(events, 'event')}"


def places(rows: pd.DataFrame) -> str:
    """The cohorts and subsets that these rows are of."""
    pairs = set(zip(rows["subset"], rows["cohort"], strict=True))
    whole = {cohort for subset, cohort in pairs if subset == "train" and ("test", cohort) in pairs}
    return listed(dict.fromkeys(name if name in whole else place(name, subset) for subset, name in sorted(pairs)))


def strata_in(rows: pd.DataFrame) -> str:
    """The strata of rows that have `stratified_by`, as in "within batches"; empty if there are none."""
    return within(names_in(rows["stratified_by"]))


def with_strata(label: str, rows: pd.DataFrame) -> str:
    """A short label, such as an axis has, that says whether the rows are within strata."""
    if not (names := names_in(rows["stratified_by"])):
        return label
    return f"{label}, within {'batches' if names == ['batch'] else 'strata'}"


def how_compared(rows: pd.DataFrame) -> str:
    """Sentences on the strata and competing events of rows of `populations` or `meta_analysis_cohorts`."""
    sentences = [
        f"In {places(own)}, patients are compared {strata_in(own)}."
        for _, own in rows.groupby("stratified_by", sort=False)
    ]
    if len(competing := rows[rows["competing_events"] > 0]):
        sentences.append(f"In {places(competing)}, events compete, so the figures are of the cumulative incidence.")
    return " ".join(sentences)


def where(rows: pd.DataFrame, scored: pd.DataFrame) -> str:
    """Whom an analysis covers, as the end of a clause.

    It is empty for the usual case, which the Methods state once: every held-out set of those that were `scored`.
    """
    covered = {}
    for name, own in rows.groupby("signature", sort=False):
        everyone = scored[scored["signature"] == name]
        named = places(held_out(own)) or places(own)
        covered[name] = "" if named == (places(held_out(everyone)) or places(everyone)) else f" in {named}"
    groups = grouped_by_description(covered.items())
    if len(groups) == 1 and set(covered) >= set(scored["signature"]):
        return next(iter(groups))
    return " " + ", and ".join(f"for {listed(names)}{phrase}" for phrase, names in groups.items())
