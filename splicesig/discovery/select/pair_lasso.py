"""Pair the screened genes, and let a Cox LASSO choose and weigh the pairs."""

from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import Field

from splicesig.discovery.draft import Draft
from splicesig.discovery.method import Context, register
from splicesig.discovery.moments import moments
from splicesig.discovery.select.lasso import Lasso
from splicesig.errors import InputError
from splicesig.signature.file import Linear, Term
from splicesig.signature.transforms import GenePairs


@register("select", "pair-lasso")
class PairLasso(Lasso):
    folds: int = Field(10, ge=2)
    rule: Literal["min", "1se"] = "1se"
    max_genes: int = Field(1000, ge=2, le=3000)
    """Only the best screened are paired, as pairs grow with the square: 1,000 genes make half a million."""

    def run(self, draft: Draft, context: Context) -> Draft:
        if draft.transform is not None:
            raise InputError("select: pair-lasso pairs measured genes, so it cannot follow a transform.")
        if len(draft.features) > self.max_genes:
            setting = f"select: {{max_genes: {self.max_genes}}}"
            draft = draft.with_note(f"Only the best {self.max_genes:,} of {len(draft.features):,} genes were paired.")
            draft = draft.keep(draft.features[: self.max_genes], "select", "best genes", setting)
        training, transform = draft.training, GenePairs.among(draft.features)
        pairs = transform.apply(training.matrix)
        _, share, sd = moments(pairs.values)
        pairs, share = pairs.take(sd > 0), share[sd > 0]
        # Too few pairs means too few genes, so the last step's setting governs this one too.
        draft = draft.keep(pairs.features, "select", "pairs whose order varies", draft.funnel[-1].setting)
        if not len(draft.features):
            return draft
        if pairs.values.dtype.kind == "f":
            np.copyto(pairs.values, share[:, None], where=np.isnan(pairs.values), casting="same_kind")

        draft, weights = self.weigh(draft, pairs.values, context)
        chosen = np.argsort(-abs(weights), kind="stable")[: np.count_nonzero(weights)]
        draft = draft.keep(pairs.features[chosen], "select", "non-zero in the LASSO", f"select: {{rule: {self.rule}}}")
        if not len(chosen):
            return draft
        terms = [Term(feature=pairs.features[at], coefficient=weights[at], mean=share[at]) for at in chosen]
        return replace(draft, transform=transform.restrict(draft.features), model=Linear(scaling="none", terms=terms))

    def describe(self) -> str:
        return "Every pair of genes became a feature: 1 where the first exceeds the second within a sample, else 0."

    def account(self, draft: Draft) -> str:
        sentences = [f"The best {self.max_genes:,} genes went on."] * bool(draft.kept_by("best genes"))
        sentences.append(self.describe())
        if "lasso_path" in draft.tables:
            sentences.append(super().describe())
        if len(draft.features) and "joint_model" not in draft.tables:
            sentences.append("Each pair was weighted by its LASSO coefficient.")
        return " ".join(sentences)
