"""The assets that ask whether a PSI signature reflects splicing or just expression, where a cohort has both assays."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from splicesig.analyses.beside_expression.answer import STAND_IN, cannot_tell, conclude
from splicesig.analyses.beside_expression.models import BothAssays, beside_expression
from splicesig.assets.definition import Dep, Partition, asset, optional
from splicesig.assets.discovery.signature import locked_signature, signature
from splicesig.assets.discovery.stages import ALL_METHODS
from splicesig.assets.inputs.cohort_data import (
    Target,
    Training,
    discovery_covariates,
    discovery_with_expression,
    measurements,
    training_set,
)
from splicesig.assets.inputs.duplicates import external_duplicates, same_patients
from splicesig.assets.inputs.measurements import expression, psi
from splicesig.assets.inputs.samples import samples_by_subset, splits
from splicesig.assets.scoring import risk_scores
from splicesig.assets.validation.scored_sets import SCORED, has_scores, scored_sets
from splicesig.biology.genes import expression_of_events
from splicesig.discovery.pipeline import discover
from splicesig.discovery.recipe import Recipe, load_recipe
from splicesig.errors import InputError
from splicesig.phrases import listed
from splicesig.resources.result import Result
from splicesig.resources.step import Step
from splicesig.signature.file import Linear, Signature, identity
from splicesig.signature.scoring import score_samples
from splicesig.study.study import Study
from splicesig.validation.meta_analysis import held_out_sets
from splicesig.validation.scored import ScoredSet


def _with_both(study: Study) -> list[str]:
    return [name for name, cohort in study.cohorts.items() if cohort.has("psi") and cohort.has("expression")]


def _of_survival(study: Study, assay: str) -> list[str]:
    return [name for name, spec in study.signatures.items() if not spec.label and study.assay_of(name) == assay]


@dataclass(frozen=True)
class StandInSettings:
    training: Training
    recipe: Recipe
    seed: int

    @classmethod
    def of(cls, at: Partition) -> Self:
        training = Training(
            Target("expression", None, None), discovery_with_expression(at.study), discovery_covariates(at.study), []
        )
        return cls(training, load_recipe("default", "expression"), at.study.seed)


@asset(
    by="study",
    group_name="validation",
    deps=[Dep(dep, cohorts=lambda at: discovery_with_expression(at.study)) for dep in (splits, expression)],
    applies=lambda at: bool(
        _with_both(at.study) and _of_survival(at.study, "psi") and discovery_with_expression(at.study)
    ),
    settings=StandInSettings.of,
    loads=ALL_METHODS,
)
def expression_stand_in(step: Step, settings: StandInSettings) -> Result:
    """An expression signature from the default recipe and training patients, to set PSI signatures beside."""
    try:
        locked = discover(training_set(step, settings.training), settings.recipe, settings.seed)
    except InputError as error:  # Nobody asked for this signature, so its absence must not fail the run.
        return Result(record={"signature": None}, notes=[f"No expression signature could be fitted: {error}"])
    return Result(record={"signature": locked.model_dump(mode="json")}, counts={"features": len(locked.features)})


@dataclass(frozen=True)
class ComparisonSettings:
    cohorts: list[str]
    rivals: list[str]
    covariates: list[str]


def _with_rivals(dep: Dep) -> Dep:
    return Dep(dep.asset, signatures=lambda at: [at.signature, *_of_survival(at.study, "expression")], optional=True)


@asset(
    by="signature",
    group_name="validation",
    tables=["expression_answers", "score_beside_expression", "events_beside_expression"],
    deps=[
        signature,
        *map(_with_rivals, SCORED),
        Dep(psi, cohorts=lambda at: [*_with_both(at.study), *at.study.discovery], optional=True),
        Dep(expression, cohorts=lambda at: _with_both(at.study), optional=True),
        *map(optional, (external_duplicates, expression_stand_in)),
    ],
    applies=lambda at: bool(_with_both(at.study)) and at.signature in _of_survival(at.study, "psi"),
    settings=lambda at: ComparisonSettings(
        _with_both(at.study), _of_survival(at.study, "expression"), at.study.covariates
    ),
)
def splicing_or_expression(step: Step, settings: ComparisonSettings) -> Result:
    """Whether a PSI signature and its events predict outcome beside their genes, and beside expression signatures."""
    locked = locked_signature(step)
    if locked.model is None:
        return Result()
    if not isinstance(locked.model, Linear) or locked.transform is not None:
        return Result(cannot_tell("its score is not a weighted sum of events"))
    judged = [each.cohort for each in step.each(splits) if has_scores(step, each.cohort, step.signature)]
    if not (cohorts := [name for name in settings.cohorts if name in judged]):
        return Result(cannot_tell("no cohort with both PSI and expression could be scored"))
    sets = [scored for cohort in judged for scored in scored_sets(step, cohort)]
    held_out = held_out_sets([each for each in sets if each.apparent or each.cohort in cohorts], same_patients(step))
    tested = [scored for own in held_out.values() for scored, _ in own]
    tested = tested or [scored for scored in sets if scored.cohort in cohorts]

    score_rows, event_rows = [], []
    for scored in tested:
        of_score, of_events = beside_expression(scored, _assays(step, locked, scored, settings), settings.covariates)
        score_rows += of_score
        event_rows += of_events
    tables = conclude(score_rows, event_rows)
    answer = tables["expression_answers"]
    if failed := [name for name in settings.cohorts if name not in cohorts]:
        answer["summary"] += f" Incomplete: {listed(failed)} failed, and this rests on the rest."
    return Result(tables, counts={"answer": answer["summary"].item()})


def _assays(step: Step, locked: Signature, scored: ScoredSet, settings: ComparisonSettings) -> BothAssays:
    assert isinstance(locked.model, Linear)
    cohort, terms = scored.cohort, locked.model.terms
    rows = samples_by_subset(step, cohort).set_index("sample").loc[scored.samples].rename_axis("sample").reset_index()
    expressed = rows.dropna(subset="expression_sample")
    own = step.read(risk_scores, cohort).table("cohort_scaling").set_index("feature")
    # Another cohort knows the gene of an event that this one lacks, or the symbol of one that it has by id alone.
    of_psi = (each.table("features") for each in sorted(step.each(psi), key=lambda each: each.cohort != cohort))
    of_expression = step.read(expression, cohort).table("features")
    events = pd.DataFrame(
        {
            "weight": [term.coefficient / own["scale"].get(term.feature, term.scale) for term in terms],
            "share": np.abs([term.coefficient * (term.sd or term.scale) / term.scale for term in terms]),
            "gap": [own["mean"].get(term.feature, term.center if term.mean is None else term.mean) for term in terms],
            "gene": expression_of_events(locked.features, of_psi, of_expression),
        },
        pd.Index(locked.features),
    )
    return BothAssays(
        events,
        measurements(step, "psi", cohort, rows, locked.features).reindex(locked.features),
        measurements(step, "expression", cohort, expressed, events["gene"].dropna().unique()),
        _rivals(step, scored, expressed, settings.rivals),
        of_expression["feature"].min(),
    )


def _rivals(step: Step, scored: ScoredSet, rows: pd.DataFrame, names: list[str]) -> dict[str, pd.Series]:
    """Return the scores of each distinct expression signature that these patients did not help to make."""
    if scored.apparent:  # Two scores that were fitted to the same outcomes agree even where expression is noise.
        return {}
    scores, seen = {}, set()
    for name in (name for name in names if has_scores(step, scored.cohort, name)):
        if theirs := [each for each in scored_sets(step, scored.cohort, name) if len(each) and not each.apparent]:
            scores[name] = pd.concat(pd.Series(each.score, each.samples) for each in theirs)
            seen.add(identity(locked_signature(step, name)))
    stored = step.find(expression_stand_in)
    if stored and stored.record["signature"] and len(rows) and (rows["subset"] != "train").all():
        locked = Signature.model_validate(stored.record["signature"])
        if locked.model is not None and identity(locked) not in seen:
            matrix = measurements(step, "expression", scored.cohort, rows, locked.inputs)
            scores[STAND_IN] = score_samples(locked, matrix, "cohort").table.set_index("sample")["score"]
    return scores
