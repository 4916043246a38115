"""Completing someone else's coefficients with what only training patients can give."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from splicesig.discovery.cutoff.fixed import Fixed
from splicesig.discovery.draft import Draft
from splicesig.discovery.method import HORIZONS, Context
from splicesig.discovery.moments import by_cohort, pooled
from splicesig.discovery.pipeline import landmarks
from splicesig.discovery.recipe import Recipe, load_step
from splicesig.discovery.training import TrainingSet
from splicesig.errors import InputError
from splicesig.matrix import Matrix
from splicesig.signature.file import Linear, Signature, Term
from splicesig.signature.scoring import score_samples
from splicesig.stats.cox.model import fit_cox
from splicesig.stats.statistic import Z

OFF_SCALE = 2
"""Weights that are surely this many times too large or too small give no absolute risk."""


def adopt(
    signature: Signature,
    training: TrainingSet | None,
    cutoff_settings: Mapping[str, Any],
    horizons: Sequence[float] = HORIZONS,
) -> Signature:
    """With training means and SDs, quartiles, baseline and a cut-off (by default the median). Weights never change."""
    settings = {"method": "fixed" if "value" in cutoff_settings else "median", **cutoff_settings}
    step = load_step("cutoff", settings, "survival", Path.cwd())
    record = {"cutoff": {"method": step.name, **step.method.model_dump(mode="json")}}
    problem = "this study has no discovery cohort with that assay"
    if training is not None:
        training = replace(training, matrix=training.matrix.reindex(signature.inputs)).in_order()
        signature = _with_training_scale(signature, training)
        draft, problem = _scored(signature, training)
        if draft:
            recipe = Recipe(signature.recipe, "survival", {"cutoff": step}, 0, 0)
            draft = step.method.run(draft, Context(recipe, np.random.default_rng(0), False, horizons))
            off_scale = _off_scale(draft)
            learned = {
                "cutoff": draft.cutoff,
                "note": " ".join(filter(None, [signature.note, *draft.notes, off_scale])) or None,
                "settings": record,
                **landmarks(draft, () if off_scale else horizons),
            }
            return signature.model_copy(update=learned)
    if isinstance(step.method, Fixed):
        return signature.model_copy(update={"cutoff": step.method.value, "settings": record})
    if cutoff_settings:
        raise InputError(
            f"cutoff: '{step.name}' is learned from training patients, and {problem}. "
            "Give the published cut-off as a number."
        )
    return signature.model_copy(update={"note": "There are no risk groups without a `cutoff`."})


def _with_training_scale(signature: Signature, training: TrainingSet) -> Signature:
    """Pooled cohorts that differ in scale are each brought to their common mean and SD."""
    assert isinstance(signature.model, Linear)
    if signature.model.scaling == "cohort":  # It reads z-scores, whose mean and SD are known.
        return signature
    values = training.matrix if signature.transform is None else signature.transform.apply(training.matrix)
    _, means, sds = pooled(by_cohort(values.reindex(signature.features).values, training.members))
    terms = [
        term.model_copy(update={"mean": None if np.isnan(mean) else mean, "sd": sd or None})
        for term, mean, sd in zip(signature.model.terms, means.tolist(), sds.tolist(), strict=True)
    ]
    model = signature.model.model_copy(update={"terms": terms})
    signature = signature.model_copy(update={"model": model})
    if signature.scales_by_cohort and training.differs_by_cohort and len(training.members) > 1:
        return signature.model_copy(update={"model": model.model_copy(update={"scaling": "cohort"})})
    return signature


def _scored(signature: Signature, training: TrainingSet) -> tuple[Draft | None, str]:
    """The training patients who get a score, with that score as their only feature; or why there are none."""
    parts = [score_samples(signature, training.matrix.take(columns=at), trained_here=True) for at in training.members]
    table = pd.concat([part.table for part in parts])
    if not (scored := table["score"].notna().to_numpy()).any():
        return None, f"none of them can be scored: {table['reason'].iloc[0].rstrip('.')}"
    scores = Matrix(table["score"].to_numpy()[None], pd.Index(["score"]), training.matrix.samples)
    model = Linear(scaling="none", terms=[Term(feature="score", coefficient=1.0)])
    return Draft(replace(training, matrix=scores).take(scored), scores.features, model=model), ""


def _off_scale(draft: Draft) -> str | None:
    """A baseline hazard gives true risks only if the score is a log hazard ratio in these patients."""
    fit = fit_cox(draft.scores[:, None], draft.training.survival, draft.training.strata)
    slope, margin = fit.coefficients[0], Z * fit.std_errors[0]
    if fit.column_status[0] == "ok" and (1 / OFF_SCALE <= slope <= OFF_SCALE or abs(slope - 1) <= margin):
        return None
    found = f"is {slope:.2g}, not 1" if fit.column_status[0] == "ok" else "cannot be estimated"
    return f"It gives no absolute risk, since its calibration slope in the training patients {found}."
