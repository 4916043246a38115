"""One patient under two names. Accessions and whole profiles are proof; other evidence is weighed together."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from splicesig.discovery.training import TrainingSet
from splicesig.matrix import Matrix
from splicesig.validation.coincidence import PAIR, Comparison
from splicesig.validation.estimate import ResultRow
from splicesig.validation.profiles import match_profiles
from splicesig.validation.records import Records

COLUMNS = ["cohort", "sample", "other_cohort", "other_sample", "evidence", "certain"]
_WHAT = {"accession": "accession", "profile": "profile", "identifier": "id and data", "clinical": "record"}
CERTAIN_WITHIN = 0.85
"""Two strangers from one laboratory can share an artefact, such as muscle in the biopsy, and correlate at 0.8."""


def find_duplicates(ours: Records, theirs: Records) -> pd.DataFrame:
    """Rows of `duplicates`, with each pair's strongest evidence. One cohort twice searches within it."""
    comparison = Comparison(ours, theirs)
    accessions = comparison.sharing("accession")[PAIR].to_numpy()
    rows = [
        *(_row(a, b, "accession", True, "the same accession") for a, b in accessions),
        *_same_profiles(ours, theirs),
    ]
    for found in comparison.agreements():
        rows += [_row(a, b, found.evidence, found.certain, found.note) for a, b in found.pairs[PAIR].to_numpy()]
    table = pd.DataFrame(rows, columns=[*COLUMNS, "correlation", "runner_up", "note"])
    table = table.assign(cohort=ours.cohort, other_cohort=theirs.cohort).astype({"certain": bool})
    strongest = table.sort_values("certain", ascending=False, kind="stable").drop_duplicates(PAIR)
    return strongest.sort_values(COLUMNS, ignore_index=True)


def _row(sample: str, other: str, evidence: str, certain: bool, note: str) -> ResultRow:
    return {"sample": sample, "other_sample": other, "evidence": evidence, "certain": certain, "note": note}


def _same_profiles(ours: Records, theirs: Records) -> Iterator[ResultRow]:
    # Tissue by tissue: two normals among tumours resemble each other far more than anybody else.
    tissues = sorted(set(ours.samples["tissue"].dropna()) & set(theirs.samples["tissue"].dropna()))
    for assay in sorted(ours.matrices.keys() & theirs.matrices.keys()):
        for tissue in tissues:
            first = _of_tissue(ours, assay, tissue)
            second = first if ours is theirs else _of_tissue(theirs, assay, tissue)
            for match in match_profiles(*first, *second):
                certain = ours is not theirs or match.correlation >= CERTAIN_WITHIN
                note = f"the same {assay} profile" if certain else f"a similar {assay} profile, or a shared artefact"
                row = _row(match.sample, match.other_sample, "profile", certain, note)
                yield row | {"correlation": match.correlation, "runner_up": match.runner_up}


def _of_tissue(records: Records, assay: str, tissue: str) -> tuple[Matrix, np.ndarray]:
    matrix, samples = records.matrices[assay], records.samples.sort_values("sample")
    samples = samples[(samples["tissue"] == tissue) & samples["sample"].isin(matrix.samples)]
    return matrix.select(samples=samples["sample"]), samples["patient"].fillna(samples["sample"]).to_numpy()


def certain_pairs(duplicates: pd.DataFrame, samples: pd.DataFrame) -> pd.DataFrame:
    """Each sample with every sample that is certainly of its patient under another name, in both directions.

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


def as_one_patient(training: TrainingSet, pairs: pd.DataFrame) -> TrainingSet:
    """With one patient's name for the samples that `certain_pairs` links, so that no fold parts them."""
    sides = (pairs[[f"{side}cohort", f"{side}sample"]] for side in ("", "other_"))
    ends = np.array([training.keys.get_indexer(pd.MultiIndex.from_frame(side)) for side in sides])
    names, patient = np.unique(training.patient.astype(str), return_inverse=True)
    first, second = patient[ends[:, (ends >= 0).all(axis=0)]]
    _, group = connected_components(coo_array((np.ones(len(first)), (first, second)), (len(names), len(names))))
    leader = np.unique(group, return_index=True)[1][group]
    return replace(training, patient=names[leader[patient]].astype(object))


def seen_in_training(pairs: pd.DataFrame, splits: pd.DataFrame) -> pd.DataFrame:
    """Rows of `exclusions`: held-out samples whose patient is in training under another name."""
    training = splits["subset"] == "train"
    trained = splits.loc[training, ["cohort", "sample"]].add_prefix("other_")
    leaks = pairs.merge(splits.loc[~training, ["cohort", "sample"]]).merge(trained)
    leaks = leaks.drop_duplicates(["cohort", "sample"])
    reasons = [
        f"also in training, as {leak.other_sample} of {leak.other_cohort} (the same {_WHAT[leak.evidence]})"
        for leak in leaks.itertuples()
    ]
    return leaks[["cohort", "sample"]].assign(reason=pd.Series(reasons, leaks.index, dtype=object))
