"""A figure's labels and caption follow its rows."""

from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from splicesig.report import drawing
from splicesig.report.drawing import Place
from splicesig.report.plotting.forest import forest
from splicesig.report.registry import registered
from splicesig.sql import dictionary
from tests.report.layout import faults
from tests.studies import query

SOUTH = Place("main", "south", "external")


@pytest.fixture
def draw(study, monkeypatch):
    """Draws one figure from the shared study's tables, of which `changes` edit some. Gives its words and itself."""

    def draw(name, place, **changes):
        (spec,) = (
            spec
            for spec in registered("study", "signature", "signature across cohorts", "subset", "primary")
            if spec.name == name
        )
        figures, save = [], drawing.files_of
        with monkeypatch.context() as patch:
            patch.setattr(drawing, "registered", lambda _: [spec])
            patch.setattr(drawing, "files_of", lambda figure, kinds: figures.append(figure) or save(figure, kinds))
            assert set(changes) <= set(dictionary.tables())
            ((drawn, files),) = drawing.draw_figures(
                spec.scope,
                place,
                lambda table: query(study, f"FROM {table}").pipe(changes.get(table, lambda rows: rows)),
            )
        labels = [each.text for each in ElementTree.fromstring(files["svg"]).iter("{http://www.w3.org/2000/svg}text")]
        return drawn.caption, labels, figures[0]

    return draw


def weightless(models):
    return models.assign(coefficient=models["coefficient"].mask(models["term"] == "score", 0.0))


@pytest.mark.parametrize("name", ["calibration", "decision-curves", "auc-over-time", "roc"])
def test_a_model_in_which_the_score_has_no_weight_is_that_of_the_covariates(draw, name):
    assert "Covariates and score" in draw(name, SOUTH)[1]
    caption, labels, _ = draw(name, SOUTH, clinical_models=weightless)
    assert "Covariates and score" not in labels
    assert labels.count("Covariates alone") == 1
    assert "no weight" in caption


def test_a_nomogram_says_whether_it_holds_the_score(draw):
    assert "It holds the score and the covariates" in draw("nomogram", Place("main"))[0]
    caption, labels, _ = draw("nomogram", Place("main"), clinical_models=weightless)
    assert "covariates alone" in caption
    assert "Covariates alone: the score earned no weight" in labels


def test_a_nomogram_lists_in_its_caption_the_levels_that_it_has_no_room_for(draw):
    def crowded(rows):
        levels = rows[rows["axis"] == "site"].iloc[[0] * 12]
        names = [f"Hospital {letter * 3}" for letter in "ABCDEFGHIJKL"]
        return pd.concat([rows[rows["axis"] != "site"], levels.assign(label=names, points=np.arange(12.0))])

    caption, labels, figure = draw("nomogram", Place("main"), nomogram=crowded)
    assert faults(figure) == []
    assert "Hospital AAA" in labels
    assert "5 for Hospital FFF" in caption


def test_calibration_announces_a_group_without_an_observed_risk(draw):
    def unfollowed(rows):
        last = (rows["bin"] == rows["bin"].max()) & (rows["model"] == "score")
        return rows.assign(
            **{name: rows[name].mask(last) for name in ("observed", "low", "high")},
            predicted=rows["predicted"].mask(last, 0.99),
        )

    caption, labels, figure = draw("calibration", SOUTH, calibration=unfollowed)
    assert "A cross marks a group without an observed risk" in caption
    assert "Follow-up too short" in labels
    assert figure.axes[0].get_xlim()[1] >= 0.99
    assert "cross" not in draw("calibration", SOUTH)[0]


@pytest.mark.filterwarnings("error")
def test_a_horizon_with_a_handful_of_controls_has_no_roc_curve_and_says_why(draw):
    def and_earlier(rows):
        earlier = rows.assign(horizon_years=1.0)
        if "low" in rows:
            earlier["low"] = earlier["low"].mask(earlier["cohort"] == "west")
        return pd.concat([rows, earlier], ignore_index=True)

    _, labels, figure = draw("summary-roc", Place("main"), roc_curves=and_earlier, roc_areas=and_earlier)
    assert [bool(axes.lines) for axes in figure.axes] == [True, True, False, True]
    assert "few followed this long" in labels
    assert faults(figure) == []


def test_each_pooled_estimate_has_its_own_heterogeneity(draw):
    def uneven(rows):
        return rows.assign(i2=np.where(rows["metric"] == "c_index", 0.0, 0.8))

    ratios, concordance = draw("summary-discrimination", Place("main"), meta_analysis=uneven)[2].axes
    assert "I² = 80%" in [text.get_text() for text in ratios.texts]
    assert "I² = 0%" in [text.get_text() for text in concordance.texts]


def test_equal_weights_are_not_said_to_be_the_heaviest(draw):
    def signs(rows):
        return pd.concat([rows.assign(feature=rows["feature"] + str(at), coefficient=(-1) ** at) for at in range(40)])

    assert "the first 30 are drawn" in draw("weights", Place("main"), signature_features=signs)[0]


def test_the_axis_holds_the_whole_band_of_the_auc(draw):
    figure = draw("auc-over-time", SOUTH, auc_curves=lambda rows: rows.assign(low=0.1))[2]
    assert figure.axes[0].get_ylim()[0] < 0.1


def test_a_forest_holds_a_wide_interval_and_marks_an_endless_one():
    rows = pd.DataFrame({"label": ["wide"], "value": 5.0, "low": 0.01, "high": 400.0})
    low, high = (figure := forest(rows, "Hazard ratio")).axes[0].get_xlim()
    assert low < 0.01 < 400 < high
    assert not figure.get_label()
    assert "arrow" in forest(rows.assign(high=np.inf), "Hazard ratio").get_label()


def test_an_empty_signature_is_not_plotted_at_chance(draw):
    def three(rows):
        main = rows[rows["signature"] == "main"]
        empty = main[main["metric"] == "cv_c_index"].assign(signature="strict", value=0.5, low=np.nan, high=np.nan)
        return pd.concat([main, main.assign(signature="twin"), empty])

    caption, labels, _ = draw("comparison", Place(), validation_metrics=three)
    assert {"main", "twin"} <= set(labels)
    assert "strict" not in labels
    assert "not drawn for strict" in caption


def test_pooled_figures_name_their_batches_and_each_cohorts_covariates(draw):
    def uneven(rows):
        west = rows["cohort"] == "west"
        return rows.assign(
            stratified_by=np.where(west, "batch", None),
            adjusted_for=rows["adjusted_for"].mask(west & rows["adjusted_for"].notna(), "age"),
        )

    caption, _, figure = draw("meta-analysis", Place("main"), meta_analysis_cohorts=uneven)
    assert figure.axes[0].get_xlabel() == "Hazard ratio per SD, within batches"
    assert "In west, patients are compared within batches" in caption
    assert (
        "In south, the adjusted ratio is adjusted for age and site. In west, the adjusted ratio is adjusted for age."
        in caption
    )


def test_survival_curves_name_the_estimator_that_was_used(draw):
    assert "cumulative" not in draw("risk-groups", SOUTH)[0]
    assert "Kaplan" not in draw("risk-groups", Place("main", "west", "external"))[0]
