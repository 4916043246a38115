"""The few features whose weighted sum best reproduces a ridge regression on all of them."""

from dataclasses import replace
from typing import ClassVar

from pydantic import Field

from splicesig.discovery.blocks import LIMIT, cohort_blocks, head_start, widening
from splicesig.discovery.draft import Draft
from splicesig.discovery.joint import linear_model
from splicesig.discovery.loadings import factor_loadings
from splicesig.discovery.method import Context, Method, register
from splicesig.stats.distilled_ridge import EVIDENCE, EXPECTED, PENALTY, distilled, response_of, ridges
from splicesig.stats.threads import serial_blas

STEP, SPARSE = "stand in for the ridge score", ", which a few dominate"


@register("select", "distilled-ridge")
class DistilledRidge(Method):
    weighs_all: ClassVar[bool] = True
    adjusts: ClassVar[bool] = True
    size_setting: ClassVar[str | None] = "features"

    features: int = Field(200, ge=1, le=2000)

    def run(self, draft: Draft, context: Context) -> Draft:
        training, setting = draft.training, f"select: {{features: {self.features}}}"
        blocks = draft.once(cohort_blocks)
        with serial_blas():
            response = response_of(blocks, training.survival, training.design, training.strata)
            fit = response and ridges(blocks, head_start(blocks, len(draft.features)), [response])[0]
            found = fit and distilled(blocks, fit, len(training.outcome), self.features)
            if not fit or not found or not len(found.chosen):
                draft = draft.keep(draft.features[:0], "select", STEP, setting)
                return draft.with_note("The outcome does not vary beyond what the covariates and cohorts explain.")
            loadings = factor_loadings(found.noise)
        draft = draft.keep(draft.features[found.chosen], "select", STEP + SPARSE * fit.is_sparse, setting)
        model = linear_model(draft, found.weights * widening(draft), loadings, limit=LIMIT)
        return replace(draft, model=model)

    def describe(self) -> str:
        return (
            f"Values were standardized and truncated at ±{LIMIT:g} SD, both in fitting and in scoring. "
            "The deviance residuals of a Cox model without features were then regressed on all features by "
            f"ridge regression, with a prior ratio of noise to signal of {PENALTY:g}. "
            "Each feature's prior variance was proportional to its probability of being prognostic: the prior odds "
            f"were proportional to the square root of the rank of its SD and summed to {EXPECTED:g}, and the log odds "
            f"rose by {EVIDENCE:g} for each unit of its squared z against the residuals, after genomic control."
        )

    def account(self, draft: Draft) -> str:
        sentences = [self.describe()]
        if len(draft.training.members) > 1:
            sentences.append("A separate ridge was fitted in each cohort, and each feature's coefficients were summed.")
        if count := draft.kept_by(STEP):
            sentences.append(
                f"Forward selection then chose and weighted {count} features to approximate the ridge score."
            )
        if count and count < self.features and draft.kept_by(STEP + SPARSE):
            sentences.append("Because a few features dominated, selection stopped once a further feature added little.")
        return " ".join(sentences)
