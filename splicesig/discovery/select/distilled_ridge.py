"""The few features whose weighted sum stands in for a ridge regression on all of them."""

from dataclasses import replace
from typing import ClassVar

from pydantic import Field

from splicesig.discovery.blocks import LIMIT, cohort_blocks, widening
from splicesig.discovery.draft import Draft
from splicesig.discovery.joint import linear_model
from splicesig.discovery.loadings import factor_loadings
from splicesig.discovery.method import Context, Method, register
from splicesig.stats.distilled_ridge import (
    CORRELATION,
    EFFECT_SD,
    PENALTY,
    REDUNDANT,
    distil,
    noise_of,
    response_of,
    ridges,
)
from splicesig.stats.threads import serial_blas

STEP = "stand in for the ridge score"


@register("select", "distilled-ridge")
class DistilledRidge(Method):
    weighs_all: ClassVar[bool] = True
    adjusts: ClassVar[bool] = True
    size_setting: ClassVar[str | None] = "features"

    features: int = Field(200, ge=1, le=2000)

    def run(self, draft: Draft, context: Context) -> Draft:
        training, blocks = draft.training, draft.once(cohort_blocks)
        with serial_blas():
            response = response_of(blocks, training.survival, training.design, training.strata)
            if response is None:
                return self._nothing(draft)
            (fit,) = ridges(blocks, len(draft.features), [response])
            chosen, weights = distil(blocks, fit, self.features)
            if not len(chosen):
                return self._nothing(draft)
            loadings = factor_loadings(noise_of(blocks, response, chosen))
        draft = draft.keep(draft.features[chosen], "select", STEP, self._setting)
        return replace(draft, model=linear_model(draft, weights * widening(draft), loadings, limit=LIMIT))

    @property
    def _setting(self) -> str:
        return f"select: {{features: {self.features}}}"

    def _nothing(self, draft: Draft) -> Draft:
        draft = draft.keep(draft.features[:0], "select", STEP, self._setting)
        return draft.with_note("The outcome does not vary beyond what the covariates and cohorts explain.")

    def describe(self) -> str:
        return (
            f"Values were standardized and truncated at ±{LIMIT:g} SD, both in fitting and in scoring. "
            "The standardized deviance residuals (Therneau et al. 1990) of a Cox model without features were then "
            "regressed on all features by ridge regression (Hoerl and Kennard 1970), with a penalty of "
            f"{PENALTY:g} times the number of features. "
            "As in a sparse linear mixed model (Zhou et al. 2013), each coefficient was increased by the posterior "
            "mean of an effect of that feature alone, with prior odds of one to the number of features and a normal "
            f"prior of SD {EFFECT_SD:g} (Wakefield 2009). "
            "That effect was estimated from the feature's score statistic and the mean information in the mixed model "
            f"that the ridge implies, whose residual variance is {PENALTY / (1 + PENALTY):g}."
        )

    def account(self, draft: Draft) -> str:
        sentences = [self.describe()]
        if draft.training.design.shape[1]:
            sentences.append(
                "The covariates entered both that Cox model and the ridge, without a penalty, and all covariances "
                "between features were adjusted for them."
            )
        if len(draft.training.members) > 1:
            sentences.append(
                "A separate ridge was fitted in each cohort, on the features that it measured, whose number set its "
                "penalty, and each feature's coefficients, score statistics and information were summed. "
                "In covariances, a feature counted as its mean in a cohort that lacked it."
            )
        if count := draft.kept_by(STEP):
            sentences.append(
                "A feature's contribution was the absolute product of its coefficient and its covariance with the "
                "resulting score. "
                f"Of the features that contributed most, {count} were kept, skipping any that correlated above "
                f"{REDUNDANT:g} with a greater contributor. "
                "Their weights were those that reproduced the score with the least squared error, when the covariance "
                f"matrix of all features was taken to be {CORRELATION:g} times the observed one plus "
                f"{1 - CORRELATION:g} times the identity, and were scaled to give a score with an SD of 1."
            )
        return " ".join(sentences)
