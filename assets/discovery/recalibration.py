"""Helpers with which the `signature` asset recalibrates a signature file's risks on one cohort of this study."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from splicesig.assets.definition import Partition
from splicesig.assets.discovery.platform import Platform
from splicesig.assets.inputs.cohort_data import Target, measurements, members, survival_of
from splicesig.cohort.coding import coded
from splicesig.errors import InputError
from splicesig.resources.step import Step
from splicesig.signature.file import Linear, Signature
from splicesig.signature.own_scale import frozen
from splicesig.signature.scoring import score_samples
from splicesig.validation.recalibration import recalibrated


@dataclass(frozen=True)
class RecalibrationSettings:
    cohort: str
    slope: bool
    platform: Platform
    horizons: list[float]
    endpoint: str

    @classmethod
    def of(cls, at: Partition) -> Self | None:
        if (asked := at.spec.recalibrate) is None:
            return None
        platform = Platform.of(at.study.cohorts[asked.cohort], at.assay)
        return cls(asked.cohort, asked.slope, platform, at.study.horizons, at.study.endpoint_of(asked.cohort))


def recalibrate(step: Step, locked: Signature, settings: RecalibrationSettings) -> Signature:
    """Return the signature recalibrated on all of a cohort but its test split.

    If the cohort needs a scale of its own, that scale is frozen into the signature.
    """
    cohort, target = settings.cohort, Target(locked.assay, None, None)
    if not isinstance(locked.model, Linear) or locked.label:
        raise InputError("recalibrate: only a signature for survival that has a model can be recalibrated.")
    if cohort in locked.trained_on:
        raise InputError(f"recalibrate: {cohort} has the name of a cohort that trained it. Use new patients.")
    rows = members(step, target, cohort).dropna(subset=target.column)
    rows = rows[rows["subset"] != "test"].set_index("sample", drop=False).sort_index()
    matrix = measurements(step, locked.assay, cohort, rows, locked.inputs)
    locked, scaling = settings.platform.applied_to(locked, step, cohort)
    if locked.model.scaling == "cohort" or (scaling == "cohort" and locked.scales_by_cohort):  # type: ignore[union-attr]
        locked = frozen(locked, matrix, cohort)
    scores = score_samples(locked, matrix)
    if scores.refused or scores.is_shifted:
        raise InputError(f"recalibrate: {cohort} cannot be scored well enough. {scores.note}")
    score = pd.Series(scores.table["score"].to_numpy(), rows.index).dropna()
    rows, clinical = rows.loc[score.index], None
    if locked.combined and set(locked.combined.names) <= set(rows):
        clinical = coded(rows, locked.combined)
    locked = recalibrated(locked, cohort, score, survival_of(rows), clinical, settings.horizons, settings.slope)
    return locked.model_copy(update={"name": step.signature, "endpoint": settings.endpoint})
