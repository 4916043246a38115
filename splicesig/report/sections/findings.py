"""The primary signature's findings, for the sections that quote them."""

import json

from splicesig.phrases import counted, listed
from splicesig.report.content import Content

_CONCLUSIONS = {
    "validated": "The {kind} ranked {units} better than chance in external validation.",
    "inconsistent": "The {kind} ranked {units} well in one external cohort, and in the wrong direction in another.",
    "not confirmed": "Internal validation supported the {kind}, but external validation did not confirm it.",
    "internal evidence only": "Internal validation supported the {kind}, but no external cohort has tested it.",
    "no evidence": "The {kind} was not shown to rank {units} better than chance.",
    "not tested": "The {kind} has not been tested against chance, so its performance is unknown.",
    "no signature": "No feature passed every step of discovery, so no {kind} was obtained.",
}
_CAVEATS = {
    "only_as_ranking": "However, its cut-off did no better than chance{where}.",
    "only_between_levels": "However, this was not shown after allowing for {variable}{where}.",
    "only_on_average": "However, its effect reversed during follow-up.",
}
"""By the code of a verdict's opening finding."""


def said(content: Content, part: str, *codes: str) -> list[str]:
    """Return the sentences of the findings in one part of the verdict: all of them, or those with these codes."""
    findings = content.rows("findings", signature=content.primary, part=part)
    if codes:
        findings = findings[findings["code"].isin(codes)]
    return [text.replace("`", "") for text in findings["text"]]


def conclusion(content: Content) -> str:
    """Return the verdict as a sentence, followed by whatever qualifies it."""
    opening = content.rows("findings", signature=content.primary, part="opening").iloc[0]
    if opening["code"] not in _CAVEATS:
        return meaning(content)
    details = json.loads(opening["details"])
    where = f" in {listed(details['cohorts'])}" if details.get("cohorts") else ""
    return f"{meaning(content)} {_CAVEATS[opening['code']].format(where=where, **details)}"


def meaning(content: Content) -> str:
    name = content.primary
    verdict = content.rows("verdicts", signature=name)["verdict"].iloc[0]
    units = "samples" if content.classifies(name) else "patients"
    return _CONCLUSIONS[verdict].format(kind=kind_of(content, name), units=units)


def kind_of(content: Content, name: str) -> str:
    return "classifier" if content.classifies(name) else "signature"


def features_of(content: Content, name: str) -> str:
    locked = content.signatures[name]
    return counted(len(locked.features), "splicing event" if locked.assay == "psi" else "expression feature")
