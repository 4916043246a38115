"""rMATS output as PSI, under SUPPA's event names and with SUPPA's choice of the included form."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

from splicesig.errors import InputError
from splicesig.io.formats.tables.read import read_table, require_columns
from splicesig.io.psi.read import describe_features
from splicesig.io.psi.rmats_events import COORDINATES, counts_other_form, event_names, refuse
from splicesig.io.sample_files import expand
from splicesig.matrix import Matrix
from splicesig.splicing.psi import LeftOut, Psi
from splicesig.study.sequencing import Rmats

_FILE = re.compile(r"(SE|MXE|A5SS|A3SS|RI)\.MATS\.(JC|JCEC|JunctionCountOnly|ReadsOnTargetAndJunctionCounts)\.")
_COUNTS = {"JunctionCountOnly": "JC", "ReadsOnTargetAndJunctionCounts": "JCEC"}


def rmats_files(spec: Rmats) -> dict[str, Path]:
    """One file for each event type: junction counts, unless there are none or `counts` says otherwise."""
    found: dict[str, dict[str, Path]] = {}
    for path in expand(spec.rmats, _FILE):
        if name := _FILE.search(path.name):
            files = found.setdefault(_COUNTS.get(name[2], name[2]), {})
            if files.setdefault(name[1], path) != path:
                raise InputError(f"{files[name[1]]} and {path} are both {name[1]} results. Name one rMATS run.")
    counts = spec.counts or min(found, default="JC")
    if counts not in found:
        raise InputError(f"{spec.rmats}: has no rMATS results, which are named like SE.MATS.{counts}.txt.")
    return dict(sorted(found[counts].items()))


def read_rmats(spec: Rmats) -> Psi:
    """Inclusion levels, missing where fewer than `min_reads` reads support the event."""
    parts = [_read(path, kind, spec) for kind, path in rmats_files(spec).items()]
    names, psi, reads = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    if not len(names):
        raise InputError(f"{spec.rmats}: lists no events.")
    psi[reads < max(spec.min_reads, 1)] = np.nan
    # Rows that differ only in the far ends of their flanking exons are one event: keep the best covered.
    ranked = pd.DataFrame({"name": names, "reads": -reads.sum(axis=1), "psi": np.nansum(psi, axis=1)})
    rows = ranked.sort_values(["name", "reads", "psi"]).drop_duplicates("name").index
    samples = pd.Index(spec.samples_1 + spec.samples_2, dtype=object)
    matrix = Matrix(psi.astype(np.float32), pd.Index(names, dtype=object), samples)
    absent, reads = np.isnan(psi[rows]), reads[rows]
    low = (reads > 0) & (reads < spec.min_reads)
    missing = {"no reads": int((absent & ~low).sum()), f"below min_reads {spec.min_reads}": int(low.sum())}
    repeats = ranked["name"].drop(rows)
    given = repeats + " (" + (repeats.groupby(repeats).cumcount() + 2).astype(str) + ")"
    reason = "a better covered row is the same event, with other far ends of the flanking exons"
    return Psi(
        matrix.take(rows.to_numpy(), samples.argsort()),
        {reason: count for reason, count in missing.items() if count},
        [],
        "rmats",
        [LeftOut(*each, reason) for each in zip(given, describe_features(repeats)["event_type"], strict=True)],
    )


def rmats_genes(spec: Rmats) -> dict[str, str]:
    """Gene symbols by the gene id that starts an event's name."""
    pairs: set[tuple[str, str]] = set()
    for path in rmats_files(spec).values():
        if "geneSymbol" in (table := read_table(path, ["GeneID"], ["geneSymbol"])):
            pairs.update(zip(table["GeneID"], table["geneSymbol"], strict=True))
    return {gene: symbol for gene, symbol in sorted(pairs, reverse=True) if symbol not in ("", "NA")}


def _read(path: Path, kind: str, spec: Rmats) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Names, and events by samples of PSI and of reads."""
    table = read_table(path, ["GeneID", "chr", "strand", *COORDINATES[kind], "IncLevel1"])
    psi, reads = [], []
    for group, samples in enumerate([spec.samples_1, spec.samples_2], 1):
        level = f"IncLevel{group}"
        if not samples and (level not in table or table[level].isin(["", "NA"]).all()):
            continue
        prefixes = ["IJC", "SJC"] if f"IJC_SAMPLE_{group}" in table else ["IC", "SC"]
        counts = [f"{prefix}_SAMPLE_{group}" for prefix in prefixes]
        require_columns(table, [level, *counts])
        psi.append(_values(table[level], len(samples), 1, path))
        reads.append(np.nan_to_num(sum(_values(table[name], len(samples), np.inf, path) for name in counts)))
    levels = np.hstack(psi)
    turned = counts_other_form(kind, table["strand"])
    levels[turned] = 1 - levels[turned]
    return event_names(table, kind, path), levels, np.hstack(reads)


def _values(column: pd.Series, samples: int, most: float, path: Path) -> np.ndarray:
    """A column of comma-separated numbers, as events by samples."""
    cells = pl.Series(column.tolist(), dtype=pl.String).str.split(",")
    setting = f"samples_{str(column.name)[-1]}"
    refuse(cells.list.len().to_numpy() != samples, column, path, f"but {setting} names {samples} samples")
    text = cells.explode().str.strip_chars()
    values = text.cast(pl.Float64, strict=False).to_numpy(writable=True)
    valid = (np.isfinite(values) & (values >= 0) & (values <= most)) | (text == "NA").to_numpy()
    shape = len(column), samples
    refuse(~valid.reshape(shape).all(axis=1), column, path, f"not numbers from 0{' to 1' if most == 1 else ''}")
    return values.reshape(shape)
