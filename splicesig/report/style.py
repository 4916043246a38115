"""The look of every figure, and its files."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import accumulate
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.text import Annotation

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
BLUE, RED, GREEN, ORANGE, PURPLE, SKY = "#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9"
INK, GREY, PALE = "#1c2329", "#78828a", "#c9cfd4"
PALETTE = (BLUE, RED, GREEN, ORANGE, PURPLE, SKY, INK)
RISK = {"low": BLUE, "high": RED, "Q1": BLUE, "Q2": SKY, "Q3": ORANGE, "Q4": RED}
DASHED: dict[str, Any] = {"color": GREY, "linewidth": 0.7, "linestyle": (0, (4, 3))}
"""A line for chance, or for a threshold."""
MODELS = {
    "score": ("Score alone", BLUE, "-"),
    "clinical": ("Covariates alone", GREEN, "--"),
    "combined": ("Covariates and score", RED, "-."),
    "all": ("Treat everybody", GREY, ":"),
}
"""Each model's label, colour and dashes."""

UNIT = (-0.02, 1.02)
"""The limits of an axis of shares."""

COLUMN, MIDDLE, PAGE = 3.5, 5.3, 7.2
"""A journal's widths in inches: one column, one and a half, and two."""

_NO_METADATA = {
    "svg": ("Date", "Creator", "Format", "Type"),
    "pdf": ("CreationDate", "Creator", "Producer"),
    "png": ("Software",),
}
"""What is left out of each format's files, so that the same figure gives the same bytes."""


@cache
def _settings() -> dict[Any, Any]:
    style = ["default", Path(__file__).with_name("splicesig.mplstyle"), {"axes.prop_cycle": cycler(color=PALETTE)}]
    with matplotlib.style.context(style):  # type: ignore[arg-type]
        # Asking for the backend would import pyplot.
        return {key: matplotlib.rcParams[key] for key in matplotlib.rcParams if key != "backend"}


@contextmanager
def styled() -> Iterator[None]:
    """Figures are made and saved within this. It sets the user's matplotlibrc aside."""
    changes = {key: value for key, value in _settings().items() if matplotlib.rcParams[key] != value}
    with matplotlib.rc_context(changes), warnings.catch_warnings():
        # The SVG holds the text itself, which a browser draws in a font that has the glyph.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def canvas(
    width: float = COLUMN, height: float = 2.6, rows: int = 1, columns: int = 1, **grid: Any
) -> tuple[Figure, Any]:
    """A figure and its axes, as `Figure.subplots` gives them."""
    figure = Figure(figsize=(width, height), layout="constrained")
    FigureCanvasAgg(figure)
    return figure, figure.subplots(rows, columns, **grid)


def panels(count: int, height: float = 2.3, across: int = 3, **grid: Any) -> tuple[Figure, list[Axes]]:
    """`count` panels in reading order, on a figure that is as wide as they need."""
    columns = min(count, across)
    rows = -(-count // columns)
    figure, axes = canvas(min(PAGE, COLUMN * columns), height * rows + 0.3, rows, columns, squeeze=False, **grid)
    for unused in axes.flat[count:]:
        unused.remove()
    return figure, list(axes.flat[:count])


def head(axes: Axes, text: str = "", at: int | None = None, above: int = 0) -> Annotation:
    """Bold text over a panel and so many lines of its title, led by the letter of panel number `at`."""
    letter = "" if at is None else ascii_uppercase[at % 26] * (1 + at // 26)
    text, offset = "\N{EM SPACE}".join(filter(None, (letter, text))), (0, 6 + 8.6 * above)
    return axes.annotate(text, (0, 1), offset, "axes fraction", "offset points", weight="bold", size=7.5)


def shared_legend(figure: Figure) -> None:
    """Under the panels, with each label once."""
    handles = {str(each.get_label()): each for axes in figure.axes for each in axes.get_legend_handles_labels()[0]}
    inches = sorted((0.42 + 0.058 * len(label) for label in handles), reverse=True)
    across = max(1, sum(total <= figure.get_figwidth() for total in accumulate(inches)))
    if handles:
        figure.legend(handles.values(), handles, loc="outside lower center", ncols=across, columnspacing=1.2)


def roc_axes(axes: Axes) -> None:
    """The frame of ROC curves, with the diagonal of chance."""
    axes.plot([0, 1], [0, 1], **DASHED)
    axes.set(xlim=UNIT, ylim=UNIT, xticks=[0, 0.5, 1], yticks=[0, 0.5, 1], xlabel="1 \N{MINUS SIGN} specificity")


def add_caption(figure: Figure, text: str) -> None:
    """Appends what is true of these rows only to the caption, whose start is the function's docstring."""
    figure.set_label(f"{figure.get_label()} {text}".strip())


def reference(axes: Axes, x: float | None = None, y: float | None = None) -> None:
    """A dashed line at a threshold, or at no effect."""
    for draw, at in ((axes.axvline, x), (axes.axhline, y)):
        if at is not None:
            draw(at, **DASHED, zorder=1)


def files_of(figure: Figure, formats: Sequence[str] = ("svg",)) -> dict[str, bytes]:
    """Return the figure's files by extension: svg, pdf or png. It is laid out once for all of them."""
    if engine := figure.get_layout_engine():
        engine.execute(figure)
        figure.set_layout_engine(None)
    files = {}
    for extension in formats:
        file = io.BytesIO()
        figure.savefig(file, format=extension, metadata=dict.fromkeys(_NO_METADATA[extension]))
        files[extension] = file.getvalue()
    return files
