"""Saving a laid-out figure as PNG, SVG or PDF. None holds a date, so the same figure gives the same bytes."""

import io
from collections.abc import Callable

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_mixed import MixedModeRenderer
from matplotlib.figure import Figure
from PIL import Image

from splicesig.report.plotting.lettering import Pixels, Vectors


class Canvas(FigureCanvasAgg):
    """A canvas that lays a figure out with the measurements that its files will use."""

    _pixels: Pixels | None = None

    def get_renderer(self) -> Pixels:
        size = (*self.get_width_height(), self.figure.dpi)
        if not self._pixels or (self._pixels.width, self._pixels.height, self._pixels.dpi) != size:
            self._pixels = Pixels(*size)
        return self._pixels


def png(figure: Figure) -> bytes:
    """Return the figure as a PNG without an alpha channel, at a level that packs nearly as well in half the time."""
    (canvas := figure.canvas if isinstance(figure.canvas, Canvas) else Canvas(figure)).draw()
    picture = Image.fromarray(canvas.get_renderer().take()).convert("RGB")
    picture.save(file := io.BytesIO(), "png", compress_level=3, dpi=(figure.dpi, figure.dpi))
    return file.getvalue()


def svg(figure: Figure) -> bytes:
    (width, height), dpi, text = figure.get_size_inches(), figure.dpi, io.StringIO()
    metadata = dict.fromkeys(("Date", "Creator", "Format", "Type"))
    figure.dpi = 72
    try:
        vectors = Vectors(72 * width, 72 * height, text, image_dpi=dpi, metadata=metadata)
        figure.draw(MixedModeRenderer(figure, width, height, dpi, vectors))  # type: ignore[arg-type]
        vectors.finalize()
    finally:
        figure.dpi = dpi
    return text.getvalue().encode()


def pdf(figure: Figure) -> bytes:
    figure.savefig(file := io.BytesIO(), format="pdf", metadata=dict.fromkeys(("CreationDate", "Creator", "Producer")))
    return file.getvalue()


FORMATS: dict[str, Callable[[Figure], bytes]] = {"png": png, "svg": svg, "pdf": pdf}
