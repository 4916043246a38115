"""Scoring many published gene lists at once, each as it would be scored as a signature of its own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from splicesig.analyses.published.ranking import RivalScores
from splicesig.discovery.pipeline import advance, lock
from splicesig.discovery.recipe import load_recipe
from splicesig.discovery.training import TrainingSet
from splicesig.matrix import Matrix
from splicesig.resampling.folds import prepare
from splicesig.signature.file import Signature
from splicesig.signature.scoring import score_samples
from splicesig.signature.signed_mean import ENOUGH_GENES
from splicesig.stats.metrics.concordance import as_survival


def weighted(lists: Mapping[str, Sequence[str]], training: TrainingSet) -> dict[str, Signature]:
    """Return a signature for each list by the recipe `gene-list`, whose filter runs once for all of them.

    A positive label counts as an early event.
    """
    training = replace(training, outcome=as_survival(training.outcome))
    recipe = load_recipe("gene-list", training.assay, {"select": {"genes": ["any"]}})
    prepared, found = prepare(training, recipe, 0), {}
    for name, genes in lists.items():
        measured = prepared.features[prepared.features.isin(genes)]
        is_enough = len(measured) >= min(len(set(genes)) / 2, ENOUGH_GENES)
        draft = prepared.keep(measured if is_enough else measured[:0], "select", "in the list")
        found[name] = lock(advance(draft, recipe, ["fit"], 0, diagnostics=False, calibrate=False), recipe, 0)
    return found


@dataclass(frozen=True, eq=False)
class CohortExpression:
    """One cohort's expression."""

    matrix: Matrix
    reference: np.ndarray
    """A mask of the samples that give its centre and scale."""

    def scores(self, parts: Sequence[tuple[Signature, pd.Index]], samples: pd.Index) -> RivalScores:
        """Return the scores of these samples, each by the signature whose part it is in."""
        score, measured, reason = pd.Series(np.nan, samples), 0, None
        for signature, own in parts:
            found = score_samples(signature, self.matrix, "cohort", self.reference)
            score[own] = found.table.set_index("sample")["score"].reindex(own)
            measured = max(measured, found.measured(signature)["measured"])
            if found.refused and signature.model is None:
                reason = "the training cohorts measure too few of its genes"
            elif found.refused:
                reason = f"too little of it is measured: {measured:,} of {len(signature.features):,} genes"
        return RivalScores(score.to_numpy(), measured, reason)
