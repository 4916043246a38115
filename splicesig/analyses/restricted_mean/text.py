"""What the Methods, the supplement and the workbook say of restricted mean survival time."""

from collections.abc import Iterator

import pandas as pd

from splicesig.formatting import interval, number, p_number
from splicesig.report.analyses import for_signature, methods
from splicesig.report.blocks import Row, Section, Table, section
from splicesig.report.content import Content
from splicesig.validation.subsets import held_out, place

SHEETS = {"Restricted means": "restricted_means"}
TERMS = {"low": "Low risk", "high": "High risk", "difference": "High less low"}
HEADER = ["Set", "Group", "Note", "Patients", "Events", "Years (95% CI)", "p"]


@methods()
def describe(content: Content) -> Iterator[str]:
    """Give the sentences of the Methods, for as much of the analysis as has a result."""
    estimates = content.rows("restricted_means").dropna(subset="years")
    if estimates.empty:
        return
    yield (
        "The restricted mean survival time of each risk group was estimated as the area under its Kaplan-Meier curve "
        f"up to year {estimates['horizon_years'].iloc[0]:g} (Royston and Parmar 2013)."
    )
    if estimates["within_strata"].any():
        yield (
            "Where patients were stratified, the difference between the groups was averaged over the strata, each "
            "weighted by the product of its two group sizes divided by their sum."
        )
    if estimates["p_value"].notna().any():
        yield "The difference in restricted means was tested by a two-sided Wald test with Greenwood-type variances."


@for_signature()
def table(content: Content, name: str) -> Section:
    """Tabulate one signature's restricted means in held-out patients, with the reason for any that is missing."""
    means = held_out(content.rows("restricted_means", signature=name))
    anchor, title = f"{content.anchor(name)}-restricted-means", "Restricted mean survival time"
    if means.empty:
        return section(anchor, title, [])
    means = means.assign(order=means["term"].map(list(TERMS).index)).sort_values(["cohort", "subset", "order"])
    rows = [
        Row(
            [
                place(row["cohort"], row["subset"]),
                TERMS[row["term"]],
                row["note"] if pd.notna(row["note"]) else "",
                number(row["patients"], 0),
                number(row["events"], 0),
                interval(row["years"], row["low"], row["high"]),
                p_number(row["p_value"]) if row["term"] == "difference" else "",
            ]
        )
        for row in means.to_dict("records")
    ]
    note = "Events are those before the horizon. A negative difference is time that the high-risk group loses."
    if means["within_strata"].any():
        note += " Where there are strata, the difference is taken within them, and each group's mean over all of them."
    caption = f"{title} up to year {means['horizon_years'].iloc[0]:g} under {name}"
    return section(anchor, title, [Table(caption, HEADER, rows, note=note, text_columns=3)])
