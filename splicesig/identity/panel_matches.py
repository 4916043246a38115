"""Finding copies of samples in a panel that is too small for whole profiles.

One near pair proves nothing there. Many do, where strangers within either cohort are seldom so near.
"""

from collections.abc import Iterator

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist

from splicesig.identity.profiles import MIN_FEATURES, MIN_SAMPLES, ProfilePair

MIN_PANEL = 5
"""With fewer features, strangers are often nearer than a sample is to its rounded copy."""
STRANGERS = 0.05
"""The share of the pairs that chance may give."""
_TAIL, _SAMPLES = 60, 1500


def near_pairs(pair: ProfilePair, within: float) -> Iterator[tuple[np.ndarray, np.ndarray, float]]:
    """Yield, for each scale, the nearest pairs' positions in either cohort, and how many such pairs chance gives."""
    if not MIN_PANEL <= pair.features < MIN_FEATURES:
        return
    for scaled in pair.on_each_scale():
        ours, theirs = (np.nan_to_num(z) / np.sqrt(z.shape[1]) for z in scaled)
        distance, nearest = KDTree(theirs).query(ours, distance_upper_bound=within)
        order = np.argsort(distance, kind="stable")[: np.isfinite(distance).sum()]
        # Two cohorts' strangers are near no more often than those of the denser cohort.
        rates = [_share_nearer(z, distance[order]) for z in (ours, theirs) if len(z) >= MIN_SAMPLES]
        chance = len(ours) * len(theirs) * np.max(rates, axis=0)
        passing = np.flatnonzero(chance <= STRANGERS * np.arange(1, len(order) + 1))
        if len(passing):
            found = order[: passing[-1] + 1]
            yield found, nearest[found], float(chance[passing[-1]])


def _share_nearer(points: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """Return the share of a cohort's own pairs within each distance.

    Below those seen, it falls as a power of the distance.
    """
    own = np.sort(pdist(points[:: len(points) // _SAMPLES + 1]))
    tail = np.maximum(own[: min(_TAIL, len(own) // 3)], 1e-6)
    # Hill's estimate of that power, which cannot pass the number of features.
    power = min(points.shape[1], (len(tail) - 1) / max(np.log(tail[-1] / tail).sum(), 1e-6))
    extended = len(tail) * np.minimum(distances / tail[-1], 1) ** power
    return np.asarray(np.maximum(extended, np.searchsorted(own, distances, side="right")) / len(own))
