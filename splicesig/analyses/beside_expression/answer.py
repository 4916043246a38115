"""Pooling the tests beside expression over held-out patients, and saying whether it is splicing or just expression."""

from collections.abc import Sequence
from operator import attrgetter

import numpy as np
import pandas as pd

from splicesig.analyses.beside_expression.residuals import ERROR
from splicesig.formatting import with_ci
from splicesig.matrix import Tables
from splicesig.phrases import counted, listed
from splicesig.stats.random_effects import random_effects
from splicesig.stats.statistic import Z
from splicesig.validation.estimate import Estimate, ResultRow

STAND_IN = "(default recipe)"
"""The expression signature that is fitted for these tests. No signature of a study can have this name."""
MIN_WEIGHT = 0.8
"""Expression is not called the cause unless the genes of this share of the signature's weight were found."""
NEARLY_ALL = 0.9
"""A score of whose variance expression explains this share is little else."""

_NUMBERS = ["hazard_ratio", "std_error", "low", "high", "p_value", "explained"]
_BEYOND_ERROR = ["beyond_error_hazard_ratio", "beyond_error_std_error"]
_SCORE = [*_NUMBERS, *_BEYOND_ERROR, "genes", "weight_with_gene", "expression_signatures", "adjusted_for", "note"]
_EVENT = [*_NUMBERS, "alone_hazard_ratio", "alone_std_error", "gene_hazard_ratio", "gene_std_error", "note"]


def cannot_tell(why: str) -> Tables:
    return {"expression_answers": pd.DataFrame([{"answer": "not tested", "summary": f"Not tested: {why}."}])}


def conclude(score_rows: Sequence[ResultRow], event_rows: Sequence[ResultRow]) -> Tables:
    """Return the rows of `beside_expression` for all sets of patients as tables, with pooled rows and the answer."""
    from scipy.stats import false_discovery_control  # Slow to import, and the report needs only the wording here.

    score, events = _framed(score_rows, _SCORE), _framed(event_rows, _EVENT)
    decisive = score[(score["model"] == "all") & ~score["apparent"]]
    # A score that follows from expression has no hazard ratio beside it, which is itself an answer.
    usable = decisive[decisive["std_error"].notna() | (decisive["explained"] > 1 - 1e-6)]
    if usable.empty:
        tables = cannot_tell(_why_not(score))
    else:
        subset = "external" if (usable["subset"] == "external").any() else "test"
        cohorts = sorted(usable.loc[usable["subset"] == subset, "cohort"])
        rows = score[(score["subset"] == subset) & score["cohort"].isin(cohorts)]
        if len(cohorts) > 1:
            rows = _pooled_score(rows)
            score = _framed([*score_rows, *rows.to_dict("records")], _SCORE)
            own = events[(events["subset"] == subset) & events["cohort"].isin(cohorts)]
            events = _framed([*event_rows, *(_pooled_event(each) for _, each in own.groupby("feature"))], _EVENT)
        alone, beside = (rows[rows["model"] == model].iloc[0] for model in ("alone", "all"))
        answer = _answer(alone, beside)
        row = {"answer": answer, "subset": subset, "cohorts": ", ".join(cohorts)}
        summary = _sentence(answer, alone, beside, usable[usable["subset"] == subset].sort_values("cohort"))
        if len(untested := decisive.drop(usable.index)):
            summary += f" Not tested elsewhere: {_notes_by_cohort(untested)}."
        tables = {"expression_answers": pd.DataFrame([row | {"summary": summary}])}
    tested = events.dropna(subset="p_value").groupby(["subset", "cohort"], dropna=False)["p_value"]
    events["fdr"] = tested.transform(false_discovery_control)
    return tables | {"score_beside_expression": score, "events_beside_expression": events}


def _framed(rows: Sequence[ResultRow], columns: Sequence[str]) -> pd.DataFrame:
    table = pd.DataFrame(rows)
    return table.reindex(columns=list(dict.fromkeys([*table, "cohort", "subset", *columns])))


def _pooled_ratio(rows: pd.DataFrame, prefix: str = "") -> Estimate:
    rows = rows[rows[f"{prefix}std_error"] > 0]
    if rows.empty:
        return Estimate(note="no cohort has an estimate")
    effects, errors = np.log(rows[f"{prefix}hazard_ratio"].to_numpy()), rows[f"{prefix}std_error"].to_numpy()
    pooled = random_effects(effects, errors)
    return Estimate.ratio(pooled.value, pooled.std_error)


def _pooled(rows: pd.DataFrame) -> ResultRow:
    """Return the pooled row, which names no cohort.

    It counts the patients of the cohorts that have an estimate, if any has.
    """
    rows = rows[rows["std_error"] > 0] if (rows["std_error"] > 0).any() else rows
    shares = rows.dropna(subset="explained")
    return {
        "subset": rows["subset"].iloc[0],
        "apparent": False,
        "patients": rows["patients"].sum(),
        "events": rows["events"].sum(),
        "explained": np.average(shares["explained"], weights=shares["patients"]) if len(shares) else np.nan,
    } | _pooled_ratio(rows).row("hazard_ratio", "std_error", "p_value")


def _pooled_event(rows: pd.DataFrame) -> ResultRow:
    row = {"feature": rows["feature"].iloc[0], "gene": next(iter(rows["gene"].dropna()), None)} | _pooled(rows)
    for prefix in ("alone_", "gene_"):
        estimate = _pooled_ratio(rows, prefix)
        row |= {f"{prefix}hazard_ratio": estimate.value, f"{prefix}std_error": estimate.std_error}
    return row | {"direction": rows["direction"].iloc[0]}


def _pooled_score(rows: pd.DataFrame) -> pd.DataFrame:
    """Return a pooled row for each model of the score, which names only what every cohort was adjusted for."""

    def in_all(lists: pd.Series) -> str | None:
        first, *others = (text.split(", ") for text in lists.astype(object).where(lists.notna(), ""))
        return ", ".join(name for name in first if all(name in other for other in others)) or None

    rival = rows["expression_signatures"].where(rows["model"] == "signature")
    return pd.DataFrame(
        _pooled(own)
        | {"model": own["model"].iloc[0]}
        | dict(zip(_BEYOND_ERROR, attrgetter("value", "std_error")(_pooled_ratio(own, "beyond_error_")), strict=True))
        | {column: own[column].min() for column in ("genes", "weight_with_gene")}
        | {column: in_all(own[column]) for column in ("expression_signatures", "adjusted_for")}
        for _, own in rows.groupby(["model", rival], sort=False, dropna=False)
    )


def _survives_error(beside: pd.Series) -> bool:
    return bool(np.log(beside["beyond_error_hazard_ratio"]) > Z * beside["beyond_error_std_error"])


def _answer(alone: pd.Series, beside: pd.Series) -> str:
    if not alone["low"] > 1:
        return "no effect"
    if beside["low"] > 1 and _survives_error(beside):
        return "splicing"
    # That the test failed is no evidence for expression: the ratio must have fallen, or little else be left.
    is_accounted_for = beside["high"] < alone["hazard_ratio"] or beside["explained"] >= NEARLY_ALL
    return "expression" if is_accounted_for and beside["weight_with_gene"] >= MIN_WEIGHT else "undecided"


def rivals_in_words(names: str) -> str:
    """Return a value of the column `expression_signatures` as a sentence gives it."""
    named = [name for name in names.split(", ") if name != STAND_IN]
    phrases = []
    if named:
        noun = "signatures" if len(named) > 1 else "signature"
        phrases.append(f"the expression {noun} {listed(named)}")
    if STAND_IN in names:
        phrases.append("an expression signature from the default recipe")
    return listed(phrases)


def _ratio(row: pd.Series) -> str:
    return with_ci(row["hazard_ratio"], row["low"], row["high"])


def _sentence(answer: str, alone: pd.Series, beside: pd.Series, each: pd.DataFrame) -> str:
    """Return the answer in words. `each` has the row beside all expression of each cohort that the answer rests on."""
    cohorts = each["cohort"].tolist()
    plural = "s" if len(cohorts) > 1 else ""
    kind = f"external cohort{plural}" if beside["subset"] == "external" else f"test split{plural} of"
    where = f"the {kind} {listed(cohorts)}"
    where += f" ({counted(beside['patients'], 'patient')} with both assays, {counted(beside['events'], 'event')})"
    adjusted = f", adjusted for {listed(names.split(', '))}," if isinstance(names := alone["adjusted_for"], str) else ""
    found = f"in {where}, the hazard ratio per SD{adjusted} is {_ratio(alone)}"
    if answer == "no effect":
        return f"No effect is shown that either could be credited with: {found} before expression is allowed for."

    genes = "its gene" if beside["genes"] == 1 else f"its {beside['genes']:,.0f} genes"
    if beside["weight_with_gene"] < 1 - 1e-9:
        at_least = "at least " if each["genes"].nunique() > 1 else ""
        genes = f"{at_least}{beside['genes']:,.0f} of its genes"
    rivals = beside["expression_signatures"]
    others = f"the expression of {genes}"
    if isinstance(rivals, str):
        several = f"{rivals.count(', ') + 1} expression signatures"
        others += f" and {several if ', ' in rivals else rivals_in_words(rivals)}"
    if pd.isna(beside["hazard_ratio"]):
        found += f", but the score follows from {others}"
    else:
        found += f", and {_ratio(beside)} beside {others}"
    opening = {
        "splicing": "Splicing, not just expression",
        "expression": "Expression accounts for some or all of it, and no effect of splicing is shown",
        "undecided": "Splicing and expression cannot be told apart",
    }[answer]
    sentences = [f"{opening}: {found}.", f"Expression explains {beside['explained']:.0%} of the score's variance."]
    if answer != "splicing" and beside["low"] > 1:
        sentences.append(f"An error of {ERROR:.0%} in measuring expression could leave as much as is left.")
    lacking = each[each["weight_with_gene"] < 0.995]
    for share, own in lacking.groupby((1 - lacking["weight_with_gene"]).map("{:.0%}".format), sort=False):
        events = "Events" if len(own) == len(each) else f"In {listed(own['cohort'].tolist())}, events"
        sentences.append(
            f"{events} with {share} of the weight earn no credit, as no expression was found under their genes' names."
        )
    if not isinstance(rivals, str):
        sentences.append(
            "No expression signature could be set beside it."
            if each["expression_signatures"].isna().all()
            else "Some of these cohorts also allow for an expression signature, but none is common to all."
        )
    return " ".join(sentences)


def _notes_by_cohort(rows: pd.DataFrame) -> str:
    groups = rows.groupby("note", sort=False)["cohort"]
    return "; ".join(f"in {listed(list(cohorts.unique()))}, {note}" for note, cohorts in groups)


def _why_not(score: pd.DataFrame) -> str:
    rows = score[score["model"] == "all"]
    if len(held_out := rows[~rows["apparent"]]):
        return _notes_by_cohort(held_out)
    why = (
        "no held-out patient has both a score and expression. Those who have both helped to make the signature, so "
        "PSI could win there unfairly, and cross-validation cannot stand in, as each fold has other events. "
        "It takes a test split or a validation cohort with both assays"
    )
    if len(shares := rows.dropna(subset="explained")):
        share = np.average(shares["explained"], weights=shares["patients"])
        why += f". What needs no outcome can be said: gene expression explains {share:.0%} of the score's variance"
    return why
