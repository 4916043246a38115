"""The checks that the `signature` asset makes of a fitted model's events, proportional hazards and collinearity."""

import numpy as np

from splicesig.discovery.draft import Draft
from splicesig.errors import some
from splicesig.resources.result import Check
from splicesig.signature.file import Linear
from splicesig.stats.cox.model import fit_cox
from splicesig.stats.cox.proportional_hazards import ph_test

EVENTS_PER_COEFFICIENT = 5
MAX_VIF = 5
ALPHA = 0.05

CHECKS = {
    "events_per_coefficient": f"A joint Cox model has at least {EVENTS_PER_COEFFICIENT} events a coefficient.",
    "proportional_hazards": f"The score, or each feature of a joint Cox model, passes cox.zph's test at {ALPHA}.",
    "no_collinearity": f"Every feature of a joint Cox model has a variance inflation factor below {MAX_VIF}.",
}


def _check_score(draft: Draft) -> dict[str, Check]:
    training = draft.training
    x = np.column_stack([training.design, draft.scores])
    p_value = ph_test(x, training.survival, fit_cox(x, training.survival, training.strata), training.strata)[-1]
    if np.isnan(p_value):
        return {}
    found = "changed" if p_value < ALPHA else "did not change measurably"
    beside = " beside the covariates" if training.design.shape[1] else ""
    detail = f"In training patients, the score's effect{beside} {found} with time (p = {p_value:.2g})."
    return {"proportional_hazards": Check(bool(p_value >= ALPHA), detail)}


def check_signature(draft: Draft) -> dict[str, Check]:
    """Return the checks of each feature if the weights come from one joint Cox model, and else of the score."""
    if not isinstance(draft.model, Linear) or not len(draft.features):
        return {}
    joint = draft.tables.get("joint_model")
    if joint is None or (terms := joint[joint["model"] == "final"]).empty:
        return _check_score(draft)
    features = terms[terms["kind"] == "feature"]
    events = draft.training.outcome.events
    varying = features.loc[features["ph_p_value"] < ALPHA / len(features), "term"]
    return {
        "events_per_coefficient": Check(
            events >= EVENTS_PER_COEFFICIENT * len(terms), f"{events} events for {len(terms)} coefficients."
        ),
        "proportional_hazards": Check(
            varying.empty, f"In training patients, the effect changed with time for {some(varying) or 'no feature'}."
        ),
        "no_collinearity": Check(
            not (features["vif"] >= MAX_VIF).any(), f"The largest VIF is {features['vif'].max():.2f}."
        ),
    }
