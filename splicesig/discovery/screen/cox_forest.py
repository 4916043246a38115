"""Features that both a Cox model and a survival forest find prognostic."""

import pandas as pd
from pydantic import PositiveInt

from splicesig.discovery.draft import Draft
from splicesig.discovery.method import Context, register
from splicesig.discovery.moments import standardize
from splicesig.discovery.screen.cox import CoxScreen
from splicesig.stats.forest.minimal_depth import forest_depths, on_common_clock
from splicesig.stats.forest.survival_forest import quantile_levels


@register("screen", "cox-forest")
class CoxForest(CoxScreen):
    trees: PositiveInt = 500
    leaf_size: PositiveInt = 5

    def run(self, draft: Draft, context: Context) -> Draft:
        screened = super().run(draft, context)
        if not len(screened.features):
            return screened
        # The forest sees every candidate, so that its opinion is a second one.
        survival = on_common_clock(draft.training.survival, draft.training.strata)
        levels = quantile_levels(standardize(draft.candidates.values))
        depths = forest_depths(levels, survival, self.trees, self.leaf_size, context.rng)
        shallow = depths.depth < depths.threshold
        both = screened.features[screened.features.isin(draft.features[shallow])]
        screened = screened.keep(both, "screen", "minimal depth below chance", "screen: {method: cox-forest}")
        if not context.diagnostics:
            return screened
        kept = draft.features.isin(both)
        table = {"feature": draft.features, "depth": depths.depth, "threshold": depths.threshold, "kept": kept}
        screen = screened.tables["screen"].assign(kept=kept)
        return screened.with_tables(screen=screen, minimal_depth=pd.DataFrame(table))

    def account(self, draft: Draft) -> str:
        if "minimal_depth" not in draft.tables:
            return super().account(draft)
        return (
            f"{super().account(draft)} Only those were retained whose minimal depth in a random survival forest "
            f"of {self.trees:,} trees was less than expected by chance (Ishwaran et al. 2010)."
        )
