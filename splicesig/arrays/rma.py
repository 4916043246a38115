"""The robust multi-array average (Irizarry et al. 2003): background, quantile normalization and median polish."""

from collections.abc import Callable, Collection, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from splicesig.arrays.background import without_background
from splicesig.arrays.chips import require_chip
from splicesig.arrays.median_polish import summarize
from splicesig.errors import InputError, some
from splicesig.io.expression.cdf import Layout, read_cdf
from splicesig.io.expression.cel import read_cel
from splicesig.io.matrix.read import Measured
from splicesig.matrix import Matrix
from splicesig.phrases import counted
from splicesig.stats.threads import chunks, map_threads

_ARRAYS_AT_ONCE = 16
_BLOCK_CELLS = 1 << 18
_FAULTS_IN_FULL = 5


def rma(
    files: Mapping[str, Path],
    cdf: Path,
    fitted: Collection[str] | None = None,
    spare: Collection[str] = (),
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Measured:
    """Log2 expression of each probe set on each array, both sorted by name.

    Args:
        files: Each sample's CEL file.
        cdf: The chip's layout.
        fitted: The samples that give the common distribution and the probes' effects; by default all. Any other is
            brought to their scale, and changes no value but its own.
        spare: Samples, not among `fitted`, whose faulty file gets a note and missing values instead of an error.
        progress: Called with the number of files that have been read, and their total.
    """
    layout, samples = read_cdf(cdf), pd.Index(sorted(files), dtype=object)
    is_fitted = samples.isin(samples if fitted is None else fitted)
    # Normalization keeps only an array's ranks, so those are all that is held of it.
    ranks = np.zeros((len(samples), len(layout.cells)), np.int32)
    total, faults = np.zeros(len(layout.cells)), dict[str, str]()

    def read(at: int) -> np.ndarray | None:
        try:
            ranks[at], signal = _ranks_and_signal(files[samples[at]], layout)
        except InputError as error:
            faults[samples[at]] = str(error)
            return None
        return signal if is_fitted[at] else None

    for batch in chunks(len(samples), _ARRAYS_AT_ONCE):
        for signal in map_threads(read, range(batch.start, batch.stop)):
            total += 0 if signal is None else signal
        progress(batch.stop, len(samples))
    if needed := {sample: faults[sample] for sample in sorted(faults) if sample not in spare}:
        raise _refusal(needed, len(samples))
    values = _summaries(ranks, total / is_fitted.sum(), layout, is_fitted)
    values[:, samples.isin(faults)] = np.nan
    order = np.argsort(layout.sets)
    notes = []
    if faults:
        notes.append(
            "Files of samples outside the cohort are damaged or from another chip, and were passed over: "
            f"{some((files[sample].name for sample in sorted(faults)), 20)}."
        )
    if is_fitted.sum() == 1:
        notes.append("RMA rests on one array, so nothing was normalized and no probe's effect was removed.")
    return Measured(Matrix(values[order], pd.Index(layout.sets[order], dtype=object), samples), tuple(notes))


def _ranks_and_signal(path: Path, layout: Layout) -> tuple[np.ndarray, np.ndarray]:
    """Twice each probe's rank from 0, which ties share; and the array's corrected intensities in rising order."""
    scan = read_cel(path)
    require_chip(path, scan, layout)
    distinct, which, counts = np.unique(scan.intensities[layout.cells], return_inverse=True, return_counts=True)
    try:
        # The correction keeps the order, so the ranks are those of the raw intensities.
        signal = without_background(np.repeat(distinct.astype(np.float64), counts))
    except ValueError:
        raise InputError(f"{path}: its intensities are too much alike to tell signal from background.") from None
    return (2 * np.cumsum(counts) - counts - 1)[which], signal


def _summaries(ranks: np.ndarray, quantiles: np.ndarray, layout: Layout, is_fitted: np.ndarray) -> np.ndarray:
    """Sets by arrays, after each probe has taken the quantile of its rank (Bolstad et al. 2003)."""
    places = np.arange(2 * len(quantiles) - 1)
    logs = np.log2((quantiles[places // 2] + quantiles[(places + 1) // 2]) / 2)
    starts = np.cumsum(layout.sizes) - layout.sizes
    values = np.empty((len(layout.sets), len(ranks)), np.float32)

    def polish(sets: np.ndarray) -> None:
        probes = starts[sets, None] + np.arange(layout.sizes[sets[0]])
        values[sets] = summarize(logs[ranks.take(probes, axis=1).transpose(1, 0, 2).copy()], is_fitted)

    blocks = []
    for size in np.unique(layout.sizes):
        alike = np.flatnonzero(layout.sizes == size)
        blocks += [alike[part] for part in chunks(len(alike), max(1, _BLOCK_CELLS // (size * len(ranks))))]
    map_threads(polish, blocks)
    return values


def _refusal(faults: dict[str, str], arrays: int) -> InputError:
    """Names every faulty file at once, since finding them one run at a time is slow."""
    lines = list(faults.values())[:_FAULTS_IN_FULL]
    if len(faults) == 1:
        return InputError(lines[0])
    if rest := list(faults)[_FAULTS_IN_FULL:]:
        lines.append(f"Also the files of {some(rest, 50)}.")
    return InputError("\n  ".join([f"{len(faults):,} of {counted(arrays, 'CEL file')} cannot be used.", *lines]))
