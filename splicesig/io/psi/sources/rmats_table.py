"""Reading rMATS results as one long table, with a row for each sample and event, as OpenPedCan distributes them."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

from splicesig.errors import InputError
from splicesig.io.formats.header import NumberedRow, fold
from splicesig.io.formats.matrices.grid import check_size
from splicesig.io.formats.numbers import is_missing, to_numbers
from splicesig.io.formats.tables.rows import batches, heading, table_rows
from splicesig.io.psi.inclusion import Inclusion, missing_notes
from splicesig.io.psi.registry import PsiSource
from splicesig.io.psi.rmats_events import COORDINATES, counts_other_form, event_names, refuse
from splicesig.matrix import Matrix

_COLUMNS = ("GeneID", "chr", "strand", "IncLevel1")
_COUNTS = ("IJC_SAMPLE_1", "SJC_SAMPLE_1")
_SAMPLE = ("sample_id", "sample", "sample_name", "sampleid", "kids_first_biospecimen_id")
_KIND = ("splicing_case", "event_type", "type")
_SPELLINGS = {fold(name): name for name in chain(_COLUMNS, _COUNTS, *COORDINATES.values())}


def sample_column(header: Sequence[str]) -> int | None:
    """Return the position of the column that names each row's sample."""
    return next((at for at, name in enumerate(header) if fold(name) in _SAMPLE), None)


def is_long_table(rows: Sequence[NumberedRow]) -> bool:
    return (header := heading(rows, _COLUMNS)) is not None and sample_column(header) is not None


def long_table_samples(path: Path) -> list[str]:
    rows = table_rows(path)
    at = sample_column(heading(rows, _COLUMNS) or []) or 0
    return sorted({cells[at] for _, cells in rows if at < len(cells)})


def read_long_table(path: Path, min_reads: int) -> Inclusion:
    """Read PSI, which is missing where a sample has no row for an event, or under `min_reads` reads.

    Rows that differ only in the far ends of their flanking exons are one event, and a sample's best covered one counts.
    """
    rows = pl.concat(_values(path), rechunk=False)
    rows = rows.sort("reads", "psi", descending=True, nulls_last=True).unique(["event", "sample"], keep="first")
    events, event_at = _sorted_levels(rows["event"])
    samples, sample_at = _sorted_levels(rows["sample"])
    check_size(path, len(events), len(samples))
    is_low = (rows["reads"] < min_reads).fill_null(False).to_numpy()
    values = np.full((len(events), len(samples)), np.nan, np.float32)
    values[event_at, sample_at] = np.where(is_low, np.nan, rows["psi"].to_numpy())
    missing = {
        "the sample has no row for the event": values.size - len(rows),
        f"below min_reads {min_reads}": is_low.sum(),
    }
    return Inclusion(
        Matrix(values, events, samples), tuple(missing_notes(missing)), source="rmats", min_reads=min_reads
    )


def _sorted_levels(names: pl.Series) -> tuple[pd.Index, np.ndarray]:
    levels = names.unique().cast(pl.String).sort()
    return pd.Index(levels.to_list(), dtype=object), names.cast(pl.Enum(levels)).to_physical().to_numpy()


def _values(path: Path) -> Iterator[pl.DataFrame]:
    """Yield each row's `event`, `sample`, `psi` and `reads`, a batch at a time."""
    rows = table_rows(path)
    header = heading(rows, _COLUMNS) or []
    names = ["kind" if fold(name) in _KIND else _SPELLINGS.get(fold(name), "") for name in header]
    names[sample_column(header) or 0] = "sample"
    used = [at for at, name in enumerate(names) if name and name not in names[:at]]
    is_empty = True
    for batch in batches(rows, len(header), path):
        cells = [[row[at] for at in used] for _, row in batch]
        table = pd.DataFrame(cells, [line for line, _ in batch], [names[at] for at in used], dtype=object)
        for kind, own in table.groupby(_kinds(table, path)):
            yield _of_one_kind(own, str(kind), path)
        is_empty = False
    if is_empty:
        raise InputError(f"{path}: lists no events.")


def _kinds(table: pd.DataFrame, path: Path) -> pd.Series:
    """Return each row's kind of event, from the coordinates that it has. Only A5SS and A3SS need a column for it."""
    stated = table["kind"].str.upper() if "kind" in table else pd.Series("", table.index, object)
    for kind in ("SE", "MXE", "RI"):
        if (own := COORDINATES[kind][0 if kind == "RI" else 1]) in table:
            stated = stated.mask(~stated.isin(COORDINATES) & ~is_missing(table[own]), kind)
    refuse(~stated.isin(COORDINATES), stated.rename("splicing_case"), path, f"not one of {', '.join(COORDINATES)}")
    return stated


def _of_one_kind(table: pd.DataFrame, kind: str, path: Path) -> pl.DataFrame:
    if lacking := [name for name in COORDINATES[kind] if name not in table]:
        raise InputError(f"{path}: has {kind} events, but no column '{lacking[0]}'.")
    psi = to_numbers(table["IncLevel1"], path)
    refuse((psi < 0) | (psi > 1), table["IncLevel1"], path, "not a number from 0 to 1")
    refuse(table["sample"] == "", table["sample"], path, "no name")
    reads = sum(to_numbers(table[name], path) if name in table else np.nan for name in _COUNTS)
    columns = {
        "event": pl.Series(event_names(table, kind, path).tolist(), dtype=pl.Categorical),
        "sample": pl.Series(table["sample"].tolist(), dtype=pl.Categorical),
        "psi": np.where(counts_other_form(kind, table["strand"]), 1 - psi, psi).astype(np.float32),
        "reads": np.broadcast_to(reads, len(table)).astype(np.float32),
    }
    return pl.DataFrame(columns).fill_nan(None)


SOURCE = PsiSource("rmats", recognises=is_long_table, read=read_long_table)
