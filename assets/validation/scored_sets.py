"""Helpers with which assets read stored scores beside outcomes: the one way from a cohort to any validation."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from splicesig.assets.definition import Dep, Partition
from splicesig.assets.discovery.signature import locked_signature, signature, source_of, target_of
from splicesig.assets.inputs.cohort_data import outcome_of
from splicesig.assets.inputs.duplicates import duplicates
from splicesig.assets.inputs.samples import samples_by_subset, splits, stratifiers_of
from splicesig.assets.scoring import is_scored, risk_scores
from splicesig.assets.validation.training_overlap import training_overlap
from splicesig.cohort.columns import OWN_COLUMNS
from splicesig.resources.planning.marks import Mark
from splicesig.resources.step import Step
from splicesig.signature.file import identity
from splicesig.signature.scoring import TOO_LITTLE
from splicesig.signature.sketches import was_recalibrated_on
from splicesig.validation.metrics import NO_SIGNATURE
from splicesig.validation.scored import ScoredSet
from splicesig.verdict.tries import judgment

SCORED = [Dep(signature), Dep(risk_scores), Dep(splits), Dep(duplicates), Dep(training_overlap)]
"""The deps of `scored_sets`."""
SUBSETS = ("train", "test", "external")


def is_survival(at: Partition) -> bool:
    return at.spec.label is None


def is_scored_for_survival(at: Partition) -> bool:
    return is_scored(at) and is_survival(at)


def analysed_rows(step: Step, cohort: str, survival: bool) -> pd.DataFrame:
    """Return rows of `samples` by name, with their `subset`, without held-out patients who are also in training."""
    table = samples_by_subset(step, cohort).set_index("sample").sort_index()
    repeated = table.index.isin(step.read(duplicates, cohort).table("exclusions")["sample"])
    return table[table["eligible" if survival else "included"] & ~repeated]


def clinical_columns(step: Step, cohort: str, rows: pd.DataFrame) -> pd.DataFrame:
    """Return the rows' clinical variables, among which batch and tissue count only where they are covariates."""
    others = {*OWN_COLUMNS, "cohort", "subset", "batch"} - set(step.read(splits, cohort).record["covariates"])
    return rows.drop(columns=list(others), errors="ignore")


def has_scores(step: Step, cohort: str, name: str) -> bool:
    """Tell whether `scored_sets` has all that it needs for a cohort and signature, where its deps are optional."""
    if not all(step.find(dep, cohort, name) for dep in (risk_scores, duplicates)):
        return False
    is_sought = source_of(step, name) == "file" or step.read(signature, signature=name).record.get("published")
    return not is_sought or step.find(training_overlap, cohort, name) is not None


def evaluation_marks(step: Step, sets: Sequence[ScoredSet], name: str | None = None) -> list[Mark]:
    """Return a mark for each set of held-out patients that has judged the signature.

    Later verdicts count tries by these marks.
    """
    numbers = identity(locked_signature(step, name))
    return [judgment(scored, numbers) for scored in sets if len(scored) and not scored.apparent]


def scored_sets(step: Step, cohort: str | None = None, name: str | None = None) -> list[ScoredSet]:
    """Return a scored set for each subset of the cohort, under the signature `name`. Both default to the step's."""
    cohort, name = cohort or step.cohort, name or step.signature
    target, locked = target_of(step, name), locked_signature(step, name)
    stored = step.read(risk_scores, cohort, name)
    scores = stored.table("risk_scores").set_index("sample")
    excluded = stored.table("exclusions").set_index("sample")
    # Notes reach the report. The reason for too little names only features, but others may quote a patient's value.
    reasons = excluded["reason"].where(excluded["cause"] == TOO_LITTLE, excluded["cause"])
    rows = analysed_rows(step, cohort, survival=target.label is None)
    if overlap := step.find(training_overlap, cohort, name):
        rows = rows[~rows.index.isin(overlap.table("exclusions")["sample"])]
    subsets = set(step.read(splits, cohort).table("splits")["subset"])
    helped, learned_here = cohort in development_cohorts(step, name), _learned_from_outcomes(step, name)
    is_calibrated_here = was_recalibrated_on(locked, cohort, rows.index)
    is_calibrated_here |= "train" in subsets and source_of(step, name) == "coefficients"

    sets = []
    for subset in (subset for subset in SUBSETS if subset in subsets):
        members = rows[rows["subset"] == subset]
        members = members.dropna(subset=target.label) if target.label else members
        has_score = members.index.isin(scores.index)
        scored = _with_scores(step, cohort, name, members[has_score], scores, subset)
        if not has_score.all():
            scored = replace(scored, omitted={**scored.omitted, "unscored": outcome_of(target, members[~has_score])})
        sets.append(
            replace(
                scored,
                high=None if locked.cutoff is None else scored.high,
                coverage=scores["coverage"][scored.samples].mean() if len(scored) else stored.record["coverage"],
                apparent=helped or (subset == "train" and learned_here),
                risk_withheld=stored.record["risk_withheld"],
                gave_baseline=subset != "test" and is_calibrated_here,
                unscored_reason=NO_SIGNATURE if locked.model is None else _why_unscored(members, has_score, reasons),
                unscored_brief=None if locked.model is None else _why_unscored(members, has_score, excluded["cause"]),
            )
        )
    return [scored.if_enough() for scored in sets]


def rescored(step: Step, cohort: str, name: str, scores: pd.DataFrame, subset: str) -> ScoredSet:
    """Return training patients under other `scores` than the locked signature's.

    `scores` has the columns sample, score and perhaps risk_group.
    """
    rows = analysed_rows(step, cohort, survival=target_of(step, name).label is None)
    return _with_scores(step, cohort, name, rows[rows.index.isin(scores["sample"])], scores.set_index("sample"), subset)


def _with_scores(
    step: Step, cohort: str, name: str, rows: pd.DataFrame, scores: pd.DataFrame, subset: str
) -> ScoredSet:
    own = scores.reindex(rows.index)
    has_groups = "risk_group" in own and own["risk_group"].notna().all()
    return ScoredSet(
        outcome_of(target_of(step, name), rows),
        clinical_columns(step, cohort, rows),
        stratifiers=stratifiers_of(step, cohort, rows),
        subset=subset,
        score=own["score"].to_numpy(float),
        high=(own["risk_group"] == "high").to_numpy() if has_groups else None,
        cohort=cohort,
        patient=rows["patient"].to_numpy(object),
    ).in_known_strata()


def _learned_from_outcomes(step: Step, name: str) -> bool:
    """Tell whether this study's training outcomes chose the signature's features, weights or cut-off."""
    source, cutoff = source_of(step, name), locked_signature(step, name).settings.get("cutoff", {})
    return source == "recipe" or (source != "file" and cutoff.get("method") == "roc")


def development_cohorts(step: Step, name: str) -> set[str]:
    """Return the cohorts that helped to make a signature outside this study, of which no part counts as held out."""
    stated, locked = step.read(signature, signature=name).record["selected_on"], locked_signature(step, name)
    trained = (
        each.cohort for each in step.each(training_overlap) if each.signature == name and each.record["trained_it"]
    )
    return {*stated, *locked.selected_on, *trained}


def _why_unscored(members: pd.DataFrame, has_score: np.ndarray, reasons: pd.Series) -> str | None:
    if members.empty:
        return "everyone here is among its training patients, or has no known outcome"
    given = reasons.reindex(members.index[~has_score]).dropna()
    return f"{len(given):,} of {len(members):,} have no score: {given.mode().iloc[0]}" if len(given) else None
