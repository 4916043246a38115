"""How one signature does in each set of patients."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from splicesig.formatting import MISSING, interval, number, p_number
from splicesig.phrases import counted
from splicesig.report.blocks import Block, Cell, Row, Section, Table, Text, section
from splicesig.report.content import Content
from splicesig.report.populations import how_compared, size
from splicesig.report.sections.metrics import (
    difference_of,
    horizon_table,
    in_order,
    metric_name,
    metric_table,
    value_of,
    why_unscored,
)
from splicesig.report.wording import RESAMPLED, SUBSETS, in_words, subset_name
from splicesig.validation.subsets import LEFT_OUT, place

APPARENT = (
    "Apparent: these patients helped to make the signature, so everything here flatters it, often even where there "
    "is no signal at all. It is no evidence."
)
CALIBRATED = (
    "The signature's risks were calibrated on these patients, so its calibration and Brier score here are apparent. "
    "How it ranks them is not."
)
UNUSED = "These patients chose neither the features nor the weights, so the verdict counts them as external."


def pooled(content: Content, name: str) -> Section:
    results = content.rows("meta_analysis", signature=name)
    results = results[(results.groupby("subset")["cohorts"].transform("max") > 1) & (results["subset"] != LEFT_OUT)]
    table = _pooled_table(content, name, f"Pooled estimates of {name}", results)
    blocks: list[Block] = [table, content.gallery("pooled", name)]
    return section(f"{content.anchor(name)}-pooled", "Across cohorts", blocks)


def left_out(content: Content, name: str) -> Section:
    found = content.rows("leave_one_cohort_out", signature=name)
    rows = [
        Row(
            [
                row.cohort,
                *(number(count, 0) for count in (row.training_patients, row.patients, row.events)),
                f"{row.measured:,} of {row.n_features:,}",
                Cell(interval(row.value, row.low, row.high), row.note),
            ]
        )
        for row in found.itertuples()
    ]
    counts = ["Samples", "Positive"] if content.classifies(name) else ["Patients", "Events"]
    metric = metric_name("roc_auc" if content.classifies(name) else "c_index")
    header = ["Left out", "Trained on", *counts, "Features measured", f"{metric} (95% CI)"]
    about = (
        "All of discovery was repeated without each cohort in turn, and that signature scored the cohort. This tests "
        "whether the recipe carries to a new cohort. It does not test the locked signature, which saw them all."
    )
    results = content.rows("meta_analysis", signature=name, subset=LEFT_OUT)
    blocks: list[Block] = [
        Text(APPARENT * found["cohort"].isin(content.signatures[name].selected_on).any().item(), "warning"),
        Text(about * bool(rows)),
        Table(f"Discovery of {name} without each cohort", header, rows),
        _pooled_table(
            content, name, f"Pooled estimates of {name} in cohorts left out", results[results["cohorts"] > 1]
        ),
        content.gallery("left out", name),
    ]
    return section(f"{content.anchor(name)}-left-out", "Leaving out each cohort", blocks)


def _pooled_table(content: Content, name: str, title: str, results: pd.DataFrame) -> Table:
    rows = [
        Row(
            [
                *(SUBSETS[row.subset], metric_name(row.metric)),
                *(number(count, 0) for count in (row.cohorts, row.patients, row.events)),
                *(Cell(value_of(row), row.note), p_number(row.p_value)),
                f"{row.i2:.0%}" if pd.notna(row.i2) else MISSING,
            ]
        )
        for row in in_order(results).sort_values("subset", kind="stable").itertuples()
    ]
    members = content.rows("meta_analysis_cohorts", signature=name).merge(results[["subset", "metric"]])
    events = "Positive" if content.classifies(name) else "Events"
    header = ["Pooled over", "Measure", "Cohorts", "Samples" if content.classifies(name) else "Patients", events]
    header += ["Estimate (95% CI)", "p", "I²"]
    return Table(title, header, rows, " ".join(_of_members(members)), text_columns=2)


def _of_members(members: pd.DataFrame) -> Iterator[str]:
    used = members.dropna(subset="weight")
    yield from filter(None, [how_compared(used)])
    for row in used.dropna(subset="adjusted_for").itertuples():
        yield (
            f"In {place(row.cohort, row.subset)} ({size(row.patients, row.events)}), the adjusted ratio is adjusted "
            f"for {in_words(row.adjusted_for)}."
        )
    for (cohort, note), rows in members.groupby(["cohort", "note"], sort=False):
        yield f"{cohort} ({'; '.join(map(metric_name, rows['metric'].unique()))}): {note}."


def unnamed_variables(content: Content, name: str) -> Section:
    found = (
        content.rows("unnamed_variables", signature=name).dropna(subset="cohort").sort_values(["subset", "variable"])
    )
    rows = [
        Row(
            [
                *(f"{row.cohort}, {SUBSETS[row.subset]}", row.variable, f"{row.explained:.0%}"),
                *(f"{row.events}/{number(row.patients, 0)}", interval(row.value, row.low, row.high)),
            ]
        )
        for row in found.itertuples()
    ]
    measure = metric_name("roc_auc" if content.classifies(name) else "c_index")
    header = ["Measured in", "Column", "Variance explained", "Events", f"{measure} (95% CI)"]
    note = "The last column is within the levels of a factor, or with what a quantity predicts taken out of the score."
    table = Table(f"Clinical columns that explain much of {name}", header, rows, note, 2)
    return section(f"{content.anchor(name)}-unnamed", "Columns that were not adjusted for", [table])


def resampling(content: Content, name: str) -> Section:
    metrics = content.rows("validation_metrics", signature=name)
    metrics, folds = metrics[metrics["metric"].isin(RESAMPLED)], content.rows("cv_folds", signature=name)
    blocks: list[Block] = [Text(APPARENT * int(metrics["apparent"].any()), "warning")]
    if len(folds):
        sizes = folds["n_features"]
        found = f"{(sizes > 0).sum()} of {counted(len(folds), 'fold')} found a signature"
        median = f", with a median of {sizes[sizes > 0].median():g} features" if sizes.any() else ""
        blocks.append(Text(f"All of discovery was repeated in each fold of the training patients. {found}{median}."))
        if not sizes.all():
            blocks.append(Text("A fold without a signature counts as chance, 0.5.", "aside"))
    blocks.append(replace(content.gallery("resampling", name), table=metric_table(f"Resampling of {name}", metrics)))
    return section(f"{content.anchor(name)}-resampling", "Cross-validation", blocks)


def in_cohorts(content: Content, name: str, subset: str) -> Iterator[Section]:
    metrics = content.rows("validation_metrics", signature=name, subset=subset)
    for cohort, rows in metrics[~metrics["metric"].isin(RESAMPLED)].groupby("cohort", sort=False):
        anchor = content.anchor(name, cohort, subset)
        apparent, here = bool(rows["apparent"].all()), (name, cohort, subset)
        title = f"{cohort}, {subset_name(subset, apparent)}"
        if reason := why_unscored(rows):
            yield section(anchor, title, [Text(reason, "lead")])
            continue
        keys = {"signature": name, "cohort": cohort, "subset": subset}
        notes = filter(None, [content.record("risk_scores", cohort, name).get("note")])
        whose, compared = f"{name} in {title}", how_compared(content.rows("populations", **keys))
        added = _added_value(whose, content.rows("added_value", **keys)), content.gallery("added value", *here)
        robustness: list[Block] = [
            metric_table(f"Strata: {whose}", content.rows("batch_checks", **keys)),
            *(
                metric_table(f"Secondary endpoint, {endpoint}: {whose}", part)
                for endpoint, part in content.rows("secondary_metrics", **keys).groupby("endpoint", sort=False)
            ),
            content.gallery("robustness", *here),
        ]
        overall = metric_table(f"Performance of {whose}", rows[rows["horizon_years"].isna()])
        blocks: list[Block] = [
            Text(APPARENT * apparent, "warning"),
            Text(CALIBRATED * bool(not apparent and rows.dropna(subset="value")["apparent"].any()), "warning"),
            Text(UNUSED * (subset == "train" and not apparent), "aside"),
            Text(" ".join([f"Outcome: {content.outcome(name, cohort)}.", *notes, compared]).strip(), "aside"),
            replace(content.gallery("performance", *here), table=overall),
            horizon_table(f"Accuracy at each horizon: {whose}", rows.dropna(subset="horizon_years")),
        ]
        if subset != "train":
            blocks.append(section(f"{anchor}-added", "Added value", added))
            blocks.append(section(f"{anchor}-robustness", "Robustness", robustness))
        else:
            blocks.append(content.gallery("robustness", *here))
        yield section(anchor, title, blocks)


def _added_value(whose: str, rows: pd.DataFrame) -> Table | Text:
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
    note = (
        f"In those with every covariate ({size(*rows[['patients', 'events']].max())}). Both models were locked on "
        "training patients. A lower Brier score is better."
    )
    return Table(f"Added value of {whose}", header, lines, note)
