"""The assets that find one patient under two names.

They search within a cohort, between training and held-out patients, and between validation cohorts.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd

from splicesig.assets.definition import MAIN_LINE, Dep, asset, of_discovery, optional
from splicesig.assets.inputs.cohort_data import compared_records
from splicesig.assets.inputs.measurements import ASSAYS, expression, psi
from splicesig.assets.inputs.samples import samples_by_subset, splits
from splicesig.identity.duplicates import certain_pairs, find_duplicates, seen_in_training
from splicesig.identity.profiles import Shared
from splicesig.identity.records import PatientRecords
from splicesig.io.names import MATCH, Names
from splicesig.matrix import Matrix
from splicesig.resources.result import Check, Result
from splicesig.resources.step import Step
from splicesig.settings import Assay
from splicesig.validation.estimate import stack

MAX_FEATURES = 20_000
"""The most features compared: so many tell two patients apart as well as all would, and bound the memory needed."""

_RECORDS = (splits, psi, expression)

Pair = tuple[str, str]


def _shared_features(step: Step, assay: Assay, pairs: Sequence[Pair]) -> dict[Pair, Shared]:
    """Return, for each pair of cohorts, the stored rows of the features that both measure, however spelt.

    They are in the order of the first cohort's names.
    """
    lists: list[pd.Index] = []

    @cache
    def list_of(cohort: str) -> int:
        """Return the number of a cohort's feature list. Cohorts of one platform share one, which is matched once."""
        own = step.read(ASSAYS[assay], cohort).features
        lists.append(own)
        return next(at for at, other in enumerate(lists) if other.equals(own))

    @cache
    def matched(first: int, second: int) -> Shared:
        ours = lists[first]
        here = np.arange(len(ours)) if ours.is_monotonic_increasing else ours.argsort()
        there = here if first == second else MATCH[assay](names(first), names(second))[here]
        here, there = here[there >= 0], there[there >= 0]
        if len(here) <= MAX_FEATURES:
            return here, there
        # By a hash of their names, so that all of a cohort's comparisons need much the same features.
        drawn = np.sort(hashes(first)[here].argsort(kind="stable")[:MAX_FEATURES])
        return here[drawn], there[drawn]

    @cache
    def names(at: int) -> Names:
        return Names(lists[at])

    @cache
    def hashes(at: int) -> np.ndarray:
        return np.asarray(pd.util.hash_array(lists[at].to_numpy(), categorize=False))

    measured = [pair for pair in pairs if all(step.find(ASSAYS[assay], cohort) for cohort in pair)]
    return {pair: matched(*map(list_of, pair)) for pair in measured}


def _needed(shared: dict[Pair, Shared]) -> dict[str, np.ndarray]:
    """Return, for each cohort, the stored rows that any of its comparisons needs, in order."""
    parts = defaultdict(list)
    for pair, sides in shared.items():
        for cohort, at in zip(pair, sides, strict=True):
            parts[cohort].append(at)
    return {cohort: np.flatnonzero(np.bincount(np.concatenate(own))) for cohort, own in parts.items()}


def _records(step: Step, cohort: str, rows: pd.DataFrame, needed: dict[Assay, dict[str, np.ndarray]]) -> PatientRecords:
    matrices: dict[str, Matrix] = {}
    for assay, own in needed.items():
        if cohort in own:
            stored, named = (
                step.read(ASSAYS[assay], cohort),
                rows.dropna(subset=f"{assay}_sample").sort_values("sample"),
            )
            read = stored.matrix(stored.features[own[cohort]], named[f"{assay}_sample"])
            matrices[assay] = Matrix(read.values, read.features, pd.Index(named["sample"], dtype=object))
    return compared_records(step, cohort, rows, matrices)


def _search(step: Step, rows: dict[str, pd.DataFrame], pairs: Sequence[Pair]) -> pd.DataFrame:
    """Return rows of `duplicates` for these pairs of cohorts. Each cohort is read and summarized once."""
    shared = {assay: _shared_features(step, assay, pairs) for assay in ASSAYS}
    needed = {assay: _needed(own) for assay, own in shared.items()}
    records = {cohort: _records(step, cohort, own, needed) for cohort, own in rows.items()}

    def as_read(assay: Assay, pair: Pair) -> Shared:
        here, there = (needed[assay][name].searchsorted(at) for name, at in zip(pair, shared[assay][pair], strict=True))
        return here, there

    def compare(pair: Pair) -> pd.DataFrame:
        features: dict[str, Shared] = {assay: as_read(assay, pair) for assay, own in shared.items() if pair in own}
        return find_duplicates(records[pair[0]], records[pair[1]], features)

    return stack([compare(pair) for pair in pairs])


def _everyone(rows: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([table[["cohort", "sample", "patient", "subset"]] for table in rows.values()])


def _notes(found: pd.DataFrame) -> list[str]:
    notes = []
    for (cohort, other, certain), pairs in found.groupby(["cohort", "other_cohort", "certain"]):
        place = f"within {cohort}" if cohort == other else f"between {cohort} and {other}"
        kind = "are the same patient" if certain else "are alike in id, record or profile, which may be chance"
        notes.append(f"Pairs of samples {place} that {kind}: {len(pairs):,}. See the table `duplicates`.")
    return notes


@asset(
    by="cohort",
    group_name=MAIN_LINE,
    tables=["duplicates", "exclusions"],
    deps=[*_RECORDS, *(optional(of_discovery(dep)) for dep in _RECORDS)],
    checks={"held_out_patients_are_new": "No held-out patient is also in training under another name."},
)
def duplicates(step: Step) -> Result:
    """Patients found twice, in this cohort or in a discovery cohort. One who is in training is not validated on."""
    rows = {stored.cohort: samples_by_subset(step, stored.cohort) for stored in step.each(splits)}
    found = _search(step, rows, [(step.cohort, other) for other in sorted(rows)])
    everyone = _everyone(rows)
    pairs = certain_pairs(found, everyone)
    pairs = pairs[pairs["cohort"] == step.cohort]
    excluded = seen_in_training(pairs, everyone)
    # Two discovery cohorts find each other, and the first by name lists the pairs.
    trains = (rows[step.cohort]["subset"] != "external").any()
    listed = found[found["other_cohort"] >= step.cohort] if trains else found
    detail = f"{len(excluded):,} held-out samples of {step.cohort} were also in training, and were left out."
    could_be = (everyone["subset"] == "train").any() and (rows[step.cohort]["subset"] != "train").any()
    return Result(
        {"duplicates": listed, "exclusions": excluded},
        private={"pairs": pairs},
        counts={"pairs": len(listed), "excluded": len(excluded)},
        notes=_notes(listed),
        checks={"held_out_patients_are_new": Check(excluded.empty, detail)} if could_be else {},
    )


@asset(
    by="study",
    group_name="patients",
    tables=["duplicates"],
    deps=[Dep(dep, cohorts=lambda at: at.study.external, optional=True) for dep in _RECORDS],
    applies=lambda at: len(at.study.external) > 1,
)
def external_duplicates(step: Step) -> Result:
    """Patients found in two validation cohorts, whom the meta-analysis counts once."""
    rows = {stored.cohort: samples_by_subset(step, stored.cohort) for stored in step.each(splits)}
    if len(rows) < 2:
        return Result()
    found = _search(step, rows, list(combinations(sorted(rows), 2)))
    return Result(
        {"duplicates": found},
        private={"pairs": certain_pairs(found, _everyone(rows))},
        counts={"pairs": len(found)},
        notes=_notes(found),
    )


def same_patients(step: Step) -> pd.DataFrame:
    """Return the pairs of samples that the step's parents found to be one patient, as `certain_pairs` gives them."""
    found = [stored for search in (duplicates, external_duplicates) for stored in step.each(search)]
    pairs = [stored.table("pairs") for stored in found if stored.about["tables"]]
    return stack(pairs).reindex(columns=["cohort", "sample", "other_cohort", "other_sample"])
