"""From the annotation and each cohort's files to PSI and expression."""

import hashlib

import numpy as np
import pandas as pd

from splicesig.assets.declare import Asset, Need, Partition, asset
from splicesig.assets.step import Step
from splicesig.readers.clinical import clinical_ids
from splicesig.readers.expression import read_expression
from splicesig.readers.fastq import read_sample_sheet
from splicesig.readers.psi import read_psi, rename_features
from splicesig.readers.transcripts import read_transcripts, transcript_files
from splicesig.resources.result import Check, Result
from splicesig.settings import Assay
from splicesig.splicing.annotation import Annotation, load_annotation
from splicesig.splicing.features import event_tables, gene_tables
from splicesig.splicing.kallisto import kallisto_version, quantify
from splicesig.splicing.psi import compute_psi, gene_expression
from splicesig.splicing.rmats import read_rmats, rmats_files, rmats_genes
from splicesig.study.sequencing import Rmats


@asset(
    by="study",
    group="measurement",
    tables=["splicing_events"],
    applies=lambda at: at.study.annotation is not None,
    settings=lambda at: at.study.annotation,
)
def splicing_events(step: Step) -> Result:
    """The annotation's alternative splicing events, each with the transcripts that include or skip it."""
    assert step.study.annotation
    annotation = load_annotation(step.study.annotation)
    return Result(
        {"splicing_events": annotation.events},
        private={"transcripts": annotation.transcripts},
        counts=annotation.events["event_type"].value_counts().to_dict(),
    )


def _annotation(step: Step) -> Annotation:
    stored = step.read(splicing_events)
    return Annotation(stored.table("splicing_events"), stored.table("transcripts"))


def _annotated_transcripts(step: Step) -> pd.DataFrame | None:
    return stored.table("transcripts") if (stored := step.find(splicing_events)) else None


def _transcript_settings(at: Partition) -> object:
    if reads := at.source.reads:
        return {"reads": reads, "fastq": read_sample_sheet(reads.samples), "kallisto": kallisto_version()}
    assert at.source.transcripts
    return transcript_files(at.source.transcripts)


@asset(
    by="cohort",
    group="measurement",
    needs=[splicing_events],
    applies=lambda at: at.source.sequenced,
    settings=_transcript_settings,
)
def transcripts(step: Step) -> Result:
    """TPM of each transcript in each sample: read from kallisto or salmon, or quantified from FASTQ files."""
    if step.source.reads:
        tpm = quantify(step.source.reads, step.cache / "kallisto", step.digest, step.progress)
    else:
        assert step.source.transcripts
        tpm = read_transcripts(step.source.transcripts, step.read(splicing_events).table("transcripts")["transcript"])
    return Result(matrix=tpm, counts={"transcripts": len(tpm.features), "samples": len(tpm.samples)})


def _ids(at: Partition) -> str:
    """Only the clinical ids tell rows from columns, so a corrected follow-up time rereads no matrix."""
    return hashlib.sha256("\n".join(sorted(clinical_ids(at.source.clinical))).encode()).hexdigest()


def _outcomes(at: Partition) -> list[str]:
    """The columns that are no features, where one file is both the matrix and the clinical table."""
    clinical = at.source.clinical
    if clinical.file not in (at.source.psi, at.source.expression):
        return []
    named = [name for each in (clinical, *at.source.secondary_endpoints.values()) for name in each.columns_named]
    named += [clinical.columns.get(name) or name for name in (*at.study.labels, *at.study.covariates)]
    return list(filter(None, (*named, clinical.competing_event, at.study.split.column)))


def _psi_settings(at: Partition) -> object:
    source = at.source.psi
    if source is None:
        return {"min_tpm": at.source.min_tpm, "feature_map": at.source.feature_map}
    if isinstance(source, Rmats):
        return dict(source) | {"rmats": rmats_files(source), "feature_map": at.source.feature_map}
    return {"psi": source, "feature_map": at.source.feature_map, "clinical_ids": _ids(at), "outcomes": _outcomes(at)}


@asset(
    by="cohort",
    group="measurement",
    tables=["psi", "features", "event_counts"],
    needs=[splicing_events, transcripts],
    applies=lambda at: at.source.has("psi"),
    settings=_psi_settings,
    checks={"psi_between_0_and_1": "Every PSI that is present lies in [0, 1]."},
)
def psi(step: Step) -> Result:
    """Per cent spliced in, from 0 to 1, of each splicing event in each sample."""
    source, symbols = step.source, {}
    if source.psi is None:
        computed = compute_psi(_annotation(step), step.read(transcripts).matrix(), source.min_tpm)
        matrix, notes = computed.matrix, computed.all_notes
    elif isinstance(source.psi, Rmats):
        read, symbols = read_rmats(source.psi), rmats_genes(source.psi)
        matrix, notes = read.matrix, read.all_notes
    else:
        measured = read_psi(source.psi, clinical_ids(source.clinical), outcomes=_outcomes(step))
        matrix, notes = measured.matrix, list(measured.notes)
    if source.feature_map:
        matrix = rename_features(matrix, source.feature_map)
    low, high = np.fmin.reduce(matrix.values, axis=None), np.fmax.reduce(matrix.values, axis=None)
    return Result(
        event_tables(matrix.features, _annotated_transcripts(step), symbols),
        matrix=matrix,
        notes=notes,
        counts={"events": len(matrix.features), "samples": len(matrix.samples)},
        checks={"psi_between_0_and_1": Check(bool(0 <= low <= high <= 1), f"From {low:g} to {high:g}.")},
    )


def _expression_settings(at: Partition) -> object:
    source = at.source
    return source.expression and {
        "expression": source.expression,
        "probes": source.probes,
        "scale": source.expression_scale,
        "clinical_ids": _ids(at),
        "outcomes": _outcomes(at),
    }


@asset(
    by="cohort",
    group="measurement",
    tables=["expression", "features"],
    needs=[splicing_events, Need(transcripts, when=lambda at: at.source.expression is None)],
    applies=lambda at: at.source.has("expression"),
    settings=_expression_settings,
)
def expression(step: Step) -> Result:
    """Expression of each gene in each sample, on a log scale."""
    source, notes, scale = step.source, [], "linear"
    if source.expression:
        ids, outcomes = clinical_ids(source.clinical), _outcomes(step)
        measured = read_expression(source.expression, ids, None, source.probes, outcomes, source.expression_scale)
        matrix, notes, scale = measured.matrix, list(measured.notes), measured.scale
    else:
        matrix = gene_expression(_annotation(step), step.read(transcripts).matrix())
    tables = gene_tables(matrix.features, _annotated_transcripts(step))
    counts = {"genes": len(matrix.features), "samples": len(matrix.samples)}
    return Result(tables, matrix=matrix, notes=notes, counts=counts, record={"scale": scale})


ASSAYS: dict[Assay, Asset] = {"psi": psi, "expression": expression}
