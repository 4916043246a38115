"""The events and transcripts of a GTF or `.ioe` file."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import polars as pl

from splicesig.errors import InputError
from splicesig.io.annotation.gtf import read_gtf
from splicesig.io.annotation.ioe import COLUMNS, is_ioe, read_ioe
from splicesig.io.names import EVENT_NAME
from splicesig.splicing.events import find_events

EVENT_COLUMNS = [
    "feature",
    "gene_id",
    "gene",
    "biotype",
    "event_type",
    "chromosome",
    "strand",
    "inclusion_transcripts",
    "total_transcripts",
]


@dataclass(frozen=True, eq=False)
class Annotation:
    """`events` has EVENT_COLUMNS; `transcripts` has transcript, gene_id, gene and biotype."""

    events: pd.DataFrame
    transcripts: pd.DataFrame


def load_annotation(path: Path) -> Annotation:
    events, transcripts, genes = _from_ioe(path) if is_ioe(path) else _from_gtf(path)
    if events.is_empty():
        single = transcripts["gene_id"].is_unique().all() and len(transcripts)
        cause = (
            "every gene has one transcript. Use an annotation with all isoforms, whose gene_id groups them"
            if single
            else "no two transcripts of a gene differ by one. Use an annotation with all isoforms"
        )
        raise InputError(f"{path}: has no splicing events, because {cause}.")
    return Annotation(
        events.join(genes, on="gene_id").select(EVENT_COLUMNS).sort("feature").to_pandas(),
        transcripts.join(genes, on="gene_id").sort("transcript", "gene_id").to_pandas(),
    )


def _from_gtf(path: Path) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    exons, genes = read_gtf(path)
    as_text = pl.col(pl.Categorical).cast(pl.String)
    try:
        events = find_events(exons.filter(pl.col("strand").is_in(["+", "-"])))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return events.with_columns(as_text), exons.select("transcript", "gene_id").unique().select(as_text), genes


def _from_ioe(path: Path) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """An `.ioe` file knows no gene names or biotypes, nor the transcripts that are in no event."""
    parts = pl.col("feature").str.extract_groups(EVENT_NAME).struct.field("event_type", "strand")
    events = read_ioe(path).with_columns(parts)
    transcripts = events.select(pl.col("total_transcripts").str.split(",").alias("transcript"), "gene_id")
    genes = events.select("gene_id", gene="gene_id", biotype=pl.lit(None, pl.String)).unique()
    return events, transcripts.explode("transcript").unique(), genes


def write_ioe(annotation: Annotation, path: Path) -> None:
    table = annotation.events[["chromosome", "gene_id", "feature", "inclusion_transcripts", "total_transcripts"]]
    table.to_csv(path, sep="\t", header=COLUMNS, index=False, lineterminator="\n")
