"""Each feature on its own in a Cox model, beside the covariates."""

from typing import ClassVar

import numpy as np
import pandas as pd
from pydantic import Field

from splicesig.discovery.draft import Draft
from splicesig.discovery.method import Context, Method, register
from splicesig.discovery.ranking import rank
from splicesig.stats.cox.screen import screen_features
from splicesig.stats.local_fdr import Null, local_fdr


@register("screen", "cox")
class CoxScreen(Method):
    adjusts: ClassVar[bool] = True

    p: float | None = Field(None, ge=0, le=1)
    local_fdr: float | None = Field(None, ge=0, le=1)
    fdr_null: Null = "empirical"

    @property
    def has_threshold(self) -> bool:
        return self.p is not None or self.local_fdr is not None

    def run(self, draft: Draft, context: Context) -> Draft:
        training, features = draft.training, draft.features
        # Without a threshold or a use for its ranking, the screen is only there to be read.
        only_reports = not self.has_threshold and context.recipe.weighs_all
        if only_reports and not context.diagnostics:
            return draft
        screen = screen_features(
            draft.candidates.values, training.survival, training.design, training.strata, context.diagnostics
        )
        order = np.arange(len(features)) if only_reports else rank(np.abs(screen.z))
        draft = draft.keep(features[order], "screen", "tested" if only_reports else "estimable")
        if self.p is not None:
            order = order[screen.p_value[order] < self.p]
            draft = draft.keep(features[order], "screen", f"p below {self.p:g}", f"screen: {{p: {self.p:g}}}")
        fdr = np.full(len(features), np.nan)
        if (self.local_fdr is not None or context.diagnostics) and np.isfinite(screen.z).any():
            estimate = local_fdr(screen.z, self.fdr_null)
            fdr = estimate.fdr
            if self.local_fdr is not None:
                order = order[fdr[order] < self.local_fdr]
                step, setting = f"local FDR below {self.local_fdr:g}", f"local_fdr: {self.local_fdr:g}"
                draft = draft.keep(features[order], "screen", step, f"screen: {{{setting}}}")
                draft = draft.with_note(f"Local FDR: {estimate.note}") if estimate.note else draft
        if not context.diagnostics:
            return draft
        table = {
            "feature": features,
            "coefficient": screen.coefficient,
            "std_error": screen.std_error,
            "p_value": screen.p_value,
            "local_fdr": fdr,
            "ph_p_value": screen.ph_p_value,
            "status": screen.status,
            "kept": np.isin(np.arange(len(features)), order),
        }
        return draft.with_tables(screen=pd.DataFrame(table))

    def describe(self) -> str:
        kept = "with no threshold on its p-value" if self.p is None else f"which was kept at a Wald p < {self.p:g}"
        return f"A Cox model (Cox 1972) was fitted for each feature, {kept}."

    def account(self, draft: Draft) -> str:
        if draft.kept_by("local FDR") is None:
            return self.describe()
        # Where the estimate had to depart from the settings, the signature's note says how.
        screen = draft.tables["screen"]
        has_departed = local_fdr((screen["coefficient"] / screen["std_error"]).to_numpy(float), self.fdr_null).note
        null = "" if has_departed else f"{self.fdr_null} null; "
        return f"{self.describe()} Those with a local FDR below {self.local_fdr:g} ({null}Efron 2004) were retained."
