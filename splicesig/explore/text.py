"""The sentences of a look, which the terminal and the page share."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import pandas as pd

from splicesig.errors import some
from splicesig.explore.effects import DOMINATED, Effect
from splicesig.explore.look import Finding, Look
from splicesig.phrases import counted, listed
from splicesig.report.wording import sentence_case
from splicesig.validation.estimate import NO_ESTIMATE
from splicesig.validation.meta_analysis import DISCORDANT_P


def label(look: Look) -> str:
    """What a reader must know before any number."""
    opening = "Exploratory, not a validation: no p-value allows for the other genes or events that were looked at."
    if look.training_only:
        return f"{opening} Held-out patients are left out."
    if not look.held_out:
        return opening
    whom = listed(look.held_out) if len(look.held_out) <= 4 else some(look.held_out, 3)
    return (
        f"{opening} It shows held-out patients ({whom}). If it leads you to change a signature, they are no longer "
        "a fair test of it; --training-only leaves them out."
    )


def choice(look: Look) -> Iterator[str]:
    """Which features are drawn, where that is not all."""
    for assay, noun, what in (("expression", "gene", "expression"), ("psi", "event", "PSI")):
        own = [each for each in look.findings if each.feature.assay == assay]
        if len(drawn := [each.feature.label for each in own if each.is_drawn]) < len(own):
            yield (
                f"Of {counted(len(own), noun)}, the page draws {listed(drawn)}, chosen without outcomes: first those "
                f"measured in at least half of the tumours, and then by the SD of {what}. "
                f"To draw another {noun}, give its name."
            )


def adjustment(effects: Iterable[Effect], covariates: Sequence[str]) -> Iterator[str]:
    """What the hazard ratios allow for, cohort by cohort where that differs."""
    rows = [(each.metric, row) for each in effects if not each.label for row in each.cohorts if pd.notna(row["value"])]
    cohorts: dict[str, dict[str, None]] = defaultdict(dict)
    for row in (row for metric, row in rows if metric == "adjusted_hazard_ratio"):
        cohorts[listed(row["adjusted_for"]) or "nothing"][row["cohort"]] = None
    named = [cohort for own in cohorts.values() for cohort in own]
    if rows and not covariates:
        yield "The study has no covariates to adjust for."
    elif len(cohorts) == 1:
        yield f"The adjusted HR allows for {next(iter(cohorts))}."
    elif len(named) > len(set(named)):
        yield f"The adjusted HR allows for those of {listed(covariates)} that vary and are mostly known in a cohort."
    elif cohorts:
        each = (f"{used} in {listed(own)}" for used, own in cohorts.items())
        yield f"The adjusted HR allows for {'; for '.join(each)}."
    for names in dict.fromkeys(listed(row["stratified_by"]) for _, row in rows if row["stratified_by"]):
        stratified = dict.fromkeys(row["cohort"] for _, row in rows if listed(row["stratified_by"]) == names)
        yield f"Hazard ratios are stratified by {names} in {listed(stratified)}."
    if competing := dict.fromkeys(row["cohort"] for _, row in rows if row["competes"]):
        yield f"Events compete in {listed(competing)}, so hazard ratios there are those of the cumulative incidence."


def remarks(finding: Finding, covariates: Sequence[str]) -> Iterator[str]:
    """What its numbers rest on, why any is missing, and its place in each screen."""
    if not finding.effects:
        yield "No cohort that measures it has outcomes."
    yield from adjustment(finding.effects, covariates)
    yield from _notes(finding.effects)
    for cohort, given in finding.inverted.items():
        yield f"PSI here is 1 minus that of {given} in the file of {cohort}."
    if finding.absent:
        yield f"Not measured in {listed(finding.absent)}."
    by_text = defaultdict(list)
    for place in finding.places:
        by_text[place.text].append(place.signature)
    for text, names in by_text.items():
        yield f"Signature{'s' * (len(names) > 1)} {listed(names)}: {text}."


def _notes(effects: Sequence[Effect]) -> Iterator[str]:
    """Each note once, with the rows that it is true of, and with the measures unless it is true of all."""
    measures: dict[tuple[str, str], list[str]] = defaultdict(list)
    for effect in effects:
        for name, row in effect.rows:
            # A pooled row without a value only repeats its cohorts' reasons.
            if row["note"] and not (row is effect.pooled and pd.isna(row["value"])):
                note = row["note"].rstrip(".")
                is_unexplained = pd.isna(row["value"]) and row.get("brief") != NO_ESTIMATE
                measures[name, f"no estimate ({note})" if is_unexplained else note].append(effect.title)
            if row.get("repeats"):
                measures[name, row["repeats"]].append(effect.title)
    rows = defaultdict(list)
    for (name, note), titles in measures.items():
        rows[note, f" ({listed(titles)})" * (len(titles) < len(effects))].append(name)
    for (note, which), names in rows.items():
        yield f"{listed(names)}{which}: {note}."


def overview_remarks(findings: Sequence[Finding], covariates: Sequence[str]) -> Iterator[str]:
    """For a table with a pooled row for each feature."""
    yield from adjustment((effect for each in findings for effect in each.effects), covariates)
    by_note: dict[str, dict[str, None]] = defaultdict(dict)
    for finding in findings:
        for note in (note for effect in finding.effects for note in _pooled_cautions(effect)):
            by_note[note][finding.feature.label] = None
    for note, labels in by_note.items():
        whom = "all" if len(labels) == len(findings) else some(labels)
        yield f"{sentence_case(note)}: {whom}."


def _pooled_cautions(effect: Effect) -> Iterator[str]:
    if pd.isna(effect.pooled["value"]):
        yield "an estimate is missing (give the name to see why)"
    elif effect.pooled["cohorts"] < len(effect.cohorts):
        yield "some cohorts give no estimate"
    if effect.pooled.get("heterogeneity_p", 1) < DISCORDANT_P:
        yield "the cohorts disagree"
    if len({row["endpoint"] for row in effect.cohorts if row["std_error"] > 0}) > 1:
        yield "different endpoints are pooled"
    if any(row.get("brief") == DOMINATED for row in effect.cohorts):
        yield f"{DOMINATED} in a cohort"
