"""Over many shapes of study, the verdict and the methods say only what the warehouse bears out."""

import re
from pathlib import Path

import pytest

from splicesig.report import references
from splicesig.simulation import demo
from tests.report.claims import ANALYSES, DISCOVERY, PATIENTS, VERDICT, check, sentences, warehouse_of
from tests.report.shapes import SHAPES, Built, crossed, table_of, text_of
from tests.report.test_references import CITATION
from tests.studies import build, edit_study


@pytest.mark.parametrize("name", SHAPES)
def test_every_sentence_is_borne_out(shape, name):
    built = shape(name)
    assert len(built("FROM failures")) == (name == "failed")
    rows, everything = built("FROM verdicts JOIN signatures USING (signature) ORDER BY position"), warehouse_of(built)
    check(everything, sentences(built.text("methods-patients")), PATIENTS)
    for part in ("further", "biology", "software"):
        check(everything, sentences(built.text(f"methods-{part}")), ANALYSES)
    for part, names in (("validation", rows["signature"][:1]), ("their-validation", rows["signature"][1:])):
        check(warehouse_of(built, list(names)), sentences(built.text(f"methods-{part}")), ANALYSES)
    others = [] if built.part("methods-others") is None else map(text_of, built.part("methods-others").iter("p"))
    for row, paragraph in zip(rows.itertuples(), [built.text("methods-discovery"), *others], strict=True):
        assert row.methods in paragraph
        check(everything, sentences(row.summary), VERDICT, row.signature)
        check(everything, sentences(paragraph), DISCOVERY, row.signature)


@pytest.mark.parametrize(
    ("name", "said", "unsaid"),
    [
        (
            "alone",
            ["No independent patients", "splicesig 0."],
            ["calibration plots", "decision curves", "protein-coding"],
        ),
        (
            "split",
            ["adjusted for age and stage, and stratified by batch", "with others of the same batch"],
            ["pooled by"],
        ),
        (
            "many",
            ["supplied as logarithms", "a partial model used only age", "over-representation"],
            ["calibration plots"],
        ),
        ("crossed", ["curves were drawn from the first round", "entered into Cox models"], ["calibration plots"]),
        ("many", ["whose patients had no part", "whose patients were assumed to have had no part"], []),
        ("pooled", ["stratified by cohort", "pooled by random effects"], ["covariate", "Brier"]),
        ("empty", ["no model was fitted"], ["AIC", "high-risk", "empirical null", "Harrell"]),
        (
            "classifier",
            ["area under the ROC curve", "whether a sample's died is 1"],
            ["Cox", "Survival analysis", "quantile", "also fitted"],
        ),
        ("many", ["grouped after ClueGO", "list of cancer genes"], []),
    ],
)
def test_the_methods_leave_out_nothing_that_was_done_and_add_nothing(shape, name, said, unsaid):
    text = shape(name).text("methods") + shape(name).text("more-methods")
    assert [phrase for phrase in said if phrase not in text] == []
    assert [phrase for phrase in unsaid if phrase in text] == []


@pytest.mark.parametrize("name", SHAPES)
def test_the_references_are_the_works_that_were_cited(shape, name):
    listed = shape(name).text("methods-references")
    cited = set(re.findall(CITATION, shape(name).text("methods").replace(listed, "")))
    assert cited
    assert cited <= set(references.WORKS)
    assert {key for key, work in references.WORKS.items() if work.vancouver() in listed} == cited


@pytest.mark.parametrize("name", ["many", "imported", "failed", "alone"])
def test_a_card_gives_the_stored_verdict_once_and_has_a_style(shape, name):
    built, style = shape(name), Path(references.__file__).parent.joinpath("rendering/report.css").read_text()
    rows = built("FROM verdicts ORDER BY position").fillna({"warnings": ""}).itertuples()
    for row, card in zip(rows, built.page.iter("article"), strict=True):
        assert f".{card.get('class').split()[1]}" in style
        assert [text_of(each) for each in card.findall("p[@class='warning']")] == row.warnings.splitlines()
        summary = row.summary.replace("`", "").removeprefix(f"{row.verdict.capitalize()}. ")
        assert " ".join(map(text_of, card.iter("p"))) == summary


def test_results_lead_with_the_ratio_per_sd_and_hold_the_figures_within_batches(shape):
    built = shape("many")
    rows = [[text_of(cell) for cell in row] for row in built.part("held-out").iter("tr")]
    assert rows[0][3] == "HR per SD"
    assert [row[0] for row in rows[2:5]] == ["2 external cohorts, pooled", "south, external", "west, external"]
    assert "In south, patients are compared within batches." in built.text("held-out")
    own = built("FROM meta_analysis_cohorts WHERE signature = 'main' AND cohort = 'south'").set_index("metric")
    assert rows[3][3] == "{value:.2f} ({low:.2f} to {high:.2f})".format(**own.loc["hazard_ratio_per_sd"])
    assert table_of(next(built.part("signature-1-pooled").iter("table")))["Measure"][0] == "Hazard ratio per SD"
    assert "west (Adjusted hazard ratio per SD): no patient has stage." in built.text("signature-1-pooled")


@pytest.mark.parametrize(
    ("name", "absent"),
    [("alone", [13, 15, 16, 17]), ("crossed", []), ("empty", [11, 15, 16, 17]), ("imported", [8, 13, 16, 17, 18])],
)
def test_the_checklist_points_only_to_analyses_that_the_study_has(shape, name, absent):
    answers = table_of(next(shape(name).part("remark").iter("table")))["Where"]
    only_a_figure = 14  # These studies are built without drawing.
    assert {at + 1 for at in answers.index[answers == "Not in this report"]} == {*absent, only_a_figure}


def test_the_digests_of_training_patients_stay_out_of_the_report(shape):
    built = shape("imported")
    assert len(built("FROM input_files WHERE path = 'main.private'"))
    assert not re.search(r"\.private|north-\d{3}", text_of(built.page))


def test_the_description_stands_at_the_top_and_the_demos_says_simulated(shape):
    assert "Made up." in text_of(shape("split").page.find(".//header"))
    assert re.search("(?m)^description: .* simulated", Path(demo.__file__).with_name("study.yaml").read_text())


def test_the_answer_on_added_value_names_the_only_cohort_that_has_every_covariate(shape):
    adds = text_of(list(shape("many").page.iter("dd"))[2])
    assert "of south, the only ones to whom both models applied (120 patients" in adds


def test_features_chosen_on_every_patient_leave_nothing_that_passes_for_held_out(tmp_path, monkeypatch):
    monkeypatch.setattr("splicesig.assets.report.figures.draw_shown", lambda *_: ())
    crossed(tmp_path)
    edit_study(tmp_path, lambda study: study["signatures"]["main"].update(selected_on=["north"]))
    build(tmp_path)
    built = Built(tmp_path)
    assert [text_of(each).split(".")[0] for each in built.page.iter("dd")][::2] == ["Not tested", "Not established"]
    assert "resampling" not in text_of(built.part("summary"))
    assert built.part("validation") is None
    assert list(built("FROM survival_results")["patients_are"]) == ["cross-validated (apparent)"]
