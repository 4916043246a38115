import inspect
import io

import numpy as np
import pandas as pd
import pytest
import yaml
from matplotlib.text import Text
from pytest import approx
from sklearn.metrics import roc_auc_score
from typer.testing import CliRunner

from splicesig.cli.main import app
from splicesig.cli.summary import show_summary
from splicesig.report import figures_classification as figures
from splicesig.report.drawing import Place
from splicesig.report.wording import FeatureNames
from splicesig.resources.folder import Folders
from tests.classification.samples import PLANTED, QUICK, simulate
from tests.studies import build, query

ASSETS = {"classifier_metrics", "cohort_pca"}


def write_cohort(folder, name, seed, role="validation", words=("colitis", "ileitis"), shift=0, share=0.4):
    """Two biopsies a patient. `shift` moves the whole platform."""
    drawn = simulate(seed, patients=30, replicates=2, effect=2.5, share=share)
    samples = name + drawn.matrix.samples
    values = pd.DataFrame(drawn.matrix.values + 2 + shift, drawn.matrix.features.rename("gene"), samples)
    values.round(3).to_csv(folder / f"{name}.tsv", sep="\t")
    finding = np.where(drawn.labels.positive, np.array(words)[drawn.patient.astype(int) % len(words)], "healthy")
    clinical = {"sample": samples, "patient": [name + each for each in drawn.patient], "finding": finding}
    pd.DataFrame(clinical).to_csv(folder / f"{name}.clinical.tsv", sep="\t", index=False)
    entry = {"file": f"{name}.clinical.tsv", "id": "sample", "columns": {"patient": "patient"}}
    return {"role": role, "expression": f"{name}.tsv", "clinical": entry}


def write(folder, cohorts, positive=("colitis", "ileitis"), **settings):
    spec = {"recipe": "svfs-ensemble", "label": "finding", "positive": list(positive), "fit": {"trees": 10}}
    signatures = {"inflamed": spec | {"select": QUICK["svfs-ensemble"] | {"relevance": 2}}}
    study = {"cohorts": cohorts, "signatures": signatures, "resampling": {"repeats": 0}} | settings
    (folder / "study.yaml").write_text(yaml.safe_dump(study))


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classifier")
    cohorts = {
        "north": write_cohort(folder, "north", 0, "discovery"),
        "south": write_cohort(folder, "south", 1, shift=3),
        "cases": write_cohort(folder, "cases", 2, share=1),
    }
    write(folder, cohorts, split={"test": 0.3})
    build(folder, assets=ASSETS | {"verdicts"})
    assert query(folder, "FROM failures").empty
    return folder


def test_metrics_come_from_the_stored_scores_and_every_listed_value_is_positive(study):
    scores = query(study, "FROM scored_patients")
    assert scores["score"].between(0, 1).all()
    assert scores.groupby("patient")["subset"].nunique().max() == 1
    results, south = query(study, "FROM classifier_results").set_index("cohort"), scores[scores["cohort"] == "south"]
    assert results.loc["south", "roc_auc"] == approx(roc_auc_score(south["finding"] != "healthy", south["score"]))
    assert results.loc["south", "roc_auc"] > 0.9
    assert results["patients_are"].to_dict() == {"cases": "external", "south": "external", "north": "test"}
    assert results.loc["cases", "recall"] > 0.7 and results.loc["cases", ["roc_auc", "accuracy"]].isna().all()
    classes = query(study, "FROM classes WHERE cohort = 'south'").set_index("value")
    assert classes["positive"].to_dict() == {"colitis": True, "healthy": False, "ileitis": True}


def test_scaling_brings_the_platforms_together(study):
    plane = query(study, "FROM cohort_pca WHERE cohort <> 'cases'")
    centres = plane.groupby(["scaling", "cohort"])["pc1"].mean().unstack()
    apart = (centres["north"] - centres["south"]).abs() / plane.groupby("scaling")["pc1"].std()
    assert apart["measured"] > 1.9 and apart["scaled"] < 0.5


def test_the_score_command_reproduces_the_stored_scores(study):
    arguments = ["score", str(study / "results/signatures/inflamed.json"), str(study / "south.tsv")]
    printed = pd.read_csv(
        io.StringIO(CliRunner().invoke(app, arguments).stdout), sep="\t", float_precision="round_trip"
    )
    stored = query(study, "SELECT sample, score, risk_group FROM risk_scores WHERE cohort = 'south' ORDER BY sample")
    assert printed.to_numpy().tolist() == stored.to_numpy().tolist()


def test_the_closing_table_shows_held_out_samples_and_why_a_figure_is_missing(study, capsys):
    assert show_summary(Folders.of(study, None)) == 0
    shown = " ".join(capsys.readouterr().out.split())
    assert "results of inflamed" in shown and "south 24/60" in shown and "north, test" in shown
    assert "only recall can be measured" in shown


def test_figures_show_the_numbers_of_their_tables(study):
    def draw(function, *place):
        tables = [name for name in inspect.signature(function).parameters if name != "names"]
        arguments = {name: Place("inflamed", *place).rows(query(study, f"FROM {name}")) for name in tables}
        names = (
            {"names": FeatureNames(query(study, "FROM features"))} if function is figures.classifier_features else {}
        )
        return [text.get_text() for text in function(**arguments, **names).findobj(Text)]

    south = query(study, "FROM classifier_results WHERE cohort = 'south'").squeeze()
    assert any(text.startswith(f"ROC AUC {south.roc_auc:.2f}") for text in draw(figures.classifier_curves, "south"))
    assert f"{round(24 * south.recall)}\n{south.recall:.0%}" in draw(figures.confusion_matrix, "south")
    assert sum("%" in text for text in draw(figures.confusion_matrix, "cases")) == 2
    assert f"{query(study, 'FROM signatures')['n_features'].item()} kept" in draw(figures.classifier_sizes)
    assert set(PLANTED) <= set(draw(figures.classifier_features))
    assert {"north", "south", "cases", "As measured", "Scaled within each sample"} <= set(draw(figures.cohort_pca))


def test_a_misspelt_value_in_the_list_is_refused(tmp_path):
    write(tmp_path, {"north": write_cohort(tmp_path, "north", 0, "discovery")}, positive=["colitis", "ileits"])
    build(tmp_path, assets={"classes"})
    assert "no sample has finding 'ileits'. Did you mean 'ileitis'?" in query(tmp_path, "FROM failures")["message"][0]


def test_a_cohort_with_its_own_word_for_cases_is_not_taken_for_controls(tmp_path):
    cohorts = {
        "north": write_cohort(tmp_path, "north", 0, "discovery"),
        "south": write_cohort(tmp_path, "south", 1, words=["IBD"]),
    }
    write(tmp_path, cohorts)
    build(tmp_path, assets=ASSETS)
    failure = query(tmp_path, "FROM failures").squeeze()
    assert failure["cohort"] == "south" and "`positive: [colitis, ileitis, IBD]`" in failure["message"]
