"""How one signature does in each set of patients."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from splicesig.phrases import counted
from splicesig.report.blocks import Block, Cell, Row, Section, Table, Text, section
from splicesig.report.content import Content
from splicesig.report.sections.metrics import (
    difference_of,
    horizon_table,
    metric_name,
    metric_table,
    value_of,
    why_unscored,
)
from splicesig.report.wording import MISSING, SUBSETS, number, p_number, subset_name

RESAMPLED = ("cv_c_index", "cv_roc_auc", "permutation_p", "random_signature_p")
APPARENT = (
    "Apparent: these patients helped to make the signature, so everything here flatters it, often even where there "
    "is no signal at all. It is no evidence."
)


def pooled(content: Content, name: str) -> Section:
    results = content.rows("meta_analysis", signature=name)
    rows = [
        Row(
            [
                *(SUBSETS[row.subset], metric_name(row.metric), number(row.cohorts, 0), number(row.patients, 0)),
                *(
                    Cell(value_of(row), row.note),
                    p_number(row.p_value),
                    f"{row.i2:.0%}" if pd.notna(row.i2) else MISSING,
                ),
            ]
        )
        for row in results[results["cohorts"] > 1].itertuples()
    ]
    cohorts = content.rows("meta_analysis_cohorts", signature=name)
    notes = dict.fromkeys(f"{row.cohort}: {row.note}." for row in cohorts.dropna(subset="note").itertuples())
    header = ["Pooled over", "Measure", "Cohorts", "Patients", "Estimate (95% CI)", "p", "I²"]
    table = Table("", header, rows, " ".join(notes), text_columns=2)
    return section(f"{content.anchor(name)}-pooled", "Across cohorts", [table, content.gallery("pooled", name)])


def resampling(content: Content, name: str) -> Section:
    metrics = content.rows("validation_metrics", signature=name)
    metrics, folds = metrics[metrics["metric"].isin(RESAMPLED)], content.rows("cv_folds", signature=name)
    blocks: list[Block] = [Text(APPARENT * int(metrics["apparent"].any()), "warning")]
    if len(folds):
        sizes = folds["n_features"]
        found = f"{(sizes > 0).sum()} of {counted(len(folds), 'fold')} found a signature"
        size = f", with a median of {sizes[sizes > 0].median():g} features" if sizes.any() else ""
        blocks.append(Text(f"All of discovery was repeated in each fold of the training patients. {found}{size}."))
    blocks.append(replace(content.gallery("resampling", name), table=metric_table("", metrics)))
    return section(f"{content.anchor(name)}-resampling", "Cross-validation", blocks)


def in_cohorts(content: Content, name: str, subset: str) -> Iterator[Section]:
    metrics = content.rows("validation_metrics", signature=name, subset=subset)
    for cohort, rows in metrics[~metrics["metric"].isin(RESAMPLED)].groupby("cohort", sort=False):
        anchor = f"{content.anchor(name)}-{subset}-{list(content.study.cohorts).index(cohort) + 1}"
        apparent, place = bool(rows["apparent"].any()), (name, cohort, subset)
        title = f"{cohort}, {subset_name(subset, apparent)}"
        if reason := why_unscored(rows):
            yield section(anchor, title, [Text(reason, "lead")])
            continue
        keys = {"signature": name, "cohort": cohort, "subset": subset}
        notes = content.rows("notes", signature=name, cohort=cohort, asset="risk_scores")["note"]
        added: list[Block] = [_added_value(content.rows("added_value", **keys)), content.gallery("added value", *place)]
        robustness: list[Block] = [
            metric_table("Batches", content.rows("batch_checks", **keys)),
            *(
                metric_table(f"Secondary endpoint: {endpoint}", part)
                for endpoint, part in content.rows("secondary_metrics", **keys).groupby("endpoint", sort=False)
            ),
            content.gallery("robustness", *place),
        ]
        blocks: list[Block] = [
            Text(APPARENT * apparent, "warning"),
            Text(" ".join([f"Outcome: {content.outcome(name, cohort)}.", *notes]), "aside"),
            replace(content.gallery("performance", *place), table=metric_table("", rows[rows["horizon_years"].isna()])),
            horizon_table(rows.dropna(subset="horizon_years")),
        ]
        if subset != "train":
            blocks.append(section(f"{anchor}-added", "Added value", added, folded=True))
            blocks.append(section(f"{anchor}-robustness", "Robustness", robustness, folded=True))
        folded = subset == "train" or name != next(n for n, locked in content.signatures.items() if locked.features)
        yield section(anchor, title, blocks, folded)


def _added_value(rows: pd.DataFrame) -> Table | Text:
    if rows["difference"].isna().all():
        reasons = "; ".join(rows["note"].dropna().unique())
        return Text(reasons and f"The locked models with and without the score were not compared: {reasons}.", "aside")
    lines = [
        Row(
            [
                metric_name(row.metric, row.horizon_years),
                *(number(row.clinical, 3), number(row.combined, 3), difference_of(row), p_number(row.p_value)),
            ]
        )
        for row in rows.itertuples()
    ]
    header = ["Measure", "Covariates alone", "With the score", "Difference (95% CI)", "p"]
    return Table("", header, lines, "Both models were locked on training patients. A lower Brier score is better.")
