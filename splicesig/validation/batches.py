"""Whether a score predicts outcome only because both differ between batches."""

import numpy as np
import pandas as pd

from splicesig.validation import hazards
from splicesig.validation.estimate import Estimate, attempt
from splicesig.validation.metrics import c_against_chance, per_sd
from splicesig.validation.scored import ScoredSet
from splicesig.validation.subgroups import rank_test


def batch_checks(scored: ScoredSet) -> pd.DataFrame:
    """Rows of `batch_checks`, with an unknown batch as one more; none without a batch column."""
    if scored.batch is None:
        return pd.DataFrame()
    names, batch = np.unique(scored.batch.astype(str), return_inverse=True)
    estimates = {"batches": Estimate(len(names))}
    if len(names) > 1:
        ratio = attempt(per_sd, scored, batch)
        estimates |= {
            "score_variance_explained": attempt(_variance_explained, scored, batch),
            "score_p": attempt(_score_p, scored, batch),
            "outcome_p": attempt(hazards.logrank_p, batch, scored.survival),
            "stratified_hazard_ratio": ratio,
            "stratified_p": Estimate(ratio.p_value, note=ratio.note),
            "stratified_c_index": attempt(c_against_chance, scored, batch),
        }
    rows = [scored.key | {"metric": name} | e.row("value", "std_error") for name, e in estimates.items()]
    return pd.DataFrame(rows)


def _variance_explained(scored: ScoredSet, batch: np.ndarray) -> Estimate:
    """Adjusted R², since many small batches explain much by chance alone."""
    score, sizes = scored.standardized(), np.bincount(batch)
    if len(sizes) == len(score):
        return Estimate(note="every patient has a batch of their own")
    residuals = score - (np.bincount(batch, score) / sizes)[batch]
    return Estimate(max(0.0, 1 - float(residuals @ residuals) / (len(score) - len(sizes))))


def _score_p(scored: ScoredSet, batch: np.ndarray) -> Estimate:
    scored.require_spread()
    return Estimate(rank_test([scored.score[batch == code] for code in np.unique(batch)]))
