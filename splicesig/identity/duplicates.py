"""Finding one patient under two names, so that no copy of a training patient is held out.

Accessions and whole profiles are proof; other evidence is weighed together.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from splicesig.discovery.training import TrainingSet
from splicesig.identity.profile_matches import match_profiles
from splicesig.identity.profiles import Shared
from splicesig.identity.records import PatientRecords
from splicesig.identity.weighed_evidence import Comparison

COLUMNS = ["cohort", "sample", "other_cohort", "other_sample", "evidence", "certain"]
_NONE = pd.DataFrame(columns=[*COLUMNS, "correlation", "runner_up", "note"]).astype({"certain": bool})
ALSO_IN_TRAINING = "also in training"
_WHAT = {"accession": "accession", "profile": "profile", "identifier": "id and data", "clinical": "record"}
CERTAIN_WITHIN = 0.85
"""Two strangers from one laboratory can share an artefact, such as muscle in the biopsy, and correlate at 0.8."""
SAME_VALUES = 0.98
"""Where records conflict, only a copy of the values is certain. Failed protein arrays of strangers reach 0.94."""
CONFLICT = "but the records are of two patients"


class _Found(NamedTuple):
    evidence: str
    certain: bool
    note: str
    correlation: float = np.nan
    runner_up: float = np.nan


def find_duplicates(
    ours: PatientRecords, theirs: PatientRecords, shared: Mapping[str, Shared] | None = None
) -> pd.DataFrame:
    """Return the rows of `duplicates`, with each pair's strongest evidence. One cohort twice searches within it.

    `shared` gives, by assay, the rows at which both matrices hold the same features. By default their names do.
    """
    strongest: dict[tuple[str, str], _Found] = {}
    for pairs, found in _evidence(Comparison(ours, theirs, shared)):
        for pair in zip(ours.names[pairs[:, 0]], theirs.names[pairs[:, 1]], strict=True):
            if pair not in strongest or found.certain > strongest[pair].certain:
                strongest[pair] = found
    rows = [
        (ours.cohort, a, theirs.cohort, b, each.evidence, each.certain, each.correlation, each.runner_up, each.note)
        for (a, b), each in sorted(strongest.items())
    ]
    return pd.DataFrame(rows, columns=_NONE.columns) if rows else _NONE.copy()


def _evidence(comparison: Comparison) -> Iterator[tuple[np.ndarray, _Found]]:
    """Yield pairs of samples with the evidence that they are one patient, the strongest evidence first."""
    yield comparison.sharing("accession"), _Found("accession", True, "the same accession")
    # Tissue by tissue: two normals among tumours resemble each other far more than anybody else.
    for assay in comparison.assays:
        for tissue in sorted(comparison.ours.tissues.keys() & comparison.theirs.tissues.keys()):
            yield from _same_profiles(comparison, assay, tissue)
    for each in comparison.agreements():
        is_vetoed = comparison.vetoed(each.pairs) if each.certain else np.zeros(len(each.pairs), bool)
        yield each.pairs[~is_vetoed], _Found(each.evidence, bool(each.certain), each.note)
        yield each.pairs[is_vetoed], _Found(each.evidence, False, f"{each.note}, {CONFLICT}")


def _same_profiles(comparison: Comparison, assay: str, tissue: str) -> Iterator[tuple[np.ndarray, _Found]]:
    ours, theirs = comparison.ours, comparison.theirs
    first, second = ours.measured(assay, tissue), theirs.measured(assay, tissue)
    matches = match_profiles(comparison.profiles(assay, tissue), ours.patients[first], theirs.patients[second])
    pairs = np.array([(first[each.column], second[each.other_column]) for each in matches], np.intp).reshape(-1, 2)
    for match, pair, is_vetoed in zip(matches, pairs, comparison.vetoed(pairs), strict=True):
        if is_vetoed:
            needed = SAME_VALUES
        elif ours is theirs:
            needed = CERTAIN_WITHIN
        else:
            needed = 0
        certain = match.correlation >= needed
        doubt = CONFLICT if is_vetoed else "or a shared artefact"
        note = f"the same {assay} profile" if certain else f"a similar {assay} profile, {doubt}"
        yield pair[None], _Found("profile", certain, note, match.correlation, match.runner_up)


def certain_pairs(duplicates: pd.DataFrame, samples: pd.DataFrame) -> pd.DataFrame:
    """Pair each sample with every sample that is certainly of its patient under another name, in both directions.

    `samples` has `cohort`, `sample` and `patient`.
    """
    ours, theirs = ["cohort", "sample"], ["other_cohort", "other_sample"]
    pairs = duplicates.loc[duplicates["certain"].astype(bool), [*ours, *theirs, "evidence"]]
    swap = dict(zip([*ours, *theirs], [*theirs, *ours], strict=True))
    owners = samples[[*ours, "patient"]].dropna()
    for _ in ("ours", "theirs"):
        pairs = pairs.merge(owners, on=ours).drop(columns="sample").merge(owners, on=["cohort", "patient"])
        pairs = pairs.drop(columns="patient").rename(columns=swap)
    both = pd.concat([pairs, pairs.rename(columns=swap)])[[*ours, *theirs, "evidence"]]
    return both.sort_values(list(both.columns)).drop_duplicates([*ours, *theirs], ignore_index=True)


def persons(keys: pd.MultiIndex, patient: np.ndarray, pairs: pd.DataFrame) -> np.ndarray:
    """Return each sample's lowest `patient` number among those that `pairs` link to its own, however indirectly.

    `keys` are the samples' cohorts and names. Where A is B by accession and B is C by profile, all three are one.
    """
    sides = (pairs[[f"{side}cohort", f"{side}sample"]] for side in ("", "other_"))
    ends = np.array([keys.get_indexer(pd.MultiIndex.from_frame(side)) for side in sides])
    first, second = patient[ends[:, (ends >= 0).all(axis=0)]]
    _, group = connected_components(coo_array((np.ones(len(first)), (first, second)), (len(keys), len(keys))))
    return np.asarray(np.unique(group, return_index=True)[1][group[patient]])


def as_one_patient(training: TrainingSet, pairs: pd.DataFrame) -> TrainingSet:
    """Return the training set with one patient's name for the samples that `pairs` links, so no fold parts them."""
    names, patient = np.unique(training.patient.astype(str), return_inverse=True)
    return replace(training, patient=names[persons(training.keys, patient, pairs)].astype(object))


def seen_in_training(pairs: pd.DataFrame, splits: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of `exclusions`: held-out samples whose patient is in training under another name."""
    training = splits["subset"] == "train"
    trained = splits.loc[training, ["cohort", "sample"]].add_prefix("other_")
    leaks = pairs.merge(splits.loc[~training, ["cohort", "sample"]]).merge(trained)
    leaks = leaks.drop_duplicates(["cohort", "sample"])
    reasons = [
        f"{ALSO_IN_TRAINING}, as {leak.other_sample} of {leak.other_cohort} (the same {_WHAT[leak.evidence]})"
        for leak in leaks.itertuples()
    ]
    return leaks[["cohort", "sample"]].assign(
        reason=pd.Series(reasons, leaks.index, dtype=object), cause=ALSO_IN_TRAINING
    )
