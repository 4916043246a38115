"""The assets that fit classifiers of other sizes and test them in held-out samples. No signature reads these."""

from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from splicesig.assets.definition import Partition, asset
from splicesig.assets.discovery.drafts import loaded_draft
from splicesig.assets.discovery.signature import locked_signature, signature, target_of
from splicesig.assets.discovery.stages import ALL_METHODS, Stages, filtered_features, screen, selection
from splicesig.assets.inputs.cohort_data import COHORT, measurements, members
from splicesig.assets.scoring import ScoringSettings, is_scored
from splicesig.assets.validation.classification import classifier_metrics
from splicesig.assets.validation.scored_sets import SCORED, scored_sets
from splicesig.discovery.pipeline import advance, lock
from splicesig.errors import InputError
from splicesig.resources.result import Result
from splicesig.resources.step import Step
from splicesig.signature.file import Signature, to_json
from splicesig.signature.scoring import score_samples


@dataclass(frozen=True)
class SizeSettings:
    stages: Stages
    sizes: list[int]

    @classmethod
    def of(cls, at: Partition) -> Self:
        from splicesig.discovery.sizing import SIZES, RankedSelection

        stages, sizes = Stages.up_to("cutoff", at), at.spec.show_sizes
        select = stages.recipe.steps.get("select")
        if not (select and isinstance(select.method, RankedSelection)):
            raise InputError(
                f"signatures.{at.signature}.show_sizes: needs a recipe that ranks features, "
                "such as boruta-forest or svfs-ensemble."
            )
        return cls(stages, sizes if isinstance(sizes, list) else list(SIZES))


@asset(
    by="signature",
    group_name="validation",
    deps=[filtered_features, screen, selection, signature],
    applies=lambda at: bool(at.spec.show_sizes),
    settings=SizeSettings.of,
    loads=ALL_METHODS,
)
def sized_classifiers(step: Step, settings: SizeSettings) -> Result:
    """The recipe's classifier on each number of the best-ranked features, fitted to the training samples alone."""
    recipe, seed, locked = settings.stages.recipe, settings.stages.seed, locked_signature(step)
    texts = []
    if locked.model is not None:
        draft = loaded_draft([step.read(earlier) for earlier in (filtered_features, screen, selection)])
        ranked = pd.Index(draft.tables["classifier_features"].sort_values("rank")["feature"], dtype=object)
        for size in sorted({min(size, len(ranked)) for size in (*settings.sizes, len(locked.features))}):
            fitted = lock(
                advance(replace(draft, features=ranked[:size]), recipe, ("fit", "cutoff"), seed), recipe, seed
            )
            parts = {part: getattr(fitted, part) for part in ("model", "transform", "cutoff")}
            texts.append(to_json(locked.model_copy(update=parts)))
    return Result(private={"classifiers": pd.DataFrame({"json": texts}, dtype=str)}, counts={"sizes": len(texts)})


@asset(
    by="signature and cohort",
    group_name="validation",
    tables=["held_out_sizes"],
    deps=[sized_classifiers, classifier_metrics, *SCORED, *COHORT],
    applies=lambda at: bool(at.spec.show_sizes) and is_scored(at),
    settings=ScoringSettings.of,
)
def held_out_sizes(step: Step, settings: ScoringSettings) -> Result:
    """Accuracy, F1 and recall of held-out samples by the number of features. They are shown, and choose nothing."""
    from splicesig.validation.classification import calls_under

    target, chosen = target_of(step), len(locked_signature(step).features)
    if not (sets := [scored for scored in scored_sets(step) if len(scored) and not scored.apparent]):
        return Result()
    sized = list(map(Signature.model_validate_json, step.read(sized_classifiers).table("classifiers")["json"]))
    rows = members(step, target, step.cohort).dropna(subset=target.column)
    matrix = measurements(step, target.assay, step.cohort, rows, sized[-1].inputs)
    reference, results = (rows["subset"] != "test").to_numpy(), []
    for classifier in sized:
        applied, scaling = settings.platform.applied_to(classifier, step, step.cohort)
        scores = score_samples(applied, matrix, scaling, reference, settings.trained_here).table
        size = {"n_features": len(classifier.features), "chosen": len(classifier.features) == chosen}
        results += [size | calls_under(scores, scored) for scored in sets]
    return Result({"held_out_sizes": pd.DataFrame(results)}, counts={"sizes": len(sized)})
