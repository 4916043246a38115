"""The assets that turn the annotation and each cohort's files into PSI and expression."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from splicesig.assets.definition import Asset, Dep, Partition, asset
from splicesig.assets.inputs.arrays import Arrays
from splicesig.assets.inputs.cohorts import cohorts, ids_of
from splicesig.io.expression.fastq import read_sample_sheet
from splicesig.io.expression.read import TrainedOn, read_expression
from splicesig.io.expression.transcripts import read_transcripts, transcript_files
from splicesig.io.psi.junctions import junction_files
from splicesig.io.psi.read import names_several
from splicesig.io.psi.sources.whippet import whippet_files
from splicesig.io.recount3.files import companions
from splicesig.readings import Reading, readings_table
from splicesig.resources.planning.plan import Expanded
from splicesig.resources.result import Result
from splicesig.resources.step import Step
from splicesig.settings import Assay, Scale
from splicesig.splicing.annotation import Annotation, load_annotation
from splicesig.splicing.features import event_tables, gene_tables
from splicesig.splicing.kallisto import kallisto_version, quantify
from splicesig.splicing.psi import compute_psi, gene_expression
from splicesig.splicing.rmats import read_rmats, rmats_files, rmats_genes
from splicesig.splicing.sources import CohortPsi, Naming, from_computed, from_file, from_junctions
from splicesig.study.sequencing import Reads, Rmats


@asset(
    by="study",
    group_name="measurement",
    tables=["splicing_events"],
    applies=lambda at: at.study.annotation is not None,
    settings=lambda at: at.study.annotation,
)
def splicing_events(step: Step, file: Path) -> Result:
    """The annotation's alternative splicing events, each with the transcripts that include or skip it."""
    annotation = load_annotation(file)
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


def _sequencing(at: Partition) -> Expanded[Reads | Path]:
    if reads := at.source.reads:
        return Expanded(
            reads, {"reads": reads, "fastq": read_sample_sheet(reads.samples), "kallisto": kallisto_version()}
        )
    assert at.source.transcripts
    return Expanded(at.source.transcripts, transcript_files(at.source.transcripts))


@asset(
    by="cohort",
    group_name="measurement",
    deps=[splicing_events],
    applies=lambda at: at.source.quantified,
    settings=_sequencing,
    spreads=True,
    files=lambda at: [at.source.reads, at.source.transcripts],
)
def transcripts(step: Step, source: Expanded[Reads | Path]) -> Result:
    """TPM of each transcript in each sample: read from kallisto or salmon, or quantified from FASTQ files."""
    if isinstance(source.value, Reads):
        tpm = quantify(source.value, step.cache / "kallisto", step.digest, step.progress)
    else:
        tpm = read_transcripts(source.value, step.read(splicing_events).table("transcripts")["transcript"])
    return Result(matrix=tpm, counts={"transcripts": len(tpm.features), "samples": len(tpm.samples)})


def _outcomes(at: Partition) -> list[str]:
    """Return the columns that are not features, where one file is both the matrix and the clinical table."""
    clinical = at.source.clinical
    if clinical.file not in (at.source.psi, at.source.expression):
        return []
    named = [name for each in (clinical, *at.source.secondary_endpoints.values()) for name in each.columns_named]
    named += [clinical.columns.get(name) or name for name in (*at.study.labels, *at.study.covariates, *at.study.strata)]
    named += [clinical.preset or ""]  # Its columns are known by their names, but something must mark the table.
    return list(filter(None, (*named, clinical.competing_event, at.study.split.column)))


@dataclass(frozen=True)
class PsiSettings:
    """The source of a cohort's PSI: a tool's table, rMATS output, junctions or, with none of these, transcripts."""

    naming: Naming
    matrix: Path | Expanded[Path] | None = None
    outcomes: Sequence[str] = ()
    rmats: Expanded[Rmats] | None = None
    junctions: Expanded[Path] | None = None
    min_tpm: float = 0.0
    min_reads: int = 0
    multi_mapping: bool = False
    feature_column: str | None = None

    @classmethod
    def of(cls, at: Partition) -> Self:
        cohort, source = at.source, at.source.psi
        naming = Naming(cohort.event_names, cohort.gene_structure, cohort.chain, cohort.feature_map)
        if cohort.junctions:
            named = junction_files(cohort.junctions)
            files = Expanded(cohort.junctions, [named, *map(companions, named.values())])
            return cls(naming, junctions=files, min_reads=cohort.min_reads, multi_mapping=cohort.multi_mapping)
        if source is None:
            return cls(naming, min_tpm=cohort.min_tpm)
        if isinstance(source, Rmats):
            return cls(naming, rmats=Expanded(source, dict(source) | {"rmats": rmats_files(source)}))
        matrix = Expanded(source, whippet_files(source)) if names_several(source) else source
        column = None if cohort.expression else cohort.feature_column
        return cls(naming, matrix, _outcomes(at), min_reads=cohort.min_reads, feature_column=column)


def _read_psi(step: Step, source: PsiSettings) -> CohortPsi:
    if not (source.matrix or source.junctions or source.rmats):
        computed = compute_psi(_annotation(step), step.read(transcripts).matrix(), source.min_tpm)
        return from_computed(computed, source.naming)
    annotated = stored.arrow("splicing_events")["feature"].to_pylist() if (stored := step.find(splicing_events)) else []
    if source.rmats:
        return from_computed(read_rmats(source.rmats.value), source.naming, annotated)
    if source.junctions:
        files = junction_files(source.junctions.value)
        return from_junctions(files, annotated, source.naming, source.min_reads, source.multi_mapping, step.progress)
    path = source.matrix.value if isinstance(source.matrix, Expanded) else source.matrix
    assert path
    return from_file(
        path, annotated, source.naming, source.min_reads, ids_of(step), source.outcomes, (), source.feature_column
    )


@asset(
    by="cohort",
    group_name="measurement",
    tables=["psi", "features", "event_counts", "event_names", "unmatched_events", "readings"],
    deps=[Dep(cohorts, when=lambda at: isinstance(at.source.psi, Path)), splicing_events, transcripts],
    applies=lambda at: at.source.has("psi"),
    settings=PsiSettings.of,
    files=lambda at: [
        getattr(at.source, key) for key in ("psi", "junctions", "gene_structure", "chain", "feature_map")
    ],
    loads=["splicesig.io.psi.sources.*"],
)
def psi(step: Step, source: PsiSettings) -> Result:
    """Per cent spliced in, from 0 to 1, of each splicing event in each sample."""
    read, symbols = _read_psi(step, source), rmats_genes(source.rmats.value) if source.rmats else {}
    matrix = read.matrix
    return Result(
        event_tables(matrix.features, _annotated_transcripts(step), symbols, read.described)
        | read.tables
        | {"readings": readings_table(read.readings)},
        matrix=matrix,
        notes=read.notes,
        record={"source": read.source, "min_reads": read.min_reads, "reads": read.reads},
        counts={"events": len(matrix.features), "samples": len(matrix.samples)},
    )


@dataclass(frozen=True)
class ExpressionFile:
    matrix: Path
    probes: Path | None
    scale: Scale | None
    outcomes: Sequence[str]
    feature_column: str | None
    trained_on: TrainedOn
    companions: Sequence[Path]
    """The files that the reader finds for itself, such as recount3's metadata."""

    @classmethod
    def of(cls, at: Partition) -> Self | None:
        """Return the settings of the cohort's expression file, or None where it is summed from transcripts."""
        source = at.source
        if source.expression is None:
            return None
        only_files = all(spec.file for spec in at.study.signatures.values())
        trained_on = TrainedOn(is_checked_later=only_files and source.scaling == "training")
        form = (source.expression_scale, _outcomes(at), source.feature_column)
        return cls(source.expression, source.probes, *form, trained_on, companions(source.expression))


@asset(
    by="cohort",
    group_name="measurement",
    tables=["expression", "features", "readings"],
    deps=[
        Dep(cohorts, when=lambda at: at.source.supplies_expression),
        splicing_events,
        Dep(transcripts, when=lambda at: not at.source.supplies_expression),
        Dep(psi, when=lambda at: at.source.cel is not None),
    ],
    applies=lambda at: at.source.has("expression"),
    settings=lambda at: Arrays.of(at) if at.source.cel else ExpressionFile.of(at),
    files=lambda at: [getattr(at.source, key) for key in ("expression", "probes", "cel", "cdf")],
)
def expression(step: Step, source: ExpressionFile | Arrays | None) -> Result:
    """Expression of each gene in each sample, on a log scale."""
    notes, record = list[str](), dict[str, object](scale="linear")
    readings: Sequence[Reading] = ()
    if isinstance(source, Arrays):
        arrays, used = source.measure(step, stored.samples if (stored := step.find(psi)) else None)
        matrix, notes, record = arrays.matrix, list(arrays.notes), {"scale": "log", "rma": used}
    elif source:
        measured = read_expression(
            source.matrix,
            ids_of(step),
            None,
            source.probes,
            source.outcomes,
            source.scale,
            source.trained_on,
            source.feature_column,
        )
        readings = measured.readings
        matrix, notes, record = measured.matrix, list(measured.notes), {"scale": measured.scale}
        record["is_coverage"] = measured.is_coverage
        record["may_be_unlogged"] = measured.scale == "log" and not source.scale
    else:
        matrix = gene_expression(_annotation(step), step.read(transcripts).matrix())
    tables = gene_tables(matrix.features, _annotated_transcripts(step)) | {"readings": readings_table(readings)}
    counts = {"genes": len(matrix.features), "samples": len(matrix.samples)}
    return Result(tables, matrix=matrix, notes=notes, counts=counts, record=record)


ASSAYS: dict[Assay, Asset] = {"psi": psi, "expression": expression}
