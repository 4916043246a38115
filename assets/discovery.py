"""Discovery, stage by stage, on training patients alone."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from splicesig.assets.declare import Asset, Need, Partition, asset
from splicesig.assets.drafts import loaded_draft, stored_draft
from splicesig.assets.measurements import expression
from splicesig.assets.patients import TRAINING, records_of, training_rows, training_set
from splicesig.assets.signature_checks import CHECKS, check_signature
from splicesig.assets.step import Step
from splicesig.discovery import account
from splicesig.discovery.adopt import adopt
from splicesig.discovery.draft import Draft
from splicesig.discovery.method import Stage
from splicesig.discovery.pipeline import advance, begin, lock
from splicesig.discovery.recipe import Recipe, load_recipe
from splicesig.discovery.tables import funnel_table, signature_tables
from splicesig.errors import InputError
from splicesig.resources.result import Result
from splicesig.resources.store import Stored
from splicesig.signature.file import Signature, read_signature, to_json
from splicesig.signature.imported import read_coefficients
from splicesig.signature.sketches import with_sketches
from splicesig.validation.training_patients import SUFFIX, describe_training, telling_features


def recipe_of(at: Partition) -> Recipe:
    try:
        recipe = load_recipe(at.spec.recipe, at.assay, at.spec.overrides, at.folder)
    except InputError as error:
        raise InputError(f"signatures.{at.signature}.{error}") from None
    if recipe.task == "classification" and not at.spec.label:
        raise InputError(f"signatures.{at.signature}: '{recipe.name}' classifies, so give `label` and `positive`.")
    if recipe.task == "survival" and at.spec.label:
        raise InputError(
            f"signatures.{at.signature}: '{recipe.name}' is a recipe for survival. "
            "With a `label`, choose boruta-forest or svfs-ensemble."
        )
    return recipe


def is_discovered(at: Partition) -> bool:
    return not at.spec.imported


def stage_settings(*stages: Stage) -> Callable[[Partition], dict[str, Any]]:
    def settings(at: Partition) -> dict[str, Any]:
        steps = {stage: step for stage, step in recipe_of(at).steps.items() if stage in stages}
        chosen = {str(stage): {"method": step.name, **dict(step.method)} for stage, step in steps.items()}
        return {"seed": at.study.seed, "label": at.spec.label, "positive": at.spec.positive, **chosen}

    return settings


def _screen_settings(at: Partition) -> dict[str, Any]:
    """A screen ranks its features only for a selection that reads the ranking."""
    return stage_settings("screen")(at) | {"weighs_all": recipe_of(at).weighs_all}


def _selection_settings(at: Partition) -> dict[str, Any]:
    """A classifier's number of features is chosen by fitting it."""
    return (stage_settings("select", "fit") if at.spec.label else stage_settings("select"))(at)


def _advance(step: Step, after: list[Asset], *stages: Stage) -> tuple[Draft, list[Stored]]:
    before = [step.read(earlier) for earlier in after]
    horizons = step.study.horizons if "cutoff" in stages else ()
    return advance(loaded_draft(step, before), recipe_of(step), stages, step.study.seed, horizons=horizons), before


@asset(
    by="signature",
    group="discovery",
    tables=["filtered_features", "exclusions"],
    needs=TRAINING,
    applies=is_discovered,
    settings=stage_settings("filter", "transform"),
)
def filtered_features(step: Step) -> Result:
    """The features that are measured well enough, and vary enough, among training patients."""
    draft = advance(begin(training_set(step)), recipe_of(step), ("filter", "transform"), step.study.seed)
    if (outliers := draft.tables.get("outliers")) is not None:
        draft = draft.with_tables(exclusions=outliers.assign(reason="outlier: scored, but left out of training"))
    return stored_draft(draft)


@asset(
    by="signature",
    group="discovery",
    tables=["screen"],
    needs=[filtered_features, *TRAINING],
    applies=is_discovered,
    settings=_screen_settings,
)
def screen(step: Step) -> Result:
    """Each filtered feature tested on its own against the outcome, adjusted for the covariates."""
    return stored_draft(*_advance(step, [filtered_features], "screen"))


@asset(
    by="signature",
    group="discovery",
    tables=["selection_path"],
    needs=[filtered_features, screen, *TRAINING],
    applies=is_discovered,
    settings=_selection_settings,
)
def selection(step: Step) -> Result:
    """The features that predict the outcome together."""
    return stored_draft(*_advance(step, [filtered_features, screen], "select"))


def _signature_settings(at: Partition) -> dict[str, Any]:
    spec, study = at.spec, at.study
    # Whatever reads the signature also reads its label, which decides who is scored.
    common = {"label": spec.label, "positive": spec.positive, "selected_on": spec.selected_on}
    if spec.file:
        return {"file": spec.file} | common
    endpoints = "; ".join(dict.fromkeys(map(study.endpoint_of, study.discovery))) or study.endpoint
    own: dict[str, Any]
    if spec.coefficients:
        own = {"coefficients": spec.coefficients, "assay": at.assay, "cutoff": spec.cutoff}
    else:
        # The text names files, which count elsewhere only by their content.
        own = {"recipe": spec.recipe, "methods": recipe_of(at).describe(), **stage_settings("fit", "cutoff")(at)}
    if spec.label:
        return common | own | {"endpoint": None, "horizons": []}
    return common | own | {"endpoint": endpoints, "horizons": study.horizons}


def _learns(at: Partition) -> bool:
    """Whether training patients contribute anything: to imported coefficients, their means and cut-off."""
    discovery = [at.study.cohorts[name] for name in at.study.discovery]
    return not at.spec.file and bool(discovery) and all(cohort.has(at.assay) for cohort in discovery)


def _as_measured(step: Step) -> dict[str, Any]:
    """How the training files held expression, which scoring follows."""
    if step.assay != "expression" or not _learns(step):
        return {}
    files = [step.read(expression, cohort) for cohort in step.study.discovery]
    scales = {each.record["scale"] for each in files}
    return {
        "expression_scale": scales.pop() if len(scales) == 1 else None,
        "genes_measured": min(len(each.features) for each in files),
    }


def _if_learning(need: Need) -> Need:
    return replace(need, when=lambda at: _learns(at) and need.when(at))


@asset(
    by="signature",
    group="discovery",
    tables=["signature_features", "signatures", "feature_funnel"],
    needs=[filtered_features, screen, selection, *map(_if_learning, TRAINING)],
    settings=_signature_settings,
    checks=CHECKS,
)
def signature(step: Step) -> Result:
    """The locked signature: features, weights and cut-off, as one JSON file that can score any patient."""
    spec, tables, checks, files = step.spec, {}, {}, {}
    if spec.file:
        locked = read_signature(spec.file)
        methods = account.of_file(locked)
    elif spec.coefficients:
        locked = read_coefficients(spec.coefficients, step.assay)
        training = training_set(step, locked.inputs) if _learns(step) else None
        locked = adopt(locked, training, spec.cutoff, step.study.horizons)
        methods = account.of_coefficients(locked)
    else:
        recipe = recipe_of(step)
        draft, before = _advance(step, [filtered_features, screen, selection], "fit", "cutoff")
        locked, methods = lock(draft, recipe, step.study.seed, step.study.horizons), account.of_discovery(draft, recipe)
        locked = with_sketches(locked, draft.training.matrix.samples, draft.training.members)
        if locked.inputs:
            features = telling_features(locked, draft.training.matrix)
            trained = [records_of(step, name, training_rows(step, name), features) for name in step.study.discovery]
            files[f"signatures/{step.signature}{SUFFIX}"] = describe_training(locked, trained)
        tables = stored_draft(draft, before).tables | {"feature_funnel": funnel_table(draft)}
        checks = check_signature(draft)
    if not spec.file:
        settings = _signature_settings(step)
        facts = {key: settings[key] for key in ("label", "positive", "endpoint", "selected_on")}
        locked = locked.model_copy(update={"name": step.signature, **facts, **_as_measured(step)})
    return Result(
        signature_tables(locked, methods) | tables,
        files={f"signatures/{step.signature}.json": to_json(locked).encode()} | files,
        counts={"status": locked.status, "features": len(locked.features), "note": locked.note},
        checks=checks,
    )


def locked_signature(step: Step, name: str | None = None) -> Signature:
    """Read from its file, so that a run scores patients exactly as anyone with that file would."""
    stored = step.read(signature, signature=name)
    return read_signature(stored.file(f"signatures/{stored.signature}.json"))
