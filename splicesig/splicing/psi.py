"""PSI and gene expression from transcript TPM, as sparse matrix products."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import polars as pl
from scipy import sparse

from splicesig.errors import InputError, some
from splicesig.io.formats.matrices.write_matrix import write_matrix
from splicesig.io.names import match_transcripts
from splicesig.io.psi.inclusion import missing_notes
from splicesig.matrix import Matrix
from splicesig.splicing.annotation import Annotation

MIN_MATCH_RATE = 0.1
"""Releases many years apart still share more than this; species and sources share nothing."""
_BLOCK_CELLS = 1 << 21


class LeftOut(NamedTuple):
    """An event of the source that has no row of PSI."""

    given: str
    event_type: str | None
    reason: str


@dataclass(frozen=True, eq=False)
class Psi:
    """`missing` counts the missing values of `matrix` by reason."""

    matrix: Matrix
    missing: dict[str, int]
    notes: list[str]
    source: str = "transcripts"
    left_out: Sequence[LeftOut] = ()

    @property
    def all_notes(self) -> list[str]:
        return [*self.notes, *missing_notes(self.missing)]


def compute_psi(annotation: Annotation, tpm: Matrix, min_tpm: float = 0) -> Psi:
    """The included transcripts' share of each event's TPM. An absent transcript is not zero, but unknown."""
    transcripts, rows = _locate(annotation, tpm)
    events = annotation.events
    included = _incidence(events["inclusion_transcripts"], transcripts)
    every = _incidence(events["total_transcripts"], transcripts)
    samples = tpm.samples.argsort()
    psi = np.empty((len(events), len(samples)), np.float32)
    absent = silent = low = 0
    for block in blocks(len(samples), max(len(events), len(transcripts))):
        abundance = _gather(tpm, rows, samples[block])
        abundance[rows < 0] = np.nan
        total = every @ abundance
        # TPM is held as float32, in which 0.3 + 0.7 falls short of 1.
        too_low = (total > 0) & (total < min_tpm * (1 - 1e-7))
        absent += int(np.isnan(total).sum())
        silent += int((total == 0).sum())
        low += int(too_low.sum())
        total[too_low | (total == 0)] = np.nan
        psi[:, block] = (included @ abundance) / total
    reasons = {
        "a transcript was not quantified": absent,
        "not expressed": silent,
        f"below min_tpm {min_tpm:g}": low,
    }
    return Psi(
        Matrix(psi, pd.Index(events["feature"].to_numpy(), dtype=object), tpm.samples[samples]),
        {reason: count for reason, count in reasons.items() if count},
        _notes(rows, tpm, complete=int((every @ (rows < 0) == 0).sum()), events=len(events)),
    )


def gene_expression(annotation: Annotation, tpm: Matrix) -> Matrix:
    """log2(TPM + 1) of each gene's quantified transcripts, by gene name."""
    transcripts, rows = _locate(annotation, tpm)
    pairs = annotation.transcripts[["gene", "transcript"]].drop_duplicates()
    columns = transcripts.get_indexer(pairs["transcript"])
    quantified = rows[columns] >= 0
    codes, genes = pd.factorize(pairs["gene"].to_numpy()[quantified], sort=True)
    sums = sparse.csr_array((np.ones(len(codes)), (codes, columns[quantified])), (len(genes), len(rows)))
    samples = tpm.samples.argsort()
    values = np.empty((len(genes), len(samples)), np.float32)
    for block in blocks(len(samples), len(rows)):
        values[:, block] = np.log2(sums @ _gather(tpm, rows, samples[block]) + 1)
    return Matrix(values, pd.Index(genes, dtype=object), tpm.samples[samples])


def write_psi(matrix: Matrix, path: Path, source: str | None = "transcripts") -> None:
    """As TSV, whose first cell tells the source, since the names of events do not."""
    write_matrix(matrix, path, "event_id" if source == "transcripts" else f"{source or 'other'}_event_id")


def _gather(tpm: Matrix, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return tpm.values[:, columns].astype(np.float64, order="C").take(rows, axis=0)


def blocks(length: int, breadth: int) -> list[slice]:
    """Slices of `length` that take a few megabytes each, at this `breadth`."""
    step = max(1, _BLOCK_CELLS // max(1, breadth))
    return [slice(start, start + step) for start in range(0, length, step)]


def _locate(annotation: Annotation, tpm: Matrix) -> tuple[pd.Index, np.ndarray]:
    """The annotation's transcripts and their rows in `tpm`, -1 where absent."""
    transcripts = pd.Index(annotation.transcripts["transcript"].unique(), dtype=object)
    rows = match_transcripts(transcripts, tpm.features)
    # Either side may be a part of the other, such as one chromosome or the coding transcripts.
    if (matched := int((rows >= 0).sum())) < MIN_MATCH_RATE * min(len(transcripts), len(tpm.features)):
        raise InputError(
            f"Only {matched:,} of {len(tpm.features):,} quantified transcripts match the annotation's "
            f"{len(transcripts):,}. Use the annotation that the transcriptome was built from.\n"
            f"  annotation: {some(transcripts[rows < 0], 3)}\n"
            f"  quantified: {some(tpm.features.delete(rows[rows >= 0]), 3)}"
        )
    return transcripts, rows


def _incidence(lists: pd.Series, transcripts: pd.Index) -> sparse.csr_array:
    """Events by transcripts, 1 where the comma-joined list holds the transcript."""
    members = pl.Series(lists.tolist(), dtype=pl.String).str.split(",")
    columns = members.explode().cast(pl.Enum(transcripts.tolist())).to_physical().to_numpy()
    starts = np.concatenate([[0], members.list.len().to_numpy().cumsum(dtype=np.int64)])
    return sparse.csr_array((np.ones(len(columns)), columns, starts), (len(lists), len(transcripts)))


def _notes(rows: np.ndarray, tpm: Matrix, complete: int, events: int) -> list[str]:
    matched = int((rows >= 0).sum())
    notes = [
        f"Matched {matched:,} of the annotation's {len(rows):,} transcripts ({matched / len(rows):.1%}) "
        f"among {len(tpm.features):,} quantified; {complete:,} of {events:,} events have all of theirs."
    ]
    if len(tpm.samples) and (total := np.nansum(tpm.values[:, tpm.samples.argmin()])) > 2e6:
        notes.append(
            f"{tpm.samples.min()} sums to {total:,.0f}, where TPM sums to a million. "
            "Read counts would bias PSI towards the longer transcripts."
        )
    return notes
