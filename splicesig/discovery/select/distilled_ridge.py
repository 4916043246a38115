"""The few features whose weighted sum best reproduces a ridge regression on all of them."""

from dataclasses import replace
from typing import ClassVar

import numpy as np
from pydantic import PositiveInt

from splicesig.discovery.draft import Draft
from splicesig.discovery.joint import linear_model
from splicesig.discovery.method import Context, Method, register
from splicesig.discovery.moments import moments, within_cohorts
from splicesig.survival.distilled_ridge import distilled_ridge


@register("select", "distilled-ridge")
class DistilledRidge(Method):
    weighs_all: ClassVar[bool] = True
    adjusts: ClassVar[bool] = True

    features: PositiveInt = 50

    def run(self, draft: Draft, context: Context) -> Draft:
        training, measured = draft.training, draft.candidates
        values = measured.values
        if draft.scaled_by_cohort and draft.transform is None:
            measured = training.matrix.select(draft.features)
        spread = within_cohorts(measured, training.by_stratum).sd
        if training.strata is not None:
            values = values.copy()
            for members in training.by_stratum:
                values[:, members] -= moments(values[:, members]).mean[:, None]
        found = distilled_ridge(values, spread, training.survival, training.design, training.strata, self.features)
        order = np.argsort(-np.abs(found.weights), kind="stable")
        chosen, setting = found.chosen[order], f"select: {{features: {self.features}}}"
        draft = draft.keep(draft.features[chosen], "select", "stand in for the ridge score", setting)
        if not len(chosen):
            return draft.with_note("The outcome does not vary beyond what the covariates and cohorts explain.")
        # Weights were learned per SD within strata, and are stored per SD over all training patients.
        widening = moments(draft.candidates.values).sd / moments(values[chosen]).sd
        return replace(draft, model=linear_model(draft, found.weights[order] * widening))

    def describe(self) -> str:
        return (
            "The deviance residuals of a Cox model without features were regressed on all of them by ridge "
            "regression, with less penalty on features that varied widely or had an outstanding association."
        )

    def account(self, draft: Draft) -> str:
        count = draft.kept_by("stand in for")
        chosen = f" Forward selection then chose and weighted {count} of them to reproduce that score."
        return self.describe() + chosen * bool(count)
