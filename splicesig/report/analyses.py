"""How an analysis adds to the Methods, the report and the supplementary tables, from its module `text.py`.

Each registered function is called for every study, and returns nothing where its analysis has no result.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal, TypeVar

from splicesig.plugins import analysis_modules, position_of
from splicesig.report.blocks import Block
from splicesig.report.content import Content

Paragraph = Literal["validation", "further", "classifiers", "biology"]
"""`validation` ends the statistical analysis of the Methods. The others are in the supplementary methods."""
SignaturePlace = Literal["results", "supplement"]
"""`results` is the report's validation of the first signature, and `supplement` each signature's own section there."""
StudyPlace = Literal["before signatures", "after signatures", "biology", "biology tables"]
"""Places in the supplement: around the signatures' sections, in that on biology, or among its tables."""

Sentences = TypeVar("Sentences", bound=Callable[[Content], Iterable[str]])
OfSignature = TypeVar("OfSignature", bound=Callable[[Content, str], Block])
OfStudy = TypeVar("OfStudy", bound=Callable[[Content], Block])

_WRITERS: dict[tuple[str, str], list[Callable[..., Any]]] = defaultdict(list)


def methods(paragraph: Paragraph = "further") -> Callable[[Sentences], Sentences]:
    """Register a function that yields an analysis's sentences for this paragraph of the Methods."""
    return _register("methods", paragraph)


def for_signature(place: SignaturePlace = "supplement") -> Callable[[OfSignature], OfSignature]:
    """Register a function from the content and a signature's name to a section."""
    return _register("signature", place)


def for_study(place: StudyPlace = "after signatures") -> Callable[[OfStudy], OfStudy]:
    """Register a function from the content to a section or a table of the supplement."""
    return _register("study", place)


def methods_sentences(paragraph: Paragraph, content: Content) -> Iterator[str]:
    for write in _writers("methods", paragraph):
        yield from write(content)


def signature_blocks(place: SignaturePlace, content: Content, name: str) -> list[Block]:
    return [write(content, name) for write in _writers("signature", place)]


def study_blocks(place: StudyPlace, content: Content) -> list[Any]:
    return [write(content) for write in _writers("study", place)]


def sheets() -> dict[str, str]:
    """Return each analysis's `SHEETS`: the tables that a manuscript's workbook holds, by the names of their sheets."""
    return {
        name: table for module in analysis_modules("text") for name, table in vars(module).get("SHEETS", {}).items()
    }


def _register(kind: str, place: str) -> Callable[[Any], Any]:
    def register(write: Callable[..., Any]) -> Callable[..., Any]:
        _WRITERS[kind, place].append(write)
        return write

    return register


def _writers(kind: str, place: str) -> list[Callable[..., Any]]:
    analysis_modules("text")
    return sorted(_WRITERS[kind, place], key=lambda write: position_of(write.__module__))
