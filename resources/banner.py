"""Saying, in the report and in the terminal, why published results are out of date."""

import re
from collections.abc import Sequence
from html import escape

_OPENING = '<p role="alert" style="margin:0;padding:1em;background:#8a1c00;color:#fff"><strong>Out of date.</strong>'
_BANNER = re.compile(re.escape(_OPENING.encode()) + rb".*?</p>", re.DOTALL)


def why_outdated(failed: bool) -> str:
    return "the latest run failed" if failed else "the study or its inputs have changed since they were computed"


def with_banner(report: bytes, current: bool, causes: Sequence[str]) -> bytes:
    """The report without any earlier banner, and with one unless it is current. `causes` are failures' messages."""
    report = _BANNER.sub(b"", report, count=1)
    if current:
        return report
    sentences = [f"These are an earlier run's results: {why_outdated(bool(causes))}.", *dict.fromkeys(causes)]
    return report.replace(b"<body>", f"<body>{_OPENING} {escape(' '.join(sentences), quote=False)}</p>".encode(), 1)
