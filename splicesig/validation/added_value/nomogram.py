"""The combined model as a nomogram: points for each variable, and the risk that their total stands for."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from splicesig.validation.added_value.clinical_models import ClinicalModels
from splicesig.validation.added_value.combined_model import common_levels, known_values, round_ticks
from splicesig.validation.scored import ScoredSet

RISKS = (0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
Axis = dict[str, float]
"""Each tick's label, and what it adds to the linear predictor."""


def nomogram(models: ClinicalModels, training: Sequence[ScoredSet]) -> pd.DataFrame:
    """Return the rows of `nomogram`. The variable with the widest effect over the training range spans 100 points."""
    combined = models.models["combined"]
    axes = [(name, ticks, min(ticks.values())) for name, ticks in _axes(models, training) if _span(ticks) > 0]
    if not axes:
        return pd.DataFrame()
    per_unit = 100 / max(_span(ticks) for _, ticks, _ in axes)
    numbers = [name for name in models.fitted if models.encoding.reference(name) is None]
    drawn = [
        (name, "variable", {label: (effect - least) * per_unit for label, effect in arm.items()})
        for name, ticks, least in axes
        for arm in (_arms(ticks) if name in numbers else [ticks])
    ]
    at_zero = sum(least for *_, least in axes) - combined.centre
    most = sum(_span(ticks) for _, ticks, _ in axes) * per_unit
    for horizon, hazard in combined.hazards.items():
        totals = {f"{risk:.0%}": (np.log(-np.log1p(-risk) / hazard) - at_zero) * per_unit for risk in RISKS}
        reachable = {label: total for label, total in totals.items() if 0 <= total <= most}
        drawn.append((f"Risk by {horizon:g} year{'' if horizon == 1 else 's'}", "risk", reachable))
    return pd.DataFrame(
        {"position": position, "axis": name, "kind": kind, "label": label, "points": points}
        for position, (name, kind, ticks) in enumerate(drawn, 1)
        for label, points in ticks.items()
    )


def _arms(ticks: Axis) -> Iterator[Axis]:
    """Split a number's axis wherever its effect turns, since a reader can place a value only on a monotone scale."""
    items = list(ticks.items())
    directions = np.sign(np.diff(list(ticks.values())))
    turns = 1 + np.flatnonzero(directions[1:] != directions[:-1])
    for start, end in pairwise([0, *turns, len(items) - 1]):
        yield dict(items[start : end + 1])


def _span(ticks: Axis) -> float:
    return max(ticks.values(), default=0) - min(ticks.values(), default=0)


def _axes(models: ClinicalModels, training: Sequence[ScoredSet]) -> Iterator[tuple[str, Axis]]:
    *coefficients, weight = models.models["combined"].coefficients
    scores = np.concatenate([scored.score for scored in training])
    yield "score", {f"{tick:g}": weight * (tick - models.score_mean) / models.score_sd for tick in round_ticks(scores)}
    for name in models.fitted:
        terms = [term for term in zip(models.encoding.parts, coefficients, strict=True) if term[0].covariate == name]
        if (reference := models.encoding.reference(name)) is not None:
            effects = {reference: 0.0} | {str(part.level): effect for part, effect in terms}
            yield name, common_levels(effects, training, name)
            continue
        knots = [part.knot for part, _ in terms if part.knot is not None]
        ticks = pd.Series(np.unique([*round_ticks(known_values(training, name)), *knots]))
        sums = np.sum([coefficient * part.apply(ticks) for part, coefficient in terms], axis=0)
        yield name, {f"{tick:g}": effect for tick, effect in zip(ticks, sums, strict=True)}
