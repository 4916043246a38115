"""Tiny calls that load the kernels of discovery, or compile them after an installation."""

from importlib import import_module

import numpy as np

from splicesig.discovery.blocks import cohort_blocks
from splicesig.discovery.pipeline import begin
from splicesig.simulation.cohorts import Scenario, simulate
from splicesig.stats.cox.model import fit_cox, martingale_residuals
from splicesig.stats.cox.proportional_hazards import ph_test
from splicesig.stats.cox.screen import screen_features
from splicesig.stats.metrics.concordance import harrell_c

_TOY = simulate(Scenario(4, covariates=True), seed=0, patients=30, held_out=1).training


def cox() -> None:
    """Load the Cox kernels together: they share subroutines, which only the process that compiled them can reuse."""
    import_module("splicesig.resampling.workers")
    for kind in (np.float32, np.float64):
        screen_features(_TOY.matrix.values.astype(kind), _TOY.survival, _TOY.design)
    ph_test(_TOY.design, _TOY.survival, fit_cox(_TOY.design, _TOY.survival), None)


def ridge() -> None:
    (block,) = cohort_blocks(begin(_TOY))
    martingale_residuals(block.x[0], _TOY.survival)
    harrell_c(block.x[0], _TOY.survival)
