"""Finding the scale of an expression matrix, and converting it to logarithms, each sample by itself."""

from pathlib import Path

import numpy as np
import pandas as pd

from splicesig.errors import InputError, some
from splicesig.matrix import Matrix
from splicesig.readings import Reading
from splicesig.settings import Scale

LARGEST_LOG = 30
"""No assay measures 2 to the power of 30."""
FEWEST_FOR_DEPTH = 20
"""The total of fewer genes follows their biology more than the depth of sequencing."""
MANY_GENES = 200
"""Among this many unlogged genes, some value is always above `LARGEST_LOG`."""

_LARGEST_CT, _USUAL_CT = 50, 15
_LARGEST_PCR_PANEL = 1000
_USUAL_LARGEST_LOG = 20

IN_WORDS: dict[Scale, str] = {
    "counts": "read counts and transformed to log2(counts per million + 1) within each sample",
    "log-counts": "log2(read counts + 1) and transformed to log2(counts per million + 1) within each sample",
    "linear": "unlogged values and transformed to log2(x + 1)",
    "log": "logarithms",
    "ct": "qPCR cycle thresholds, negated so that a higher value means more of the gene",
}
COVERAGE_IN_WORDS = (
    "counts of the aligned bases in each gene and transformed to log2(counts per million + 1) within each sample"
)

_SET = "Set `expression_scale` (for score, --expression-scale)"
_VALUES_TO_JUDGE = 1_000_000


def is_unlogged(values: np.ndarray) -> bool:
    """Tell whether values are too large for logarithms.

    Z-scores and log ratios have outliers too, but half of them are negative.
    """
    return bool((values > LARGEST_LOG).any()) and not _is_centred(values)


def _is_centred(values: np.ndarray) -> bool:
    return bool(np.count_nonzero(values < 0) >= 0.3 * np.count_nonzero(~np.isnan(values)))


def _share_whole(values: np.ndarray, within: float = 0.0) -> float:
    return float((np.abs(values - np.rint(values)) <= within).mean()) if values.size else 0.0


def _follows_depth(values: np.ndarray) -> bool:
    """Tell whether totals are those of reads, and differ because most genes do.

    In FPKM, a few abundant genes move them.
    """
    totals = np.nansum(values, axis=0, dtype=np.float64)
    low, high = np.quantile(totals, [0.1, 0.9])
    if len(values) < MANY_GENES or totals.size < 5 or high < max(2e6, 1.5 * low):
        return False
    typical = np.nanmean(np.sqrt(values[:: values.size // _VALUES_TO_JUDGE + 1]), axis=0) ** 2
    return bool(np.corrcoef(typical, totals)[0, 1] > 0.9)


def _are_counts(values: np.ndarray, positive: np.ndarray) -> bool:
    """Tell whether the values are read counts.

    RSEM and salmon share out some reads, but leave many genes whole. Rounding makes only large values whole.
    """
    if np.nanmin(values) < 0:
        return False
    small = positive[positive < 100]
    return _share_whole(positive) == 1 or (small.size > 100 and _share_whole(small) > 0.3) or _follows_depth(values)


def _are_logged_counts(positive: np.ndarray) -> bool:
    """Tell whether values are logged counts, as Xena keeps them: the small ones are 1, 1.585, 2, 2.322 and so on."""
    # Rounding blurs larger counts, so the smallest values that are enough to judge by decide.
    for limit in (4, 6, 8, 10, 12):
        if len(np.unique(small := positive[positive < limit])) >= 8 and small.size >= 30:
            return _share_whole(np.exp2(small.astype(np.float64)), 0.06) > 0.99
    return False


def _is_skewed(values: np.ndarray) -> bool:
    """Tell whether genes that are never near 0 spread upwards, as unlogged values do and logarithms do not."""
    if values.shape[1] < 20 or np.nanmax(values) <= 1:
        return False
    low, middle, high = np.nanquantile(values[np.isfinite(values).any(axis=1)], [0.05, 0.5, 0.95], axis=1)
    return bool(((high > 18) & (low > 0) & (high > 2 * middle) & (high - middle > 1.5 * (middle - low))).mean() > 0.3)


def find_scale(
    matrix: Matrix, path: Path, expected: Scale | None, same_platform: bool, is_checked_later: bool
) -> Reading:
    """Return the scale that the values prove, or `expected` (a signature's own) where they allow it.

    Values from another platform follow `expected` only where they are too few to show a scale of their own. Raises an
    InputError where the values fit two scales. With `is_checked_later`, a skewed panel or negative values pass.
    """
    values = matrix.values
    is_few, low, high = len(values) < MANY_GENES, np.nanmin(values), np.nanmax(values)
    judged = values[:: values.size // _VALUES_TO_JUDGE + 1]
    positive, span = judged[judged > 0], f"values from {low:.3g} to {high:,.6g}"

    def proven(scale: Scale, evidence: str = "") -> Reading:
        return Reading("scale", scale, "proven", span + evidence)

    def as_trained(scale: Scale) -> Reading:
        return Reading("scale", scale, "stated", "as in training")

    if low >= 0 and high <= _LARGEST_CT and np.nanmedian(judged) > _USUAL_CT:
        if expected in ("ct", "log", "linear") and (same_platform or (is_few and expected != "log")):
            return as_trained(expected)
        if len(values) > _LARGEST_PCR_PANEL:
            return proven("log", ", too narrow for so many unlogged genes")
        raise InputError(
            f"{path}: its {span} could be qPCR cycles, where higher means less, or logarithms, where it means more. "
            f"{_SET} to ct, log or linear."
        )
    if is_unlogged(values):
        if expected in ("counts", "linear") and (same_platform or (expected == "linear" and is_few)):
            if expected == "counts" and is_few and _share_whole(positive) < 0.3:
                raise InputError(f"{path}: the signature was trained on read counts, and these are none. {_SET}.")
            return as_trained(expected)
        _refuse_mixed_scales(matrix, path)
        if not is_checked_later:
            _refuse_clipping(values, path)
        return proven("counts", ", which are counted") if _are_counts(values, positive) else proven("linear")
    if low < 0:
        return proven("log")
    if _are_logged_counts(positive):
        return proven("log-counts", ", of which the small ones are log2 of whole numbers")
    if expected and expected != "ct" and (is_few or (same_platform and expected == "log")):
        return as_trained("log" if expected.endswith("counts") and _share_whole(positive) < 0.3 else expected)
    if is_few and not is_checked_later and _is_skewed(values):
        raise InputError(
            f"{path}: its values stay under {LARGEST_LOG} as logarithms do, but are skewed as unlogged values are. "
            f"{_SET} to linear or log."
        )
    return Reading("scale", "log", "inferred", span) if is_few else proven("log")


def _refuse_mixed_scales(matrix: Matrix, path: Path) -> None:
    """Refuse logarithms with a few unlogged rows, a slip or a code such as 999, which would have all logged again.

    Unlogged genes run on past `LARGEST_LOG` without a gap, and unless most are near 0, many of them pass it.
    """
    tops = np.fmax.reduce(matrix.values, axis=1)
    is_large = tops > LARGEST_LOG
    has_gap = (~is_large).sum() > max(is_large.sum(), 3) and not (tops[~is_large] > _USUAL_LARGEST_LOG).any()
    if (has_gap and not _lean_upwards(matrix.values[~is_large])) or (
        is_large.mean() < 0.05 and (matrix.values > 2).mean() > 0.5
    ):
        row = int(np.nanargmax(tops))
        raise InputError(
            f"{path}: {(~is_large).sum():,} rows look like logarithms, but {is_large.sum():,} do not "
            f"({some(matrix.features[is_large])}): {matrix.features[row]} is {tops[row]:g} in "
            f"{matrix.samples[np.nanargmax(matrix.values[row])]}. Correct or remove those, or write NA for a missing "
            f"value. Are all rows on one scale? {_SET} to linear, counts or log."
        )


def _lean_upwards(panel: np.ndarray) -> bool:
    """Tell whether a few genes are clearly skewed to the right, as unlogged ones are.

    Among many genes, some logarithms are skewed too.
    """
    if len(panel) >= MANY_GENES or np.nanmin(panel) < 0:
        return False
    skews = pd.DataFrame(panel).skew(axis=1).dropna()
    return bool(len(skews) and skews.median() > max(0.4, 3 * np.sqrt(6 / panel.size)))


def _refuse_clipping(values: np.ndarray, path: Path) -> None:
    if (negative := np.count_nonzero(values < 0)) > 0.001 * values.size:
        raise InputError(
            f"{path}: its values reach {np.nanmax(values):,.0f} as unlogged ones do, but {negative:,} are negative, "
            f"and would become 0. {_SET} to linear to accept that, or to log to use all as they are."
        )


def stated_scale(matrix: Matrix, scale: Scale, path: Path) -> tuple[Reading, list[str]]:
    """Accept a stated scale wherever it is possible, with notes on where the values speak against it."""
    values = matrix.values
    low, high = np.nanmin(values), np.nanmax(values)
    if scale.endswith("counts") and (low < 0 or (scale == "log-counts" and high > 2 * LARGEST_LOG)):
        raise InputError(
            f"{path}: its values run from {low:.3g} to {high:,.6g}, which no {scale} do. {_SET} to another."
        )
    notes = []
    if scale in ("log", "ct") and high > _LARGEST_CT:
        notes.append(f"{path.name} reaches {high:,.0f}, which is far too much for the stated scale '{scale}'.")
    return Reading("scale", scale, "stated", f"expression_scale; values from {low:.3g} to {high:,.6g}"), notes


def to_log(matrix: Matrix, scale: Scale, path: Path, fewest_genes: int = FEWEST_FOR_DEPTH) -> list[str]:
    """Convert the values to a log scale in place, and return notes.

    Counts of under `fewest_genes` cannot give a depth.
    """
    values, notes = matrix.values, []
    if scale == "log":
        return []
    if scale == "ct":
        np.negative(values, out=values)
        missing = np.count_nonzero(np.isnan(values))
        return [f"{missing:,} cycle thresholds are undetermined or empty, and count as missing."] if missing else []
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
