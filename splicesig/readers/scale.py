"""The scale of an expression matrix, and its conversion to logarithms. Each sample is converted by itself."""

from pathlib import Path

import numpy as np

from splicesig.errors import InputError, some
from splicesig.matrix import Matrix
from splicesig.settings import Scale

LARGEST_LOG = 30
"""No assay measures 2 to the power of 30."""
FEWEST_FOR_DEPTH = 20
"""The total of fewer genes follows their biology more than the depth of sequencing."""
MANY_GENES = 200
"""Among this many unlogged genes, some value is always above `LARGEST_LOG`."""

IN_WORDS: dict[Scale, str] = {
    "counts": "read counts, turned into log2(counts per million + 1) within each sample",
    "log-counts": "log2(read counts + 1), turned into log2(counts per million + 1) within each sample",
    "linear": "unlogged values, turned into log2(x + 1)",
    "log": "logarithms, used as they are",
}

_SET = "Set `expression_scale` (for score, --expression-scale)"
_VALUES_TO_JUDGE = 1_000_000


def is_unlogged(values: np.ndarray) -> bool:
    """Too large for logarithms. Z-scores and log ratios have outliers too, but half of them are negative."""
    return bool((values > LARGEST_LOG).any()) and not _is_centred(values)


def _is_centred(values: np.ndarray) -> bool:
    return bool(np.count_nonzero(values < 0) >= 0.3 * np.count_nonzero(~np.isnan(values)))


def _share_whole(values: np.ndarray, within: float = 0.0) -> float:
    return float((np.abs(values - np.rint(values)) <= within).mean()) if values.size else 0.0


def _follows_depth(values: np.ndarray) -> bool:
    """Whether totals are those of reads, and differ because most genes do. In FPKM, a few abundant genes move them."""
    totals = np.nansum(values, axis=0, dtype=np.float64)
    low, high = np.quantile(totals, [0.1, 0.9])
    if len(values) < MANY_GENES or totals.size < 5 or high < max(2e6, 1.5 * low):
        return False
    typical = np.nanmean(np.sqrt(values[:: values.size // _VALUES_TO_JUDGE + 1]), axis=0) ** 2
    return bool(np.corrcoef(typical, totals)[0, 1] > 0.9)


def _are_counts(values: np.ndarray, positive: np.ndarray) -> bool:
    """RSEM and salmon share out some reads, but leave many genes whole. Rounding makes only large values whole."""
    if np.nanmin(values) < 0:
        return False
    small = positive[positive < 100]
    return _share_whole(positive) == 1 or (small.size > 100 and _share_whole(small) > 0.3) or _follows_depth(values)


def _are_logged_counts(positive: np.ndarray) -> bool:
    """As Xena keeps them: the small values are 1, 1.585, 2, 2.322 and so on."""
    # Rounding blurs larger counts, so the smallest values that are enough to judge by decide.
    for limit in (4, 6, 8, 10, 12):
        if len(np.unique(small := positive[positive < limit])) >= 8 and small.size >= 30:
            return _share_whole(np.exp2(small.astype(np.float64)), 0.06) > 0.99
    return False


def _is_skewed(values: np.ndarray) -> bool:
    """Whether genes that are never near 0 spread upwards, as unlogged values do and logarithms do not."""
    if values.shape[1] < 20 or np.nanmax(values) <= 1:
        return False
    low, middle, high = np.nanquantile(values[np.isfinite(values).any(axis=1)], [0.05, 0.5, 0.95], axis=1)
    return bool(((high > 18) & (low > 0) & (high > 2 * middle) & (high - middle > 1.5 * (middle - low))).mean() > 0.3)


def find_scale(matrix: Matrix, path: Path, expected: Scale | None = None, same_platform: bool = False) -> Scale:
    """What the values show, or `expected` (a signature's own) where they allow it.

    Values from another platform follow `expected` only where they are too few to show a scale of their own.
    """
    values = matrix.values
    is_few = len(values) < MANY_GENES
    judged = values[:: values.size // _VALUES_TO_JUDGE + 1]
    positive = judged[judged > 0]
    if is_unlogged(values):
        if expected in ("counts", "linear") and (same_platform or (expected == "linear" and is_few)):
            if expected == "counts" and is_few and _share_whole(positive) < 0.3:
                raise InputError(f"{path}: the signature was trained on read counts, and these are none. {_SET}.")
            return expected
        _refuse_stray_values(matrix, path)
        return "counts" if _are_counts(values, positive) else "linear"
    if np.nanmin(values) < 0:
        return "log"
    if _are_logged_counts(positive):
        return "log-counts"
    if expected and (is_few or (same_platform and expected == "log")):
        return "log" if expected.endswith("counts") and _share_whole(positive) < 0.3 else expected
    if is_few and _is_skewed(values):
        raise InputError(
            f"{path}: its values stay under {LARGEST_LOG} as logarithms do, but are skewed as unlogged values are. "
            f"{_SET} to linear or log."
        )
    return "log"


def _refuse_stray_values(matrix: Matrix, path: Path) -> None:
    """A slip, or a code such as 999, must not have a whole matrix of logarithms logged again."""
    large = matrix.values > LARGEST_LOG
    if large.mean() < 1e-4 and (matrix.values > 2).mean() > 0.5:
        row, column = np.argwhere(large)[0]
        raise InputError(
            f"{path}: its values look like logarithms, but {matrix.features[row]} is {matrix.values[row, column]:g} "
            f"in {matrix.samples[column]}. Correct it, or write NA if it is missing."
        )


def refuse_contradiction(matrix: Matrix, scale: Scale, path: Path) -> None:
    """A stated scale that the values cannot have."""
    values = matrix.values
    if scale in ("log", "log-counts") and is_unlogged(values) and (values > LARGEST_LOG).mean() > 0.01:
        cause = f"reach {np.nanmax(values):,.0f}"
    elif (scale == "linear" and _is_centred(values)) or (scale.endswith("counts") and np.nanmin(values) < 0):
        cause = f"go down to {np.nanmin(values):.3g}"
    else:
        return
    raise InputError(f"{path}: its values {cause}, so their scale is not '{scale}'. {_SET} to another.")


def to_log(matrix: Matrix, scale: Scale, path: Path, fewest_genes: int = FEWEST_FOR_DEPTH) -> list[str]:
    """Converts the values in place, and returns notes. Counts of under `fewest_genes` cannot give a depth."""
    values, notes = matrix.values, []
    if scale == "log":
        return []
    if scale == "log-counts":
        np.expm1(np.multiply(values, np.log(2), out=values), out=values)
    if scale != "linear":
        _per_million(matrix, path, fewest_genes)
    if negative := np.count_nonzero(values < 0):
        notes.append(f"{negative:,} negative values were first set to 0.")
        # Gene pairs read the order within a sample, so neither negative nor tiny values may become equal.
        np.multiply(values, 1e-20, out=values, where=values < 0)
    np.divide(np.log1p(values, out=values), np.log(2), out=values)
    return notes


def _per_million(matrix: Matrix, path: Path, fewest_genes: int) -> None:
    if len(matrix.features) < fewest_genes:
        raise InputError(
            f"{path}: holds read counts of only {len(matrix.features):,} genes, too few to give each sample's depth. "
            f"Give the counts of all genes. Are the values corrected for depth already? {_SET} to linear."
        )
    totals = np.nansum(matrix.values, axis=0, dtype=np.float64)
    if not totals.all():
        raise InputError(f"{path}: has no reads at all for {some(matrix.samples[totals == 0])}. Remove such samples.")
    np.multiply(matrix.values, (1e6 / totals).astype(np.float32), out=matrix.values)
