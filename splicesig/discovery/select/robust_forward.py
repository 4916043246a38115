"""Forward selection by held-out likelihood, then pruning by VIF and by p-value in the joint model."""

from typing import ClassVar

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from splicesig.discovery.draft import Draft
from splicesig.discovery.joint import fit_jointly, vif
from splicesig.discovery.method import Context, Method, register
from splicesig.discovery.ranking import distinct, rank
from splicesig.stats.cox.forward_selection import robust_forward


@register("select", "robust-forward")
class RobustForward(Method):
    adjusts: ClassVar[bool] = True

    holdout: float = Field(1 / 3, gt=0, lt=1)
    repeats: PositiveInt = 10
    max_features: PositiveInt | None = None
    max_vif: float | None = Field(5.0, gt=1)
    keep_p: float | None = Field(0.01, ge=0, le=1)

    def run(self, draft: Draft, context: Context) -> Draft:
        draft = self._forward(draft, context)
        if self.max_vif is not None and len(draft.features):
            kept = _below_vif(draft.candidates.values, self.max_vif)
            setting = f"select: {{max_vif: {self.max_vif:g}}}"
            draft = draft.keep(draft.features[kept], "select", f"VIF below {self.max_vif:g}", setting)
        if self.keep_p is None or not len(draft.features):
            return draft
        joint = fit_jointly(draft, "select")
        draft = joint.draft.with_tables(joint_model=joint.table("selected")) if context.diagnostics else joint.draft
        chosen = draft.features[joint.fit.p_values[joint.features] < self.keep_p]
        return draft.keep(chosen, "select", f"joint p below {self.keep_p:g}", f"select: {{keep_p: {self.keep_p:g}}}")

    def _forward(self, draft: Draft, context: Context) -> Draft:
        training = draft.training
        candidates = draft.candidates.take(distinct(draft.candidates.values))
        path = robust_forward(
            candidates.values,
            training.survival,
            training.design,
            context.rng,
            self.holdout,
            self.repeats,
            self.max_features,
            training.strata,
        )
        added = candidates.features[path.order]
        if context.diagnostics:
            step = np.arange(len(added) + 1)
            table = {
                "step": step,
                "feature": [None, *added],
                "held_out_log_likelihood": np.append(np.nan, path.held_out_log_likelihood),
                "aic": np.append(path.null_aic, path.aic),
                "kept": step <= path.best,
            }
            draft = draft.with_tables(selection_path=pd.DataFrame(table))
        if not len(added):
            draft = draft.with_note(f"{training.survival.events} training events cannot fit another coefficient.")
        if path.best == self.max_features:
            draft = draft.with_note(f"AIC was still falling at `select: {{max_features: {self.max_features}}}`.")
        return draft.keep(added[: path.best], "select", "least AIC", "select: {method: robust-forward}")

    def describe(self) -> str:
        text = (
            f"Features were added to a Cox model one at a time, by partial log-likelihood on {self.repeats} random "
            f"hold-outs of {self.holdout:.0%} of training patients, and the model with the least AIC was chosen "
            "(Cho et al. 2009)."
        )
        if self.max_features is not None:
            text += f" At most {self.max_features} were added."
        return text

    def account(self, draft: Draft) -> str:
        text = self.describe()
        if draft.kept_by("VIF below") is not None:
            text += f" Features were then removed until all variance inflation factors were below {self.max_vif:g}."
        if draft.kept_by("joint p below") is not None:
            text += f" Those with p < {self.keep_p:g} in the joint model were kept."
        return text


def _below_vif(values: np.ndarray, limit: float) -> np.ndarray:
    """Drop the most inflated row until none is left at the limit; of two that tie, the later."""
    kept = np.arange(len(values))
    while (inflation := vif(values[kept])).max() >= limit:
        kept = np.delete(kept, len(kept) - 1 - rank(np.log(inflation[::-1]))[0])
    return kept
