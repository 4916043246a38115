"""What the reader needs first: failures, verdicts and held-out results."""

from collections.abc import Iterator

import pandas as pd

from splicesig.phrases import counted, listed
from splicesig.report.blocks import Cell, Row, Section, Table, Text, Verdict, section
from splicesig.report.content import Content
from splicesig.report.sections.metrics import cell_of, check_name, difference_of, metric_name, why_unscored
from splicesig.report.wording import MISSING, held_out_sets, number, p_number

_SURVIVAL = {
    "Patients": "patients",
    "Events": "events",
    "Harrell's C": "c_index",
    "Hazard ratio": "hazard_ratio",
    "Log-rank p": "logrank_p",
}
_CLASSIFICATION = {
    "Samples": "samples",
    "Positive": "positives",
    "ROC AUC": "roc_auc",
    "Recall": "recall",
    "Specificity": "specificity",
}


def failures(content: Content) -> Section:
    rows = [
        Row([row.asset, row.signature or MISSING, row.cohort or MISSING, row.message])
        for row in content.rows("failures").itertuples()
    ]
    warning = "Whatever depends on these steps is absent from this report. No earlier result stands in for it."
    table = Table("", ["Step", "Signature", "Cohort", "Cause"], rows, text_columns=4)
    return section("failures", "Part of this run failed", [Text(warning), table] if rows else [])


def verdicts(content: Content) -> Section:
    rules = (
        "Validated: the 95% interval in external cohorts lies above chance. Internal evidence only: a permutation test "
        "or the test split is significant. Results from patients who helped to make a signature never count."
    )
    if len(content.study.signatures) > 1:
        rules += " Signatures after the first are Holm-adjusted."
    cards = [_verdict(content, name) for name in content.study.signatures]
    return section("verdicts", "Verdicts", [*cards, Text(rules, "aside")])


def _verdict(content: Content, name: str) -> Verdict:
    found, locked = content.rows("verdicts", signature=name), content.signatures.get(name)
    if locked is None or found.empty:
        return Verdict(name, "failures", "failed", "", "There is no current verdict. The cause is given above.")
    verdict, summary = found["verdict"].iloc[0], found["summary"].iloc[0]
    size = counted(len(locked.features), "splicing event" if locked.assay == "psi" else "expression feature")
    about = [size] * bool(locked.features) + ["imported" if locked.recipe == "imported" else f"recipe {locked.recipe}"]
    if name == content.study.signatures[0] and len(content.study.signatures) > 1:
        about.append("primary")
    failed = content.rows("failures")
    failed = failed[(failed["signature"].isna() | (failed["signature"] == name))]
    steps = dict.fromkeys(row.asset + (f" for {row.cohort}" if row.cohort else "") for row in failed.itertuples())
    warnings = [f"Incomplete: {listed(steps)} failed, and this verdict rests on the rest."] if steps else []
    for check in content.rows("checks", signature=name, passed=False).itertuples():
        warnings.append(f"Failed check ({check_name(check)}): {check.detail}")
    summary = summary.removeprefix(f"{verdict.capitalize()}.").strip()
    return Verdict(name, content.anchor(name), verdict, " · ".join(about), summary, warnings)


def held_out(content: Content) -> Section:
    tables = []
    for classifies, columns in ((False, _SURVIVAL), (True, _CLASSIFICATION)):
        names = [
            n for n, locked in content.signatures.items() if locked.features and content.classifies(n) == classifies
        ]
        rows = [row for name in names for row in _results(content, name, columns)]
        note = "With 95% intervals. Chance is 0.5 for " + (
            "the ROC AUC." if classifies else "C. The hazard ratio is of high against low risk, at the locked cut-off."
        )
        outcomes = {content.outcome(name, cohort) for name in names for cohort in content.study.cohorts}
        if len(outcomes) == 1:
            rows = [Row([row.cells[0], *row.cells[2:]], row.style) for row in rows]
            tables.append(Table("", ["Measured in", *columns], rows, f"Outcome: {outcomes.pop()}. {note}"))
        else:
            tables.append(Table("", ["Measured in", "Outcome", *columns], rows, note, text_columns=2))
    return section("held-out", "Held-out results", tables)


def _results(content: Content, name: str, columns: dict[str, str]) -> Iterator[Row]:
    metrics = content.rows("validation_metrics", signature=name)
    yield Row([Cell(name, link=content.anchor(name))], "heading")
    pooled = content.rows("meta_analysis", signature=name, subset="external")
    if pooled["cohorts"].max() > 1:
        lead = pooled[pooled["metric"].isin(["c_index", "roc_auc"])].iloc[0]
        cohorts = content.rows("meta_analysis_cohorts", signature=name, subset="external").dropna(subset="weight")
        outcomes = dict.fromkeys(content.outcome(name, cohort) for cohort in cohorts["cohort"])
        cells = [cell_of(pooled, metric) for metric in list(columns.values())[2:]]
        sizes = [number(lead["patients"], 0), number(lead["events"], 0)]
        yield Row([f"{lead['cohorts']} external cohorts, pooled", "; ".join(outcomes), *sizes, *cells], "lead")
    sets = list(held_out_sets(metrics))
    for title, rows in sets:
        if reason := why_unscored(rows):
            yield Row([Cell(title, reason)])
            continue
        cells = [cell_of(rows, metric, f"cv_{metric}") for metric in columns.values()]
        cohorts = [rows["cohort"].iloc[0]]
        if rows["subset"].iloc[0] == "train":
            cohorts = [cohort for cohort, entry in content.study.cohorts.items() if entry.role == "discovery"]
            folds = content.rows("cv_folds", signature=name, repeat=1)
            cells[:2] = [Cell(number(folds[size].sum(min_count=1), 0)) for size in ("patients", "events")]
        notes = [cell.note for cell in cells]
        cells = [Cell(cell.text) if cell.note in notes[:at] else cell for at, cell in enumerate(cells)]
        apparent = rows["apparent"].any()
        outcomes = dict.fromkeys(content.outcome(name, cohort) for cohort in cohorts)
        yield Row([title + ", apparent" * int(apparent), "; ".join(outcomes), *cells], "apparent" if apparent else "")
    assay = content.signatures[name].assay
    if lacking := [cohort for cohort, entry in content.study.cohorts.items() if assay not in entry.assays]:
        yield Row([f"Not scored in {listed(lacking)}, for want of {'PSI' if assay == 'psi' else 'gene expression'}."])
    if not sets:
        yield Row(["Not measured in any held-out patient. Add a validation cohort, a test split or resampling."])


def comparison(content: Content) -> Section:
    rows = []
    for title, pairs in held_out_sets(content.rows("signature_comparisons").dropna(subset="value")):
        rows.append(Row([title], "heading"))
        rows += [
            Row(
                [
                    f"{row.signature} against {row.other}",
                    metric_name(row.metric) + ", with covariates" * row.adjusted + ", apparent" * row.apparent,
                    *(number(row.value), number(row.other_value), difference_of(row), p_number(row.p_value)),
                ],
                "apparent" if row.apparent else "",
            )
            for row in pairs[pd.isna(pairs["horizon_years"])].itertuples()
        ]
    header = ["Signatures", "Measure", "First", "Second", "Difference (95% CI)", "p"]
    note = "On the patients that both scored, and not adjusted for multiple comparisons."
    paired = section("paired", "Paired differences", [Table("", header, rows, note, 2)], folded=len(rows) > 12)
    return section("comparison", "Comparison", [content.gallery("comparison"), paired])
