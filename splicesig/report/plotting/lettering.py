"""Renderers that set each text once, whichever figure or format asks for it.

Matplotlib shapes a text anew for each figure and format, and paints it glyph by glyph.
"""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.ft2font import FT2Font, LoadFlags

DPI = 200
"""The dots per inch of a PNG, and of the measurements that all formats share."""


@dataclass(frozen=True)
class _Face:
    file: str
    points: float

    def font(self, dpi: float) -> FT2Font:
        font = get_font(self.file)
        font.clear()
        font.set_size(self.points, dpi)
        return font


@dataclass(frozen=True)
class _Line:
    """A line of text as it is set, in pixels."""

    width: float
    height: float
    descent: float
    indent: float
    """How far to the right of its origin the line's ink starts."""
    ink: np.ndarray


_FACES: dict[tuple[object, ...], _Face] = {}


def _face(font: FontProperties) -> _Face:
    """Return a font's file and size, cached: within `styled`, the same properties always find the same file."""
    look = (font.get_style(), font.get_weight(), font.get_stretch(), font.get_size())
    key = (*font.get_family(), font.get_file(), *look)
    return _FACES.get(key) or _FACES.setdefault(key, _Face(findfont(font), font.get_size()))


@lru_cache(4096)
def _line(text: str, face: _Face, dpi: float) -> _Line:
    font = face.font(dpi)
    # Without a start at the origin, the first glyph would be rounded to another pixel than the rest.
    font.set_text("\N{ZERO WIDTH SPACE}" + text, 0, flags=LoadFlags.NO_HINTING)
    font.draw_glyphs_to_bitmap(antialiased=True)
    lengths = (*font.get_width_height(), font.get_descent(), font.get_bitmap_offset()[0])
    width, height, descent, indent = (length / 64 for length in lengths)
    return _Line(width, height, descent, indent, np.array(font.get_image()))


@cache
def _heights(face: _Face, dpi: float) -> tuple[float | None, ...]:
    font = face.font(dpi)
    if not (table := font.get_sfnt_table("OS/2")):
        return None, None, None
    scale = face.points * dpi / 72 / font.units_per_EM
    return table["sTypoAscender"] * scale, -table["sTypoDescender"] * scale, table["sTypoLineGap"] * scale


class Pixels(RendererAgg):
    def take(self) -> np.ndarray:
        """Return the picture and let go of it, since a figure's texts would keep it until garbage is collected."""
        picture = np.asarray(self.buffer_rgba())
        super().__init__(1, 1, self.dpi)
        return picture

    def get_text_width_height_descent(self, s: str, prop: FontProperties, ismath: Any) -> tuple[float, float, float]:
        if ismath:
            return super().get_text_width_height_descent(s, prop, ismath)
        line = _line(s, _face(prop), self.dpi)
        return line.width, line.height, line.descent

    def _get_font_height_metrics(self, prop: FontProperties) -> tuple[float | None, ...]:
        """Return a font's cached heights. Otherwise each text reads the font's tables whenever it is measured."""
        return _heights(_face(prop), self.dpi)

    def draw_text(
        self,
        gc: GraphicsContextBase,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        if ismath or angle not in (0, 90):
            return super().draw_text(gc, x, y, s, prop, angle, ismath, mtext)
        line = _line(s, _face(prop), self.dpi)
        # The ink has a blank margin, and its baseline is `rise` below its top.
        rise, (rows, _) = int(line.height - line.descent) + 1, line.ink.shape
        if angle:
            ink, left, bottom = line.ink.T, x - rise, self.height - y + line.indent
        else:
            ink, left, bottom = line.ink[::-1], x + line.indent, self.height - y + rise - rows
        *colour, opacity = gc.get_rgb()
        image = np.empty((*ink.shape, 4), np.uint8)
        image[:] = [round(255 * share) for share in (*colour, 1)]
        image[..., 3] = ink if opacity == 1 else ink * opacity
        return self.draw_image(gc, round(left), round(bottom), image)


class Vectors(RendererSVG):
    def get_text_width_height_descent(self, s: str, prop: FontProperties, ismath: Any) -> tuple[float, float, float]:
        if ismath:
            return super().get_text_width_height_descent(s, prop, ismath)
        line = _line(s, _face(prop), DPI)
        return line.width * 72 / DPI, line.height * 72 / DPI, line.descent * 72 / DPI

    def _get_font_height_metrics(self, prop: FontProperties) -> tuple[float | None, ...]:
        return _heights(_face(prop), 72)
