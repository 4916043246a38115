"""Choosing the figures that a run draws and the pages show, so that they hardly grow with cohorts and signatures."""

from collections.abc import Iterator, Sequence

from splicesig.report.drawing import Drawn, Place, Sketch, Source, draw_all, sketches
from splicesig.report.registry import Scope, registered
from splicesig.report.wording import SUBSETS

RULE = (
    "Each kind of figure is shown once, for the first signature and set of patients that have it (external cohorts "
    "before test and training patients), unless the report already draws it across cohorts."
)
ACROSS_COHORTS = {"risk-groups": "summary-survival", "roc": "summary-roc", "calibration": "summary-calibration"}
"""For a kind of figure of one set of patients, the kind in the report that answers its question for all sets."""


def by_preference(places: Sequence[Place], signatures: Sequence[str], cohorts: Sequence[str]) -> list[Place]:
    """Return places in the order of `RULE`, given the signatures and the cohorts with the most preferred first."""

    def preference(place: Place) -> tuple[int, int, int]:
        signature = ["", *signatures].index(place.signature)
        subset = ["", *SUBSETS].index(place.subset)
        cohort = ["", *cohorts].index(place.cohort)
        return signature, subset, cohort

    return sorted(places, key=preference)


def draw_shown(places: dict[Scope, list[Place]], source: Source) -> list[tuple[Drawn, dict[str, bytes]]]:
    """Draw the figures that `RULE` keeps, and return each with its SVG.

    The choice never looks at an estimate, so it cannot favour the cohort in which a signature does best.

    Args:
        places: The places of each scope, the most preferred first.
        source: The tables, as they may be handed over.
    """
    specs = [spec for scope in places for spec in registered(scope)]
    waiting = {spec.name: sketches([spec], places[spec.scope], source) for spec in specs}
    perhaps_answered = {kind: waiting.pop(kind) for kind in ACROSS_COHORTS if kind in waiting}
    found = _first_of_each(waiting)
    found |= _first_of_each({kind: own for kind, own in perhaps_answered.items() if ACROSS_COHORTS[kind] not in found})
    return [found[spec.name] for spec in specs if spec.name in found]


def _first_of_each(waiting: dict[str, Iterator[Sketch]]) -> dict[str, tuple[Drawn, dict[str, bytes]]]:
    """Draw, for each kind of figure, the first of its sketches that has something to show."""
    found: dict[str, tuple[Drawn, dict[str, bytes]]] = {}
    while True:
        untried = [next(own, None) for kind, own in waiting.items() if kind not in found]
        if not any(untried):
            return found
        found |= {drawn.kind: (drawn, files) for drawn, files in draw_all(filter(None, untried))}
