"""The report's first screen: three answers about the primary signature, and its curves."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from splicesig.formatting import number, with_ci
from splicesig.phrases import counted, listed
from splicesig.report.blocks import Answer, Block, Gallery, Section, Text, section
from splicesig.report.content import Content
from splicesig.report.patient_sets import FEW
from splicesig.report.populations import size
from splicesig.report.sections.findings import meaning
from splicesig.report.wording import in_words, sentence_case
from splicesig.validation.estimate import MIN_EVENTS_FOR_VERDICT
from splicesig.validation.subsets import CROSS_VALIDATED, held_out

MOST_WARNINGS = 3
"""More would push the curves off the screen."""
VALIDATES, HOW_WELL, ADDS = "Does it validate?", "How well?", "Does it add to the clinical variables?"
_EXPLAINED = {
    "c_index": (
        "The C-index is the chance that, of two patients, the one who has the event sooner has the higher score; "
        "0.5 is a coin toss."
    ),
    "roc_auc": "The AUC is the chance that a positive sample scores higher than a negative one; 0.5 is a coin toss.",
}


def opening(content: Content) -> Section:
    verdicts = content.rows("verdicts", signature=content.primary)
    if verdicts.empty or content.primary not in content.signatures:
        failed = Answer(VALIDATES, "Failed.", Text("There is no current verdict. The cause is given above."), "failed")
        return section("summary", "Summary", [failed])
    verdict = next(verdicts.itertuples())
    blocks: list[Block] = [_validates(content, verdict)]
    if verdict.verdict != "no signature":
        found = verdict.main_finding or "It has not been measured in any new patient."
        if verdict.main_finding:
            found += f" {_EXPLAINED[verdict.metric]}"
        blocks += [Answer(HOW_WELL, "", Text(found))]
        blocks += [added_value_answer(content, verdict)]
    warnings = list(content.rows("findings", signature=content.primary, part="warning")["text"])
    return section("summary", "Summary", [*blocks, *_warnings(warnings), outcome_curves(content)])


def outcome_curves(content: Content) -> Gallery:
    return content.summary_figure("classifier" if content.classifies(content.primary) else "survival")


def _validates(content: Content, verdict: Any) -> Answer:
    if verdict.verdict == "no signature":
        detail = Text(verdict.opening.removeprefix("No signature."), see=[f"{content.anchor(content.primary)}-funnel"])
        return Answer(VALIDATES, "No signature was found.", detail, verdict.verdict)
    # These two say in their reservations what is lacking.
    is_plain = verdict.verdict in ("not tested", "internal evidence only")
    detail = Text(" ".join(filter(None, (None if is_plain else meaning(content), verdict.reservations))))
    return Answer(VALIDATES, verdict.opening, detail, verdict.verdict)


def added_value_answer(content: Content, verdict: Any) -> Answer:
    if content.classifies(content.primary):
        return Answer(ADDS, "Not tested.", Text("A classifier is not compared with clinical variables."))
    gains = content.rows("pooled_gains", signature=content.primary).set_index("subset", drop=False)
    gain = next((gains.loc[kind] for kind in ("external", "test", CROSS_VALIDATED) if kind in gains.index), None)
    found = [] if gain is None else [_gain(content, gain)]
    crossed = content.rows("adjusted_tests", signature=content.primary, subset=CROSS_VALIDATED, model="covariates")
    tests = held_out(crossed[crossed["role"] == "score"]).dropna(subset="low")
    tests = tests if tests["events"].sum() >= MIN_EVENTS_FOR_VERDICT else tests.head(0)
    codes = set(content.rows("findings", signature=content.primary)["code"])
    if pd.notna(verdict.adds_to_clinical):
        answer = sentence_case(_answer(verdict.adds_to_clinical, gain))
    elif len(tests):
        answer = f"In cross-validation, {_answer((tests['low'] > 1).all(), gain)}"
        found += [
            f"In {row.cohort} ({size(row.patients, row.events)}), the adjusted hazard ratio per SD was "
            f"{with_ci(row.hazard_ratio, row.low, row.high)}."
            for row in tests.itertuples()
        ]
    else:
        answer = "Not tested." if "no_covariates" in codes else "Not established."
    # The test comes first where there is one, since it decides.
    sentences = [*found, verdict.added_finding] if "added_value_untested" in codes else [verdict.added_finding, *found]
    return Answer(ADDS, answer, Text(" ".join(sentences)))


def _answer(adds: bool, gain: pd.Series | None) -> str:
    """The adjusted test decides. Where the change in C does not agree, that is part of the answer."""
    if gain is None or bool(adds) == (gain["low"] > 0):
        return "yes." if adds else "not shown."
    return "yes, though the C-index was not shown to rise." if adds else "not shown, though the C-index rose."


def _gain(content: Content, gain: pd.Series) -> str:
    """The change in C, with its own patients and the covariates that the locked models hold."""
    where = {"external": "external patients", "test": "the test split"}.get(gain["subset"], "cross-validation")
    each = content.rows("added_value", signature=content.primary, subset=gain["subset"], metric="c_index")
    cohorts = list(each.dropna(subset="difference")["cohort"])
    if 0 < len(cohorts) < len(each):
        only = listed(cohorts) if len(cohorts) <= FEW else counted(len(cohorts), "cohort")
        where += f" of {only}, the only ones to whom both models applied"
    where += f" ({size(gain['patients'], gain['events'])})"
    covariates = in_words(gain["adjusted_for"] or "the covariates")
    if pd.isna(gain["low"]):
        why = f", because {gain['note']}" if gain["note"] else ""
        return (
            f"In {where}, a model of {covariates} had a C-index of {number(gain['clinical'])} with or without the "
            f"score{why}."
        )
    difference, low, high = (number(gain[name], 3) for name in ("difference", "low", "high"))
    return (
        f"In {where}, the C-index was {number(gain['clinical'])} for {covariates} alone and "
        f"{number(gain['combined'])} with the score (difference {difference}, 95% CI {low} to {high})."
    )


def _warnings(warnings: list[str]) -> Iterator[Text]:
    shown = warnings if len(warnings) <= MOST_WARNINGS else warnings[: MOST_WARNINGS - 1]
    yield from (Text(warning, "warning") for warning in shown)
    if rest := len(warnings) - len(shown):
        yield Text(f"There are {counted(rest, 'more warning')}.", "warning", ["verdicts"])
