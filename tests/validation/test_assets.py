"""Validation in whole studies, from their files to the warehouse."""

import json

import numpy as np
import pandas as pd
import pytest
import yaml
from pytest import approx

from splicesig.outcome import Survival
from splicesig.validation.hazards import fit_effects
from tests.splines import bends
from tests.studies import add_cohort, build, edit_study, query, write_study

ASSETS = {"verdicts", "added_value", "signature_comparisons", "baseline_characteristics", "signature_file"}


def run(folder, out=None, assets=ASSETS):
    computed = build(folder, out, assets)
    assert list(query(folder, "FROM failures", out).message) == []
    return computed


def rewrite(path, change):
    table = pd.read_csv(path, sep="\t", index_col=0)
    change(table)
    table.to_csv(path, sep="\t")
    return table


def plant(folder, cohort, sample, source_cohort, source):
    theirs = pd.read_csv(folder / f"{source_cohort}.psi.tsv", sep="\t", index_col=0)[source]
    noisy = (theirs + np.random.default_rng(0).normal(0, 0.03, len(theirs))).clip(0, 1)
    rewrite(folder / f"{cohort}.psi.tsv", lambda psi: psi.update(noisy.rename(sample)))
    age = pd.read_csv(folder / f"{source_cohort}.clinical.tsv", sep="\t", index_col=0).at[source, "age"]
    rewrite(folder / f"{cohort}.clinical.tsv", lambda table: table.update(pd.Series({sample: age}, name="age")))


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """South has markers, batches, a second endpoint, competing events, and two of north's patients."""
    folder = write_study(
        tmp_path_factory.mktemp("study"),
        endpoint="survival",
        covariates=["age", "stage"],
        split={"column": "half"},
        markers={"clinical": ["msi"], "expression": ["KRAS", "KRASS"], "copy_number": ["MYC"]},
        signatures={
            "main": {"recipe": "top", "resampling": {"repeats": 2}},
            "two": {"recipe": "top", "select": {"features": 2}},
            "none": {"recipe": "robust-forward", "screen": {"p": 1e-30}},
        },
    )
    rng = np.random.default_rng(0)

    def extend(table):
        table["msi"], table["plate"] = rng.choice(["MSI", "MSS"], 120), rng.choice(["a", "b"], 120)
        table["other_death"] = (1 - table.died) * rng.integers(0, 2, 120)
        table["relapse_years"] = table.years / 2

    samples = rewrite(folder / "south.clinical.tsv", extend).index
    for name, values in (("genes", rng.normal(8, 2, (3, 120))), ("cna", rng.integers(-2, 3, (3, 120)))):
        table = pd.DataFrame(values, pd.Index(["KRAS", "MYC", "TP53"], name="Hugo_Symbol"), samples)
        table[samples[::-1]].to_csv(folder / f"{name}.tsv", sep="\t")
    plant(folder, "south", "south-005", "north", "north-001")  # In training.
    plant(folder, "south", "south-006", "north", "north-003")  # In the test split.

    def describe(settings):
        south = settings["cohorts"]["south"]
        south["clinical"] |= {"competing_event": "other_death", "columns": {"batch": "plate"}}
        relapse = {"time": "relapse_years", "time_unit": "years", "event": "died"}
        south |= {"expression": "genes.tsv", "copy_number": "cna.tsv", "secondary_endpoints": {"relapse": relapse}}

    edit_study(folder, describe)
    run(folder)
    return folder


def test_patient_in_training_is_excluded_from_every_analysis(study):
    assert set(query(study, "FROM duplicates WHERE certain")["sample"]) == {"south-005", "south-006"}
    excluded = query(study, "FROM exclusions")
    assert list(excluded["sample"]) == ["south-005"]
    assert "north-001" in excluded.reason[0]
    for table in (
        "added_value",
        "adjusted_tests",
        "signature_comparisons",
        "meta_analysis_cohorts",
        "survival_results",
    ):
        most = query(study, f"SELECT max(patients) FROM {table} WHERE cohort = 'south'")
        assert most.iloc[0, 0] == 119, table


@pytest.mark.parametrize(
    ("marker", "file", "gene"), [("KRAS expression", "genes", "KRAS"), ("MYC copy number", "cna", "MYC")]
)
def test_markers_meet_the_right_patients(study, marker, file, gene):
    rows = query(study, "FROM scored_patients WHERE signature = 'main' AND cohort = 'south' AND sample <> 'south-005'")
    values = pd.read_csv(study / f"{file}.tsv", sep="\t", index_col=0).loc[gene, rows["sample"]].to_numpy()
    found = query(study, f"FROM adjusted_tests WHERE signature = 'main' AND cohort = 'south' AND marker = '{marker}'")
    freedom = found.set_index("term").degrees_of_freedom.dropna().astype(int)
    curves = bends(rows.age, freedom["age"]), bends(values, freedom[marker])
    x = np.column_stack([*curves, rows.age, rows.stage == "II", rows.stage == "III", values, rows.score])
    outcome = Survival(rows.time_years.to_numpy(), rows.event.to_numpy(), (rows.competing == 1).to_numpy())
    expected = fit_effects(x, outcome, pd.factorize(rows.batch)[0]).p_values
    assert list(found.set_index("role").p_value[["marker", "score"]]) == approx(expected[-2:], rel=1e-4)


def test_marker_that_is_not_there_has_a_reason(study):
    notes = query(study, "FROM adjusted_tests WHERE signature = 'main' AND p_value IS NULL")
    notes = notes.groupby(["cohort", "marker"]).note.first()
    assert set(notes["south"].index) == {"KRASS expression"}
    assert "nearest name is KRAS" in notes["south", "KRASS expression"]
    assert "no `copy_number`" in notes["north", "MYC copy number"]


def test_second_endpoint_batches_and_competing_events(study):
    south = "WHERE signature = 'main' AND cohort = 'south'"
    c_index = [
        query(study, f"FROM {t}_metrics {south} AND metric = 'c_index'").value[0] for t in ("validation", "secondary")
    ]
    assert c_index[0] == approx(c_index[1], abs=0.01)  # Halving times changes no rank, and few events compete.
    curves = query(study, f"SELECT DISTINCT coalesce(endpoint, 'main'), estimator FROM survival_curves {south}")
    assert dict(curves.to_numpy()) == {"main": "cumulative-incidence", "relapse": "kaplan-meier"}
    assert query(study, f"FROM batch_checks {south} AND metric = 'stratified_p'").value[0] < 0.05


def test_combined_model_uses_cross_validated_scores_where_there_are_some(study):
    notes = query(study, "FROM clinical_models WHERE term = 'score'").set_index("signature").note
    assert notes["main"] is None
    assert "apparent" in notes["two"]


def test_no_signature_is_a_result(study):
    verdicts = query(study, "FROM verdicts ORDER BY position")
    assert list(verdicts.verdict) == ["validated", "validated", "no signature"]
    assert "In cross-validation" in verdicts.summary[0]
    for table in ("validation_metrics", "added_value", "adjusted_tests", "clinical_models"):
        assert set(query(study, f"FROM {table} WHERE signature = 'none'").note) == {"no signature"}


def test_held_out_outcomes_shape_no_locked_model(tmp_path):
    folder = write_study(
        tmp_path, covariates=["age", "stage"], split={"column": "half"}, signatures={"a": {"recipe": "top"}}
    )

    def locked():
        run(folder, assets={"signature_file"})
        return [query(folder, f"FROM {table}").to_numpy().tolist() for table in ("clinical_models", "nomogram")]

    def scramble(table):
        test = table.half == "test"
        table.loc[test, ["years", "died", "age"]] = table.loc[test, ["years", "died", "age"]].to_numpy()[::-1] * [
            2,
            1,
            2,
        ]

    before = locked()
    rewrite(folder / "north.clinical.tsv", scramble)
    assert before[1]
    assert locked() == before


def test_new_cohort_recomputes_no_other_and_shared_patients_count_once(tmp_path):
    folder = write_study(tmp_path, covariates=["age"], endpoint="survival", signatures={"a": {"recipe": "top"}})
    run(folder)
    add_cohort(folder, "west")
    plant(folder, "west", "west-000", "south", "south-010")
    edit_study(folder, lambda study: study["cohorts"]["west"].update(endpoint="relapse"))
    across_cohorts = {"covariates", "external_duplicates", "meta_analysis", "unnamed_variables", "verdicts"}
    assert {node for node in run(folder) if "west" not in node} == across_cohorts
    pooled = query(folder, "FROM meta_analysis_cohorts WHERE metric = 'c_index' ORDER BY cohort")
    assert pooled[["endpoint", "patients"]].to_numpy().tolist() == [["survival", 120], ["relapse", 119]]
    assert (
        "observed for relapse"
        in query(folder, "FROM validation_metrics WHERE cohort = 'west' AND metric = 'brier'").note[0]
    )


def test_study_without_discovery_and_a_cohort_that_trained_the_file(study, tmp_path):
    signatures = {"earlier": {"file": str(study / "results/signatures/main.json")}}
    folder = write_study(tmp_path, covariates=["age"], signatures=signatures)
    edit_study(folder, lambda study: study["cohorts"]["north"].update(role="validation"))
    run(folder)
    assert set(query(folder, "FROM meta_analysis_cohorts").cohort) == {"south"}
    assert query(folder, "FROM verdicts").adds_to_clinical[0]
    assert query(folder, "FROM added_value").note.str.contains("no discovery cohort").all()


def test_a_patient_in_two_discovery_cohorts_stays_in_one_fold(tmp_path):
    write_study(tmp_path, effect=0, resampling={"repeats": 1, "permutations": 2})
    for file in ("psi.tsv", "clinical.tsv"):
        (tmp_path / f"south.{file}").write_text((tmp_path / f"north.{file}").read_text().replace("north", "south"))
    edit_study(tmp_path, lambda study: study["cohorts"]["south"].update(role="discovery"))
    run(tmp_path, assets={"resampling"})
    folds = query(tmp_path, "SELECT count(DISTINCT fold) AS n FROM cv_scores GROUP BY right(sample, 3)")
    assert list(folds.n) == [1] * 120
    assert query(tmp_path, "FROM validation_metrics WHERE metric = 'cv_c_index'").low.item() < 0.5


def test_noise_gives_no_evidence(tmp_path):
    signatures = {"main": {"resampling": {"repeats": 1, "permutations": 39}}}
    folder = write_study(tmp_path, effect=0, covariates=["age", "stage"], signatures=signatures)
    run(folder, assets={"verdicts"})
    verdict = query(folder, "FROM verdicts").iloc[0]
    assert (verdict.verdict, verdict.adds_to_clinical) == ("no evidence", False)
    assert verdict.permutation_p > 0.05
    assert "80% power" in verdict.summary


def test_lung_study_reproduces_r_and_counts_as_apparent(shared, tmp_path):
    folder, reference = (
        shared / "studies/lung",
        json.loads((shared / "reference/luad_published_validation.json").read_text()),
    )
    run(folder, tmp_path)
    for subset, found in query(folder, "FROM validation_metrics", tmp_path).set_index("metric").groupby("subset"):
        expected = reference[subset]
        for metric in ("patients", "events", "c_index", "uno_c", "hazard_ratio", "calibration_slope", "auc"):
            assert np.array(found.value[metric]) == approx(expected[metric], abs=1e-4)
        for metric in ("c_index", "calibration_slope", "auc"):
            assert np.array(found.std_error[metric]) == approx(expected[f"{metric}_se"], rel=0.02)
        assert found.value["logrank_p"] == approx(expected["logrank_p"], rel=1e-4)
        assert list(found.loc["hazard_ratio", ["low", "high"]]) == approx(expected["hazard_ratio_ci"], abs=1e-4)
        assert found.apparent.all()
        del reference[subset]
    assert not {"train", "test"} & set(reference)
    assert query(folder, "FROM verdicts", tmp_path).verdict[0] == "not tested"


def test_nobody_is_excluded_between_coad_and_read(shared, tmp_path):
    folder = shared / "studies/colorectal"
    assert {"duplicates [coad]", "duplicates [read]"} <= run(folder, tmp_path, {"duplicates"})
    assert query(folder, "FROM duplicates WHERE certain", tmp_path).empty
    assert query(folder, "FROM exclusions WHERE reason LIKE 'also in training%'", tmp_path).empty


def test_clinical_match_finds_the_patients_of_two_geo_series(shared, tmp_path):
    columns = {
        "GSE14333": {
            "time": "DFS_Time",
            "event": "DFS_Cens",
            "event_value": 0,
            "columns": {"age": "Age_Diag", "sex": "Gender"},
        },
        "GSE17536": {
            "time": "dfs_time",
            "event": "dfs_event (disease free survival; cancer recurrence)",
            "event_value": "recurrence",
            "columns": {"age": "age", "sex": "gender"},
        },
    }
    cohorts, hospitals = (
        {},
        pd.read_csv(shared / "data/geo/GSE14333_full_pdata.csv", index_col=0).biomaterial_provider_ch1,
    )
    for role, (name, clinical) in zip(("discovery", "validation"), columns.items(), strict=True):
        file = shared / f"data/geo/{name}_full_pdata.csv"
        samples = pd.read_csv(file).geo_accession
        # The series' expression is not at hand, and a cohort needs some.
        genes = np.random.default_rng(len(samples)).normal(8, 1, (3, len(samples)))
        pd.DataFrame(genes, pd.Index(list("ABC"), name="gene"), samples).to_csv(tmp_path / f"{name}.tsv", sep="\t")
        clinical |= {"file": str(file), "id": "geo_accession", "time_unit": "months"}
        cohorts[name] = {"role": role, "expression": f"{name}.tsv", "clinical": clinical}
    (tmp_path / "study.yaml").write_text(yaml.safe_dump({"cohorts": cohorts}))
    run(tmp_path, assets={"duplicates"})
    found = query(tmp_path, "FROM duplicates WHERE cohort <> other_cohort")
    assert 120 <= found["sample"].nunique() <= 140
    assert set(hospitals[found.other_sample]) == {"H Lee Moffitt Cancer Center"}  # Where all of GSE17536 is from.
    assert len(query(tmp_path, "FROM exclusions WHERE reason LIKE 'also in training%'")) == found["sample"].nunique()
