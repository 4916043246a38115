"""Reporting checklists, with the table, figure or paragraph that answers each item for the primary signature."""

from collections.abc import Container
from pathlib import Path

import yaml

from splicesig.report.blocks import Cell, Row, Section, Table, section
from splicesig.report.content import Content

ABSENT = "Not in this report"


def checklist(name: str, content: Content, present: Container[str]) -> Section:
    """One of those in `checklists.yaml`. `present` has the keys of what the report and its supplement hold."""
    spec, answers = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text("utf-8"))[name], _answers(content)
    rows = []
    for number, (asks, topics, own) in spec["items"].items():
        found = [key for topic in topics for key in answers[topic] if key in present]
        rows.append(Row([f"{number}. {asks}", Cell(ABSENT * bool(topics and not found), see=found), own]))
    note = f"The items of {spec['source']}, in brief."
    return section(name, spec["title"], [Table("", ["Item", "Where", "For the authors to add"], rows, note, 3)])


def _answers(content: Content) -> dict[str, list[str]]:
    """For each topic, the keys that would answer it."""
    name, anchor = content.primary, content.anchor(content.primary)
    described = set(content.rows("baseline_characteristics")["variable"])
    clinical = bool(described - {"patients", "events", "follow-up"})
    is_found = name in content.signatures and bool(content.signatures[name].features)
    is_checked = not content.rows("checks", signature=name, asset="signature").empty
    is_recalibrated = is_found and content.signatures[name].recalibration is not None

    def first(figure: str) -> list[str]:
        """The figure of this kind that the supplement shows, if it is the primary signature's."""
        return [each.path for each in content.figures if each.kind == figure and each.place.signature == name]

    def summary(*figures: str) -> list[str]:
        return [content.path(f"summary-{figure}") for figure in figures]

    return {
        "abstract": ["abstract"],
        "limitations": ["limitations"],
        "availability": ["availability"],
        "data": ["methods-patients"],
        "endpoint": ["methods-patients"] * ("events" in described),
        "follow-up": ["baseline"] * ("follow-up" in described),
        "flow": [*summary("flow"), "flow", "baseline"],
        "baseline": ["baseline", "baseline-in-full"] * clinical,
        "candidates": [f"{anchor}-funnel"],
        "power": ["power"],
        "discovery": ["methods-discovery"],
        "analysis": ["methods-validation"],
        "formula": [f"{anchor}-formula", f"models of {name}"] * is_found,
        "associations": first("score-associations"),
        "curves": [*summary("survival"), "groups"],
        "cox": ["cox", "cox-in-full"],
        "gain": summary("added-value"),
        "performance": summary("discrimination", "roc", "classifier", "calibration"),
        "cohorts": summary("discrimination"),
        "subgroups": first("subgroups"),
        "checks": [f"checks of {name}"] * is_checked + [f"{anchor}-resampling", f"{anchor}-left-out"],
        "recalibration": ["methods-discovery"] * is_recalibrated,
    }
