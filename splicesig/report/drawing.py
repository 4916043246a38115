"""Drawing the registered figures for one place in a study."""

import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import pandas as pd

from splicesig.report.registry import FigureSpec, Scope, Section, registered
from splicesig.report.style import canvas, files_of, styled
from splicesig.report.wording import FeatureNames, shorten, subset_name
from splicesig.workers.spread import spread

BOLD_CHARACTERS_PER_INCH = 13

Source = Callable[[str], pd.DataFrame]
"""A table by its name."""


@dataclass(frozen=True)
class Place:
    """What a figure is about. A key is empty where the figure's scope lacks it."""

    signature: str = ""
    cohort: str = ""
    subset: str = ""
    apparent: bool = False
    endpoint: str = ""

    def rows(self, table: pd.DataFrame) -> pd.DataFrame:
        for key in ("signature", "cohort", "subset"):
            if getattr(self, key) and key in table:
                is_own = table[key] == getattr(self, key)
                # A row without a signature, such as most exclusions, holds for every signature.
                table = table[is_own | table[key].isna() if key == "signature" else is_own]
        return table.reset_index(drop=True)

    @property
    def heading(self) -> str:
        """Its description, with names that are short enough to head a figure."""
        return replace(self, signature=shorten(self.signature, 24), cohort=shorten(self.cohort, 24)).description

    @property
    def description(self) -> str:
        where = " in ".join(name for name in (self.signature, self.cohort) if name)
        return (
            f"{where} ({subset_name(self.subset or 'train', self.apparent)})" if self.subset or self.apparent else where
        )

    @property
    def folder(self) -> str:
        return "/".join(filter(None, ("figures", self.signature, self.subset and f"{self.cohort}-{self.subset}")))


@dataclass(frozen=True)
class Drawn:
    """A saved figure, as the report places it."""

    path: str
    """In the results folder, without an extension."""
    title: str
    caption: str
    section: Section
    place: Place
    inches: float

    @property
    def kind(self) -> str:
        """The name of the registered figure, which is the same for every signature and cohort."""
        name = self.path.rpartition("/")[2]
        is_of_whole_cohort = self.place.cohort and not self.place.subset
        return name.removesuffix(f"-{self.place.cohort}") if is_of_whole_cohort else name

    @property
    def full_title(self) -> str:
        """The title with its signature and patients, which sets it apart from others of its kind."""
        return ": ".join(filter(None, (self.title, self.place.description)))


@dataclass(frozen=True, eq=False)
class Sketch:
    """A figure that is yet to be drawn, with the rows that it shows."""

    spec: FigureSpec
    place: Place
    arguments: list[object]


def sketches(specs: Sequence[FigureSpec], places: Iterable[Place], source: Source) -> Iterator[Sketch]:
    """Yield, for each place in turn, those of these figures whose first table has rows for it."""
    for place, spec in product(places, specs):
        if place.subset == "train" and not spec.training:
            continue
        if place.rows(source(spec.reads[0])).empty:
            continue
        here = replace(place, apparent=True) if spec.training and not place.subset else place
        arguments = [_argument(name, here, source) for name in spec.reads]
        yield Sketch(spec, here, arguments)


def _argument(name: str, place: Place, source: Source) -> object:
    """Return what a figure gets for its parameter of this name."""
    if name == "names":
        return FeatureNames(source("features"))
    return place if name == "place" else place.rows(source(name))


def draw_all(planned: Iterable[Sketch], formats: Sequence[str] = ("svg",)) -> list[tuple[Drawn, dict[str, bytes]]]:
    """Each figure that has something to show, with its files by extension. They are drawn side by side."""
    return list(filter(None, spread(_draw, list(planned), [formats])))


def draw_figures(
    scope: Scope, place: Place, source: Source, formats: Sequence[str] = ("svg",)
) -> list[tuple[Drawn, dict[str, bytes]]]:
    """Draw all figures of one scope for one place."""
    return draw_all(sketches(registered(scope), [place], source), formats)


def rehearse() -> None:
    """Load what drawing needs."""
    registered()
    with styled():
        files_of(canvas()[0])


def _draw(formats: Sequence[str], sketch: Sketch) -> tuple[Drawn, dict[str, bytes]] | None:
    spec, place = sketch.spec, sketch.place
    with styled():
        if (figure := spec.draw(*sketch.arguments)) is None:
            return None
        # A file that is passed around alone must still say whether it is apparent. A summary's panels say so.
        if place.heading and spec.scope != "primary":
            heading = textwrap.fill(place.heading, int(BOLD_CHARACTERS_PER_INCH * figure.get_figwidth()))
            figure.suptitle(heading, x=0.06 / figure.get_figwidth(), ha="left")
        name = f"{spec.name}-{place.cohort}" if spec.scope == "cohort" else spec.name
        caption = f"{spec.caption} {figure.get_label()}".strip()
        drawn = Drawn(f"{place.folder}/{name}", spec.title, caption, spec.section, place, figure.get_figwidth())
        return drawn, files_of(figure, formats)
