"""Whether expression lies where the training values did. A score from far outside means nothing."""

import warnings
from dataclasses import replace

import numpy as np

from splicesig.matrix import Matrix
from splicesig.signature.file import Linear, Signature
from splicesig.signature.transforms import GenePairs, Unlogged

FAR_FOR_A_SAMPLE, FAR_FOR_A_COHORT, FAR_FOR_ONE_VALUE = 5, 3, 10
"""In training SDs. A sample is as far as its median feature, and a cohort as far as its median sample."""
_COHORT, _MANY_FEATURES = 10, 5
_DECISIVE = np.log(1000)
FAR_OUT = "No risk, since the score lies far outside those of training, as on another platform."


def _beside_training(signature: Signature, values: Matrix) -> tuple[Matrix, np.ndarray, np.ndarray]:
    """The model's features whose training mean and SD are known, with these as columns."""
    model = signature.model
    assert model
    known = [each for each in (model.terms if isinstance(model, Linear) else model.inputs) if each.sd]
    mean, sd = np.array([[each.mean, each.sd] for each in known], dtype=float).reshape(-1, 2).T[:, :, None]
    return values.reindex(each.feature for each in known), mean, sd


def _gain_without_logging(signature: Signature, logged: Matrix) -> np.ndarray:
    """For each value, the log of how much likelier training makes it before it became log2(x + 1) than after."""
    if signature.transform is not None:
        return np.zeros(1)
    known, mean, sd = _beside_training(signature, logged)
    after = known.values
    before = np.exp2(np.minimum(after, 50)) - 1
    gain = ((after - mean) ** 2 - (before - mean) ** 2) / (2 * sd**2) + np.log((before + 1) * np.log(2))
    return np.asarray(gain[~np.isnan(gain)])


def _is_decisive(gain: np.ndarray) -> bool:
    return bool(gain.sum() > _DECISIVE and gain.mean() > 0.25)


def seems_logged_twice(signature: Signature, logged: Matrix) -> bool:
    """Whether the values were far more likely, by the training distributions, before they became log2(x + 1)."""
    return _is_decisive(_gain_without_logging(signature, logged))


def on_recorded_scale(signature: Signature, genes: Matrix) -> tuple[Matrix, list[str]]:
    """For values from the training platform that were too small to show that they are unlogged; with a note.

    They are logged where the signature was trained on unlogged values, and its distributions prove that these are too.
    """
    if signature.expression_scale != "linear" or not (genes.values >= 0).any() or (genes.values < 0).any():
        return genes, []
    logged = replace(genes, values=np.log2(genes.values + 1))
    if not _is_decisive(-_gain_without_logging(signature, logged)):
        return genes, []
    return logged, ["The values fit training only as unlogged ones, which it had too, and became log2(x + 1)."]


def not_logged_with_offset(genes: Matrix) -> str | None:
    """Why these values cannot be log2(x + 1), which coefficients of unlogged values need; or None."""
    low, high = Unlogged.RANGE
    if not len(outside := np.argwhere((genes.values < low) | (genes.values > high))):
        return None
    row, column = outside[0]
    return (
        f"{genes.features[row]} is {genes.values[row, column]:.3g} in {genes.samples[column]}, which is not "
        "log2(x + 1), so the unlogged values of `fitted_on: linear` cannot be had from it."
    )


def _all_move(z: np.ndarray) -> bool:
    """Other patients move genes both ways. Another unit, or another base of the logarithm, moves them all one way."""
    shifts = np.nanmedian(z, axis=1)
    shifts = shifts[~np.isnan(shifts)]
    return len(shifts) >= _MANY_FEATURES and bool(
        max((shifts > 0.5).mean(), (shifts < -0.5).mean()) >= 0.9 and abs(np.median(shifts)) > 1
    )


def is_watched(signature: Signature) -> bool:
    """PSI cannot leave its range, the order of two genes has none, and unlogged values are too skewed to judge."""
    return signature.assay == "expression" and not isinstance(signature.transform, GenePairs | Unlogged)


def wild_share(signature: Signature) -> float:
    """The share of a sample's values that may be far away. A model that limits its values takes no harm from a few."""
    return 0.25 if isinstance(signature.model, Linear) and signature.model.limit else 0.0


def out_of_reach(signature: Signature, values: Matrix) -> np.ndarray:
    """For each sample, why its values of the model's features are too far from training, or None."""
    reasons = np.full(len(values.samples), None, dtype=object)
    if not is_watched(signature):
        return reasons
    known, mean, sd = _beside_training(signature, values)
    if not (given := known.values).size:
        return reasons
    distance = np.abs(given - mean) / sd
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        typical = np.nanmedian(distance, axis=0)
        # Under a reference, nothing of a patient's result may depend on who else is in the file.
        is_foreign = (
            len(typical) >= _COHORT
            and not signature.reference
            and (np.nanmedian(typical) > FAR_FOR_A_COHORT or _all_move((given - mean) / sd))
        )
    # A gene that hardly varied in training is many SDs away at any level, so one value must be far in log2 too.
    wild = (np.minimum(distance, np.abs(given - mean)) > FAR_FOR_ONE_VALUE).mean(axis=0) > wild_share(signature)
    for sample in np.flatnonzero(((typical > FAR_FOR_A_SAMPLE) | wild | is_foreign) & ~np.isnan(typical)):
        row = np.nanargmax(distance[:, sample])
        reasons[sample] = (
            f"Its values are far outside the training range: {known.features[row]} is {given[row, sample]:.3g}, "
            f"against {mean[row, 0]:.3g} (SD {sd[row, 0]:.2g}) in training. Check `expression_scale`"
            + (", or for another platform set `scaling` to `cohort`." if signature.scales_by_cohort else ".")
        )
    return reasons


def fences(signature: Signature, spreads: float = 3) -> tuple[float, float]:
    """Tukey's fences around the training scores of expression. Beyond them, the baseline risk does not hold."""
    if (
        signature.assay != "expression"
        or signature.quartiles is None
        or signature.quartiles[0] == signature.quartiles[2]
    ):
        return -np.inf, np.inf
    low, _, high = signature.quartiles
    return low - spreads * (high - low), high + spreads * (high - low)


def far_out(signature: Signature, scores: np.ndarray) -> np.ndarray:
    """For each score, whether it is too far from those of training for a risk."""
    low, high = fences(signature)
    return np.asarray((scores < low) | (scores > high))


def shifted(signature: Signature, scores: np.ndarray) -> str | None:
    """Why a cohort's scores lie too far from the training scores for their baseline risk to hold, or None."""
    scores, (low, high) = scores[~np.isnan(scores)], fences(signature, 1.5)
    if len(scores) < _COHORT or signature.reference or signature.quartiles is None or low <= np.median(scores) <= high:
        return None
    middle = signature.quartiles[1]
    return f"the median score is {np.median(scores):.3g}, far from the {middle:.3g} of training, as on another platform"
