"""Who was studied, and who was left out."""

from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from splicesig.phrases import counted, listed
from splicesig.report.blocks import Flow, Row, Section, Table, Text, section
from splicesig.report.content import Content
from splicesig.report.whom import alike, size
from splicesig.report.wording import MISSING, SUBSETS, number, p_number, sentence_case, significant
from splicesig.validation.training_patients import TRAINED_IT

MAX_REASONS = 8
_SUMMARIES = {"patients": "Analysed", "events": "Events", "follow-up": "Follow-up, years"}


def patients(content: Content) -> Section:
    flows = [_flow(content, row) for row in content.rows("cohorts").itertuples()]
    return section(
        "patients",
        "Patients",
        [
            section("flow", "Patient flow", [*flows, _unscored(content), _duplicates(content)]),
            section("baseline", "Baseline characteristics", [_baseline(content)]),
            section("power", "Power and balance", [_power(content), _balance(content)]),
            section("measurements", "Measurements", [content.gallery("patients")]),
        ],
    )


def _flow(content: Content, cohort: Any) -> Flow:
    baseline = content.rows("baseline_characteristics", cohort=cohort.cohort, position=1)
    timed = pd.notna(cohort.events)
    subsets = []
    for subset in reversed(SUBSETS):
        for count in baseline.loc[baseline["subset"] == subset, "patients"]:
            counts = [counted(count, "patient" if timed else "sample")]
            if timed:
                events = content.rows("baseline_characteristics", cohort=cohort.cohort, subset=subset, position=2)
                counts.append(counted(events["patients"].sum(), "event"))
            subsets.append((sentence_case(SUBSETS[subset]), ", ".join(counts)))
    excluded = content.rows("exclusions", cohort=cohort.cohort)
    subsets += _analysed(content, cohort.cohort, excluded["signature"].dropna().unique())
    reasons = by_count(excluded.loc[excluded["signature"].isna(), "reason"])
    title = " · ".join(filter(None, (cohort.cohort, cohort.role, cohort.endpoint)))
    return Flow(
        title, f"{counted(cohort.samples, 'sample')} measured", [f"{n:,}: {why}" for why, n in reasons], subsets
    )


def _analysed(content: Content, cohort: str, names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Who is left for the signatures that leave out more."""

    def left(name: str) -> str:
        total = content.rows("validation_metrics", cohort=cohort, signature=name).groupby("metric")["value"].sum()
        if content.classifies(name) or "patients" not in total:
            return counted(total["patients"], "sample") if "patients" in total else ""
        return size(total["patients"], total.get("events", 0))

    for counts, alike_names in alike((name, left(name)) for name in names).items():
        if counts:
            yield f"Of these, for {listed(alike_names)}", counts


def _before_exclusions(content: Content) -> str:
    is_needed = content.rows("exclusions")["signature"].notna().any()
    return " Patients who are left out of one signature are counted here." * bool(is_needed)


def by_count(reasons: pd.Series) -> list[tuple[str, int]]:
    # The reason for a duplicate goes on to name its twin, and the report names no sample.
    reasons = reasons.str.replace(r"(?s)^(also in training), as .*", r"\1", regex=True)
    reasons = reasons.str.replace(rf"(?s)^({TRAINED_IT}), in .*", r"\1", regex=True)
    counts = reasons.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    rest = counts.iloc[MAX_REASONS:].sum()
    return [*counts.head(MAX_REASONS).items(), *[("other reasons, in the table exclusions", rest)] * bool(rest)]


def _unscored(content: Content) -> Table:
    rows = [
        Row([signature, cohort, reason, number(count, 0)])
        for (signature, cohort), excluded in content.rows("exclusions").groupby(["signature", "cohort"], sort=False)
        for reason, count in by_count(excluded["reason"])
    ]
    return Table("Left out of one signature", ["Signature", "Cohort", "Reason", "Samples"], rows, text_columns=3)


def _duplicates(content: Content) -> Table | Text:
    found = content.rows("duplicates").groupby(["cohort", "other_cohort", "evidence", "certain"]).size()
    if found.empty:
        searched = list(content.rows("materializations", asset="duplicates")["cohort"])
        return Text(f"No patient was found twice in {listed(searched)}." * bool(searched), "aside")
    rows = [
        Row([cohort, other, evidence, "the same patient" if certain else "may be chance", number(count, 0)])
        for (cohort, other, evidence, certain), count in found.items()
    ]
    note = "A held-out patient who is certainly in training is not validated on. The table duplicates names the pairs."
    return Table("Possible duplicates", ["Cohort", "Other cohort", "Match", "Reading", "Pairs"], rows, note, 4)


def _baseline(content: Content) -> Table:
    table = content.rows("baseline_characteristics").fillna({"level": ""})
    sets = [(cohort, subset) for cohort in content.study.cohorts for subset in reversed(SUBSETS)]
    cells = {(row.variable, row.level, row.cohort, row.subset): _summary(row) for row in table.itertuples()}
    sets = [place for place in sets if ("patients", "", *place) in cells]
    rows = []
    for variable, described in table.groupby("variable", sort=False):
        levels = sorted(set(described["level"]), key=lambda level: (level in ("missing", "other levels"), level))
        if levels[0]:
            rows.append(Row([variable]))
        for level in levels:
            values = [cells.get((variable, level, *place), MISSING) for place in sets]
            rows.append(Row([level or _SUMMARIES.get(variable, variable), *values], "level" if level else ""))
    header = ["", *(f"{cohort}, {SUBSETS[subset]}" for cohort, subset in sets)]
    note = "Counts with per cent, or medians with quartiles." + " Follow-up is by reverse Kaplan-Meier." * bool(
        (table["variable"] == "follow-up").any()
    )
    return Table("", header, rows, note + _before_exclusions(content))


def _summary(row: Any) -> str:
    if pd.notna(row.share):
        return f"{row.patients:,.0f} ({row.share:.0%})"
    if row.variable == "patients":
        return number(row.patients, 0)
    quartiles = row.median, row.lower_quartile, row.upper_quartile
    median, low, high = (significant(value, 3) if pd.notna(value) else "not reached" for value in quartiles)
    return f"{median} ({low} to {high})"


def _power(content: Content) -> Table:
    rows = [
        Row(
            [
                f"{row.cohort}, {SUBSETS[row.subset]}",
                number(row.events, 0),
                number(row.detectable_hazard_ratio),
                number(row.detectable_per_sd),
            ]
        )
        for row in content.rows("split_power").dropna(subset="detectable_hazard_ratio").itertuples()
    ]
    title, note = "Smallest detectable hazard ratio", "At 80% power and a two-sided 5% level, by Schoenfeld's formula."
    note += _before_exclusions(content)
    return Table(title, ["Patients", "Events", "Between two equal groups", "Per SD of a score"], rows, note)


def _balance(content: Content) -> Table:
    tests = content.rows("split_balance").drop_duplicates(["cohort", "variable"])
    rows = [Row([row.cohort, row.variable, row.method, p_number(row.p_value)]) for row in tests.itertuples()]
    return Table("Training against test patients", ["Cohort", "Variable", "Test", "p"], rows, text_columns=3)
