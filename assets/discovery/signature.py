"""The asset that locks a signature, discovered here or imported, and the helpers that read its result."""

from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

from splicesig.assets.definition import MAIN_LINE, Partition, asset
from splicesig.assets.discovery.drafts import loaded_draft, stored_draft
from splicesig.assets.discovery.recalibration import RecalibrationSettings, recalibrate
from splicesig.assets.discovery.signature_checks import CHECKS, check_signature
from splicesig.assets.discovery.stages import ALL_METHODS, Stages, filtered_features, screen, selection
from splicesig.assets.inputs.cohort_data import (
    COHORT,
    TRAINING,
    Target,
    Training,
    records_of,
    training_rows,
    training_set,
)
from splicesig.assets.inputs.measurements import expression, psi
from splicesig.discovery import account
from splicesig.discovery.adopt import adopt
from splicesig.discovery.pipeline import advance, lock
from splicesig.discovery.regulators import on_regulators
from splicesig.discovery.tables import funnel_table, signature_tables
from splicesig.errors import InputError
from splicesig.identity.training_patients import SUFFIX, describe_training, path_beside, telling_features
from splicesig.io.annotation.gene_lists import GeneList, read_list
from splicesig.phrases import name_as_text
from splicesig.resources.planning.plan import IfPresent, paths_in
from splicesig.resources.result import Result
from splicesig.resources.step import Step
from splicesig.settings import FittedOn
from splicesig.signature.file import Signature, read_signature, to_json
from splicesig.signature.imported import as_fitted, read_coefficients, require_fitted_on
from splicesig.signature.signed_mean import signed_mean
from splicesig.signature.sketches import with_sketches
from splicesig.study.ready import READY
from splicesig.verdict.tries import list_digest

LOCKED, TRAINING_PATIENTS = "locked.json", f"locked{SUFFIX}"
"""The stored files, from which `signature_file` makes the published ones."""
NO_DIRECTIONS = (
    "No directions were found in the list, so more of every gene counts as worse. `weights: training` learns them."
)
NO_DIRECTIONS_FOR_LABEL = (
    "No directions were found in the list, so more of every gene counts as positive. `protective: true` turns it round."
)


def _needs_no_patients(cutoff: dict[str, Any]) -> bool:
    return not cutoff or "value" in cutoff


def _learns(at: Partition) -> bool:
    """Tell whether training patients contribute anything to the signature.

    To imported coefficients, they contribute the means and the cut-off.
    """
    discovery = [at.study.cohorts[name] for name in at.study.discovery]
    if at.spec.file or (at.spec.genes and at.spec.imported and _needs_no_patients(at.spec.cutoff)):
        return False
    return bool(discovery) and all(cohort.has(at.assay) for cohort in discovery)


def _recalibrated_on(at: Partition) -> list[str]:
    return [at.spec.recalibrate.cohort] if at.spec.recalibrate else []


@dataclass(frozen=True)
class SignatureSettings:
    """The settings of the `signature` asset.

    One of `file`, `coefficients`, `genes` and `stages` is given; the last two together for a weighted list.
    """

    target: Target
    selected_on: list[str]
    file: Path | None = None
    training: Training | None = None
    endpoint: str | None = None
    horizons: list[float] = field(default_factory=list)
    published: str | None = None
    coefficients: Path | None = None
    set: str | None = None
    fitted_on: FittedOn | None = None
    network: Path | None = None
    genes: tuple[Path, str | None] | None = None
    protective: bool = False
    cutoff: dict[str, Any] = field(default_factory=dict)
    stages: Stages | None = None
    file_names: list[str] = field(default_factory=list)
    """The names of the recipe's files, which the signature and its methods text give.

    Elsewhere, files count only by their content.
    """
    recalibrating: RecalibrationSettings | None = None
    private: IfPresent | None = None

    @classmethod
    def of(cls, at: Partition) -> Self:
        spec, study = at.spec, at.study
        own = cls(Target.of(at), spec.selected_on, spec.file, Training.of(at) if _learns(at) else None)
        own = replace(own, published=spec.published)
        if spec.file and spec.recalibrate:
            return replace(own, recalibrating=RecalibrationSettings.of(at), private=IfPresent(path_beside(spec.file)))
        if spec.file:
            return own
        if not spec.label:
            endpoints = "; ".join(dict.fromkeys(map(study.endpoint_of, study.discovery))) or study.endpoint
            own = replace(own, endpoint=endpoints, horizons=study.horizons)
        if spec.coefficients:
            return replace(
                own,
                coefficients=spec.coefficients,
                set=spec.set,
                fitted_on=spec.fitted_on,
                network=spec.network,
                cutoff=spec.cutoff,
            )
        own = replace(own, genes=(spec.genes, spec.set) if spec.genes else None)
        if spec.genes and spec.imported:
            return replace(
                own, protective=spec.protective, cutoff=spec.cutoff, file_names=[name_as_text(spec.genes.name)]
            )
        stages = Stages.up_to("cutoff", at)
        files = paths_in([step.method for step in stages.recipe.steps.values()])
        return replace(own, stages=stages, file_names=[name_as_text(path.name) for path in files])


@asset(
    by="signature",
    group_name=MAIN_LINE,
    tables=["signature_features", "signatures", "feature_funnel", "joint_model", "cutoff_roc"],
    runs_methods=True,
    deps=[
        *(filtered_features, screen, selection),
        *(replace(dep, when=lambda at, when=dep.when: _learns(at) and when(at)) for dep in TRAINING),  # type: ignore[misc]
        *(replace(dep, cohorts=_recalibrated_on) for dep in COHORT),
    ],
    settings=SignatureSettings.of,
    checks=CHECKS,
    loads=ALL_METHODS,
)
def signature(step: Step, settings: SignatureSettings) -> Result:
    """The locked signature: its features, their weights and its cut-off."""
    made, listed = Result(), read_list(*settings.genes) if settings.genes else None
    if settings.file:
        locked = read_signature(settings.file)
        if settings.recalibrating:
            locked = recalibrate(step, locked, settings.recalibrating)
        if settings.private and settings.private.path.exists():  # Its training patients are still the same.
            made = Result(private_files={TRAINING_PATIENTS: settings.private.path.read_bytes()})
        methods = account.of_file(locked, settings.recalibrating is not None)
    elif settings.coefficients:
        locked, methods = _imported(step, settings, settings.coefficients)
    elif listed and not settings.stages:
        locked, methods = _signed_mean(step, settings, listed.protective() if settings.protective else listed)
    else:
        locked, methods, made = _discovered(step, settings)
    if settings.published:
        ready = READY[settings.published]
        methods = f"It was taken from {ready.source}. {methods}"
        note = " ".join(filter(None, [ready.caveat, locked.note])) or None
        named = locked.settings | {"published": {"id": settings.published}}
        locked = locked.model_copy(update={"note": note, "settings": named})
    if not settings.file:
        facts = {"label": settings.target.label, "positive": settings.target.positive, **_as_measured(step, settings)}
        facts |= {"name": step.signature, "endpoint": settings.endpoint, "selected_on": settings.selected_on}
        locked = locked.model_copy(update=facts)
    source = next(key for key in ("stages", "file", "coefficients", "genes") if getattr(settings, key))
    return replace(
        made,
        tables=signature_tables(locked, methods) | made.tables,
        private_files={LOCKED: to_json(locked).encode(), **made.private_files},
        record={
            "target": asdict(settings.target),
            "source": "recipe" if source == "stages" else source,
            "list": list_digest(listed.signs) if listed else None,
            "selected_on": settings.selected_on,
            "published": settings.published,
        },
        notes=[locked.note]
        if locked.note and (settings.published or locked.note in (NO_DIRECTIONS, NO_DIRECTIONS_FOR_LABEL))
        else [],
        counts={"status": locked.status, "features": len(locked.features), "note": locked.note},
    )


def _imported(step: Step, settings: SignatureSettings, coefficients: Path) -> tuple[Signature, str]:
    """Return the signature that a table of coefficients gives, and its methods text."""
    locked, training = read_coefficients(coefficients, settings.target.assay, settings.set), settings.training
    if training and not settings.fitted_on and locked.assay == "expression":
        for cohort in training.cohorts:
            require_fitted_on(locked, cohort, step.read(expression, cohort).record["scale"])
    if settings.network and training:
        locked = on_regulators(locked, settings.network, partial(training_set, step, training))
    locked = as_fitted(locked, settings.fitted_on)
    patients = training_set(step, training, locked.inputs) if training else None
    locked = adopt(locked, patients, settings.cutoff, settings.horizons)
    return locked, account.of_coefficients(locked, settings.fitted_on)


def _signed_mean(step: Step, settings: SignatureSettings, listed: GeneList) -> tuple[Signature, str]:
    """Return the signature that is a gene list's signed mean, and its methods text.

    Training patients give nothing but a cut-off that is asked of them.
    """
    if listed.doubt:
        raise InputError(listed.doubt)
    locked = signed_mean(listed.signs, settings.target.assay)
    if settings.cutoff:
        training = training_set(step, settings.training, locked.inputs) if settings.training else None
        learned = adopt(locked, training, settings.cutoff, ())
        locked = locked.model_copy(update={"cutoff": learned.cutoff, "settings": learned.settings})
    if not listed.has_directions and min(listed.signs.values()) > 0:
        locked = locked.model_copy(update={"note": NO_DIRECTIONS_FOR_LABEL if settings.target.label else NO_DIRECTIONS})
    return locked, account.of_signed_mean(locked, settings.file_names[0])


def _discovered(step: Step, settings: SignatureSettings) -> tuple[Signature, str, Result]:
    """Run a recipe's last stages, and return the signature, its methods text and the stages' other results."""
    assert settings.stages and settings.training
    recipe, seed, target = settings.stages.recipe, settings.stages.seed, settings.target
    before = [step.read(earlier) for earlier in (filtered_features, screen, selection)]
    draft = advance(loaded_draft(before), recipe, ("fit", "cutoff"), seed, horizons=settings.horizons)
    locked, files = lock(draft, recipe, seed, settings.horizons), {}
    locked = with_sketches(locked, draft.training.matrix.samples, draft.training.members)
    if locked.inputs:
        features = telling_features(locked, draft.training.matrix)
        rows = training_rows(step, settings.training)
        trained = [records_of(step, target.assay, name, own, features) for name, own in rows.items()]
        files[TRAINING_PATIENTS] = describe_training(locked, trained)
    tables = stored_draft(draft, before).tables | {"feature_funnel": funnel_table(draft)}
    made = Result(tables, private_files=files, checks=check_signature(draft))
    return locked, account.of_discovery(draft, recipe), made


def _as_measured(step: Step, settings: SignatureSettings) -> dict[str, Any]:
    """Return how the training files held expression, or which tool gave their PSI. Scoring follows that."""
    if not settings.training:
        return {}
    if settings.target.assay == "psi":
        sources = {step.read(psi, cohort).record["source"] for cohort in settings.training.cohorts} - {None}
        return {"psi_source": sources.pop() if len(sources) == 1 else None}
    files = [step.read(expression, cohort) for cohort in settings.training.cohorts]
    scales = {each.record["scale"] for each in files}
    return {
        "expression_scale": scales.pop() if len(scales) == 1 else None,
        "genes_measured": min(len(each.features) for each in files),
    }


def locked_signature(step: Step, name: str | None = None) -> Signature:
    """Return a signature as read from its file, so that a run scores patients as anyone with that file would."""
    return read_signature(step.read(signature, signature=name).file(LOCKED))


def target_of(step: Step, name: str | None = None) -> Target:
    return Target(**step.read(signature, signature=name).record["target"])


def source_of(step: Step, name: str | None = None) -> str:
    """Return where a signature came from: `recipe`, `coefficients`, `genes` or `file`."""
    return str(step.read(signature, signature=name).record["source"])
