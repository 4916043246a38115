"""A verdict's findings in words. The sentences are the macros of verdict.txt.j2, one for each code."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from splicesig.findings import Finding
from splicesig.formatting import p_rounded, with_ci
from splicesig.phrases import counted, listed, spelt
from splicesig.validation.estimate import ResultRow
from splicesig.validation.subsets import place

_PARTS = {
    "opening": "opening",
    "main_finding": "main",
    "other_findings": "other",
    "reservations": "reservation",
    "added_finding": "added",
}
"""The columns of `verdicts` that hold a part of the summary."""


@cache
def _templates() -> Any:
    environment = jinja2.Environment(undefined=jinja2.StrictUndefined)
    environment.globals |= {"counted": counted, "listed": listed, "spelt": spelt, "subset_of": place}
    environment.globals |= {"with_ci": with_ci, "p_rounded": p_rounded}
    return environment.from_string(Path(__file__).with_name("verdict.txt.j2").read_text(encoding="utf-8")).module


def sentence_of(finding: Finding) -> str:
    """Return a finding's text on one line, however its template is wrapped."""
    return " ".join(getattr(_templates(), finding.code)(**finding.values).split())


def findings_table(findings: Iterable[tuple[str, Finding]]) -> pd.DataFrame:
    """Return the rows of `findings`, from each finding with its part of the summary."""
    return pd.DataFrame(
        {"position": at, "part": part, "code": each.code, "details": each.values_as_json(), "text": sentence_of(each)}
        for at, (part, each) in enumerate(findings, 1)
    )


def summary_columns(findings: pd.DataFrame) -> ResultRow:
    """Return the columns of `verdicts` that are text, from one signature's rows of `findings`."""

    def joined(part: str, separator: str = " ") -> str | None:
        return separator.join(findings.loc[findings["part"] == part, "text"]) or None

    parts = {column: joined(part) for column, part in _PARTS.items()}
    return {"summary": " ".join(findings["text"]), "warnings": joined("warning", "\n")} | parts
