"""One patient under two names: within a cohort, in training and held out, or in two validation cohorts."""

from itertools import combinations

import numpy as np
import pandas as pd

from splicesig.assets.definition import MAIN_LINE, Dep, asset, of_discovery, optional
from splicesig.assets.measurements import ASSAYS, expression, psi
from splicesig.assets.samples import samples_by_subset, secondary_outcomes, splits
from splicesig.matrix import Matrix
from splicesig.readers.names import MATCH
from splicesig.resources.result import Check, Result
from splicesig.resources.step import Step
from splicesig.settings import Assay
from splicesig.validation.duplicates import certain_pairs, find_duplicates, seen_in_training
from splicesig.validation.estimate import stack
from splicesig.validation.records import Records

MAX_FEATURES = 20_000
"""An even sample of this many tells two patients apart as well as all would, and bounds the memory needed."""

_RECORDS = (splits, psi, expression)


def _shared_features(step: Step, assay: Assay, cohorts: tuple[str, str]) -> tuple[pd.Index, pd.Index]:
    """Features that both measure, in each one's spelling."""
    ours, theirs = (step.read(ASSAYS[assay], cohort).features.sort_values() for cohort in cohorts)
    there = MATCH[assay](ours, theirs)
    here = np.flatnonzero(there >= 0)
    here = here[:: len(here) // MAX_FEATURES + 1]
    return ours[here], theirs[there[here]]


def _compare(step: Step, rows: dict[str, pd.DataFrame], *cohorts: str) -> pd.DataFrame:
    first, second = cohorts
    matrices: dict[str, dict[str, Matrix]] = {cohort: {} for cohort in cohorts}
    for assay, measured in ASSAYS.items():
        if all(step.find(measured, cohort) for cohort in cohorts):
            spellings = _shared_features(step, assay, (first, second))
            for cohort, features in dict(zip(cohorts, spellings, strict=True)).items():
                named = rows[cohort].dropna(subset=f"{assay}_sample")
                matrix = step.read(measured, cohort).matrix(features, named[f"{assay}_sample"]).select(features)
                matrices[cohort][assay] = Matrix(matrix.values, spellings[0], pd.Index(named["sample"], dtype=object))
    records = {
        cohort: Records.of(cohort, rows[cohort], matrices[cohort], secondary_outcomes(step, cohort))
        for cohort in matrices
    }
    return find_duplicates(records[first], records[second])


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
    found = stack([_compare(step, rows, step.cohort, other) for other in sorted(rows)])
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
    found = stack([_compare(step, rows, *pair) for pair in combinations(sorted(rows), 2)])
    return Result(
        {"duplicates": found},
        private={"pairs": certain_pairs(found, _everyone(rows))},
        counts={"pairs": len(found)},
        notes=_notes(found),
    )


def same_patients(step: Step) -> pd.DataFrame:
    """The certain pairs of all needed results, as `certain_pairs` gives them."""
    found = [stored for search in (duplicates, external_duplicates) for stored in step.each(search)]
    pairs = [stored.table("pairs") for stored in found if stored.about["tables"]]
    return stack(pairs).reindex(columns=["cohort", "sample", "other_cohort", "other_sample"])
