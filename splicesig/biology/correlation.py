"""Spearman's correlation over the samples in which both features were measured."""

import numpy as np
import pandas as pd
from scipy.special import stdtr

MIN_SAMPLES = 10


def spearman(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return Spearman's r of each row of `first` with that of `second`; NaN for a constant or too few samples."""
    both = ~np.isnan(first) & ~np.isnan(second)
    r = (_unit_ranks(np.where(both, first, np.nan)) * _unit_ranks(np.where(both, second, np.nan))).sum(axis=1)
    return np.where(both.sum(axis=1) >= MIN_SAMPLES, r.clip(-1, 1), np.nan)


def spearman_table(rows: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return r, its two-sided p-value and the samples used, for every feature of `rows` with each of `columns`."""
    seen_rows, seen_columns = ~np.isnan(rows), ~np.isnan(columns)
    n = (seen_rows.astype(float) @ seen_columns.T).astype(int)
    r = (_unit_ranks(rows) @ _unit_ranks(columns).T).clip(-1, 1)
    # Where a pair's gaps differ, it must be ranked again among the samples that it shares.
    again = (n < seen_rows.sum(axis=1)[:, None]) | (n < seen_columns.sum(axis=1))
    for at in np.flatnonzero(again.any(axis=1)):
        r[at, again[at]] = spearman(rows[at], columns[again[at]])
    r[n < MIN_SAMPLES] = np.nan
    with np.errstate(divide="ignore"):
        return r, 2 * stdtr(n - 2, -np.abs(r) * np.sqrt((n - 2) / (1 - r**2))), n


def centred_ranks(values: np.ndarray) -> np.ndarray:
    """Return each row's mid-ranks less their mean, with 0 for a gap."""
    present = (~np.isnan(values)).sum(axis=1, keepdims=True)
    return np.nan_to_num(pd.DataFrame(values).rank(axis=1).to_numpy() - (present + 1) / 2)


def _unit_ranks(values: np.ndarray) -> np.ndarray:
    """Return each row's centred ranks, scaled to length 1; all NaN for a constant."""
    ranks = centred_ranks(values)
    with np.errstate(invalid="ignore"):
        return ranks / np.linalg.norm(ranks, axis=1, keepdims=True)
