import inspect
import io
import shutil
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import yaml
from matplotlib.text import Text
from pytest import approx
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score
from typer.testing import CliRunner

from splicesig.analyses.classifier_sizes.figures import held_out_sizes
from splicesig.assets.definition import Partition
from splicesig.assets.validation.classifier_sizes import SizeSettings
from splicesig.cli.main import app
from splicesig.cli.summary import show_summary
from splicesig.errors import InputError
from splicesig.report.drawing import Place
from splicesig.report.figures import classification as figures
from splicesig.report.methods.sections import of_classifiers
from splicesig.report.wording import FeatureNames
from splicesig.resources.folder import Folders
from splicesig.study.load import load_study
from splicesig.validation.principal_components import quantile_normalize
from tests.classification.samples import PLANTED, QUICK, simulate
from tests.report.claims import ANALYSES, check, sentences, warehouse_of
from tests.studies import build, edit_study, query, write_study

ASSETS = {"classifier_metrics", "cohort_pca"}
SHOWN = {"show_sizes": [1, 2, 500], "show_quantile": True}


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


def write(folder, cohorts, positive=("colitis", "ileitis"), shown=(), **settings):
    spec = {"recipe": "svfs-ensemble", "label": "finding", "positive": list(positive), "fit": {"trees": 10}}
    spec |= shown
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
    write(folder, cohorts, shown=SHOWN, split={"test": 0.3})
    build(folder, assets=ASSETS | {"verdicts", "held_out_sizes", "signature_file"})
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
    assert apart["measured"] > 1.9 and apart["scaled"] < 0.5 and apart["quantile"] < 0.5


def test_quantile_normalization_gives_the_answer_worked_on_paper():
    # The sorted samples average to 2, 3, 14/3 and 17/3. The second has a tie for the last two places.
    normalized = quantile_normalize(np.array([[5.0, 2, 3, 4], [4, 1, 4, 2], [3, 4, 6, 8]]))
    assert 3 * normalized == approx(np.array([[17, 6, 9, 14], [15.5, 6, 15.5, 9], [6, 9, 14, 17]]))


def test_the_chosen_size_among_the_shown_ones_is_the_signature(study):
    shown, ranked = query(study, "FROM held_out_sizes"), query(study, "FROM classifier_features")
    assert set(shown["n_features"]) == {1, 2, ranked["kept"].sum(), len(ranked)}
    assert set(shown["subset"]) == {"test", "external"}
    metrics = ["samples", "accuracy", "f1", "recall", "specificity"]
    own = shown[shown["chosen"]].sort_values("cohort")[metrics].to_numpy(float)
    locked = query(study, "FROM validation_metrics WHERE NOT apparent")
    assert own == approx(locked.pivot(index="cohort", columns="metric", values="value")[metrics].values, nan_ok=True)


def test_a_shown_size_is_what_a_signature_of_that_size_gives(study, tmp_path):
    folder = shutil.copytree(study, tmp_path / "copy")
    edit_study(folder, lambda settings: settings["signatures"]["inflamed"]["select"].update(size=1))
    build(folder, assets={"risk_scores", "signature_file"})
    south = query(folder, "FROM scored_patients WHERE cohort = 'south'")
    truth, called = south["finding"] != "healthy", south["risk_group"] == "high"
    shown = query(study, "FROM held_out_sizes WHERE cohort = 'south' AND n_features = 1").squeeze()
    assert (shown.accuracy, shown.f1) == approx((accuracy_score(truth, called), f1_score(truth, called)))


def test_validation_labels_change_the_shown_sizes_and_nothing_fitted(study, tmp_path):
    folder = shutil.copytree(study, tmp_path / "copy")
    clinical = pd.read_csv(folder / "south.clinical.tsv", sep="\t")
    clinical["finding"] = np.where(clinical["finding"] == "healthy", "colitis", "healthy")
    clinical.to_csv(folder / "south.clinical.tsv", sep="\t", index=False)
    # An asset can read only its parents, so what is not computed again cannot have seen these labels.
    again = {name.split()[0] for name in build(folder, assets={"held_out_sizes", "signature_file"})}
    assert "held_out_sizes" in again
    assert not again & {"filtered_features", "selection", "signature", "sized_classifiers"}
    file = "results/signatures/inflamed.json"
    assert (folder / file).read_bytes() == (study / file).read_bytes()
    before, after = (query(each, "FROM held_out_sizes ORDER BY cohort, n_features") for each in (study, folder))
    south = before["cohort"] == "south"
    assert after[~south].equals(before[~south]) and after["chosen"].equals(before["chosen"])
    # Every size makes the same calls as before, so those that were right are now wrong.
    assert list(after["accuracy"][south]) == approx(list(1 - before["accuracy"][south]))


def test_the_methods_of_what_is_shown_are_borne_out(study):
    content = SimpleNamespace(rows=lambda table, **keys: query(study, f"FROM {table}").pipe(_having, keys))
    said = sentences(" ".join(of_classifiers(content)))
    assert len(said) == 2
    with warehouse_of(SimpleNamespace(folder=study)) as warehouse:
        check(warehouse, said, ANALYSES)


def _having(rows, keys):
    return rows[(rows[list(keys)] == pd.Series(keys)).all(axis=1)]


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ({"show_sizes": True}, "show_sizes is for a classifier"),
        ({"recipe": "boruta-forest", "label": "died", "positive": 1, "show_quantile": True}, "is for expression"),
        (
            {"recipe": "known-genes", "select": {"genes": ["A"]}, "label": "died", "positive": 1, "show_sizes": True},
            "needs a recipe that ranks",
        ),
    ],
)
def test_what_cannot_be_shown_is_refused(tmp_path, spec, cause):
    with pytest.raises(InputError, match=cause):
        study = load_study(write_study(tmp_path, signatures={"main": spec}) / "study.yaml")
        SizeSettings.of(Partition(study, tmp_path, signature="main"))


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
    assert {"Accuracy", "F1", "Recall", "south\nexternal, 60 samples"} <= set(draw(held_out_sizes))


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
