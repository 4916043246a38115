"""Our axes, lettering and PNG against matplotlib's own."""

import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from PIL import Image

from splicesig.analyses.case_mix.figures import case_mix
from splicesig.analyses.case_mix.pooling import CohortPatients, pool_case_mix
from splicesig.report.plotting import lettering
from splicesig.report.style import canvas, files_of, styled

AXES = {
    "plain": lambda axes: None,
    "set": lambda axes: axes.set(xticks=[-1, 0, 2.5], yticks=[], xlim=(0, 3)),
    "named": lambda axes: axes.set_xticks([1, 2], ["one\nline more", "two"], rotation=45),
    "inverted": lambda axes: axes.set(ylim=(40, -5)),
    "unlabelled": lambda axes: axes.tick_params(labelleft=False, length=6),
    "log": lambda axes: axes.set(yscale="log"),
    "grid": lambda axes: axes.grid(),
    "top": lambda axes: axes.xaxis.tick_top(),
    "exponent": lambda axes: axes.set(ylim=(0, 3e9)),
}


def pixels(figure, axes, change):
    axes.plot([1, 2, 3], [1, 30, 8])
    axes.set(xlabel="Years", ylabel="Risk")
    change(axes)
    FigureCanvasAgg(figure).draw()
    return np.array(figure.canvas.buffer_rgba(), int)


@pytest.mark.parametrize("name", AXES)
def test_a_panel_is_laid_out_and_drawn_like_matplotlibs_axes(name):
    with styled():
        figure = Figure(figsize=(2, 1.5), layout="constrained")
        expected = pixels(figure, figure.subplots(), AXES[name])
        assert np.abs(pixels(*canvas(2, 1.5), AXES[name]) - expected).max() <= 2


@pytest.mark.parametrize("angle", [0, 90, 30])
@pytest.mark.parametrize("text", ["Hazard ratio", "jpq (1.00)", "É \N{MINUS SIGN}log₁₀"])
def test_text_has_the_ink_and_the_place_that_matplotlib_gives_it(text, angle):
    found = []
    with styled():
        for renderer in (kind(200, 200, 200) for kind in (RendererAgg, lettering.Pixels)):
            renderer.draw_text(renderer.new_gc(), 30, 170, text, FontProperties(size=7), angle)
            ink = np.asarray(renderer.buffer_rgba())[..., 3] / 255
            found.append([ink.sum() / 10, *((np.indices(ink.shape) * ink).sum(axis=(1, 2)) / ink.sum())])
    assert found[1] == pytest.approx(found[0], abs=1)


def labelled(label):
    figure, axes = canvas(2, 1.37)
    axes.imshow(np.random.default_rng(0).random((9, 9)), aspect="auto")
    axes.set(xlabel=label, ylabel="Years")
    return figure


def test_a_png_holds_the_figures_pixels_and_resolution():
    with styled():
        picture = Image.open(io.BytesIO(files_of(figure := labelled("Score"))["png"]))
        figure.canvas.draw()
    assert np.array_equal(picture.convert("RGBA"), figure.canvas.buffer_rgba())
    assert picture.info["dpi"] == pytest.approx((200, 200), abs=0.01)


def test_files_do_not_depend_on_earlier_figures_or_formats():
    with styled():
        lettering._line.cache_clear()
        first = files_of(labelled("Score"), ("svg", "pdf", "png"))
        lettering._line.cache_clear()
        files_of(labelled("Years"))
        assert files_of(labelled("Score"), ("png", "pdf", "svg")) == first


def test_figures_import_no_statistics():
    code = "import sys; from splicesig.report import drawing; drawing.registered(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "splicesig.report.figures.summary" in loaded
    assert not {"scipy.stats", "numba", "sklearn", "statsmodels"} & set(loaded)


def test_the_case_mix_shows_the_observed_share_where_all_or_none_count():
    events = {"all": [True] * 68, "none": [False] * 20, "most": [True] * 67 + [False]}
    cohorts = [
        CohortPatients(name, "death", pd.Series(own), pd.DataFrame(index=range(len(own))))
        for name, own in events.items()
    ]
    tables = pool_case_mix(cohorts, [], pd.DataFrame(columns=["cohort", "sample", "other_cohort", "other_sample"]))
    endpoints = pd.DataFrame({"endpoint": ["death"]})
    figure = case_mix(*(tables[name].assign(level=None) for name in ("case_mix", "case_mix_cohorts")), endpoints)
    numbers = [text.get_text().split("\N{EM SPACE}")[0] for text in figure.axes[0].texts][1:6:2]
    assert numbers == ["1.00 (0.89 to 1.00)", "0.99 (0.90 to 1.00)", "0.00 (0.00 to 0.29)"]
    assert "half a patient" in figure.get_label()
