"""Folds of the `default` recipe, in which many draws share each matrix product and none becomes a signature file."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import ClassVar

import numpy as np
import pandas as pd

from splicesig.discovery.blocks import cohort_blocks
from splicesig.discovery.covariates import CovariateTable
from splicesig.discovery.fit.shrunk import Shrunk
from splicesig.discovery.loadings import factor_loadings
from splicesig.discovery.recipe import Recipe
from splicesig.discovery.screen.cox import CoxScreen
from splicesig.discovery.select.distilled_ridge import DistilledRidge
from splicesig.resampling.folds import Fold, FoldScores
from splicesig.resampling.panels import NO_PANEL, Panel, PanelScorer
from splicesig.stats.distilled_ridge import Block, Response, Ridge, distil, noise_of, response_of, ridges
from splicesig.stats.threads import chunks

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
        panels = [Panel(*distil(self._blocks, fit, size)) for size in (self._cap, *sizes)]
        scorer = self._scorer(panels)
        return [
            FoldScores(
                scorer.with_stand_ins(panel, partial(self._loadings, fit.response, panel.rows)),
                self._names[panel.rows].tolist(),
                as_drawn=scorer.with_gaps_at_the_mean(panel),
            )
            for panel in panels
        ]

    def permuted(self, orders: Sequence[np.ndarray]) -> list[np.ndarray]:
        responses = [self._response_to(order[self._fitted_on]) for order in orders]
        fits = self._ridges([response for response in responses if response])
        panels = [Panel(*distil(self._blocks, next(fits), self._cap)) if each else NO_PANEL for each in responses]
        return list(map(self._scorer(panels).with_gaps_at_the_mean, panels))

    def at_random(self, draws: Sequence[np.ndarray], candidates: pd.Index, size: int) -> list[np.ndarray]:
        panels = [self._among(rows) for rows in self._drawn_rows(draws, candidates, size)]
        return list(map(self._scorer(panels).with_gaps_at_the_mean, panels))

    def _among(self, rows: np.ndarray) -> Panel:
        """Return the panel that a ridge on these rows alone gives."""
        if self._response is None or not len(rows):
            return NO_PANEL
        blocks = [block.among(rows) for block in self._blocks]
        (fit,) = ridges(blocks, len(rows), [self._response])
        chosen, weights = distil(blocks, fit, self._cap)
        return Panel(rows[chosen], weights)

    def _scorer(self, panels: Sequence[Panel]) -> PanelScorer:
        return PanelScorer(self._prepared, self.training, np.flatnonzero(self.held), panels)

    def _loadings(self, response: Response, rows: np.ndarray) -> np.ndarray:
        return factor_loadings(noise_of(self._blocks, response, rows))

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
