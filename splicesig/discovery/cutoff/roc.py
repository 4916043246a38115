"""High risk is above the score nearest the corner of the training patients' time-dependent ROC curve."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat

from splicesig.discovery.draft import Draft
from splicesig.discovery.method import Context, Method, register
from splicesig.outcome import Survival
from splicesig.stats.metrics.neighbour_roc import is_estimable, neighbour_roc


@register("cutoff", "roc")
class Roc(Method):
    horizon: PositiveFloat | None = None
    """In years; by default the last of the study's horizons that can be estimated."""
    span: float | None = Field(None, gt=0, lt=1)

    def run(self, draft: Draft, context: Context) -> Draft:
        survival = draft.training.survival
        wanted = context.horizons if self.horizon is None else [self.horizon]
        horizon = _estimable(survival, wanted)
        if horizon is None:
            note = "No ROC curve can be estimated from these patients, so the cut-off is the median score."
            return replace(draft, cutoff=float(np.median(draft.scores))).with_note(note)
        if horizon not in wanted:
            draft = draft.with_note(
                "No horizon has both an earlier event and a longer follow-up, so the cut-off comes from the "
                f"ROC curve at the median event time, {horizon:.3g} years."
            )
        roc = neighbour_roc(draft.scores, survival, horizon, self.span)
        best = roc.nearest_corner
        if context.diagnostics:
            table = {
                "horizon_years": horizon,
                "threshold": roc.threshold,
                "true_positive_rate": roc.true_positive,
                "false_positive_rate": roc.false_positive,
                "chosen": np.arange(len(roc.threshold)) == best,
            }
            draft = draft.with_tables(cutoff_roc=pd.DataFrame(table))
        # Halfway to the next score: pairs give many patients the same one, and rounding must not move them.
        return replace(draft, cutoff=float(roc.threshold[best : best + 2].mean()))

    def describe(self) -> str:
        return (
            "The cut-off was the score nearest the top left corner of the nearest-neighbour time-dependent "
            "ROC curve (Heagerty et al. 2000) in training patients."
        )

    def account(self, draft: Draft) -> str:
        if (curve := draft.tables.get("cutoff_roc")) is None:
            return "For want of a ROC curve, patients above the median training score were called high-risk."
        return f"{self.describe()} That curve was taken at year {curve['horizon_years'].iloc[0]:.3g}."


def _estimable(survival: Survival, horizons: Sequence[float]) -> float | None:
    """The last of these that has cases and controls, or failing that the median event time."""
    typical = [float(np.median(survival.time[survival.event]))] if survival.events else []
    return next((time for time in [*sorted(horizons, reverse=True), *typical] if is_estimable(survival, time)), None)
