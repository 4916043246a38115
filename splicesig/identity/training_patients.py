"""Digests of a signature's training patients, by which a later study leaves them out of validation.

They are patient data, so they lie in a file of their own beside the signature, and are never handed over.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import ValidationError

from splicesig.discovery.moments import moments
from splicesig.errors import InputError
from splicesig.identity.records import PatientRecords
from splicesig.matrix import Matrix
from splicesig.settings import Settings
from splicesig.signature.file import Signature, identity

SUFFIX = ".private"
TRAINED_IT = "trained the signature"
"""How the reason begins for which such a patient is left out."""
FEATURES = 300
"""The most of the signature's own features that are kept, and likewise of the most variable ones."""
_STEPS_PER_SD = 4
_LEVELS = np.array(list("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ012345678"))
_MISSING = "-"


class Sample(Settings):
    patient: int
    tissue: str
    facts: dict[str, list[str]]
    """The sample's facts by kind, as `digested` gives them."""
    profile: str
    """A letter for each feature: its distance from the mean, in quarters of an SD."""


class Cohort(Settings):
    features: list[str]
    mean: list[float]
    sd: list[float]
    samples: list[Sample]


class TrainingPatients(Settings):
    format: Literal["splicesig-training-patients"] = "splicesig-training-patients"
    version: Literal[1] = 1
    warning: str = "Patient data. Keep this file beside its signature, and do not share it."
    signature: str
    """The signature's `identity`, which is also the salt of the digests."""
    cohorts: dict[str, Cohort]


def path_beside(signature_file: Path) -> Path:
    return signature_file.with_suffix(SUFFIX)


def telling_features(signature: Signature, candidates: Matrix) -> list[str]:
    """Return the features by which training patients are recognised: the signature's own, and the most variable.

    A cohort that can be scored has the former, and most cohorts have the latter.
    """
    variable = candidates.features[np.argsort(-moments(candidates.values).sd, kind="stable")[:FEATURES]]
    return sorted({*signature.inputs[:: len(signature.inputs) // FEATURES + 1], *variable})


def digested(records: PatientRecords, salt: str) -> PatientRecords:
    """Return the records with digests in place of ids, ages and follow-up, which can be compared but not read."""
    values = records.facts["value"].map(lambda value: hashlib.sha256(f"{salt}:{value}".encode()).hexdigest()[:12])
    return replace(records, facts=records.facts.assign(value=values))


def describe_training(signature: Signature, cohorts: Sequence[PatientRecords]) -> bytes:
    """Return the content of the file of training patients, from each discovery cohort's training samples."""
    salt = identity(signature)
    described = {records.cohort: _describe(digested(records, salt), signature.assay) for records in cohorts}
    return TrainingPatients(signature=salt, cohorts=described).model_dump_json().encode()


def _describe(records: PatientRecords, assay: str) -> Cohort:
    matrix = records.matrices[assay]
    matrix = matrix.take(moments(matrix.values).sd > 0)
    _, mean, sd = moments(matrix.values)
    middle = len(_LEVELS) // 2
    steps = np.rint((matrix.values - mean[:, None]) / sd[:, None] * _STEPS_PER_SD).clip(-middle, middle) + middle
    letters = np.where(np.isnan(steps), _MISSING, _LEVELS[np.nan_to_num(steps).astype(int)])
    facts: dict[str, dict[str, list[str]]] = {name: {} for name in matrix.samples}
    for name, kind, value in records.facts.sort_values(["kind", "value"]).to_numpy():
        facts[name].setdefault(kind, []).append(value)
    rows = records.samples.set_index("sample").loc[matrix.samples]
    samples = [
        Sample(patient=patient, tissue=tissue, facts=facts[name], profile="".join(column))
        for name, patient, tissue, column in zip(
            matrix.samples, pd.factorize(rows["patient"])[0].tolist(), rows["tissue"], letters.T, strict=True
        )
    ]
    return Cohort(features=list(matrix.features), mean=mean.round(6).tolist(), sd=sd.tolist(), samples=samples)


def read_training(path: Path, signature: Signature) -> list[PatientRecords]:
    """Read each training cohort, with `digested` facts, numbered samples and coarse values."""
    advice = "Copy the one that lay beside this signature in results/signatures, or remove it."
    try:
        content = TrainingPatients.model_validate_json(path.read_bytes())
        cohorts = [_as_records(name, cohort, signature.assay) for name, cohort in content.cohorts.items()]
    except (ValidationError, ValueError):
        raise InputError(f"{path}: is not a whole record of training patients. {advice}") from None
    if content.signature != identity(signature):
        raise InputError(f"{path}: describes the training patients of another signature. {advice}")
    return cohorts


def _as_records(name: str, cohort: Cohort, assay: str) -> PatientRecords:
    names = pd.Index([f"number {at + 1}" for at in range(len(cohort.samples))], dtype=object)
    levels = {letter: (at - len(_LEVELS) // 2) / _STEPS_PER_SD for at, letter in enumerate(_LEVELS.tolist())}
    z = np.array([[levels.get(letter, np.nan) for letter in sample.profile] for sample in cohort.samples])
    matrix = Matrix((z * cohort.sd + cohort.mean).T.copy(), pd.Index(cohort.features, dtype=object), names)
    samples = pd.DataFrame([{"patient": str(each.patient), "tissue": each.tissue} for each in cohort.samples])
    facts = [
        (sample, kind, value)
        for sample, each in zip(names, cohort.samples, strict=True)
        for kind, values in each.facts.items()
        for value in values
    ]
    table = pd.DataFrame(facts, columns=["sample", "kind", "value"], dtype=object)
    return PatientRecords(name, samples.assign(sample=names), table, {assay: matrix})
