"""Who was studied, and who was left out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from splicesig.formatting import MISSING, number, p_number, significant
from splicesig.phrases import counted, listed, spelt
from splicesig.population import level_key
from splicesig.privacy import FEWEST_DESCRIBED, TOO_FEW
from splicesig.report.blocks import Block, Row, Section, Table, Text, section
from splicesig.report.content import Content
from splicesig.report.wording import SUBSETS
from splicesig.study.variable import label_of, unit_of
from splicesig.validation.characteristics import MISSING_LEVEL, OTHER_LEVELS

MAX_REASONS = 8
MOST_COLUMNS = MOST_VARIABLES = 5
_SUMMARIES = {"patients": "Analysed", "events": "Events", "follow-up": "Follow-up, years"}


def patients(content: Content) -> Section:
    """For the report. Many sets of patients get a row each, and their columns go to the supplement."""
    table, sets = _described(content)
    title = "Characteristics of the patients"
    first = _baseline(content, title, table, sets) if len(sets) <= MOST_COLUMNS else _in_rows(content, table, sets)
    total = Text(_total(content, table), see=[content.path("summary-flow"), "baseline", "flow"])
    blocks: list[Block] = [total, content.summary_figure("flow"), replace(first, key="baseline")]
    if not _has_many_cohorts(content):
        blocks.append(_flow(content))
    return section("patients", "Patients", blocks)


def more_on_patients(content: Content) -> Section:
    table, sets = _described(content)
    starts = range(0, len(sets), MOST_COLUMNS) if len(sets) > MOST_COLUMNS else ()
    full = [
        _baseline(content, f"Characteristics of the patients, part {part}", table, sets[at : at + MOST_COLUMNS])
        for part, at in enumerate(starts, 1)
    ]
    flow = [_flow(content)] if _has_many_cohorts(content) else []
    return section(
        "more-patients",
        "Patients",
        [
            section("baseline-in-full", "Characteristics in full", full),
            section("overlap", "Exclusions and duplicates", [*flow, _unscored(content), _duplicates(content)]),
            section("balance", "Power and balance", [_power(content), _balance(content)]),
            section("measurements", "Cohorts and measurements", [content.gallery("patients")]),
        ],
    )


def _has_many_cohorts(content: Content) -> bool:
    """The flow diagram then stands alone in the report, and each cohort's exclusions go to the supplement."""
    return len(content.study.cohorts) > MOST_COLUMNS


def _total(content: Content, table: pd.DataFrame) -> str:
    if table.empty:
        return ""
    totals = table.groupby("variable")["patients"].sum()
    timed = "events" in totals
    whom = counted(totals["patients"], "patient" if timed else "sample")
    events = ""
    if timed and not _has_small_set(table):  # The events of a small set are withheld, and a total would give them.
        events = f", of whom {totals['events']:,.0f} had an event"
    pairs = content.rows("duplicates", certain=True)
    text = f"We analysed {whom} from {spelt(table['cohort'].nunique(), 'cohort')}{events}."
    if (pairs["cohort"] != pairs["other_cohort"]).any():
        text += " Anybody who is in two cohorts is counted twice here."
    counted_for_primary = content.rows("populations", signature=content.primary).query("patients > 0")
    in_study = table[table["variable"] == "patients"].merge(counted_for_primary[["cohort", "subset"]])
    is_comparable = timed != content.classifies(content.primary)
    lost = in_study["patients"].sum() - counted_for_primary["patients"].sum() if is_comparable else 0
    return text + f" Of these, {lost:,} did not enter the primary results." * bool(lost)


def _flow(content: Content) -> Table:
    rows = []
    for cohort in content.rows("cohorts").itertuples():
        excluded = content.rows("exclusions", cohort=cohort.cohort)
        reasons = [f"{count:,}: {why}" for why, count in by_count(excluded.loc[excluded["signature"].isna(), "cause"])]
        own = by_count(excluded.loc[excluded["signature"] == content.primary, "cause"])
        reasons += [f"{count:,}, for this signature: {why}" for why, count in own]
        reasons += [f"{count:,}, for this signature: {why}" for why, count in _not_counted(content, cohort.cohort)]
        rows.append(
            [
                cohort.cohort,
                cohort.role,
                cohort.endpoint,
                number(cohort.samples, 0),
                "; ".join(reasons).replace("`", "") or "none",
            ]
        )
    table = pd.DataFrame(rows, columns=["Cohort", "Role", "Endpoint", "Samples", "Left out, and why"])
    if table["Endpoint"].nunique() < 2:  # The title and the methods name it.
        table = table.drop(columns="Endpoint")
    lines = [Row(row) for row in table.fillna(MISSING).to_numpy().tolist()]
    return Table("From measured samples to analysed patients", list(table), lines, "", len(table.columns), "flow")


def _not_counted(content: Content, cohort: str) -> Iterator[tuple[str, int]]:
    """Those who are in no figure of the primary signature, though nothing excludes them."""
    omitted = content.rows("omitted_patients", signature=content.primary, cohort=cohort, cause="unknown_stratum")
    if len(omitted):
        yield "scored, but of no known stratum", omitted["patients"].sum()
    if (locked := content.signatures.get(content.primary)) and locked.label:
        included = content.rows("samples", cohort=cohort, included=True)
        if locked.label in included and (unlabelled := included[locked.label].isna().sum()):
            yield f"missing {locked.label}", unlabelled


def _before_exclusions(content: Content) -> str:
    is_needed = content.rows("exclusions")["signature"].notna().any()
    return " Patients who are left out of one signature are counted here." * bool(is_needed)


def by_count(reasons: pd.Series) -> list[tuple[str, int]]:
    counts = reasons.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    rest = counts.iloc[MAX_REASONS:].sum()
    return [*counts.head(MAX_REASONS).items(), *[("other reasons, in the table exclusions", rest)] * bool(rest)]


def _unscored(content: Content) -> Table:
    rows = [
        Row([signature, cohort, reason, number(count, 0)])
        for (signature, cohort), excluded in content.rows("exclusions").groupby(["signature", "cohort"], sort=False)
        for reason, count in by_count(excluded["cause"])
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


def _described(content: Content) -> tuple[pd.DataFrame, list[tuple[str, str]]]:
    """The baseline characteristics with a `cell` for each row, and the cohorts and subsets that they are of."""
    table = content.rows("baseline_characteristics").fillna({"level": ""})
    table["level"] = table["level"].groupby([table["variable"], table["level"].map(level_key)]).transform("first")
    present = set(zip(table["cohort"], table["subset"], strict=True))
    sets = [(cohort, subset) for cohort in content.study.cohorts for subset in reversed(SUBSETS)]
    return table.assign(cell=[_summary(row) for row in table.itertuples()]), [each for each in sets if each in present]


def _baseline(content: Content, title: str, table: pd.DataFrame, sets: Sequence[tuple[str, str]]) -> Table:
    table = table[[each in sets for each in zip(table["cohort"], table["subset"], strict=True)]] if sets else table
    cells = {(row.variable, row.level, row.cohort, row.subset): row.cell for row in table.itertuples()}
    rows = []
    for variable, described in table.groupby("variable", sort=False):
        levels = sorted(set(described["level"]), key=lambda level: (level in (MISSING_LEVEL, OTHER_LEVELS), level))
        if levels[0]:
            rows.append(Row([label_of(variable, content.study.variables)]))
        for level in levels:
            values = [_cell(cells, variable, level, place) for place in sets]
            rows.append(Row([level or _heading(content, variable), *values], "level" if level else ""))
    header = ["", *(f"{cohort}, {SUBSETS[subset]}" for cohort, subset in sets)]
    return Table(title, header, rows, _baseline_note(content, table))


def _heading(content: Content, name: str) -> str:
    """Of a count or a number, as in "Tumour size, mm"."""
    label, unit = label_of(name, content.study.variables), unit_of(name, content.study.variables)
    return _SUMMARIES.get(name) or (f"{label}, {unit}" if unit else label)


def _cell(cells: Mapping[Any, str], variable: str, level: str, place: tuple[str, str]) -> str:
    """A level that a set does not list may be among its other levels."""
    may_be_pooled = level not in ("", MISSING_LEVEL) and (variable, OTHER_LEVELS, *place) in cells
    return cells.get((variable, level, *place), f"<{FEWEST_DESCRIBED}" if may_be_pooled else MISSING)


def _in_rows(content: Content, table: pd.DataFrame, sets: Sequence[tuple[str, str]]) -> Table:
    """The counts and the numbers. A factor's levels would not fit."""
    plain = table[table["level"] == ""]
    cells = plain.set_index(["variable", "cohort", "subset"])["cell"]
    variables = list(plain["variable"].unique())[:MOST_VARIABLES]
    rows = [
        Row([f"{cohort}, {SUBSETS[subset]}", *(cells.get((name, cohort, subset), MISSING) for name in variables)])
        for cohort, subset in sets
    ]
    header = ["", *(_heading(content, name) for name in variables)]
    rest = [name for name in table["variable"].unique() if name not in variables]
    note = _baseline_note(content, table) + f" The supplement has {listed(rest)} too." * bool(rest)
    return Table("Characteristics of the patients", header, rows, note)


def _baseline_note(content: Content, table: pd.DataFrame) -> str:
    followed = " Follow-up is by reverse Kaplan-Meier." * bool((table["variable"] == "follow-up").any())
    sentences = [f"Counts with per cent, or medians with quartiles.{followed}{_before_exclusions(content)}"]
    if (table["level"] == OTHER_LEVELS).any():
        sentences.append("Levels of under five patients are counted together, as other levels.")
    if _has_small_set(table):
        sentences.append(f"{TOO_FEW.capitalize()}.")
    return " ".join(sentences)


def _has_small_set(table: pd.DataFrame) -> bool:
    return bool((table.loc[table["variable"] == "patients", "patients"] < FEWEST_DESCRIBED).any())


def _summary(row: Any) -> str:
    if pd.notna(row.share):
        return f"{row.patients:,.0f} ({row.share:.0%})"
    if row.variable == "patients":
        return number(row.patients, 0)
    if row.patients < FEWEST_DESCRIBED:
        return f"known in {row.patients:.0f}"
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
    return Table(
        title, ["Patients", "Events", "Between two equal groups", "Per SD of a score"], rows, note, key="power"
    )


def _balance(content: Content) -> Table:
    tests = content.rows("split_balance").drop_duplicates(["cohort", "variable"])
    rows = [Row([row.cohort, row.variable, row.method, p_number(row.p_value)]) for row in tests.itertuples()]
    return Table("Training against test patients", ["Cohort", "Variable", "Test", "p"], rows, text_columns=3)
