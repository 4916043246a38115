"""All signatures side by side: failures, verdicts and held-out results."""

from collections.abc import Iterator

import pandas as pd

from splicesig.formatting import MISSING, number, p_number
from splicesig.phrases import counted, listed
from splicesig.report.blocks import Cell, Row, Section, Table, Text, Verdict, section
from splicesig.report.content import Content
from splicesig.report.populations import how_compared, size, with_strata
from splicesig.report.sections.metrics import cell_of, difference_of, metric_name, why_unscored
from splicesig.report.wording import held_out_sets
from splicesig.validation.subsets import LEFT_OUT
from splicesig.validation.subsets import held_out as honest
from splicesig.verdict.meanings import MEANINGS

_SURVIVAL = {
    "Patients": "patients",
    "Events": "events",
    "HR per SD": "hazard_ratio_per_sd",
    "Harrell's C": "c_index",
    "HR, high to low": "hazard_ratio",
    "p between groups": "logrank_p",
}
_CLASSIFICATION = {
    "Samples": "samples",
    "Positive": "positives",
    "ROC AUC": "roc_auc",
    "Recall": "recall",
    "Specificity": "specificity",
}


def failures(content: Content) -> Section:
    """Where the run failed. Its messages are left out, since they quote the cells that caused them."""
    rows = [
        Row([row.asset, row.cohort or MISSING, row.signature or MISSING])
        for row in content.rows("failures").itertuples()
    ]
    warning = "Whatever depends on these steps is absent from this report. No earlier result stands in for it."
    note = "The causes may quote a patient's record, so they are only in the warehouse's table failures."
    table = Table("", ["Step", "Cohort", "Signature"], rows, note, text_columns=3)
    return section("failures", "Part of this run failed", [Text(warning), table] if rows else [])


def verdicts(content: Content) -> Section:
    given = set(content.rows("verdicts")["verdict"])
    rules = " ".join(f"{name.capitalize()}: {meaning}." for name, meaning in MEANINGS.items() if name in given)
    if given - {"no signature"}:
        rules += " Results from patients who are known to have helped to make a signature never count."
    if adjusted := content.holm_adjusted:
        rules += f" The tests of {listed(adjusted)} are Holm-adjusted."
    cards = [_verdict(content, name) for name in content.study.signatures]
    return section("verdicts", "Verdicts", [*cards, Text(rules, "aside")])


def _verdict(content: Content, name: str) -> Verdict:
    found, locked = content.rows("verdicts", signature=name), content.signatures.get(name)
    if locked is None or found.empty:
        return Verdict(name, "failures", "failed", "", "There is no current verdict. A step above failed.")
    verdict, findings = found["verdict"].iloc[0], content.rows("findings", signature=name)
    features = counted(len(locked.features), "splicing event" if locked.assay == "psi" else "expression feature")
    about = [features] * bool(locked.features) + [
        "imported" if content.is_imported(name) else f"recipe {locked.recipe}"
    ]
    if name == content.study.signatures[0] and len(content.study.signatures) > 1:
        about.append("primary")
    is_warning = findings["part"] == "warning"
    warnings = list(findings.loc[is_warning, "text"])
    summary = " ".join(findings.loc[~is_warning & (findings["code"] != "verdict"), "text"])
    return Verdict(name, content.anchor(name), verdict, " · ".join(about), summary, warnings)


def held_out(content: Content) -> Section:
    tables = []
    for classifies, columns in ((False, _SURVIVAL), (True, _CLASSIFICATION)):
        names = [
            n for n, locked in content.signatures.items() if locked.features and content.classifies(n) == classifies
        ]
        rows = [row for name in names for row in _results(content, name, columns)]
        note = "With 95% intervals. Chance is 0.5 for the ROC AUC."
        if not classifies:
            note = (
                "With 95% intervals. Chance is 0.5 for C. HR is the hazard ratio: per SD of the score in those "
                "patients, or between the risk groups of the locked cut-off."
            )
        note = f"{note} {how_compared(honest(content.about(names).rows('populations')))}".strip()
        outcomes = {content.outcome(name, cohort) for name in names for cohort in content.study.cohorts}
        title = f"Each {'classifier' if classifies else 'signature'} in each set of held-out patients"
        if len(outcomes) == 1:
            rows = [Row([row.cells[0], *row.cells[2:]], row.style) for row in rows]
            tables.append(Table(title, ["Measured in", *columns], rows, f"Outcome: {outcomes.pop()}. {note}"))
        else:
            tables.append(Table(title, ["Measured in", "Outcome", *columns], rows, note, text_columns=2))
    return section("held-out", "Held-out results", tables)


def _results(content: Content, name: str, columns: dict[str, str]) -> Iterator[Row]:
    metrics = content.rows("validation_metrics", signature=name)
    yield Row([Cell(name, link=content.anchor(name))], "heading")
    yield from _pooled(content, name, columns, "external", "external cohorts")
    yield from _pooled(content, name, columns, LEFT_OUT, "discovery cohorts, each left out")
    sets = list(held_out_sets(metrics))
    for title, rows in sets:
        if reason := why_unscored(rows):
            yield Row([Cell(title, reason)])
            continue
        cells = [cell_of(rows, metric, f"cv_{metric}") for metric in columns.values()]
        cohorts = [rows["cohort"].iloc[0]]
        if rows["metric"].iloc[0].startswith("cv_"):
            cohorts = content.signatures[name].trained_on
            title = with_strata(title, content.rows("populations", signature=name, subset="train"))
            folds = content.rows("cv_folds", signature=name, repeat=1)
            cells[:2] = [Cell(number(folds[count].sum(min_count=1), 0)) for count in ("patients", "events")]
        notes = [cell.note for cell in cells]
        cells = [Cell(cell.text) if cell.note in notes[:at] else cell for at, cell in enumerate(cells)]
        apparent = rows["apparent"].all()
        outcomes = dict.fromkeys(content.outcome(name, cohort) for cohort in cohorts)
        yield Row([title + ", apparent" * int(apparent), "; ".join(outcomes), *cells], "apparent" if apparent else "")
    assay = content.signatures[name].assay
    if lacking := [cohort for cohort, entry in content.study.cohorts.items() if assay not in entry.assays]:
        yield Row([f"Not scored in {listed(lacking)}, for want of {'PSI' if assay == 'psi' else 'gene expression'}."])
    if not sets and content.rows("left_out_scores", signature=name).empty:
        remedy = (
            "a validation cohort" if content.is_imported(name) else "a validation cohort, a test split or resampling"
        )
        yield Row([f"Not measured in any held-out patient. That takes {remedy}."])


def _pooled(content: Content, name: str, columns: dict[str, str], subset: str, what: str) -> Iterator[Row]:
    pooled = content.rows("meta_analysis", signature=name, subset=subset).set_index("metric", drop=False)
    members = content.rows("meta_analysis_cohorts", signature=name, subset=subset).dropna(subset="weight")
    for lead in pooled[pooled["metric"].isin(["c_index", "roc_auc"]) & (pooled["cohorts"] > 1)].itertuples():
        cohorts, cells = members[members["metric"] == lead.metric], []
        for metric in list(columns.values())[2:]:
            cell, own = cell_of(pooled, metric), list(members.loc[members["metric"] == metric, "cohort"])
            if own and own != list(cohorts["cohort"]):
                cell = Cell(cell.text, f"in {listed(own)} ({size(*pooled.loc[metric, ['patients', 'events']])})")
            cells.append(cell)
        title = f"{lead.cohorts} {what}, pooled"
        outcomes = dict.fromkeys(content.outcome(name, cohort) for cohort in cohorts["cohort"])
        yield Row([title, "; ".join(outcomes), number(lead.patients, 0), number(lead.events, 0), *cells], "lead")


def comparison(content: Content) -> Section:
    rows = []
    for title, pairs in held_out_sets(content.rows("signature_comparisons").dropna(subset="value")):
        rows.append(Row([title], "heading"))
        rows += [
            Row(
                [
                    f"{row.signature} against {row.other}",
                    metric_name(row.metric) + ", with covariates" * row.adjusted + ", apparent" * row.apparent,
                    f"{row.events}/{number(row.patients, 0)}",
                    *(number(row.value), number(row.other_value), difference_of(row), p_number(row.p_value)),
                ],
                "apparent" if row.apparent else "",
            )
            for row in pairs[pd.isna(pairs["horizon_years"])].itertuples()
        ]
    header = ["Signatures", "Measure", "Events", "First", "Second", "Difference (95% CI)", "p"]
    note = "On the patients that both scored, and not adjusted for multiple comparisons."
    pairs = content.rows("signature_comparisons", adjusted=True).dropna(subset="value")
    if weightless := [
        n for n in content.signatures if n in {*pairs["signature"], *pairs["other"]} and content.has_no_weight(n)
    ]:
        note += f" With covariates, {listed(weightless)} earned no weight, so those rows show the covariates alone."
    table = Table("Differences between signatures", header, rows, note, 2, "differences")
    paired = section("paired", "Paired differences", [table], folded=len(rows) > 12)
    return section("comparison", "Comparison", [content.gallery("comparison"), paired])
