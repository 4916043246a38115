"""The assets that tell, from the study's GTF, what the events of a signature do to the protein."""

from pathlib import Path

import polars as pl

from splicesig.analyses.coding.effects import coding_effects
from splicesig.assets.definition import Partition, asset
from splicesig.assets.discovery.signature import locked_signature, signature
from splicesig.assets.inputs.measurements import splicing_events
from splicesig.io.annotation.cds import read_transcript_models
from splicesig.io.annotation.ioe import is_ioe
from splicesig.resources.result import Result
from splicesig.resources.step import Step


def _annotated_signatures(at: Partition) -> list[str]:
    study = at.study
    return [name for name in study.signatures if study.annotation and study.assay_of(name) == "psi"]


@asset(
    by="study",
    group_name="biology",
    deps=[splicing_events],  # Which has checked the file.
    applies=lambda at: bool(_annotated_signatures(at)),
    settings=lambda at: at.study.annotation,
)
def coding_sequences(step: Step, file: Path) -> Result:
    """The exons and coding sequence of each transcript of the annotation."""
    if is_ioe(file):
        return Result(record={"is_gtf": False})
    models = read_transcript_models(file)
    return Result(
        private={"transcript_models": models.to_pandas()},
        record={"is_gtf": True},
        counts={"transcripts": len(models), "coding": models["cds_start"].count()},
    )


@asset(
    by="signature",
    group_name="biology",
    tables=["event_effects"],
    deps=[signature, coding_sequences],
    applies=lambda at: at.signature in _annotated_signatures(at),
)
def event_effects(step: Step) -> Result:
    """Whether each event of a signature is in frame, shifts the frame, or lies outside the coding sequence."""
    stored = step.read(coding_sequences)
    models = pl.DataFrame(stored.arrow("transcript_models")) if stored.record["is_gtf"] else None
    effects = coding_effects(locked_signature(step).inputs, models)
    return Result({"event_effects": effects}, counts=effects["effect"].value_counts().to_dict())
