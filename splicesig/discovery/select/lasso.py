"""The features that a cross-validated Cox LASSO keeps."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import Field, PositiveInt

from splicesig.discovery.draft import Draft
from splicesig.discovery.method import Context, Method, register
from splicesig.discovery.moments import standardize
from splicesig.discovery.ranking import distinct, rank
from splicesig.stats.lasso.path import cross_validated_lasso


@register("select", "lasso")
class Lasso(Method):
    adjusts: ClassVar[bool] = True

    folds: int = Field(5, ge=2)
    repeats: PositiveInt = 1
    rule: Literal["min", "1se"] = "min"

    def run(self, draft: Draft, context: Context) -> Draft:
        candidates = draft.candidates.take(distinct(draft.candidates.values))
        draft, weights = self.weigh(draft, standardize(candidates.values), context)
        order = rank(np.where(weights == 0, np.nan, np.abs(weights)))
        setting = f"select: {{rule: {self.rule}}}"
        return draft.keep(candidates.features[order], "select", "non-zero in the LASSO", setting)

    def weigh(self, draft: Draft, values: np.ndarray, context: Context) -> tuple[Draft, np.ndarray]:
        """The draft with the cross-validation curve, and each row's coefficient at the chosen penalty."""
        training = draft.training
        lasso = cross_validated_lasso(
            values,
            training.survival,
            training.design,
            context.rng,
            self.folds,
            self.repeats,
            self.rule,
            training.strata,
        )
        if context.diagnostics:
            draft = draft.with_tables(lasso_path=lasso.curve.assign(chosen=lasso.curve["penalty"] == lasso.penalty))
        return draft, lasso.coefficients

    def describe(self) -> str:
        rule = "the least deviance" if self.rule == "min" else "the one-standard-error rule"
        repeats = f" repeated {self.repeats} times" if self.repeats > 1 else ""
        return (
            "Features were selected by a Cox LASSO (Tibshirani 1997) that penalized only them, its penalty chosen by "
            f"{rule} in {self.folds}-fold cross-validation{repeats}."
        )
