"""Saying, in the report and in the terminal, why published results are out of date."""

import re
from collections.abc import Mapping, Sequence
from html import escape

from splicesig.errors import some

_OPENING = '<p role="alert" style="margin:0;padding:1em;background:#8a1c00;color:#fff"><strong>Out of date.</strong>'
_BANNER = re.compile(re.escape(_OPENING.encode()) + rb".*?</p>", re.DOTALL)


def why_outdated(failed: bool) -> str:
    return "the latest run failed" if failed else "the study or its inputs have changed since they were computed"


def with_banner(report: bytes, current: bool, failures: Sequence[Mapping[str, str | None]]) -> bytes:
    """Return the report without any earlier banner, and with a new one unless it is current.

    The banner quotes no failure's message.
    """
    report = _BANNER.sub(b"", report, count=1)
    if current:
        return report
    sentences = [f"These are an earlier run's results: {why_outdated(bool(failures))}."]
    if places := dict.fromkeys(row["cohort"] or row["signature"] or row["asset"] for row in failures):
        sentences.append(f"The warehouse's table failures gives the cause, for {some(places)}.")
    return report.replace(b"<body>", f"<body>{_OPENING} {escape(' '.join(sentences), quote=False)}</p>".encode(), 1)
