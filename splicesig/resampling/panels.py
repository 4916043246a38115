"""Scoring a fold's held-out samples with many weighted sets of features, which are standardized once for all."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from splicesig.discovery.blocks import LIMIT, widening
from splicesig.discovery.draft import Draft
from splicesig.discovery.folds import on_cohort_scale
from splicesig.discovery.joint import term_scales
from splicesig.discovery.training import TrainingSet
from splicesig.signature.linear import StandIns
from splicesig.signature.own_scale import own_z_scores
from splicesig.stats.z_scores import z_scores


class Panel(NamedTuple):
    rows: np.ndarray
    """Positions among the features of a fold's draft."""
    weights: np.ndarray


NO_PANEL = Panel(np.zeros(0, np.int64), np.zeros(0))


class PanelScorer:
    """Each method returns the held-out scores, in SDs of the fitted samples' scores, or 0 if those do not vary."""

    def __init__(self, draft: Draft, everyone: TrainingSet, held: np.ndarray, panels: Sequence[Panel]) -> None:
        """Prepare the features of these panels alone, which are often a small part of the draft's."""
        self._used = np.unique(np.concatenate([panel.rows for panel in panels]))
        draft = draft.keep(draft.features[self._used], "select", "in any panel")
        measured = everyone.matrix.select(draft.features)
        if draft.scaled_by_cohort:
            held_out = on_cohort_scale(own_z_scores, measured, everyone, held)
        else:
            held_out = measured.values[:, held]
        centre, scale, sd = term_scales(draft)
        z = np.concatenate([draft.candidates.values, held_out], axis=1, dtype=np.float32)
        z -= centre[:, None].astype(np.float32)
        with np.errstate(divide="ignore", invalid="ignore"):
            z /= scale[:, None].astype(np.float32)
            self._factors = widening(draft) / sd
        self._gaps = np.isnan(z)
        z[self._gaps] = 0
        self._z = z.clip(-LIMIT, LIMIT, out=z)
        self._fitted = len(draft.training.outcome)

    def with_gaps_at_the_mean(self, panel: Panel) -> np.ndarray:
        rows, weights = self._placed(panel)
        return self._held_out(weights @ self._z[rows])

    def with_stand_ins(self, panel: Panel, loadings_of: Callable[[], np.ndarray]) -> np.ndarray:
        """Score as a signature does, which predicts a missing value from the others."""
        rows, weights = self._placed(panel)
        z, gaps = self._z[rows], self._gaps[rows]
        scores = weights @ z
        if gaps.any() and (loadings := loadings_of()).size:
            scores += StandIns(weights[:, None], loadings, gaps, lambda a, b: a.T @ b).shift(z)
        return self._held_out(scores)

    def _placed(self, panel: Panel) -> Panel:
        rows = np.searchsorted(self._used, panel.rows)
        return Panel(rows, panel.weights * self._factors[rows])

    def _held_out(self, scores: np.ndarray) -> np.ndarray:
        fitted, held = scores[: self._fitted], scores[self._fitted :]
        return z_scores(held, fitted) if fitted.std() > 0 else np.zeros(len(held))
