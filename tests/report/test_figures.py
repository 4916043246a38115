from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest

from splicesig.cli import commands
from splicesig.errors import InputError
from splicesig.formatting import interval, p_text, significant
from splicesig.report.figures.discovery import screen
from splicesig.report.plotting.forest import forest
from splicesig.report.plotting.survival_plot import at_risk, draw_curves
from splicesig.report.plotting.volcano import GRID, thinned
from splicesig.report.registry import registered
from splicesig.report.style import canvas, files_of, styled
from splicesig.report.wording import FeatureNames, shorten
from splicesig.resources.folder import Folders
from splicesig.sql import dictionary
from tests.report.layout import faults
from tests.report.markup import ENDPOINT, GENE, LEVEL
from tests.studies import query, splicesig

SCOPES = ("study", "cohort", "signature", "signature across cohorts", "subset", "primary")


def texts(study, figure):
    svg = ElementTree.parse(study / "all" / f"{figure}.svg")
    return [element.text for element in svg.iter("{http://www.w3.org/2000/svg}text")]


def test_figures_have_captions_distinct_names_and_real_tables():
    specs = registered(*SCOPES)
    assert len({spec.name for spec in specs}) == len(specs) > 50
    for spec in specs:
        assert spec.caption.endswith("."), spec.name
        assert spec.reads[0] in dictionary.tables(), spec.name
        assert set(spec.reads) <= {*dictionary.tables(), "names", "place", "cohort_events"}, spec.name


def test_each_analysis_has_its_figures_on_request(study):
    expected = {
        "": "event-types",
        "main": "screen aic-path joint-model weights exon-diagrams nomogram meta-analysis selection-frequency "
        "summary-survival summary-features summary-discrimination summary-roc summary-calibration "
        "summary-added-value summary-cox-models summary-flow",
        "main/north-train": "risk-groups risk-distribution score-associations",
        "main/south-external": "risk-groups quartiles risk-distribution auc-over-time roc calibration decision-curves "
        "adjusted-tests subgroups score-associations follow-up-concordance secondary-endpoints",
        "strict": "screen",
    }
    for folder, names in expected.items():
        found = {path.name for path in (study / "all" / folder).glob("*.*")}
        assert found == {f"{name}.svg" for name in names.split()}


def test_a_run_draws_the_same_files_as_the_command(study):
    drawn = list((figures := study / "results/figures").rglob("*.*"))
    assert len(drawn) > 20
    for path in drawn:
        assert path.read_bytes() == (study / "all" / path.relative_to(figures)).read_bytes(), path


def test_the_command_takes_formats_and_signatures(study, tmp_path):
    done = splicesig("figures", study, tmp_path, "--format", "pdf", "--format", "png", "--signature", "strict")
    assert done.returncode == 0, done.stderr
    names = {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.*")}
    assert {"strict/screen.pdf", "strict/screen.png", "event-types.pdf"} <= names
    assert not [name for name in names if name.startswith("main/") or name.endswith(".svg")]


@pytest.mark.parametrize(
    ("target", "signatures", "message"),
    [("new", ["absent"], "no signature absent. The results have: main, strict"), ("one.pdf", [], "name a new folder")],
)
def test_the_command_refuses_a_mistake_and_writes_nothing(study, tmp_path, target, signatures, message):
    with pytest.raises(InputError, match=message):
        commands.figures(Folders.of(study), tmp_path / target, ["svg"], signatures)
    assert not list(tmp_path.iterdir())


def test_figures_say_whose_they_are_and_keep_labels_as_text(study):
    assert "main in north (training, apparent)" in texts(study, "main/north-train/risk-groups")
    assert "main (training, apparent)" in texts(study, "main/joint-model")
    assert {"main in south (external)", ENDPOINT} <= set(texts(study, "main/south-external/risk-groups"))
    assert {"Relapse", "(cumulative incidence)"} <= set(texts(study, "main/west-external/risk-groups"))
    assert {f"south ({ENDPOINT})", "west (relapse)"} <= set(texts(study, "main/meta-analysis"))
    assert f"{GENE} SE 120" in texts(study, "main/south-external/risk-distribution")
    assert LEVEL in texts(study, "main/nomogram")


def test_no_label_overlaps_and_no_interval_is_clipped(study):
    assert (study / "layout.txt").read_text() == ""


def test_the_check_of_layout_finds_each_kind_of_fault():
    with styled():
        figure = forest(pd.DataFrame({"label": ["a", "b"], "value": 1.0, "low": 0.5, "high": [2, 4]}), "Hazard ratio")
        assert faults(figure) == []
        figure.set_layout_engine("none")
        (axes,) = figure.axes
        axes.set_xlim(0.4, 2)
        for x in (1, 1.01, 1e3):
            axes.text(x, 0, "label")
        found = " ".join(faults(figure))
    assert all(words in found for words in ("overlaps", "leaves the figure", "is clipped", "without an arrow"))


def test_a_survival_curve_ends_where_few_patients_are_left(study):
    rows = query(study, "FROM survival_curves WHERE cohort = 'south' AND endpoint IS NULL AND grouping = 'cutoff'")
    axes = canvas()[1]
    draw_curves(axes, rows)
    curves = [line for line in axes.lines if line.get_label().endswith("risk")]
    assert len(curves) == 2
    for line in curves:
        group = line.get_label().split()[0].lower()
        followed = query(study, f"FROM scored_patients WHERE cohort = 'south' AND risk_group = '{group}'")
        assert max(line.get_xdata()) == followed["time_years"].nlargest(5).min()


def test_numbers_at_risk_count_the_patients_still_followed(study):
    place = "signature = 'main' AND cohort = 'south' AND risk_group = 'high'"
    curve = query(study, f"FROM survival_curves WHERE {place} AND endpoint IS NULL ORDER BY time_years")
    followed = query(study, f"FROM scored_patients WHERE {place}")["time_years"]
    times = [0, 0.5, 2, followed.iloc[0], followed.max(), 99]
    assert list(at_risk(curve, times)) == [(followed >= time).sum() for time in times]


def awkward_forest():
    labels = [shorten("x" * 300), "患者", shorten("a\x00b"), "none"]
    rows = {"value": [1.2, 1e9, 1e-9, None], "low": [0.9, 0, 0, None], "high": [1.5, np.inf, 1e-3, None]}
    return forest(pd.DataFrame(rows).assign(label=labels), "Hazard ratio")


@pytest.mark.filterwarnings("error")
def test_awkward_rows_stay_on_the_page_and_give_the_same_bytes_whatever_the_users_style():
    with styled():
        first = files_of(figure := awkward_forest())
        assert faults(figure) == []
    ElementTree.fromstring(first["svg"])
    with matplotlib.rc_context({"text.usetex": True, "font.size": 20, "savefig.dpi": 10}), styled():
        assert files_of(awkward_forest()) == first


def test_thinning_keeps_a_point_beside_each_that_it_drops():
    points = np.random.default_rng(0).standard_normal((300_000, 2))
    kept = thinned(points)
    assert len(kept) < len(points) / 4
    for point in points[np.abs(points).sum(axis=1).argsort()[-20:]]:
        assert (np.abs(kept - point) <= np.ptp(points, axis=0) / (GRID - 1)).all(axis=1).any()


def test_feature_labels_are_short_and_distinct():
    events = [f"ENSG01.5;SE:chr1:100-200:{end}-900:+" for end in (300, 310)]
    long = ["x" * 40 + middle + "x" * 40 for middle in "ab"]
    names = FeatureNames(pd.DataFrame({"feature": events, "gene": "TP53"}))
    labels = names([*events, "BEST3|23330|AT", events[0], *long])
    assert labels[:4] == ["TP53 SE 200 (1)", "TP53 SE 200 (2)", "BEST3|23330|AT", "TP53 SE 200 (1)"]
    assert labels[4] != labels[5]
    assert max(map(len, labels)) <= 36
    assert names.uncut(long) == long
    assert names(["ENSG00000141510.17;SE:chr17:100-200:300-400:-"]) == ["ENSG00000141510.17 SE 200"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (p_text(0.0), "p < 1e-99"),
        (p_text(2.34e-5), "p = 2.3e-5"),
        (p_text(0.0494), "p = 0.049"),
        (interval(-0.001, None, None), "0.00"),
        (interval(1.5, 1.004, 2e7), "1.50 (1.00 to 2.0e+07)"),
        (significant(1234.5, 3), "1,234"),
    ],
)
def test_numbers_in_words(text, expected):
    assert text == expected


@pytest.mark.parametrize(
    ("kept", "labels"),
    [
        ([True] * 4, ["3 not selected", "1 lower risk"]),
        ([True, True, False, False], ["2 not kept", "1 higher risk", "1 lower risk"]),
    ],
)
def test_a_screen_that_removes_nothing_shows_no_findings(kept, labels):
    rows = pd.DataFrame({"feature": list("ABCD"), "coefficient": [1, -1, 0.1, -0.1], "p_value": 0.5, "kept": kept})
    figure = screen(rows, pd.DataFrame({"feature": ["B"]}))
    assert [text.get_text() for text in figure.legends[0].texts] == labels
