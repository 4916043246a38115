"""The asset that scores each cohort's patients with each locked signature."""

from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from splicesig.assets.definition import Partition, asset
from splicesig.assets.discovery.platform import Platform
from splicesig.assets.discovery.signature import locked_signature, signature, target_of
from splicesig.assets.inputs.cohort_data import COHORT, measurements, members
from splicesig.assets.inputs.measurements import ASSAYS
from splicesig.errors import InputError, some
from splicesig.io.psi.read import naming_scheme
from splicesig.matrix import Matrix
from splicesig.resources.result import Result
from splicesig.resources.step import Step
from splicesig.signature.file import Signature
from splicesig.signature.imported import require_fitted_on
from splicesig.signature.own_scale import frozen_table
from splicesig.signature.reach import on_recorded_scale
from splicesig.signature.scoring import score_samples


def is_scored(at: Partition) -> bool:
    return at.source.has(at.assay)


@dataclass(frozen=True)
class ScoringSettings:
    platform: Platform
    trained_here: bool
    is_list: bool
    """Whether the signature is a gene list.

    A published list cannot be fitted to a cohort's genes, so a cohort without enough of them is no fault.
    """
    has_unstated_scale: bool
    """Whether the signature is a table of coefficients without `fitted_on`."""

    @classmethod
    def of(cls, at: Partition) -> Self:
        trained_here = at.source.role == "discovery" and not at.spec.file
        return cls(
            Platform("training") if trained_here else Platform.of(at.source, at.assay),
            trained_here,
            bool(at.spec.genes),
            bool(at.spec.coefficients and not at.spec.fitted_on),
        )


@asset(
    by="signature and cohort",
    group_name="validation",
    tables=["risk_scores", "exclusions", "cohort_scaling", "signature_coverage", "signature_values"],
    deps=[signature, *COHORT],
    applies=is_scored,
    settings=ScoringSettings.of,
)
def risk_scores(step: Step, settings: ScoringSettings) -> Result:
    """Each patient's score and risk group under the locked signature. No outcome is read."""
    locked, target = locked_signature(step), target_of(step)
    assay, column = target.assay, target.column
    if locked.status == "empty":
        return Result(record={"coverage": None, "scaled_by_cohort": False, "risk_withheld": None, "note": locked.note})
    if settings.has_unstated_scale:
        require_fitted_on(locked, step.cohort, step.read(ASSAYS[assay]).record.get("scale"))
    everyone = members(step, target, step.cohort)[["sample", "subset", column]]
    rows = everyone.dropna(subset=column)
    matrix = measurements(step, assay, step.cohort, rows, locked.inputs)
    if matrix.features.empty:
        measured = step.read(ASSAYS[assay]).features
        _require_same_naming(locked, measured)
        matrix = measurements(step, assay, step.cohort, rows, measured[:3])  # For the note, which gives examples.
    applied, scaling = settings.platform.applied_to(locked, step, step.cohort)
    notes = list[str]()
    if scaling == "training" and step.read(ASSAYS[assay]).record.get("may_be_unlogged") and not settings.trained_here:
        matrix, notes = on_recorded_scale(applied, matrix)
    scores = score_samples(applied, matrix, scaling, (rows["subset"] != "test").to_numpy(), settings.trained_here)
    if scores.scaled_by_cohort and assay == "psi" and locked.psi_source:
        source = step.read(ASSAYS[assay]).record["source"]
        why = f"This PSI is from {source}, and that of training from {locked.psi_source}."
        scores = replace(scores, note=f"{why} {scores.note}", public_note=f"{why} {scores.public_note}")
    reference = applied.reference if applied is not locked else None
    own_scale = frozen_table(applied) if reference else scores.scaling
    if scores.refused and len(rows) and not settings.is_list:
        raise InputError(f"Nobody in this cohort can be scored. {scores.note}")
    table = everyone.drop(columns=column).merge(scores.table, how="left")
    scored = table["score"].notna()
    return Result(
        {
            "risk_scores": table[scored].drop(columns=["reason", "cause"]),
            "exclusions": table.loc[~scored, ["sample", "reason", "cause"]].fillna(f"no {assay} for this sample"),
            "signature_coverage": pd.DataFrame([scores.measured(locked)]),
            "signature_values": _values(scores.values),
            **({} if own_scale is None else {"cohort_scaling": own_scale}),
        },
        record={
            "coverage": scores.coverage,
            "scaled_by_cohort": scores.scaled_by_cohort,
            "reference": reference.model_dump() if reference else None,
            "note": " ".join(filter(None, [*notes, scores.public_note])) or None,
            "risk_withheld": scores.risk_withheld,
        },
        counts={"scored": int(scored.sum()), "high risk": int((table["risk_group"] == "high").sum())},
        notes=[*notes, *filter(None, [scores.note])],
    )


def _values(values: Matrix | None) -> pd.DataFrame:
    if values is None:
        return pd.DataFrame()
    wide = pd.DataFrame(
        values.values.T.astype(float), values.samples.rename("sample"), values.features.rename("feature")
    )
    return wide.stack(future_stack=True).reset_index(name="value")


def _require_same_naming(locked: Signature, measured: pd.Index) -> None:
    if {naming_scheme(locked.inputs), naming_scheme(measured)} == {"spliceseq", "suppa"}:
        raise InputError(
            f"The signature names events like {some(locked.inputs, 1)}, and this cohort like {some(measured, 1)}. "
            "SpliceSeq's names have no coordinates: give its cohort `gene_structure`, and `chain` for another build. "
            "A signature that has its names needs a `feature_map`."
        )
