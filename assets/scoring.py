"""Applying each locked signature to each cohort."""

from typing import Any

import pandas as pd

from splicesig.assets.declare import Partition, asset
from splicesig.assets.discovery import locked_signature, signature
from splicesig.assets.measurements import ASSAYS
from splicesig.assets.patients import COHORT, measurements, members
from splicesig.assets.step import Step
from splicesig.errors import InputError, some
from splicesig.readers.psi import naming_scheme
from splicesig.resources.result import Result
from splicesig.signature.file import Signature
from splicesig.signature.scoring import score_samples


def is_scored(at: Partition) -> bool:
    return at.source.has(at.assay)


def _settings(at: Partition) -> dict[str, Any]:
    trained_here = at.source.role == "discovery" and not at.spec.file
    return {"scaling": "training" if trained_here else at.source.scaling, "trained_here": trained_here}


@asset(
    by="signature and cohort",
    group="validation",
    tables=["risk_scores", "exclusions"],
    needs=[signature, *COHORT],
    applies=is_scored,
    settings=_settings,
)
def risk_scores(step: Step) -> Result:
    """Each patient's score and risk group under the locked signature. No outcome is read."""
    locked, column = locked_signature(step), f"{step.assay}_sample"
    if locked.status == "empty":
        return Result(record={"coverage": None, "scaled_by_cohort": False, "risk_withheld": None, "note": locked.note})
    everyone = members(step, step.cohort)[["sample", "subset", column]]
    rows = everyone.dropna(subset=column)
    matrix = measurements(step, step.cohort, rows, locked.inputs)
    if matrix.features.empty:
        measured = step.read(ASSAYS[step.assay]).features
        _require_same_naming(locked, measured)
        matrix = measurements(step, step.cohort, rows, measured[:3])  # For the note, which gives examples.
    scores = score_samples(locked, matrix, reference=(rows["subset"] != "test").to_numpy(), **_settings(step))
    if scores.refused and len(rows):
        raise InputError(f"Nobody in this cohort can be scored. {scores.note}")
    table = everyone.drop(columns=column).merge(scores.table, how="left")
    scored = table["score"].notna()
    return Result(
        {
            "risk_scores": table[scored].drop(columns="reason"),
            "exclusions": table.loc[~scored, ["sample", "reason"]].fillna(f"no {step.assay} for this sample"),
        },
        record={
            "coverage": scores.coverage,
            "scaled_by_cohort": scores.scaled_by_cohort,
            "note": scores.note,
            "risk_withheld": scores.risk_withheld,
        },
        counts={"scored": int(scored.sum()), "high risk": int((table["risk_group"] == "high").sum())},
        notes=[scores.note] if scores.note else [],
    )


def _require_same_naming(locked: Signature, measured: pd.Index) -> None:
    if {naming_scheme(locked.inputs), naming_scheme(measured)} == {"spliceseq", "suppa"}:
        raise InputError(
            f"The signature names events like {some(locked.inputs, 1)}, and this cohort like {some(measured, 1)}. "
            "SpliceSeq names have no coordinates, so the two never meet. Rename the cohort's with `feature_map`."
        )
