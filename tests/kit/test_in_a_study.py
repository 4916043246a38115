"""From a study to a collaborator, and back into a study of theirs."""

import re
import shutil

import duckdb
import numpy as np
import pandas as pd
import pytest

import splicesig
from splicesig.cli.share import share
from splicesig.kit.card import Stated
from splicesig.validation.matrix_file import MatrixFile
from tests.report.claims import ANALYSES, DISCOVERY, evidence_for, sentences
from tests.report.shapes import Built, as_expression, edit_table, only
from tests.studies import add_cohort, build, edit_study, query, write_study

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::UserWarning")]


def built(folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("splicesig.assets.report.figures.draw_shown", lambda *_: ())
        build(folder)
    assert query(folder, "FROM failures").empty
    return folder


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    folder = write_study(tmp_path_factory.mktemp("ours"), covariates=["age", "stage"], resampling={"permutations": 0})
    as_expression(folder)
    edit_study(folder, lambda study: study.update(description="A pilot of <b>simulated</b> patients."))
    edit_study(folder, lambda study: study.update(variables={"age": {"label": "Age at surgery"}}))
    return built(folder)


def patients(folder, cohort):
    x = pd.read_csv(folder / f"{cohort}.genes.tsv", sep="\t", index_col=0).T
    return x, pd.read_csv(folder / f"{cohort}.clinical.tsv", sep="\t", index_col=0)


def test_the_files_risks_are_those_that_a_reader_takes_from_the_nomogram(ours):
    x, clinical = patients(ours, "north")
    found = splicesig.score(ours / "results/signatures/main.json", x, clinical, scaling="training")
    axes = dict(list(splicesig.read_tables(ours)["nomogram"].groupby("axis")))
    points = clinical["stage"].map(axes["stage"].set_index("label")["points"])
    for name, values in (("score", found["score"]), ("age", clinical["age"])):
        points += np.polyval(np.polyfit(axes[name]["label"].astype(float), axes[name]["points"], 1), values)
    scale = axes["Risk by 3 years"]
    line = np.polyfit(scale["points"], np.log(-np.log1p(-scale["label"].str.rstrip("%").astype(float) / 100)), 1)
    np.testing.assert_allclose(found["risk_3y"], -np.expm1(-np.exp(np.polyval(line, points))), atol=1e-5)


def test_the_tables_hold_the_values_of_the_signatures_features(ours):
    tables = splicesig.read_tables(ours)
    values = tables["signature_values"].merge(tables["expression"], on=["cohort", "sample", "feature"], how="left")
    assert len(values) == 240 * len(tables["signature_features"])
    np.testing.assert_allclose(values["value_x"], values["value_y"])
    with pytest.raises(KeyError, match="risk_scores"):
        tables["risk_score"]


def test_a_kit_quotes_its_validation_on_one_page_and_names_no_patient(ours, tmp_path, page):
    share(
        ours / "results/signatures/main.json",
        tmp_path / "kit",
        ours / "south.genes.tsv",
        MatrixFile(),
        None,
        Stated("Adults."),
    )
    assert not [
        path.name for path in (tmp_path / "kit").iterdir() if re.search(r"(north|south)-\d{3}", path.read_text())
    ]
    page.goto((tmp_path / "kit/model-card.html").as_uri())
    text, row = page.inner_text("main"), query(ours, "FROM survival_results WHERE cohort = 'south'").iloc[0]
    assert f"{row.c_index:.2f} ({row.c_low:.2f}-{row.c_high:.2f})" in text and "Validated" in text and "Adults." in text
    assert "the 120 reference samples of south.genes.tsv" in text and "No absolute risk" in text
    assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format="A4"))) == 1
    assert "A pilot of <b>simulated</b> patients." in text
    page.goto((tmp_path / "kit/calculator.html").as_uri())
    assert "A pilot of <b>simulated</b> patients." in page.inner_text("main")


def test_a_variables_label_and_unit_reach_the_tables_and_the_calculator(ours, tmp_path):
    share(ours / "results/signatures/main.json", tmp_path / "kit", None, MatrixFile(), None, Stated())
    assert "Age at surgery (years)" in (tmp_path / "kit/calculator.html").read_text()
    report = (ours / "results/report.html").read_text()
    assert "Age at surgery, years" in report and "Age at surgery, per year" in report


@pytest.fixture(scope="module")
def theirs(ours, tmp_path_factory):
    """South recalibrates the signature. West is on a third platform, with a reference."""
    signatures = {"local": {"file": "main.json", "recalibrate": {"cohort": "south", "slope": True}}}
    folder = write_study(tmp_path_factory.mktemp("theirs"), covariates=["age", "stage"], signatures=signatures)
    add_cohort(folder, "west")
    as_expression(folder)
    only(folder, "south", "west")
    for path in ours.glob("results/signatures/main.*"):
        shutil.copy(path, folder)
    shutil.copy(folder / "west.genes.tsv", folder / "reference.tsv")
    edit_table(folder / "reference.tsv", lambda rows: rows.iloc[:, :61])
    edit_study(folder, lambda study: study["cohorts"]["west"].update(reference="reference.tsv"))
    return built(folder)


def test_a_cohort_that_recalibrated_it_is_apparent_for_calibration_alone(theirs):
    rows = query(theirs, "FROM validation_metrics WHERE cohort = 'south'").set_index("metric")
    assert set(rows.index[rows["apparent"]]) == {"observed_over_expected", "brier", "calibration_slope"}
    assert rows.loc["calibration_slope", "value"] == pytest.approx(1)
    assert rows.loc["observed_over_expected", "value"] == pytest.approx(1, abs=0.06)
    assert query(theirs, "SELECT bool_and(apparent) FROM calibration WHERE cohort = 'south'").iloc[0, 0]
    assert query(theirs, "SELECT verdict, warnings FROM verdicts").iloc[0, 0] == "validated"
    assert len(query(theirs, "FROM checks WHERE name = 'patients_did_not_train_it'")) == 2
    assert "calibration and Brier score here are apparent" in Built(theirs).text("signature-1")


def test_the_new_file_and_a_cohorts_reference_score_as_the_study_did(theirs):
    file, stored = (
        theirs / "results/signatures/local.json",
        query(theirs, "FROM risk_scores ORDER BY sample").groupby("cohort"),
    )
    (south, clinical), (west, _) = patients(theirs, "south"), patients(theirs, "west")
    assert splicesig.load_signature(file).recalibration.cohort == "south"
    found = splicesig.score(file, south, clinical)
    np.testing.assert_allclose(found["score"], stored.get_group("south")["score"], atol=1e-4)
    assert found["risk_3y"].notna().all()
    found = splicesig.score(file, west, reference=west.iloc[:60])
    np.testing.assert_allclose(found["score"], stored.get_group("west")["score"], atol=1e-4)


def test_the_methods_say_so(theirs):
    page = Built(theirs)
    texts = {"local": page.text("methods-discovery").split(". ", 1)[1], "": page.text("methods-validation")}
    assert (
        "estimated again in 120 patients" in texts["local"]
        and "in west by the 60 samples of reference.tsv" in texts[""]
    )
    with duckdb.connect(theirs / "results/warehouse.duckdb", read_only=True) as warehouse:
        for name, text in texts.items():
            for sentence in (each for each in sentences(text) if name or "standardized" in each):
                assert (sql := evidence_for(sentence, DISCOVERY if name else ANALYSES, name)), sentence
                assert warehouse.sql(sql).fetchall() == [(True,)], sentence
