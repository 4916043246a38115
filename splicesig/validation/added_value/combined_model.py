"""The locked model of score and covariates, in the form that is handed over. It tells of no single patient."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from splicesig.population import level_key
from splicesig.privacy import FEWEST_DESCRIBED
from splicesig.signature.risk import Bend, Combined, Covariate, baselines
from splicesig.validation.added_value.clinical_models import ClinicalModels
from splicesig.validation.scored import ScoredSet


def combined_model(models: ClinicalModels, training: Sequence[ScoredSet]) -> Combined | None:
    """Return the model as a signature file holds it, or None if it has no covariate or could give nobody a risk."""
    model, covariates = models.models["combined"], []
    *coefficients, weight = model.coefficients
    for name in models.fitted:
        terms = [term for term in zip(models.encoding.parts, coefficients, strict=True) if term[0].covariate == name]
        first, slope = terms[0]
        if first.level is None:
            ticks = round_ticks(known_values(training, name))
            bends = [Bend(above=part.knot, coefficient=effect) for part, effect in terms if part.knot is not None]
            covariates.append(Covariate(name=name, coefficient=slope, range=(ticks[0], ticks[-1]), bends=bends))
            continue
        effects = dict.fromkeys(first.known, 0.0) | {str(part.level): effect for part, effect in terms}
        if not (levels := common_levels(effects, training, name)):
            return None
        covariates.append(Covariate(name=name, levels=levels))
    if not covariates:
        return None
    return Combined(
        covariates=covariates,
        score_coefficient=weight / models.score_sd,
        center=model.centre + weight * models.score_mean / models.score_sd,
        baseline=baselines(model.hazards),
        curve=baselines(model.curve),
        note=models.note,
    )


def common_levels(effects: Mapping[str, float], training: Sequence[ScoredSet], covariate: str) -> dict[str, float]:
    """Leave out the levels of very few training patients, whose effects would tell how those patients fared."""
    columns = (scored.clinical[covariate].dropna() for scored in training if covariate in scored.clinical)
    counts = Counter(level_key(str(level)) for column in columns for level in column)
    return {level: effect for level, effect in effects.items() if counts[level_key(level)] >= FEWEST_DESCRIBED}


def known_values(training: Sequence[ScoredSet], covariate: str) -> np.ndarray:
    values = np.concatenate([scored.clinical[covariate].to_numpy(float) for scored in training])
    return values[~np.isnan(values)]


def round_ticks(values: np.ndarray) -> np.ndarray:
    """Return round numbers that span the values, or the values themselves where they are few."""
    from matplotlib.ticker import MaxNLocator

    if len(distinct := np.unique(values)) <= 4:
        return distinct
    ticks = MaxNLocator(8, steps=[1, 2, 5, 10]).tick_values(distinct[0], distinct[-1])
    return np.where(np.abs(ticks) < 1e-9 * np.ptp(ticks), 0.0, ticks)
