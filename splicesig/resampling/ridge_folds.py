"""Folds of the `default` recipe, in which many draws share each matrix product and none becomes a signature file."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd

from splicesig.discovery.blocks import LIMIT, cohort_blocks, widening
from splicesig.discovery.covariates import CovariateTable
from splicesig.discovery.fit.shrunk import Shrunk
from splicesig.discovery.folds import on_cohort_scale
from splicesig.discovery.joint import term_scales
from splicesig.discovery.loadings import factor_loadings
from splicesig.discovery.recipe import Recipe
from splicesig.discovery.screen.cox import CoxScreen
from splicesig.discovery.select.distilled_ridge import DistilledRidge
from splicesig.resampling.folds import Fold, FoldScores
from splicesig.signature.linear import StandIns
from splicesig.signature.own_scale import own_z_scores
from splicesig.stats.distilled_ridge import Block, Response, Ridge, distil, noise_of, response_of, ridges
from splicesig.stats.threads import chunks
from splicesig.stats.z_scores import z_scores

WIDEST, BATCH_VALUES = 25, 4_000_000
"""A batch has at most so many draws, and so many draws times features."""


def fold_type(recipe: Recipe) -> type[Fold]:
    """Return `RidgeFold` where the ridge alone decides the scores, up to their scale, and otherwise `Fold`."""
    steps = {stage: step.method for stage, step in recipe.steps.items()}
    screen = steps.get("screen")
    is_shown_only = screen is None or (type(screen) is CoxScreen and not screen.has_threshold)
    is_ridge = type(steps.get("select")) is DistilledRidge and type(steps.get("fit")) is Shrunk
    return RidgeFold if is_ridge and is_shown_only and "transform" not in steps else Fold


class RidgeFold(Fold):
    """A faster fold for the ridge, which finds the signatures that `Fold` finds, to rounding.

    All its draws share the standardized values, and all its permutations share the ridge's inverse. Draws count a
    missing value as the mean: that ranks patients as stand-ins do, in half the time.
    """

    draws_per_task: ClassVar[int] = 8 * WIDEST

    def by_size(self, sizes: Sequence[int]) -> list[FoldScores]:
        if self._response is None:
            return [FoldScores(self._no_scores, [])] * (1 + len(sizes))
        (fit,) = ridges(self._blocks, len(self._names), [self._response])
        return [self._with_stand_ins(fit, *distil(self._blocks, fit, size)) for size in (self._cap, *sizes)]

    def permuted(self, orders: Sequence[np.ndarray]) -> list[np.ndarray]:
        responses = [self._response_to(order[self._fitted_on]) for order in orders]
        fits = self._ridges([response for response in responses if response])
        scores = (self._gaps_at_the_mean(*distil(self._blocks, fit, self._cap)) for fit in fits)
        return [next(scores) if response else self._no_scores for response in responses]

    def at_random(self, draws: Sequence[np.ndarray], candidates: pd.Index, size: int) -> list[np.ndarray]:
        return [self._among(rows) for rows in self._drawn_rows(draws, candidates, size)]

    def _among(self, rows: np.ndarray) -> np.ndarray:
        """Return the held-out scores of a ridge on these rows alone."""
        if self._response is None or not len(rows):
            return self._no_scores
        blocks = [block.among(rows) for block in self._blocks]
        (fit,) = ridges(blocks, len(rows), [self._response])
        chosen, weights = distil(blocks, fit, self._cap)
        return self._gaps_at_the_mean(rows[chosen], weights)

    @property
    def _cap(self) -> int:
        return self.recipe.cap or 0

    @property
    def _names(self) -> pd.Index:
        return self._prepared.features

    @property
    def _no_scores(self) -> np.ndarray:
        return np.zeros(self.held.sum())

    @cached_property
    def _blocks(self) -> list[Block]:
        return cohort_blocks(self._prepared) if len(self._names) else []

    @cached_property
    def _covariates(self) -> CovariateTable:
        return CovariateTable(self._donors.covariates, self._donors.outcome)

    @cached_property
    def _response(self) -> Response | None:
        return self._response_to(self._fitted_on)

    def _response_to(self, donors: np.ndarray) -> Response | None:
        design = self._covariates.design(self._covariates.encoding(donors).parts, donors)
        return response_of(self._blocks, self.training.survival.take(donors), design, self._prepared.training.strata)

    def _ridges(self, responses: list[Response]) -> Iterator[Ridge]:
        """Yield each response's ridge. A short batch is filled up, as a product rounds by its shape."""
        width = max(1, min(WIDEST, BATCH_VALUES // len(self._names)))
        for batch in chunks(len(responses), width):
            own = responses[batch]
            padded = own + own[:1] * (width - len(own))
            yield from ridges(self._blocks, len(self._names), padded)[: len(own)]

    @cached_property
    def _z(self) -> np.ndarray:
        """Return the truncated z-scores of the fitted and then the held-out samples, with NaN for a gap."""
        draft, held = self._prepared, np.flatnonzero(self.held)
        if draft.scaled_by_cohort:
            values = on_cohort_scale(own_z_scores, self.training.matrix.select(self._names), self.training, held)
        else:
            values = self.training.matrix.take(columns=held).select(self._names).values
        centre, scale, _ = self._term_scales
        z = np.concatenate([draft.candidates.values, values], axis=1, dtype=np.float32)
        z -= centre[:, None].astype(np.float32)
        with np.errstate(divide="ignore", invalid="ignore"):
            z /= scale[:, None].astype(np.float32)
        return z.clip(-LIMIT, LIMIT, out=z)

    @cached_property
    def _term_scales(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return term_scales(self._prepared)

    @cached_property
    def _widening(self) -> np.ndarray:
        return widening(self._prepared)

    @cached_property
    def _filled(self) -> np.ndarray:
        return np.where(np.isnan(self._z), 0, self._z)

    def _on_z(self, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Return these features' weights as they apply to `_z`."""
        _, _, sd = self._term_scales
        return weights * self._widening[rows] / sd[rows]

    def _gaps_at_the_mean(self, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return self._held_out(self._on_z(rows, weights) @ self._filled[rows])

    def _with_stand_ins(self, fit: Ridge, rows: np.ndarray, weights: np.ndarray) -> FoldScores:
        weights, z, gaps = self._on_z(rows, weights), self._filled[rows], np.isnan(self._z[rows])
        plain = scores = weights @ z
        if gaps.any() and (loadings := factor_loadings(noise_of(self._blocks, fit.response, rows))).size:
            scores = plain + StandIns(weights[:, None], loadings, gaps, lambda a, b: a.T @ b).shift(z)
        return FoldScores(self._held_out(scores), self._names[rows].tolist(), as_drawn=self._held_out(plain))

    def _held_out(self, scores: np.ndarray) -> np.ndarray:
        """Return the held-out part of all samples' scores, in SDs of the fitted samples' scores."""
        fitted, held = scores[: len(self._fitted_on)], scores[len(self._fitted_on) :]
        return z_scores(held, fitted) if fitted.std() > 0 else self._no_scores
