"""Gathering the content of the report and the manuscript from stored results."""

from collections.abc import Sequence

from pydantic import TypeAdapter

from splicesig.report.content import Content, Outline
from splicesig.report.disclosure import disclosable
from splicesig.report.drawing import Drawn
from splicesig.resources.storage.rows import Entry, gather
from splicesig.resources.storage.store import Stored
from splicesig.signature.file import read_signature

_FIGURES = TypeAdapter(list[Drawn])


def content_of(outline: Outline, results: Sequence[Stored], failures: Sequence[Entry]) -> Content:
    published = _of(results, "signature_file")
    files = {each.signature: each.file(f"signatures/{each.signature}.json") for each in published}
    return Content(
        outline,
        disclosable(lambda name: gather(name, results, failures).to_pandas()),
        {name: read_signature(files[name]) for name in outline.signatures if name in files},
        [drawn for each in results for drawn in _drawn(each)],
        {(each.about["asset"], each.about["cohort"], each.about["signature"]): each.record for each in results},
    )


def pictures_of(results: Sequence[Stored], kind: str = "svg") -> dict[str, bytes]:
    """Return each figure's file of one format, by its path."""
    return {drawn.path: each.file(f"{drawn.path}.{kind}").read_bytes() for each in results for drawn in _drawn(each)}


def _of(results: Sequence[Stored], asset: str) -> list[Stored]:
    return [each for each in results if each.about["asset"] == asset]


def _drawn(stored: Stored) -> list[Drawn]:
    return _FIGURES.validate_python(stored.record.get("figures", []))
