"""The primary signature and its validation, and the others in brief."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from splicesig.formatting import MISSING, interval, number, p_text, with_ci
from splicesig.phrases import counted, listed, spelt
from splicesig.report.analyses import signature_blocks
from splicesig.report.blocks import Block, Cell, Row, Section, Table, Text, section
from splicesig.report.content import Content
from splicesig.report.patient_sets import FEW, firm_areas, held_out_patient_sets
from splicesig.report.populations import size
from splicesig.report.rows import heaviest
from splicesig.report.sections.cox_tables import cox_table
from splicesig.report.sections.findings import conclusion, features_of, kind_of, said
from splicesig.report.sections.group_table import group_table
from splicesig.report.sections.limitations import random_signature_p
from splicesig.report.sections.metrics import cell_of, metric_name
from splicesig.report.sections.opening import added_value_answer, outcome_curves
from splicesig.report.wording import FeatureNames, horizons_listed, years
from splicesig.validation.subsets import ALPHA, CROSS_VALIDATED, LEFT_OUT, held_out, names_in, place

MOST_NAMED = 5
_QUALIFIED = {
    "only_as_ranking": " as a ranking",
    "only_between_levels": " overall only",
    "only_on_average": " overall only",
}


def the_signature(content: Content) -> Section:
    name = content.primary
    if name not in content.signatures or not content.signatures[name].features:
        return section("signature", "The signature", [])
    anchor, funnel = content.anchor(name), content.rows("feature_funnel", signature=name)
    kind, features = kind_of(content, name), features_of(content, name)
    if funnel.empty:
        made = f"The imported {kind} comprised {features}."
    else:
        made = f"The {kind} comprised {features}, selected from {funnel['kept'].max():,} candidates."
    text = Text(" ".join([made, *_leading(content)]), see=[content.path("summary-features"), f"{anchor}-funnel"])
    whole = Text(
        f"The full model is given in the supplement and in the file {name}.json, which can score new patients.",
        see=[f"{anchor}-formula", f"features of {name}", f"effects of {name}"],
    )
    return section("signature", f"The {kind}", [text, whole, content.summary_figure("features")])


def _leading(content: Content) -> Iterator[str]:
    terms = content.rows("signature_features", signature=content.primary)
    names, weights = FeatureNames(content.rows("features")), terms["coefficient"].dropna()
    if len(terms) <= MOST_NAMED:
        yield f"{'These were' if len(terms) > 1 else 'This was'} {listed(names(terms['feature'], 48))}."
    elif weights.abs().nunique() > 1:
        yield f"The largest weights were those of {listed(names(heaviest(terms, MOST_NAMED)['feature'], 48))}."
    if len(weights) > 1:
        yield (
            f"Higher values raised the score for {(weights > 0).sum():,} of the features and lowered it for "
            f"{(weights < 0).sum():,}."
        )


def validation(content: Content, as_paper: bool = False) -> Section:
    """The report's first screen gives the main findings. A paper has none, so `as_paper` leads with them here."""
    name = content.primary
    if name not in content.signatures or not content.signatures[name].features:
        return section("validation", "Validation", [])
    internal = Text(" ".join([*said(content, "other"), *_nulls(content)]))
    ranking = [*_shown(content, "discrimination", _above_chance(content)), *_shown(content, "roc", _areas(content))]
    added = _added_value(content)
    parts: list[Block] = [
        *(_main_finding(content) if as_paper else ()),
        section("groups-outcome", "Risk groups", _groups(content)),
        section("discrimination", "Discrimination", [internal, *ranking]),
        section("cutoff", "Performance at the cut-off", _calls(content)),
        section("calibration", "Calibration", [*_withheld(content), *_shown(content, "calibration", _ratios(content))]),
        section("added-value", "Added value", [*(_added_finding(content) if as_paper else ()), *added]),
        *signature_blocks("results", content, name),
    ]
    return section("validation", "Validation", parts)


def _main_finding(content: Content) -> Iterator[Block]:
    if content.rows("verdicts", signature=content.primary).empty:
        return
    curves = outcome_curves(content)
    yield Text(" ".join([conclusion(content), *said(content, "main")]), see=[drawn.path for drawn in curves.figures])
    yield curves


def _added_finding(content: Content) -> Iterator[Text]:
    """Where the study has no covariates, the limitations say so."""
    if content.classifies(content.primary) or said(content, "added", "no_covariates"):
        return
    for verdict in content.rows("verdicts", signature=content.primary).itertuples():
        yield added_value_answer(content, verdict).detail


def _shown(content: Content, figure: str, sentence: str) -> list[Block]:
    """A figure, after the sentence that cites it."""
    return [Text(sentence, see=[content.path(f"summary-{figure}")]), content.summary_figure(figure)]


def _nulls(content: Content) -> Iterator[str]:
    """The verdict gives the permutations' p-value alone."""
    tests = held_out(content.rows("validation_metrics", signature=content.primary)).set_index("metric")["value"]
    draws = content.rows("null_distributions", signature=content.primary)["kind"].value_counts()
    if (count := draws.get("permutation")) and tests.get("permutation_p", 1) < 1.001 / (count + 1):
        yield f"None of the {count:,} permutations did as well, so no smaller p-value was possible."
    if pd.notna(p_value := random_signature_p(content)):
        outcome = "did" if p_value < ALPHA else "did not do significantly"
        kind = kind_of(content, content.primary)
        yield f"The {kind} {outcome} better than random signatures of the same size ({p_text(p_value)})."


def _groups(content: Content) -> list[Block]:
    groups = held_out(content.rows("risk_groups", signature=content.primary, risk_group="high"))
    groups = groups[groups["endpoint"].isna()]
    if groups.empty:
        return []
    competing = groups.dropna(subset="cause_specific_hazard_ratio")
    worse = "a significantly higher incidence" if len(competing) else "a significantly worse outcome"
    had = "had" if (groups["low"] > 1).any() else "did not have"
    sentences = [f"The high-risk group {had} {worse} than the low-risk group{_in_how_many(groups['low'] > 1)}."]
    if left_out := int((groups["subset"] == LEFT_OUT).sum()):
        sentences.append(
            f"These sets include {spelt(left_out, 'discovery cohort')}, each scored by a model developed without it."
        )
    sentences += _hazard_ratios(
        "subdistribution hazard ratio" if len(competing) == len(groups) else "hazard ratio", groups
    )
    sentences += [
        f"In {place(row.cohort, row.subset)}, the cause-specific hazard ratio was "
        f"{with_ci(row.cause_specific_hazard_ratio, row.cause_specific_low, row.cause_specific_high)}."
        for row in competing.head(FEW).itertuples()
    ]
    stratified = held_out(content.rows("populations", signature=content.primary))["stratified_by"]
    if names := names_in(stratified):
        sentences.append(f"These comparisons were stratified by {listed(names)}.")
    return [Text(" ".join(sentences), see=["groups"]), group_table(content)]


def _in_how_many(holds: pd.Series) -> str:
    """Return the end of a clause, such as " in both validation sets". It is empty where there is only one set."""
    count, sets = int(holds.sum()), len(holds)
    if sets == 1:
        return ""
    if count == 0:
        return " in either validation set" if sets == 2 else f" in any of the {sets} validation sets"
    if count == sets:
        return " in both validation sets" if sets == 2 else f" in all {sets} validation sets"
    return f" in {count} of the {sets} validation sets"


def _hazard_ratios(name: str, rows: pd.DataFrame) -> Iterator[str]:
    """Yield a sentence with each set's ratio or, where sets are many, their range."""
    rows = rows.dropna(subset="low")
    if len(rows) > FEW:
        yield f"The {name} {_span(rows['hazard_ratio'])}."
    elif len(rows):
        each = (f"{with_ci(row.hazard_ratio, row.low, row.high)} in {_set(row)}" for row in rows.itertuples())
        yield f"The {name} was {listed(each)}."


def _set(row: Any) -> str:
    return f"cross-validation of {row.cohort}" if row.subset == CROSS_VALIDATED else place(row.cohort, row.subset)


def _span(values: pd.Series) -> str:
    ends = dict.fromkeys(number(value) for value in values.agg(["min", "max"]))
    return f"ranged from {' to '.join(ends)}" if len(ends) > 1 else f"was {next(iter(ends))}"


def _when(rows: pd.DataFrame) -> str:
    return horizons_listed(rows["horizon_years"])


def _above_chance(content: Content) -> str:
    members = content.rows("meta_analysis_cohorts", signature=content.primary).dropna(subset="low")
    members = members[members["metric"].isin(["c_index", "roc_auc"])]
    if not members["subset"].duplicated().any():
        return ""
    measure = "AUC" if content.classifies(content.primary) else "C-index"
    is_above = members["low"] > 0.5
    was = "was" if is_above.any() else "was not"
    return f"The {measure} {_span(members['value'])}, and {was} significantly above chance{_in_how_many(is_above)}."


def _areas(content: Content) -> str:
    estimated = content.rows("roc_areas", signature=content.primary, model="score").dropna(subset="auc")
    areas = held_out(firm_areas(estimated))
    if areas.empty:
        return ""
    whom = size(*areas.drop_duplicates(["cohort", "subset"])[["patients", "events"]].sum())
    if (areas["subset"] == LEFT_OUT).any():
        where = "In validation, counting each discovery cohort when it was left out"
    else:
        where = "In cross-validation" if (areas["subset"] == CROSS_VALIDATED).all() else "In validation"
    text = f"{where} ({whom}), the time-dependent AUC at {_when(areas)} {_span(areas['auc'])}."
    if len(frail := held_out(estimated).drop(areas.index, errors="ignore")):
        return f"Estimates of the AUC at {_when(frail)} that rested on too few cases or controls are left out. {text}"
    return text


def _ratios(content: Content) -> str:
    ratios = content.rows("validation_metrics", signature=content.primary, metric="observed_over_expected")
    if len(ratios := held_out(ratios).dropna(subset="low")):
        text = f"The ratio of observed to expected risk at {_when(ratios)} {_span(ratios['value'])}."
        worst = next(ratios.iloc[[np.abs(np.log(ratios["value"].clip(1e-9))).argmax()]].itertuples())
        if len(ratios) > 1:
            ratio = with_ci(worst.value, worst.low, worst.high)
            text += f" Calibration was worst at {years(worst.horizon_years)} in {_set(worst)}, with a ratio of {ratio}."
        return text
    groups = held_out(content.rows("calibration", signature=content.primary, model="score")).dropna(subset="observed")
    if groups.empty:
        return ""
    gap = 100 * np.average((groups["observed"] - groups["predicted"]).abs(), weights=groups["patients"])
    return f"At {_when(groups)}, observed and predicted risk differed by {gap:.1f} percentage points on average."


def _withheld(content: Content) -> Iterator[Text]:
    if content.classifies(content.primary):
        return
    for why, cohorts in content.withheld_risks(content.primary).items():
        where = "any cohort" if len(cohorts) == len(content.study.cohorts) else listed(cohorts)
        yield Text(f"Calibration was not assessed in {where}, because {why}.")


def _added_value(content: Content) -> list[Block]:
    rows = held_out(content.rows("added_value", signature=content.primary)).dropna(subset="difference")
    gains, timed = rows.loc[rows["metric"] == "c_index", "difference"], rows[rows["metric"] == "auc"]
    raised = "raised" if (gains > 0).any() else "did not raise"
    text = f"Adding the score {raised} the C-index{_in_how_many(gains > 0)}."
    if len(gains) == 1 and len(timed):
        text = f"The change in the AUC at {_when(timed)} from adding the score {_span(timed['difference'])}."
    blocks = _shown(content, "added-value", text * bool(rows.loc[rows["metric"] != "brier", "difference"].any()))
    if table := cox_table(content):
        tested = _significant(content)
        blocks += [Text(tested, see=["cox", content.path("summary-cox-models"), "cox-in-full"]), table]
    return [*blocks, content.summary_figure("cox-models")]


def _significant(content: Content) -> str:
    tests = held_out(content.rows("adjusted_tests", signature=content.primary, model="covariates"))
    sets = held_out_patient_sets(tests.dropna(subset="p_value"))
    if not sets:
        return "Too few held-out patients had every covariate, so the models are partial."
    if len(sets) != 1:
        scores = tests[tests["role"] == "score"].dropna(subset="low")
        was = "was" if (scores["low"] > 1).any() else "was not"
        found = f"After adjustment, a higher score {was} significantly associated with a worse outcome"
        return " ".join([f"{found}{_in_how_many(scores['low'] > 1)}.", *_hazard_ratios("hazard ratio per SD", scores)])
    clear = sets[0].rows.query("p_value < 0.05")["term"].replace("score", "the score")
    return (
        f"In the multivariable model, {listed(clear) or 'no term'} {'were' if len(clear) > 1 else 'was'} significant."
    )


def _calls(content: Content) -> list[Block]:
    """For a classifier."""
    metrics = content.rows("validation_metrics", signature=content.primary)
    shown = ["recall", "specificity", "precision", "accuracy"]
    rows = [
        Row([each.label(), *(cell_of(each.rows, metric) for metric in shown)])
        for each in held_out_patient_sets(metrics[metrics["metric"].isin(shown)])
    ]
    table = Table(
        "Calls at the locked cut-off", ["", *map(metric_name, shown)], rows, "With 95% intervals.", key="calls"
    )
    return [Text(rates_at_cutoff(content), see=["calls"]), table]


def rates_at_cutoff(content: Content) -> str:
    """Return a sentence on a classifier's sensitivity and specificity in held-out samples, or nothing."""
    metrics = held_out(content.rows("validation_metrics", signature=content.primary))
    recall, specificity = (
        metrics.loc[metrics["metric"] == name, "value"].dropna() for name in ("recall", "specificity")
    )
    rates = [
        f"{name} {_span(own)}" for name, own in (("sensitivity", recall), ("specificity", specificity)) if len(own)
    ]
    return f"At the locked cut-off, {listed(rates)}." if rates else ""


def other_signatures(content: Content) -> Section:
    verdicts, rows = content.rows("verdicts").set_index("signature"), []
    for name in content.study.signatures[1:]:
        if name not in content.signatures or name not in verdicts.index:
            rows.append(Row([name, MISSING, "failed", *[MISSING] * 4], "warning"))
            continue
        verdict, locked = verdicts.loc[name], content.signatures[name]
        warnings = len(content.rows("findings", signature=name, part="warning"))
        codes = list(content.rows("findings", signature=name)["code"])
        qualified = _QUALIFIED.get(codes[0], "")
        adds = "not tested" if "no_covariates" in codes or locked.label or not locked.features else "not established"
        if pd.notna(verdict["adds_to_clinical"]):
            adds = "yes" if verdict["adds_to_clinical"] else "not shown"
        figure = interval(verdict["value"], verdict["low"], verdict["high"])
        cells: list[Cell | str] = [
            Cell(name, link=content.anchor(name)),
            "imported" if content.is_imported(name) else locked.recipe,
            Cell(verdict["verdict"] + qualified, counted(warnings, "warning") if warnings else None),
            adds,
            verdict["basis"] or MISSING,
        ]
        rows.append(Row([*cells, features_of(content, name) if locked.features else MISSING, figure]))
    measures = listed(map(metric_name, verdicts["metric"].iloc[1:].unique()), "or") or metric_name("c_index")
    header = ["Signature", "Recipe", "Verdict", "Adds to covariates", "Measured in", "Features", f"{measures} (95% CI)"]
    note = f"The tests of {listed(content.holm_adjusted)} are Holm-adjusted, and the intervals are not."
    table = Table("The other signatures", header, rows, note * bool(content.holm_adjusted), 6, "others")
    validated = int((verdicts["verdict"].drop(content.primary, errors="ignore") == "validated").sum())
    if len(rows) == 1:
        tried = f"We also examined one other signature, which was {'' if validated else 'not '}confirmed externally."
    else:
        outcome = f"{validated or 'none'} {'were' if validated > 1 else 'was'} confirmed externally"
        tried = f"We also examined {spelt(len(rows), 'other signature')}, of which {outcome}." if rows else ""
    return section("other-signatures", "Other signatures", [Text(tried, see=["others", "differences"]), table])
