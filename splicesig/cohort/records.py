"""The clinical record of each measured sample."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from splicesig.cohort.variables import is_unstated, plain, visible
from splicesig.errors import InputError, some
from splicesig.io.clinical.barcodes import barcode, match_ids, pair_samples
from splicesig.io.clinical.read import ClinicalTable


@dataclass(frozen=True, eq=False)
class ClinicalRecords:
    """One of each for every sample."""

    cells: pd.DataFrame
    """Text or None, indexed by the line that it came from."""
    ids: list[str | None]
    conflicts: list[str]
    """A column in which the rows of the sample's patient disagree, or ""."""


def join_assays(psi: Sequence[str], expression: Sequence[str]) -> pd.DataFrame:
    """One row a sample, sorted, with its name in each matrix or None."""
    pairs = pair_samples(psi, expression)
    rows: list[tuple[str, str | None, str | None]] = [(name, name, pairs.get(name)) for name in psi]
    rows += [(name, None, name) for name in set(expression) - set(pairs.values())]
    rows.sort(key=lambda row: row[0])
    return pd.DataFrame(rows, columns=["sample", "psi_sample", "expression_sample"], dtype=object)


def match_samples(names: Sequence[str], table: pd.DataFrame) -> pd.Series:
    """For each row of a samples table, which of another file's sample `names` is that sample, or None."""
    pairs = pair_samples(table["sample"], names)
    # A file with a column for each patient describes that patient's tumour.
    free = set(names) - set(pairs.values())
    found = [
        pairs.get(sample) or (patient if patient in free and tissue == "tumour" else None)
        for sample, patient, tissue in zip(table["sample"], table["patient"], table["tissue"], strict=True)
    ]
    return pd.Series(found, index=table.index, dtype=object)


def matched_rows(table: ClinicalTable, samples: Sequence[str]) -> pd.DataFrame:
    ids = {name for names in match_ids(samples, table.ids).values() for name in names}
    return table.rows[table.rows[table.id].isin(ids)]


def find_records(
    table: ClinicalTable, samples: Sequence[str], columns: Sequence[str], describing: Sequence[str] = ()
) -> ClinicalRecords:
    """Rows that repeat an id must agree in `columns`. Rows for several samples of a TCGA patient need not.

    The `describing` columns decide nothing of who is analysed, so a value that its rows disagree on is only unknown.
    """
    matches = match_ids(samples, table.ids)
    rows = matched_rows(table, samples)
    deciding, columns = set(columns), list(dict.fromkeys([*columns, *describing]))
    text = rows[columns].map(visible).to_numpy(dtype=object, copy=True)
    text[is_unstated(pd.Series(text.ravel(), dtype=object)).reshape(text.shape)] = None
    positions = rows.groupby(table.id).indices
    cells = np.full((len(samples), len(columns)), None, dtype=object)
    lines, conflicts = [0] * len(samples), [""] * len(samples)
    for at, sample in enumerate(samples):
        if sample not in matches:
            continue
        own = np.concatenate([positions[name] for name in matches[sample]])
        lines[at] = rows.index[own[0]]
        if len(own) == 1:
            cells[at] = text[own[0]]
            continue
        for index, column in enumerate(columns):
            values = sorted(filter(None, text[own, index]))
            if len(set(map(plain, values))) <= 1:
                cells[at, index] = values[0] if values else None
            elif column not in deciding:
                continue
            elif len(matches[sample]) == 1:
                raise InputError(
                    f"{table.place}, lines {some(rows.index[own])}: '{matches[sample][0]}' occurs more than "
                    f"once, with different '{column}' ({some(dict.fromkeys(values))}). Keep one row, "
                    "or set `id` to a column that tells them apart."
                )
            else:
                conflicts[at] = conflicts[at] or column
    ids = [matches[sample][0] if sample in matches else None for sample in samples]
    return ClinicalRecords(pd.DataFrame(cells, index=lines, columns=columns), ids, conflicts)


def describes_sample(clinical_id: str | None, sample: str) -> bool:
    """Whether a row is about this tissue, and not only about the patient it came from."""
    row, own = barcode(clinical_id or ""), barcode(sample)
    return row is None or own is None or row.tissue == own.tissue
