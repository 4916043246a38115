"""Whether the score and the outcome differ between a cohort's strata, as they may between batches."""

import numpy as np
import pandas as pd

from splicesig.validation import hazards
from splicesig.validation.estimate import Estimate, attempt
from splicesig.validation.metrics import c_against_chance, per_sd
from splicesig.validation.robustness.subgroups import rank_test
from splicesig.validation.scored import ScoredSet


def batch_checks(scored: ScoredSet) -> pd.DataFrame:
    """Return the rows of `batch_checks`, of which there are none without a batch column or `strata`."""
    if not scored.stratifiers:
        return pd.DataFrame()
    estimates = {"batches": Estimate(1)}
    if (strata := scored.strata) is not None:
        ratio = attempt(per_sd, scored)
        estimates = {
            "batches": Estimate(strata.max() + 1),
            "score_variance_explained": attempt(_variance_explained, scored, strata),
            "score_p": attempt(_score_p, scored, strata),
            "outcome_p": attempt(hazards.group_test, strata, scored.survival),
            "stratified_hazard_ratio": ratio,
            "stratified_p": Estimate(ratio.p_value, note=ratio.note),
            "stratified_c_index": attempt(c_against_chance, scored),
        }
    rows = [scored.key | {"metric": name} | e.row("value", "std_error") for name, e in estimates.items()]
    return pd.DataFrame(rows)


def _variance_explained(scored: ScoredSet, strata: np.ndarray) -> Estimate:
    """Return the adjusted R² of the score on the strata, since many small strata explain much by chance alone."""
    score, sizes = scored.standardized(), np.bincount(strata)
    if len(sizes) == len(score):
        return Estimate(note="every patient has a stratum of their own")
    residuals = score - (np.bincount(strata, score) / sizes)[strata]
    return Estimate(max(0.0, 1 - float(residuals @ residuals) / (len(score) - len(sizes))))


def _score_p(scored: ScoredSet, strata: np.ndarray) -> Estimate:
    scored.require_spread()
    return Estimate(rank_test([scored.score[strata == code] for code in np.unique(strata)]))
