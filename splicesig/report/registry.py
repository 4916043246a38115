"""The registry of figures. A figure is one function from tables to a matplotlib figure."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Literal

from matplotlib.figure import Figure

from splicesig.plugins import module_names, position_of

Scope = Literal["study", "cohort", "signature", "signature across cohorts", "subset", "primary"]
"""What a figure is drawn once for. `signature` sees the discovery cohorts only; `subset` is a signature in the
training, test or external patients of one cohort; `primary` is the first signature in all cohorts, and gives the
figures of the report and the manuscript."""

Section = Literal[
    "summary",
    "patients",
    "comparison",
    "signature",
    "pooled",
    "left out",
    "published",
    "performance",
    "added value",
    "robustness",
    "discovery",
    "resampling",
    "biology",
]

Draw = Callable[..., Figure | None]
FIGURE_MODULES = module_names("report/figures/*.py", "report/figures_*.py", "analyses/*/figures.py")


@dataclass(frozen=True)
class FigureSpec:
    draw: Draw
    title: str
    section: Section
    scope: Scope
    training: bool

    @property
    def name(self) -> str:
        return self.draw.__name__.replace("_", "-")

    @property
    def caption(self) -> str:
        return " ".join((self.draw.__doc__ or "").split())

    @property
    def reads(self) -> list[str]:
        return list(inspect.signature(self.draw).parameters)


_FIGURES: list[FigureSpec] = []


def figure(title: str, section: Section, scope: Scope, training: bool = False) -> Callable[[Draw], Draw]:
    """Register a function that names its file, and whose docstring is the caption.

    Each parameter names a warehouse table, and gets its rows for the scope. There are two others: `names` is a
    `FeatureNames`, and `place` a `Place`. Nothing is drawn if the first table has no rows or the function returns None.
    `training` says that the figure shows training patients: it is then marked apparent, and without it a figure
    of scope `subset` is drawn for held-out patients only.
    """

    def register(draw: Draw) -> Draw:
        _FIGURES.append(FigureSpec(draw, title, section, scope, training))
        return draw

    return register


def registered(*scopes: Scope) -> list[FigureSpec]:
    """Return the figures of these scopes: the core's by module, then each analysis's, each as written."""
    for name in FIGURE_MODULES:
        import_module(name)
    return sorted(
        (spec for spec in _FIGURES if spec.scope in scopes), key=lambda spec: position_of(spec.draw.__module__)
    )
