"""Stored scores beside outcomes: the one way from a cohort to any validation analysis."""

import hashlib

import pandas as pd

from splicesig.assets.cohorts import samples, samples_by_subset, splits
from splicesig.assets.declare import Need, Partition
from splicesig.assets.discovery import locked_signature, signature
from splicesig.assets.duplicates import duplicates
from splicesig.assets.overlap import training_overlap
from splicesig.assets.patients import batches, outcome_of
from splicesig.assets.scoring import is_scored, risk_scores
from splicesig.assets.step import Step
from splicesig.cohort.columns import OWN_COLUMNS
from splicesig.matrix import Tables
from splicesig.resources.marks import Mark
from splicesig.signature.file import identity
from splicesig.validation.metrics import NO_SIGNATURE
from splicesig.validation.scored import ScoredSet

SCORED = [Need(signature), Need(risk_scores), Need(samples), Need(splits), Need(duplicates), Need(training_overlap)]
"""The needs of `scored_sets`. It reads nothing from the study file that these do not."""
SUBSETS = ("train", "test", "external")


def is_survival(at: Partition) -> bool:
    return at.spec.label is None


def is_scored_for_survival(at: Partition) -> bool:
    return is_scored(at) and is_survival(at)


def analysed_rows(step: Step, cohort: str, survival: bool) -> pd.DataFrame:
    """Rows of `samples` by name, with their `subset`, without held-out patients who are also in training."""
    table = samples_by_subset(step, cohort).set_index("sample").sort_index()
    repeated = table.index.isin(step.read(duplicates, cohort).table("exclusions")["sample"])
    return table[table["eligible" if survival else "included"] & ~repeated]


def clinical_columns(step: Step, rows: pd.DataFrame) -> pd.DataFrame:
    """Batch and tissue count only where they are covariates."""
    others = {*OWN_COLUMNS, "cohort", "subset", "batch"} - set(step.study.covariates)
    return rows.drop(columns=list(others), errors="ignore")


def is_judged(step: Step, cohort: str, name: str) -> bool:
    """Whether `scored_sets` has all that it needs, where these needs are optional."""
    needs = [risk_scores, duplicates, *([training_overlap] if step.study.signatures[name].file else [])]
    return all(step.find(need, cohort, name) for need in needs)


def judgments(step: Step, sets: list[ScoredSet]) -> list[Mark]:
    """A mark that this cohort's held-out patients have judged this signature, by which later verdicts count tries."""
    mark = {"cohort": step.cohort, "signature": identity(locked_signature(step))}
    return [
        mark
        | {
            "patients": hashlib.sha256(
                "\n".join(scored.samples).encode() + scored.outcome.classes.tobytes()
            ).hexdigest()[:32]
        }
        for scored in sets
        if len(scored) and not scored.apparent
    ]


def scored_sets(step: Step, cohort: str | None = None, name: str | None = None) -> list[ScoredSet]:
    """One for each subset of the cohort, under the signature `name`; both default to the step's own."""
    cohort, name = cohort or step.cohort, name or step.signature
    spec, locked = step.study.signatures[name], locked_signature(step, name)
    stored = step.read(risk_scores, cohort, name)
    scores = stored.table("risk_scores").set_index("sample")
    reasons = stored.table("exclusions").set_index("sample")["reason"]
    rows = analysed_rows(step, cohort, survival=spec.label is None)
    if overlap := step.find(training_overlap, cohort, name):
        rows = rows[~rows.index.isin(overlap.table("exclusions")["sample"])]
    subsets = set(step.read(splits, cohort).table("splits")["subset"])
    helped = cohort in made_with(step, name)

    sets = []
    for subset in (subset for subset in SUBSETS if subset in subsets):
        members = rows[rows["subset"] == subset]
        members = members.dropna(subset=spec.label) if spec.label else members
        here = members[members.index.isin(scores.index)]
        own = scores.reindex(here.index)
        sets.append(
            ScoredSet(
                subset,
                own["score"].to_numpy(float),
                None if locked.cutoff is None else (own["risk_group"] == "high").to_numpy(),
                outcome_of(spec, here),
                clinical_columns(step, here),
                coverage=own["coverage"].mean() if len(here) else stored.record["coverage"],
                apparent=subset == "train" or helped,
                risk_withheld=stored.record["risk_withheld"],
                cohort=cohort,
                batch=batches(here),
                patient=here["patient"].to_numpy(object),
                unscored_reason=NO_SIGNATURE if locked.model is None else _why_unscored(members, here, reasons),
            )
        )
    return sets


def made_with(step: Step, name: str) -> set[str]:
    """The cohorts that helped to make a signature outside this study, and of which no part counts as held out."""
    spec, locked = step.study.signatures[name], locked_signature(step, name)
    trained = (
        each.cohort for each in step.each(training_overlap) if each.signature == name and each.record["trained_it"]
    )
    return {*spec.selected_on, *locked.selected_on, *trained}


def _why_unscored(members: pd.DataFrame, scored: pd.DataFrame, reasons: pd.Series) -> str | None:
    if members.empty:
        return "nobody here has a known outcome and is new to the signature"
    given = reasons.reindex(members.index.difference(scored.index)).dropna()
    return f"{len(given):,} of {len(members):,} have no score: {given.mode().iloc[0]}" if len(given) else None


def headline(tables: Tables, metric: str, label: str) -> dict[str, float]:
    """One of `validation_metrics` in each subset, for the UI."""
    return {
        f"{label}, {row.subset}{' (apparent)' if row.apparent else ''}": round(row.value, 3)
        for row in tables.get("validation_metrics", pd.DataFrame()).itertuples()
        if row.metric == metric and pd.notna(row.value)
    }
