"""The files of a figure."""

import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from splicesig.analyses.case_mix.figures import case_mix
from splicesig.analyses.case_mix.pooling import CohortPatients, pool_case_mix
from splicesig.report.style import canvas, files_of, styled


def labelled(label):
    figure, axes = canvas(2, 1.37)
    axes.imshow(np.random.default_rng(0).random((9, 9)), aspect="auto")
    axes.set(xlabel=label, ylabel="Years")
    return figure


def test_a_png_holds_the_figures_pixels_and_resolution():
    with styled():
        picture = Image.open(io.BytesIO(files_of(figure := labelled("Score"), ["png"])["png"]))
        figure.canvas.draw()
    assert np.array_equal(picture.convert("RGBA"), figure.canvas.buffer_rgba())
    assert picture.info["dpi"] == pytest.approx((200, 200), abs=0.01)


def test_files_do_not_depend_on_earlier_figures_or_formats():
    with styled():
        first = files_of(labelled("Score"), ("svg", "pdf", "png"))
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
