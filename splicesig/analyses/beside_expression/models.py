"""Whether a PSI signature, and each of its events, still predicts outcome beside gene expression.

A value is split into what expression predicts and a remainder, without any outcome. Its hazard ratio beside the
predicted part is that of the remainder alone. The Cox models are tests, fitted in the patients at hand with the
covariates, and within their strata.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from splicesig.analyses.beside_expression.residuals import (
    Remainder,
    components,
    curve,
    error_contrast,
    explained,
    remainder,
)
from splicesig.matrix import Matrix
from splicesig.stats.statistic import NotEstimable
from splicesig.validation import hazards
from splicesig.validation.added_value.adjustment import Adjustment, complete_cases, usable_covariates
from splicesig.validation.estimate import MIN_EVENTS, Estimate, ResultRow, attempt
from splicesig.validation.scored import ScoredSet

MIN_SCORED = 0.8
"""An expression signature that scored a smaller share of the patients is left out, so that they are not."""
_ESTIMATE = ("hazard_ratio", "std_error", "p_value")


@dataclass(frozen=True, eq=False)
class BothAssays:
    """What one cohort measures of a signature's events and of their genes."""

    events: pd.DataFrame
    """By feature: the score's change per unit of PSI (`weight`) and its size per SD (`share`), the PSI that stands in
    for a `gap`, and the `gene`, which is a row of `expression` or None."""
    psi: Matrix
    """The PSI of the events of `events`, in that order."""
    expression: Matrix
    """The genes' expression, in the samples that have any."""
    rivals: Mapping[str, pd.Series]
    """The scores of each expression signature, by sample."""
    example: str | None = None
    """A name from the cohort's whole table of expression, which shows how that names genes."""


def beside_expression(
    scored: ScoredSet, assays: BothAssays, covariates: Sequence[str]
) -> tuple[list[ResultRow], list[ResultRow]]:
    """Return the rows of `score_beside_expression`, and of `events_beside_expression`."""
    scored = scored.keep(scored.samples.isin(assays.expression.samples), "no scored patient has expression")
    covariates = usable_covariates(scored, covariates)
    scored = complete_cases(scored, covariates)
    rivals = {
        name: scores
        for name, scores in assays.rivals.items()
        if len(scored) and scores.reindex(scored.samples).notna().mean() >= MIN_SCORED
    }
    for scores in rivals.values():
        scored = scored.take(scores.reindex(scored.samples).notna().to_numpy())
    key = {"cohort": scored.cohort} | scored.key | scored.counts
    try:
        tests = _Tests(scored, assays, covariates, rivals)
        return [key | row for row in tests.of_score()], [key | row for row in tests.of_events()]
    except NotEstimable as reason:
        return [key | {"model": "all", "note": str(reason)}], []


class _Tests:
    """The tests beside expression in one set of patients, who all have every covariate and every rival's score."""

    def __init__(
        self, scored: ScoredSet, assays: BothAssays, covariates: Sequence[str], rivals: Mapping[str, pd.Series]
    ) -> None:
        scored.require_spread()
        self.scored, self.events, self.covariates = scored, assays.events, covariates
        self.psi = assays.psi.select(samples=scored.samples).values.astype(np.float64)
        measured = assays.expression.select(samples=scored.samples)
        rows = zip(measured.features, measured.values.astype(np.float64), strict=True)
        self.genes = {gene: values for gene, values in rows if np.isfinite(values).any()}
        if not self.genes:
            reason = f"no expression was found for the gene of any event, such as {self.events.index[0]}"
            if assays.example:
                reason += (
                    f". The expression has names such as {assays.example}: if the events name genes in another way, "
                    "give the `annotation` or `probes` that links the two"
                )
            raise NotEstimable(reason)
        self.curves = {gene: curve(values) for gene, values in self.genes.items()}
        self.rivals = {name: scores[scored.samples].to_numpy(float) for name, scores in rivals.items()}
        self.design = Adjustment.of(scored, covariates).design if covariates else np.empty((len(scored), 0))
        self.strata = scored.strata
        strata = np.zeros(len(scored), int) if self.strata is None else self.strata
        self.base = np.column_stack([self.design, strata[:, None] == np.unique(strata)[1:]])

    def of_score(self) -> Iterator[ResultRow]:
        score, rivals = self.scored.score, list(self.rivals.values())
        common: ResultRow = {"adjusted_for": ", ".join(self.covariates) or None}
        yield common | {"model": "alone"} | attempt(self._ratio, score).row(*_ESTIMATE)
        for name, rival in self.rivals.items():
            before, after = remainder(score, self.base), remainder(score, np.hstack([self.base, curve(rival)]))
            row = {"model": "signature", "expression_signatures": name}
            yield common | row | self._beside(score, before.errors, [after], [rival])

        # Not the stored score, which may cap values or fill gaps from other events: that would put some of the
        # remainder into the predicted part, and bias the test.
        filled = np.where(np.isnan(self.psi), self.events[["gap"]].to_numpy(float), self.psi)
        score = self.events["weight"].to_numpy(float) @ filled
        weights, known = self.events["share"], self.events["gene"].isin(self.genes)
        common |= {"genes": len(self.genes), "weight_with_gene": weights[known].sum() / weights.sum()}
        shared = np.hstack([self.base, components(np.array(list(self.genes.values())))])
        without_genes = self._terms(self.base, own_gene=False)
        before_any = np.sum([term.errors for term in without_genes], axis=0)
        unexplained = np.sum([term.values for term in without_genes], axis=0)
        terms = self._terms(shared)
        tested = self._beside(score, before_any, terms)
        yield common | {"model": "genes"} | tested
        if rivals:
            terms = self._terms(np.hstack([shared, *map(curve, rivals)]))
            tested = self._beside(score, before_any, terms, rivals)
        model: ResultRow = {"model": "all", "expression_signatures": ", ".join(self.rivals) or None}
        yield common | model | tested | self._beyond_error(terms, unexplained, score, tested.get("explained", np.nan))

    def _beyond_error(
        self, terms: Sequence[Remainder], whole: np.ndarray, score: np.ndarray, share: float
    ) -> ResultRow:
        """Return the remainder's ratio per SD of the score, less what error in measuring expression could have left."""
        if np.isnan(share) or not whole.any() or self.scored.outcome.events < MIN_EVENTS:
            return {}
        left = np.sum([term.values for term in terms], axis=0)
        parts = np.column_stack([left, score - left]) / score.std(ddof=1)
        fit = hazards.fit_effects(np.hstack([self.design, parts]), self.scored.survival, self.strata)
        weights = error_contrast(share, max(1 - left @ left / (whole @ whole), share))
        if (fit.column_status[-2:] != "ok").any():
            return {}
        ratio, variance = np.exp(weights @ fit.coefficients[-2:]), weights @ fit.covariance[-2:, -2:] @ weights
        return {"beyond_error_hazard_ratio": ratio, "beyond_error_std_error": np.sqrt(variance)}

    def _terms(self, shared: np.ndarray, own_gene: bool = True) -> list[Remainder]:
        """Return each weighted event's remainder. One whose gene was not found has none, so it earns no credit."""
        # A curve of zeros predicts nothing, but keeps its gaps, so that the same patients are used either way.
        curve_factor = 1 if own_gene else 0
        return [
            remainder(event.weight * psi, np.hstack([shared, self.curves[event.gene] * curve_factor]))
            for event, psi in zip(self.events.itertuples(), self.psi, strict=True)
            if event.gene in self.genes
        ]

    def of_events(self) -> Iterator[ResultRow]:
        for event, psi in zip(self.events.itertuples(), self.psi, strict=True):
            row = {"feature": event.Index, "gene": event.gene, "direction": int(np.sign(event.weight))}
            if event.gene not in self.genes:
                yield row | {"patients": 0, "events": 0, "note": "no expression was found under the name of its gene"}
                continue
            gene = self.genes[event.gene]
            known = np.isfinite(psi) & np.isfinite(gene)
            before, after = remainder(psi, self.base), remainder(psi, np.hstack([self.base, self.curves[event.gene]]))
            row |= {"patients": int(known.sum()), "events": int(self.scored.survival.event[known].sum())}
            for name, values in (("alone", psi), ("gene", gene)):
                estimate = attempt(self._ratio, values, [], known)
                row |= {f"{name}_hazard_ratio": estimate.value, f"{name}_std_error": estimate.std_error}
            yield row | self._beside(psi, before.errors * known, [after], [gene], known)

    def _beside(
        self,
        values: np.ndarray,
        before: np.ndarray,
        after: Sequence[Remainder],
        others: Sequence[np.ndarray] = (),
        patients: np.ndarray | None = None,
    ) -> ResultRow:
        if not any(term.inflation for term in after):
            return {"note": "PSI varies in too few patients to be related to expression"}
        predicted = values - sum(term.values for term in after)
        share = explained(before, np.sum([term.errors for term in after], axis=0))
        return {"explained": share} | attempt(self._ratio, values, [*others, predicted], patients).row(*_ESTIMATE)

    def _ratio(
        self, values: np.ndarray, beside: Sequence[np.ndarray] = (), patients: np.ndarray | None = None
    ) -> Estimate:
        """Return the hazard ratio of `values` per SD of these patients, beside the covariates and `beside`."""
        here = np.ones(len(values), bool) if patients is None else patients
        x = np.column_stack([self.design, *beside, values])[here]
        outcome, strata = self.scored.survival.take(here), self.strata
        if outcome.events < max(MIN_EVENTS, 2 * x.shape[1]):
            raise NotEstimable(f"{outcome.events} events are too few for {x.shape[1]} coefficients")
        x[:, -1] /= x[:, -1].std(ddof=1) or 1.0
        return hazards.hazard_ratio(x, outcome, None if strata is None else strata[here])
