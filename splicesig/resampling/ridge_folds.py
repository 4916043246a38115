"""Folds of the `default` recipe, in which many draws share each matrix product and none becomes a signature file."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd

from splicesig.discovery.blocks import LIMIT, cohort_blocks, head_start, widening
from splicesig.discovery.covariates import CovariateTable
from splicesig.discovery.fit.shrunk import Shrunk
from splicesig.discovery.joint import term_scales
from splicesig.discovery.loadings import factor_loadings
from splicesig.discovery.moments import by_cohort
from splicesig.discovery.recipe import Recipe
from splicesig.discovery.screen.cox import CoxScreen
from splicesig.discovery.select.distilled_ridge import DistilledRidge
from splicesig.resampling.folds import Fold, FoldScores
from splicesig.signature.linear import StandIns
from splicesig.signature.own_scale import LEAST_PRESENT
from splicesig.stats.distilled_ridge import Block, Distilled, Response, Ridge, distilled, response_of, ridges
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


class _Scored(NamedTuple):
    """The standardized values and factors that turn any weights into scores."""

    z: np.ndarray
    """(candidates, the fitted samples and then the held-out ones), within the limit; NaN for a gap."""
    factor: np.ndarray


class RidgeFold(Fold):
    """A faster fold for the ridge, which gives what `Fold` gives, to rounding."""

    draws_per_task: ClassVar[int] = 8 * WIDEST

    def by_size(self, sizes: Sequence[int]) -> list[FoldScores]:
        (fit,) = self._ridges([self._response])
        found = (self._distilled(fit, size) for size in (self._cap, *sizes))
        names = self._prepared.features
        return [FoldScores(self._held_out(each), names[each.chosen].tolist() if each else []) for each in found]

    def permuted(self, orders: Sequence[np.ndarray]) -> list[np.ndarray]:
        width, scores = max(1, min(WIDEST, BATCH_VALUES // max(len(self._prepared.features), 1))), []
        for batch in chunks(len(orders), width):
            responses = [self._response_to(order[self._fitted_on]) for order in orders[batch]]
            scores += [self._held_out(self._distilled(fit, self._cap)) for fit in self._ridges(responses, width)]
        return scores

    def at_random(self, draws: Sequence[np.ndarray], candidates: pd.Index, size: int) -> list[np.ndarray]:
        scores = []
        for rows in self._drawn_rows(draws, candidates, size):
            blocks, found = [block.among(rows) for block in self._blocks], None
            if self._response and len(rows):
                (fit,) = ridges(blocks, head_start(blocks, len(rows)), [self._response])
                found = distilled(blocks, fit, len(self._fitted_on), self._cap)
            scores.append(self._held_out(found, rows))
        return scores

    @property
    def _cap(self) -> int:
        return self.recipe.cap or 0

    @cached_property
    def _blocks(self) -> list[Block]:
        return cohort_blocks(self._prepared) if len(self._prepared.features) else []

    @cached_property
    def _head_start(self) -> np.ndarray:
        return head_start(self._blocks, len(self._prepared.features))

    @cached_property
    def _covariates(self) -> CovariateTable:
        return CovariateTable(self._donors.covariates, self._donors.outcome)

    @cached_property
    def _response(self) -> Response | None:
        return self._response_to(self._fitted_on)

    def _response_to(self, donors: np.ndarray) -> Response | None:
        design = self._covariates.design(self._covariates.encoding(donors).parts, donors)
        return response_of(self._blocks, self.training.survival.take(donors), design, self._prepared.training.strata)

    def _ridges(self, responses: Sequence[Response | None], width: int = 1) -> Iterator[Ridge | None]:
        """Fit a ridge to each response, giving None for a missing one.

        The batch is filled up to the `width`, since the rounding of a product can depend on its shape.
        """
        spare = next(filter(None, responses), None)
        padded = [each or spare for each in (*responses, *[None] * (width - len(responses)))]
        fits = ridges(self._blocks, self._head_start, list(filter(None, padded))) if spare else []
        return (fits[at] if response else None for at, response in enumerate(responses))

    def _distilled(self, fit: Ridge | None, size: int) -> Distilled | None:
        return distilled(self._blocks, fit, len(self._fitted_on), size) if fit else None

    @cached_property
    def _scored(self) -> _Scored:
        draft = self._prepared
        measured, rows = self.training.matrix.values, self.training.matrix.features.get_indexer(draft.features)
        held = measured.compress(self.held, axis=1)
        if draft.scaled_by_cohort:
            # Held-out samples take the scale of their cohort's other samples, as in `held_out_scores`.
            own = by_cohort(measured, [members[~self.held[members]] for members in self.training.members])
            sd = np.where((own.sd > 0) & (own.present >= LEAST_PRESENT), own.sd, np.nan)
            cohort = np.unique(self.training.cohort, return_inverse=True)[1][self.held]
            held = (held - own.mean[:, cohort]) / sd[:, cohort]
        centre, scale, sd = term_scales(draft)
        z = np.concatenate([draft.candidates.values, held[rows]], axis=1, dtype=np.float32)
        z -= centre[:, None].astype(np.float32)
        with np.errstate(divide="ignore", invalid="ignore"):
            z /= scale[:, None].astype(np.float32)
            return _Scored(z.clip(-LIMIT, LIMIT, out=z), widening(draft) / sd)

    def _held_out(self, found: Distilled | None, among: np.ndarray | None = None) -> np.ndarray:
        if not found or not len(found.chosen):
            return np.zeros(self.held.sum())
        rows = found.chosen if among is None else among[found.chosen]
        weights, z = found.weights * self._scored.factor[rows], self._scored.z[rows].astype(np.float64)
        z[gaps := np.isnan(z)] = 0
        scores = weights @ z
        if gaps.any() and (loadings := factor_loadings(found.noise)).size:
            scores += StandIns(weights[:, None], loadings, gaps, lambda a, b: a.T @ b).shift(z)
        fitted, held = scores[: len(self._fitted_on)], scores[len(self._fitted_on) :]
        return z_scores(held, fitted) if fitted.std() > 0 else np.zeros(len(held))
