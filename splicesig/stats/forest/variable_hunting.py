"""Variable hunting (Ishwaran et al. 2010): forward selection by minimal depth and joint importance."""

from collections.abc import Iterator

import numpy as np

from splicesig.outcome import Survival
from splicesig.stats.forest.minimal_depth import minimal_depth
from splicesig.stats.forest.survival_forest import Forest, grow_forest, out_of_bag_risk
from splicesig.stats.metrics.concordance import harrell_c
from splicesig.stats.statistic import NotEstimable


def hunt(levels: np.ndarray, survival: Survival, trees: int, leaf_size: int, rng: np.random.Generator) -> np.ndarray:
    """Return the rows of `levels` that one forest chooses: by minimal depth, while joint importance rises."""
    if not survival.events or len(survival) < 2 * leaf_size:
        raise NotEstimable("too few patients or events for a tree to split")
    forest = grow_forest(levels, survival, trees, leaf_size, rng)
    ranked = minimal_depth(forest, len(levels)).depth.argsort(kind="stable")
    size, least = 0, np.inf
    # Importance is the concordance lost by shuffling, so it rises while the concordance left falls.
    for risk in _risks_while_shuffling(forest, levels, ranked, rng):
        left = harrell_c(risk, survival.cause_specific()).value
        if not left < least:
            break
        size, least = size + 1, left
    return ranked[:size]


def _risks_while_shuffling(
    forest: Forest, levels: np.ndarray, ranked: np.ndarray, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Yield out-of-bag risks with the first feature shuffled, then the first two, and so on.

    A tree keeps its shuffle throughout, so that steps differ by the added feature alone.
    """
    tree, patient = np.nonzero(forest.drawn == 0)
    donor, shuffled = np.zeros_like(forest.drawn), np.zeros(len(levels), bool)
    donor[tree, patient] = patient[np.lexsort((rng.random(len(tree)), tree))]
    for feature in ranked:
        shuffled[feature] = True
        yield out_of_bag_risk(forest, levels, shuffled, donor)
