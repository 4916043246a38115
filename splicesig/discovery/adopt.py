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
from splicesig.discovery.moments import moments
from splicesig.discovery.pipeline import landmarks
from splicesig.discovery.recipe import Recipe, load_step
from splicesig.discovery.training import TrainingSet
from splicesig.errors import InputError
from splicesig.signature.file import Linear, Signature
from splicesig.signature.scoring import score_samples


def adopt(
    signature: Signature,
    training: TrainingSet | None,
    cutoff_settings: Mapping[str, Any],
    horizons: Sequence[float] = HORIZONS,
) -> Signature:
    """With training means, quartiles, baseline and a cut-off (by default the median). Weights never change."""
    settings = {"method": "fixed" if "value" in cutoff_settings else "median", **cutoff_settings}
    step = load_step("cutoff", settings, "survival", Path.cwd())
    record = {"cutoff": {"method": step.name, **step.method.model_dump(mode="json")}}
    problem = "this study has no discovery cohort with that assay"
    if training is not None:
        training = replace(training, matrix=training.matrix.reindex(signature.inputs)).in_order()
        signature = _with_means(signature, training)
        scores = score_samples(signature, training.matrix, trained_here=True)
        scored = scores.table["score"].notna().to_numpy()
        if scored.any():
            features = pd.Index(signature.features, dtype=object)
            draft = Draft(training.take(scored), features, signature.transform, signature.model)
            recipe = Recipe(signature.recipe, "survival", {"cutoff": step}, 0, 0)
            draft = step.method.run(draft, Context(recipe, np.random.default_rng(0), False, horizons))
            learned = {
                "cutoff": draft.cutoff,
                "note": " ".join(filter(None, [signature.note, *draft.notes])) or None,
                "settings": record,
                **landmarks(draft, horizons),
            }
            return signature.model_copy(update=learned)
        problem = f"none of them can be scored: {scores.table['reason'].iloc[0].rstrip('.')}"
    if isinstance(step.method, Fixed):
        return signature.model_copy(update={"cutoff": step.method.value, "settings": record})
    if cutoff_settings:
        raise InputError(
            f"cutoff: '{step.name}' is learned from training patients, and {problem}. "
            "Give the published cut-off as a number."
        )
    return signature.model_copy(update={"note": "There are no risk groups without a `cutoff`."})


def _with_means(signature: Signature, training: TrainingSet) -> Signature:
    assert isinstance(signature.model, Linear)
    values = training.matrix if signature.transform is None else signature.transform.apply(training.matrix)
    _, means, sds = moments(values.reindex(signature.features).values)
    terms = [
        term.model_copy(update={"mean": None if np.isnan(mean) else mean, "sd": sd or None})
        for term, mean, sd in zip(signature.model.terms, means.tolist(), sds.tolist(), strict=True)
    ]
    return signature.model_copy(update={"model": signature.model.model_copy(update={"terms": terms})})
