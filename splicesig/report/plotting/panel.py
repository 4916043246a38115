"""Axes that look like matplotlib's own, and cost a fraction to make, lay out and draw.

Matplotlib builds five artists for each tick, and places and measures all of them several times in each pass. Here one
tick stands for all. An axis with minor ticks, a grid or ticks that were styled singly is left to matplotlib.
"""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis, YAxis
from matplotlib.backend_bases import RendererBase
from matplotlib.ticker import FixedLocator, NullLocator
from matplotlib.transforms import Bbox


class _OneTick(Axis):
    along: int
    """The direction of the axis: 0 for x and 1 for y."""
    side: str
    is_settled = False
    """Whether its axes are made. They reset and restyle the ticks several times on the way."""

    def __init__(self, axes: Axes) -> None:
        super().__init__(axes, clear=False)
        self._reaches: dict[str, np.ndarray] = {}

    def reset_ticks(self) -> None:
        super().reset_ticks()
        if not self.is_settled:
            self.majorTicks, self.minorTicks = [], []

    def set_clip_path(self, path: Any, transform: Any = None) -> None:
        """Do nothing: clipping is put off until a grid is drawn, as it would build two ticks at each reset."""

    def set_ticks(self, ticks: Any, labels: Any = None, **options: Any) -> list[Any]:
        if labels is not None or any(options.values()) or self.have_units():
            return super().set_ticks(ticks, labels, **options)
        if len(ticks):
            self.set_view_interval(min(ticks), max(ticks))
        self.set_major_locator(FixedLocator(ticks) if len(ticks) else NullLocator())
        return []

    def _is_plain(self) -> bool:
        tick, *others = self.majorTicks
        return (
            self.get_visible()
            and not others
            and isinstance(self.get_minor_locator(), NullLocator)
            and self.get_label_position() == self.side
            and not any(part.get_visible() for part in (tick.gridline, tick.tick2line, tick.label2))
        )

    def _plain_ticks(self) -> tuple[np.ndarray, list[str]] | None:
        """Return the places of the ticks in view and their labels, or None for an axis that is left to matplotlib."""
        if not self._is_plain():
            return None
        if not len(places := np.asarray(self.get_majorticklocs(), float)):
            return places, []
        labels = self.get_major_formatter().format_ticks(list(places))
        if self.get_major_formatter().get_offset():
            return None
        first, last, *scaled = self.get_transform().transform([*self.get_view_interval(), *places])
        shown = np.flatnonzero(np.abs((np.array(scaled) - first) / (last - first) - 0.5) <= 0.5 + 1e-10)
        return places[shown], [labels[at] for at in shown]

    def _arrange(self, places: np.ndarray, labels: list[str], renderer: RendererBase) -> np.ndarray:
        """Put the axis's label beyond its ticks, and return the corners around the ticks, in pixels."""
        tick, dpi, across = self.majorTicks[0], self.axes.figure.dpi, 1 - self.along
        corners = self.axes.bbox.get_points().copy()
        corners[1, across] = corners[0, across]
        if labels and tick.tick1line.get_visible():
            corners[0, across] -= tick.get_tick_padding() * dpi / 72
        if labels and tick.label1.get_visible():
            anchors = tick.label1.get_transform().transform(np.outer(places, np.eye(2)[self.along]))
            for text, place, anchor in zip(labels, places, anchors, strict=True):
                if text not in self._reaches:
                    self._show(place, text)
                    self._reaches[text] = (tick.label1.get_window_extent(renderer).get_points() - anchor) / dpi
            boxes = anchors[:, None] + dpi * np.array([self._reaches[text] for text in labels])
            corners = _around([corners, *boxes])
        position = list(self.label.get_position())
        position[across] = corners[0, across] - self.labelpad * dpi / 72
        self.label.set_position((position[0], position[1]))
        return corners

    def _show(self, place: float, text: str) -> None:
        label = self.majorTicks[0].label1
        label.set_position((0, place) if self.along else (place, 0))
        label.set_text(text)

    def get_tightbbox(self, renderer: RendererBase | None = None, *, for_layout_only: bool = False) -> Bbox | None:
        if not (renderer and for_layout_only and self.get_in_layout() and (ticks := self._plain_ticks())):
            return super().get_tightbbox(renderer, for_layout_only=for_layout_only)
        corners = self._arrange(*ticks, renderer)
        if self.label.get_text() and self.label.get_visible():
            # As in matplotlib, a label that is longer than its axis takes no room from the panels.
            across = 1 - self.along
            corners[0, across] = self.label.get_window_extent(renderer).min[across]
        return Bbox(corners)

    def draw(self, renderer: RendererBase) -> None:
        if not (ticks := self._plain_ticks()):
            super().set_clip_path(self.axes.patch)
            return super().draw(renderer)
        places, labels = ticks
        self._arrange(places, labels, renderer)
        tick = self.majorTicks[0]
        if labels:
            tick.tick1line.set_data(np.outer(np.eye(2)[self.along], places))
            tick.tick1line.draw(renderer)
            tick.tick1line.set_data([0], [0])
        for place, text in zip(places, labels, strict=True):
            self._show(place, text)
            tick.label1.draw(renderer)
        return self.label.draw(renderer)


def _around(boxes: list[np.ndarray]) -> np.ndarray:
    corners = np.concatenate(boxes)
    return np.array([corners.min(axis=0), corners.max(axis=0)])


class _Bottom(_OneTick, XAxis):
    along, side = 0, "bottom"


class _Left(_OneTick, YAxis):
    along, side = 1, "left"


class Panel(Axes):
    xaxis: _Bottom
    yaxis: _Left

    def __init__(self, *place: Any, **options: Any) -> None:
        super().__init__(*place, **options)
        for axis in (self.xaxis, self.yaxis):
            axis.is_settled = True
            axis.reset_ticks()

    def _init_axis(self) -> None:
        """Give the panel its one-tick axes. This is the hook by which a projection chooses its axis classes."""
        self.xaxis, self.yaxis = _Bottom(self), _Left(self)
        for name, spine in self.spines.items():
            spine.register_axis(self.xaxis if name in ("bottom", "top") else self.yaxis)
            spine.set_in_layout(False)  # To measure itself, it would build every tick.
