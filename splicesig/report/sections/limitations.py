"""What tells against the primary signature, or limits what the study can show."""

import json
from collections.abc import Iterator

import pandas as pd

from splicesig.formatting import p_text
from splicesig.phrases import counted, listed
from splicesig.report.blocks import Section, Text, section
from splicesig.report.content import Content
from splicesig.report.patient_sets import FEW
from splicesig.report.sections.findings import said
from splicesig.validation.subsets import ALPHA, held_out, place

_OF_ADDED_VALUE = ("no_covariates", "added_value_untested")
_ADVICE = ["untested"]
"""Findings that tell the user what to run next, which is not for a reader of the paper."""
_BRIEFLY = {
    "no_covariates": "the lack of adjustment for clinical variables",
    "explained_by": "the score's association with {columns[0][variable]}",
    "changes_with_time": "an effect that changed over time",
    "proportional_hazards": "an effect that changed over time",
    "events_per_coefficient": "few events for the size of the model",
    "miscalibrated": "miscalibrated risks",
    "misclassified": "a cut-off that misclassified most samples of one class in {cohort}",
    "lopsided": "very unequal risk groups",
    "partly_measured": "incomplete measurement of the features",
    "omitted": "patients who could not be analysed",
    "overlap_unchecked": "possible overlap with the training patients",
    "promoted": "the choice of this signature after its results were seen",
    "incomplete": "analyses that failed",
}
"""By the code of a finding, or the name of a failed check. The finding's values fill them."""


def limitations(content: Content) -> Section:
    findings = content.rows("findings", signature=content.primary, part="reservation")
    reservations = findings.loc[~findings["code"].isin(_ADVICE), "text"].str.replace("`", "")
    of_design = [*reservations, *said(content, "added", *_OF_ADDED_VALUE)]
    of_results = [*said(content, "warning"), *_interactions(content), *_no_better_than_random(content)]
    return section("limitations", "Limitations", [Text(" ".join(each)) for each in (of_design, of_results)])


def in_brief(content: Content) -> list[str]:
    """Return the limitations as noun phrases, for the abstract."""
    phrases = []
    for finding in content.rows("findings", signature=content.primary).itertuples():
        details = json.loads(finding.details)
        if phrase := _BRIEFLY.get(details["name"] if finding.code == "failed_check" else finding.code):
            phrases.append(phrase.format(**details))
    if (_interaction_tests(content)["interaction_p"] < ALPHA).any():
        phrases.append("an effect that may differ between subgroups")
    if random_signature_p(content) >= ALPHA:
        phrases.append("the lack of a clear advantage over random signatures")
    return list(dict.fromkeys(phrases))


def _interaction_tests(content: Content) -> pd.DataFrame:
    tests = held_out(content.rows("subgroups", signature=content.primary)).dropna(subset="interaction_p")
    return tests.drop_duplicates(["cohort", "subset", "variable"])


def _interactions(content: Content) -> Iterator[str]:
    tests = _interaction_tests(content)
    significant = tests[tests["interaction_p"] < ALPHA].sort_values("interaction_p")
    if significant.empty:
        return
    named = [
        f"with {row.variable} in {place(row.cohort, row.subset)} ({p_text(row.interaction_p)})"
        for row in significant.head(FEW).itertuples()
    ]
    if rest := len(significant) - len(named):
        named.append(f"in {counted(rest, 'further test')}")
    yield f"The score interacted significantly {listed(named)}, so its effect may differ between subgroups."
    if len(tests) > 1:
        yield f"The {len(tests)} tests of interaction were not corrected for multiple testing."


def _no_better_than_random(content: Content) -> Iterator[str]:
    p_value = random_signature_p(content)
    if p_value >= ALPHA:
        yield "Because random signatures were not clearly worse, the selected features may have no special relevance."


def random_signature_p(content: Content) -> float:
    """Return the p-value against random signatures of the primary's size, or NaN if none were drawn."""
    metrics = content.rows("validation_metrics", signature=content.primary, metric="random_signature_p")
    return float(pd.to_numeric(held_out(metrics)["value"]).max())
