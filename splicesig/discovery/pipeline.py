"""Running a recipe. The estimator, the assets and resampling all come through here."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from splicesig.discovery.draft import Draft
from splicesig.discovery.method import HORIZONS, STAGES, Context, Stage
from splicesig.discovery.recipe import Recipe
from splicesig.discovery.training import TrainingSet
from splicesig.errors import InputError
from splicesig.outcome import Survival
from splicesig.signature.file import Linear, Signature, Size
from splicesig.signature.linear import Terms
from splicesig.signature.risk import baselines
from splicesig.signature.sketches import with_sketches
from splicesig.stats.cox.baseline_hazard import baseline_hazards, curve_times

PERCENTILES = (1, *range(5, 100, 5), 99)


def begin(training: TrainingSet) -> Draft:
    training = training.in_order()
    return Draft(training, training.matrix.features).keep(training.matrix.features, "input", "measured")


def advance(
    draft: Draft,
    recipe: Recipe,
    stages: Sequence[Stage],
    seed: int,
    diagnostics: bool = True,
    horizons: Sequence[float] = HORIZONS,
    calibrate: bool = True,
) -> Draft:
    for stage in stages:
        if stage in recipe.steps and len(draft.features):
            rng = np.random.default_rng([seed, STAGES.index(stage)])
            draft = recipe.steps[stage].method.run(draft, Context(recipe, rng, diagnostics, horizons, calibrate))
            if diagnostics:
                draft = replace(draft, reached=(*draft.reached, stage))
    return draft


def lock(
    draft: Draft, recipe: Recipe, seed: int, horizons: Sequence[float] = (), with_landmarks: bool = True
) -> Signature:
    """The finished draft as a signature; an empty one says which step emptied it and what governs that."""
    training, notes = draft.training, list(draft.notes)
    if isinstance(training.outcome, Survival):
        notes += training.encoding.notes()
    fitted: dict[str, Any] = {}
    if not len(draft.features):
        notes.insert(0, _why_empty(draft))
    elif draft.model is None:
        raise InputError(f"fit: the recipe '{recipe.name}' has no method that fits a model.")
    else:
        cutoff = None if draft.cutoff is None else _clear_of_ties(draft, draft.cutoff)
        fitted = {"model": draft.model, "cutoff": cutoff} | (landmarks(draft, horizons) if with_landmarks else {})
        fitted["training"] = Size(patients=len(training.outcome), events=training.outcome.events)
        if draft.transform is not None:
            fitted["transform"] = draft.transform.restrict(draft.model.features)
    return Signature(
        recipe=recipe.name,
        assay=training.assay,
        note=" ".join(notes) or None,
        trained_on=np.unique(training.cohort).tolist(),
        seed=seed,
        settings={
            stage: {"method": step.name, **_plain(step.method.model_dump())} for stage, step in recipe.steps.items()
        },
        **fitted,
    )


def landmarks(draft: Draft, horizons: Sequence[float]) -> dict[str, Any]:
    """Where the training scores lie, and their baseline hazard at each horizon within follow-up and as a curve."""
    if not isinstance(outcome := draft.training.outcome, Survival) or not isinstance(model := draft.model, Linear):
        return {}
    scores = draft.scores
    percentiles = dict(zip(PERCENTILES, np.percentile(scores, PERCENTILES).tolist(), strict=True))
    return {
        "quartiles": tuple(_clear_of_ties(draft, each) for each in np.quantile(scores, [0.25, 0.5, 0.75]).tolist()),
        "percentiles": percentiles,
        "usual_level": Terms(model, draft.candidates.reindex(model.features).values).usual_level,
        "baseline": baselines(baseline_hazards(scores, outcome, horizons)),
        "curve": baselines(baseline_hazards(scores, outcome, curve_times(outcome, horizons))) if horizons else [],
    }


def _clear_of_ties(draft: Draft, threshold: float) -> float:
    """The median patient is low-risk. Pooled cohorts are scaled anew in scoring, whose rounding must not undo that."""
    is_tied = draft.scaled_by_cohort and (draft.scores == threshold).any()
    return threshold + 1e-9 * float(draft.scores.std()) if is_tied else threshold


def _why_empty(draft: Draft) -> str:
    at = next(at for at, count in enumerate(draft.funnel) if not count.kept)
    if not at:
        return "No signature: there are no features."
    count, before = draft.funnel[at], draft.funnel[at - 1].kept
    governed = f", which `{count.setting}` governs" if count.setting else ""
    return f"No signature: the {count.stage} step '{count.step}' kept 0 of {before:,} features{governed}."


def _plain(setting: Any) -> Any:
    """As JSON holds it. A file that is shared must not show the folders of the machine that made it."""
    if isinstance(setting, dict):
        return {key: _plain(value) for key, value in setting.items()}
    if isinstance(setting, list | tuple):
        return [_plain(value) for value in setting]
    return setting.name if isinstance(setting, Path) else setting


def discover(training: TrainingSet, recipe: Recipe, seed: int) -> Signature:
    """All of discovery, without diagnostics."""
    signature = lock(advance(begin(training), recipe, STAGES, seed, diagnostics=False), recipe, seed)
    return with_sketches(signature, training.matrix.samples, training.members)
