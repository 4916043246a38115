"""The primary signature and its validation, and the others in brief."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from splicesig.formatting import MISSING, interval, number, p_text
from splicesig.phrases import counted, listed
from splicesig.report.analyses import signature_blocks
from splicesig.report.blocks import Block, Cell, Row, Section, Table, Text, section
from splicesig.report.content import Content
from splicesig.report.patient_sets import FEW, firm_areas, held_out_patient_sets
from splicesig.report.populations import size, strata_in
from splicesig.report.rows import heaviest
from splicesig.report.sections.cox_tables import cox_table
from splicesig.report.sections.group_table import group_table
from splicesig.report.sections.metrics import cell_of, metric_name
from splicesig.report.wording import FeatureNames, years
from splicesig.validation.subsets import held_out, place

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
    made = f"The signature {name} has {_features(content, name)}"
    made += ", and was imported." if funnel.empty else f", of {funnel['kept'].max():,} candidates."
    drawn = content.summary_figure("features")
    text = " ".join([made, *_leading(content)])
    blocks: list[Block] = [Text(text, see=[content.path("summary-features"), f"{anchor}-funnel"])]
    whole = f"The supplement gives it in full, and the file {name}.json scores new patients."
    blocks += [Text(whole, see=[f"features of {name}", f"effects of {name}"]), drawn]
    return section("signature", "The signature", blocks)


def _leading(content: Content) -> Iterator[str]:
    terms = content.rows("signature_features", signature=content.primary)
    names, weights = FeatureNames(content.rows("features")), terms["coefficient"].dropna()
    if len(terms) <= MOST_NAMED:
        yield f"{'They are' if len(terms) > 1 else 'It is'} {listed(names(terms['feature'], 48))}."
    elif weights.abs().nunique() > 1:
        yield f"The most weight is on {listed(names(heaviest(terms, MOST_NAMED)['feature'], 48))}."
    if len(weights) > 1:
        yield f"The score rises with {(weights > 0).sum():,} of its features, and falls with {(weights < 0).sum():,}."


def _features(content: Content, name: str) -> str:
    locked = content.signatures[name]
    return counted(len(locked.features), "splicing event" if locked.assay == "psi" else "expression feature")


def validation(content: Content) -> Section:
    name = content.primary
    if name not in content.signatures or not content.signatures[name].features:
        return section("validation", "Validation", [])
    others = content.rows("verdicts", signature=name)["other_findings"].dropna()
    ranking = [Text(" ".join([*others, *_nulls(content)])), *_shown(content, "discrimination", _above_chance(content))]
    parts: list[Block] = [
        section("groups-outcome", "Risk groups", _groups(content)),
        section("discrimination", "Discrimination", [*ranking, *_shown(content, "roc", _areas(content))]),
        section("cutoff", "At the cut-off", _calls(content)),
        section("calibration", "Calibration", [*_withheld(content), *_shown(content, "calibration", _ratios(content))]),
        section("added-value", "Beside the clinical variables", _added_value(content)),
        *signature_blocks("results", content, name),
    ]
    return section("validation", "Validation", parts)


def _shown(content: Content, figure: str, sentence: str) -> list[Block]:
    """A figure, after the sentence that cites it."""
    return [Text(sentence, see=[content.path(f"summary-{figure}")]), content.summary_figure(figure)]


def _nulls(content: Content) -> Iterator[str]:
    """The verdict gives the permutations' p-value alone."""
    tests = held_out(content.rows("validation_metrics", signature=content.primary)).set_index("metric")["value"]
    draws = content.rows("null_distributions", signature=content.primary)["kind"].value_counts()
    if (count := draws.get("permutation")) and tests.get("permutation_p", 1) < 1.001 / (count + 1):
        yield f"None of the {count:,} permutations did as well, so their p-value is the least that they allow."
    if pd.notna(p_value := tests.get("random_signature_p")):
        yield f"Against random signatures of its size, {p_text(p_value)}."


def _groups(content: Content) -> list[Block]:
    groups = held_out(content.rows("risk_groups", signature=content.primary, risk_group="high"))
    lows = groups.loc[groups["endpoint"].isna(), "low"]
    worse = (
        "had a clearly higher incidence" if groups["cause_specific_hazard_ratio"].notna().any() else "did clearly worse"
    )
    strata = strata_in(held_out(content.rows("populations", signature=content.primary)))
    text = f"The high-risk group {worse} {_in_how_many(lows)}." * bool(len(lows))
    text += f" Groups are compared {strata}." * bool(text and strata)
    text += "".join(
        f" In {place(row.cohort, row.subset)}, its subdistribution hazard ratio was "
        f"{interval(row.hazard_ratio, row.low, row.high)}, and its cause-specific one "
        f"{interval(row.cause_specific_hazard_ratio, row.cause_specific_low, row.cause_specific_high)}."
        for row in groups.dropna(subset="cause_specific_hazard_ratio").head(FEW).itertuples()
    )
    return [Text(text, see=["groups"]), group_table(content)]


def _in_how_many(lows: pd.Series) -> str:
    """From the lower limits of hazard ratios."""
    return f"in {(lows > 1).sum()} of {counted(len(lows), 'set')} of held-out patients, by the 95% interval"


def _span(values: pd.Series) -> str:
    ends = dict.fromkeys(number(value) for value in values.agg(["min", "max"]))
    return f"ranged from {' to '.join(ends)}" if len(ends) > 1 else f"was {next(iter(ends))}"


def _when(rows: pd.DataFrame) -> str:
    *earlier, last = sorted(rows["horizon_years"].unique())
    return listed([*(f"{horizon:g}" for horizon in earlier), years(last)])


def _above_chance(content: Content) -> str:
    members = content.rows("meta_analysis_cohorts", signature=content.primary).dropna(subset="low")
    members = members[members["metric"].isin(["c_index", "roc_auc"])]
    if not members["subset"].duplicated().any():
        return ""
    return (
        f"The 95% interval of {metric_name(members['metric'].iloc[0])} lay above chance in "
        f"{(members['low'] > 0.5).sum()} of the {len(members)} sets of held-out patients."
    )


def _areas(content: Content) -> str:
    areas = held_out(firm_areas(content.rows("roc_areas", signature=content.primary)))
    if areas.empty:
        return ""
    whom = size(*areas.drop_duplicates(["cohort", "subset"])[["patients", "events"]].sum())
    return f"At {_when(areas)}, the score's AUC {_span(areas['auc'])} in the held-out patients ({whom})."


def _ratios(content: Content) -> str:
    ratios = content.rows("validation_metrics", signature=content.primary, metric="observed_over_expected")
    if len(ratios := held_out(ratios).dropna(subset="low")):
        return f"At {_when(ratios)}, observed over expected risk for the locked score {_span(ratios['value'])}."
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
        yield Text(f"Calibration was not assessed in {where}: {why}.")


def _added_value(content: Content) -> list[Block]:
    rows = held_out(content.rows("added_value", signature=content.primary)).dropna(subset="difference")
    gains, timed = rows.loc[rows["metric"] == "c_index", "difference"], rows[rows["metric"] == "auc"]
    text = f"The score raised C in {(gains > 0).sum()} of the {counted(len(gains), 'set')} of held-out patients."
    if len(gains) == 1 and len(timed):
        text = f"At {_when(timed)}, the change in the AUC from adding the score {_span(timed['difference'])}."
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
        lows = tests.loc[tests["role"] == "score", "low"].dropna()
        return f"Beside the covariates, a higher score was clearly worse {_in_how_many(lows)}."
    clear = sets[0].rows.query("p_value < 0.05")["term"].replace("score", "the score")
    return f"In the multivariable model, {listed(clear) or 'no term'} had p < 0.05."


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
    return [Text("Held-out samples were called at the locked cut-off." * bool(rows), see=["calls"]), table]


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
        rows.append(Row([*cells, _features(content, name) if locked.features else MISSING, figure]))
    measures = listed(map(metric_name, verdicts["metric"].iloc[1:].unique()), "or") or metric_name("c_index")
    header = ["Signature", "Recipe", "Verdict", "Adds to covariates", "Measured in", "Features", f"{measures} (95% CI)"]
    note = f"The tests of {listed(content.holm_adjusted)} are Holm-adjusted, and the intervals are not."
    table = Table("The other signatures", header, rows, note * bool(content.holm_adjusted), 6, "others")
    tried = f"The study also tried {counted(len(rows), 'other signature')}." * bool(rows)
    return section("other-signatures", "Other signatures", [Text(tried, see=["others", "differences"]), table])
