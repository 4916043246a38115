"""The candidates together in one Cox model, beside the covariates."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from splicesig.discovery.draft import Draft
from splicesig.discovery.moments import moments, standardize
from splicesig.signature.file import Linear, Term
from splicesig.stats.cox.model import CoxFit, fit_cox
from splicesig.stats.cox.proportional_hazards import ph_test
from splicesig.stats.statistic import Z


@dataclass(frozen=True, eq=False)
class JointModel:
    draft: Draft
    """Narrowed to the features that could be estimated."""
    x: np.ndarray
    """The covariates, then the features as z-scores."""
    fit: CoxFit

    @property
    def features(self) -> slice:
        return slice(self.draft.training.design.shape[1], None)

    def table(self, model: str) -> pd.DataFrame:
        """Rows of `joint_model`, after those that the draft has."""
        training, fit = self.draft.training, self.fit
        covariates = training.encoding.columns
        margin = Z * fit.std_errors
        with np.errstate(over="ignore"):
            ratios = np.exp([fit.coefficients, fit.coefficients - margin, fit.coefficients + margin])
        ratios[~np.isfinite(ratios) | (fit.column_status != "ok")] = np.nan
        rows = pd.DataFrame(
            {
                "model": model,
                "term": [*covariates, *self.draft.features],
                "kind": ["covariate"] * len(covariates) + ["feature"] * len(self.draft.features),
                "coefficient": fit.coefficients,
                "std_error": fit.std_errors,
                "hazard_ratio": ratios[0],
                "low": ratios[1],
                "high": ratios[2],
                "p_value": fit.p_values,
                "vif": np.append(np.full(len(covariates), np.nan), vif(self.x[:, self.features].T)),
                "ph_p_value": ph_test(self.x, training.survival, fit, training.strata),
            }
        )
        earlier = self.draft.tables.get("joint_model")
        return rows if earlier is None or earlier.empty else pd.concat([earlier, rows], ignore_index=True)


def fit_jointly(draft: Draft, stage: str) -> JointModel:
    """Features without a finite estimate are dropped, the lowest ranked first."""
    training = draft.training
    z, kept = standardize(draft.candidates.values), np.arange(len(draft.features))
    while True:
        x = np.column_stack([training.design, z[kept].T])
        fit = fit_cox(x, training.survival, training.strata)
        status = fit.column_status[training.design.shape[1] :]
        if (status == "ok").all():
            break
        redundant = np.isin(status, ("constant", "collinear"))
        kept = kept[~redundant] if redundant.any() else np.delete(kept, np.flatnonzero(status != "ok")[-1])
    if len(kept) < len(z):
        draft = draft.keep(draft.features[kept], stage, "estimable in one model")
        draft = draft.with_note(f"{len(z) - len(kept)} of {len(z)} features had no finite joint estimate.")
    return JointModel(draft, x, fit)


def vif(values: np.ndarray) -> np.ndarray:
    """Each row's variance inflation factor, 1 / (1 - R²) on the other rows; huge where that is exact."""
    z = standardize(values)
    z /= np.maximum(np.linalg.norm(z, axis=1, keepdims=True), 1e-300)
    eigenvalues, vectors = np.linalg.eigh(z @ z.T)
    return vectors**2 @ (1 / np.maximum(eigenvalues, 1e-14))


def term_scales(draft: Draft) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each candidate's centre and scale in a linear model, and its training SD in units of that scale."""
    _, mean, sd = moments(draft.candidates.values)
    return (np.zeros(len(sd)), np.ones(len(sd)), sd) if draft.scaled_by_cohort else (mean, sd, np.ones(len(sd)))


def linear_model(draft: Draft, coefficients: np.ndarray, loadings: np.ndarray | None = None, **rules: Any) -> Linear:
    """The score with these weights per training SD of the draft's features. `rules` are other fields of `Linear`."""
    mean, sd, factor = term_scales(draft)
    shared = [None] * len(sd) if loadings is None else loadings.tolist()
    terms = zip(draft.features, (coefficients / factor).tolist(), mean.tolist(), sd.tolist(), shared, strict=True)
    return Linear(
        scaling="cohort" if draft.scaled_by_cohort else "training",
        terms=[
            Term(feature=name, coefficient=b, center=m, scale=s, mean=m, sd=s, loadings=own)
            for name, b, m, s, own in terms
        ],
        **rules,
    )
