"""One Cox model of the selected features and the covariates. The score is its feature terms alone."""

from dataclasses import replace
from typing import ClassVar

from splicesig.discovery.draft import Draft
from splicesig.discovery.joint import fit_jointly, linear_model
from splicesig.discovery.method import Context, Method, register

EVENTS_PER_FEATURE = 5
"""With fewer, an unpenalized Cox model's estimates are badly biased (Vittinghoff and McCulloch 2007)."""
SMALL = 5
_SUPPORTED = f"have {EVENTS_PER_FEATURE} events each"


def _supported(events: int, covariates: int) -> int:
    """How many features. Covariates use up events too, but do not cut a signature below `SMALL` features."""
    terms = events // EVENTS_PER_FEATURE
    return max(terms - covariates, min(terms, SMALL))


@register("fit", "cox")
class Cox(Method):
    adjusts: ClassVar[bool] = True

    def run(self, draft: Draft, context: Context) -> Draft:
        events = draft.training.outcome.events
        if len(draft.features) > (most := _supported(events, draft.training.design.shape[1])):
            note = (
                f"{events} events support {most} of the {len(draft.features)} selected features; the rest were dropped."
            )
            draft = draft.keep(draft.features[:most], "fit", _SUPPORTED).with_note(note)
            if not most:
                return draft
        joint = fit_jointly(draft, "fit")
        draft = joint.draft
        if not len(draft.features):
            return draft
        if context.diagnostics:
            draft = draft.with_tables(joint_model=joint.table("final"))
        return replace(draft, model=linear_model(draft, joint.fit.coefficients[joint.features]))

    def describe(self) -> str:
        return "The selected features were fitted in one Cox model, and the risk score is the sum of their terms."

    def account(self, draft: Draft) -> str:
        most = draft.kept_by(_SUPPORTED)
        limit = (
            f"To allow {EVENTS_PER_FEATURE} events for each feature, {f'the best {most}' if most else 'none'} stayed."
        )
        fitted = self.describe() if draft.model else "No feature had a finite joint Cox estimate." * (most != 0)
        return " ".join(filter(None, (limit * (most is not None), fitted)))
