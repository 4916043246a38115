"""Two Cox models locked on training patients: the covariates alone, and the covariates with the score."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Protocol

import numpy as np
import pandas as pd

from splicesig.discovery.covariates import Encoding, fit_encoding, stack_covariates
from splicesig.outcome import Survival, concatenate
from splicesig.phrases import listed
from splicesig.population import joined_stratifiers, strata_of
from splicesig.stats.cox.baseline_hazard import baseline_hazards, curve_times
from splicesig.stats.risk import risk_of
from splicesig.stats.statistic import NotEstimable
from splicesig.validation.added_value.adjustment import complete_cases
from splicesig.validation.added_value.clinical_fit import finite_coefficients, with_bends
from splicesig.validation.metrics import require_absolute_risk
from splicesig.validation.scored import ScoredSet

Which = Literal["clinical", "combined"]
MODELS: tuple[Which, ...] = ("clinical", "combined")
APPARENT = (
    "weighted on apparent scores, for want of cross-validated ones, which usually gives the score too much weight"
)
NO_WEIGHT = "the score's weight beside the covariates was zero in training"


class Models(Protocol):
    """The two models as validation uses them, whether locked once or in each fold."""

    @property
    def note(self) -> str | None: ...
    @property
    def fitted(self) -> list[str]: ...
    def usable(self, scored: ScoredSet) -> ScoredSet: ...
    def predictor(self, which: Which, scored: ScoredSet) -> np.ndarray: ...
    def part(self, covariate: str, scored: ScoredSet) -> np.ndarray: ...
    def risk(self, which: Which, scored: ScoredSet, horizon: float) -> np.ndarray: ...


@dataclass(frozen=True)
class Locked:
    coefficients: tuple[float, ...]
    """The coefficients of the encoded covariates, then that of the score per training SD."""
    centre: float
    """The mean linear predictor in training, at which `hazards` hold."""
    hazards: dict[float, float]
    curve: dict[float, float] = field(default_factory=dict)
    """The cumulative baseline hazard at more times than the horizons of `hazards`."""


@dataclass(frozen=True)
class ClinicalModels:
    encoding: Encoding
    score_mean: float
    score_sd: float
    models: dict[Which, Locked]
    note: str | None

    @property
    def fitted(self) -> list[str]:
        """Return the covariates that have a term."""
        return self.encoding.covariates

    def usable(self, scored: ScoredSet) -> ScoredSet:
        """Return the patients who have every covariate, at a level that training has seen."""
        complete = complete_cases(scored, self.fitted)
        known = ~np.isnan(self.encoding.apply(complete.clinical)).any(axis=1)
        return complete.keep(known, "no patient has covariates coded as they are in training")

    def predictor(self, which: Which, scored: ScoredSet) -> np.ndarray:
        design = np.column_stack(
            [self.encoding.apply(scored.clinical), (scored.score - self.score_mean) / self.score_sd]
        )
        # Not a matrix product, whose rounding would break ties between patients with equal covariates.
        return np.asarray((design * self.models[which].coefficients).sum(axis=1) - self.models[which].centre)

    def part(self, covariate: str, scored: ScoredSet) -> np.ndarray:
        """Return the sum of one covariate's terms in the model without the score.

        Training thus decides which way the covariate points.
        """
        own = np.array([part.covariate == covariate for part in self.encoding.parts], bool)
        coefficients = np.array(self.models["clinical"].coefficients[:-1])
        return np.asarray((self.encoding.apply(scored.clinical) * coefficients)[:, own].sum(axis=1))

    def risk(self, which: Which, scored: ScoredSet, horizon: float) -> np.ndarray:
        require_absolute_risk(scored)
        if horizon not in self.models[which].hazards:
            raise NotEstimable("the training patients give no baseline risk at this horizon")
        return risk_of(self.predictor(which, scored), self.models[which].hazards[horizon])

    def table(self) -> pd.DataFrame:
        """Return the rows of `clinical_models`."""
        rows = [
            {"model": which, "term": term, "coefficient": coefficient, "note": self.note if is_score else None}
            for which, model in self.models.items()
            for (term, is_score), coefficient in zip(
                [*((name, False) for name in self.encoding.columns), ("score", True)], model.coefficients, strict=True
            )
            if which == "combined" or not is_score
        ]
        return pd.DataFrame(rows)


def lock_models(
    training: Sequence[ScoredSet],
    covariates: Sequence[str],
    horizons: Sequence[float],
    cv_scores: pd.DataFrame,
    fitted_here: bool = True,
) -> ClinicalModels:
    """Lock both models on each discovery cohort's training subset and the rows of `cv_scores`, if there are any.

    The scores of patients who helped to fit a signature flatter it, so its weight is learned from their
    cross-validated scores. `fitted_here` is False for a signature that owes these patients nothing.
    """
    if not training:
        raise NotEstimable("no discovery cohort was scored, so there is nobody to fit the clinical models on")
    for scored in training:
        scored.require_patients()
    score = np.concatenate([scored.score for scored in training])
    if not any(scored.outcome.events for scored in training) or np.ptp(score) == 0:
        raise NotEstimable("the training patients have no events, or all the same score")
    mean, sd = float(score.mean()), float(score.std(ddof=1))

    if len(cv_scores):
        repeats = cv_scores.pivot(index=["cohort", "sample"], columns="repeat", values="score")
        scores, note = (
            repeats.reindex([(each.cohort, sample) for each in training for sample in each.samples]).to_numpy(),
            None,
        )
    else:
        scores, note = ((score - mean) / sd)[:, None], APPARENT if fitted_here else None
    models = fit_models(training, covariates, horizons, scores)
    return replace(models, score_mean=mean, score_sd=sd, note=models.note or note)


def fit_models(
    training: Sequence[ScoredSet], covariates: Sequence[str], horizons: Sequence[float], scores: np.ndarray
) -> ClinicalModels:
    """Fit both models to scores in training SDs. `scores` has a column for each repeat of cross-validation."""
    clinical = stack_covariates([scored.clinical.reindex(columns=list(covariates)) for scored in training])
    if clinical.columns.empty:
        raise NotEstimable(f"no training patient has {listed(covariates, 'or')}")
    # Outliers are scored, but were left out of training and so of cross-validation.
    used = ~np.isnan(scores).any(axis=1) & clinical.notna().all(axis=1).to_numpy()
    outcome = concatenate([scored.survival for scored in training]).take(used)
    if not outcome.events:
        raise NotEstimable(f"no training patient with an event has all of {listed(clinical)}")
    clinical, scores = clinical[used], scores[used]
    # A stratifier that is also a covariate needs its coefficient, since these models predict.
    stratifiers = [levels[used] for name, levels in joined_stratifiers(training).items() if name not in covariates]
    cohorts = np.repeat([scored.cohort for scored in training], list(map(len, training)))
    strata = strata_of(cohorts[used], *stratifiers)
    cohort = np.zeros(len(outcome), int) if strata is None else strata
    encoding = with_bends(fit_encoding(clinical, outcome, is_published=True), clinical, outcome, strata)
    design = encoding.apply(clinical)

    alone = _lock(design, np.zeros((len(design), 1)), outcome, cohort, horizons)
    combined, note = _lock(design, scores, outcome, cohort, horizons), None
    if combined.coefficients[-1] <= 0:  # A higher score means worse: it is never turned round.
        combined, note = alone, NO_WEIGHT
    models: dict[Which, Locked] = {"clinical": alone, "combined": combined}
    if any(scored.risk_withheld for scored in training):
        models = {which: Locked(model.coefficients, model.centre, {}) for which, model in models.items()}
    return ClinicalModels(encoding, 0.0, 1.0, models, note)


def _lock(
    design: np.ndarray, scores: np.ndarray, outcome: Survival, cohort: np.ndarray, horizons: Sequence[float]
) -> Locked:
    """Fit one Cox model over all columns of `scores`, in which each repeat of each stratum is a stratum."""
    patients, repeats = scores.shape
    again = np.tile(np.arange(patients), repeats)
    x = np.column_stack([design[again], scores.T.ravel()])
    strata = cohort[again] * repeats + np.repeat(np.arange(repeats), patients)
    coefficients = finite_coefficients(x, outcome.take(again), strata, repeats)
    predictor = x @ coefficients
    times = curve_times(outcome, horizons)
    each = [baseline_hazards(one, outcome, times) for one in (predictor - predictor.mean()).reshape(repeats, -1)]
    curve = pd.DataFrame(each).mean().to_dict()
    hazards = {time: hazard for time, hazard in curve.items() if time in horizons}
    return Locked(tuple(coefficients.tolist()), float(predictor.mean()), hazards, curve)
