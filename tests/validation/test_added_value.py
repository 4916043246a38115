from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

from splicesig.outcome import Labels, Survival
from splicesig.stats.cox.baseline_hazard import baseline_hazards
from splicesig.stats.metrics.incidence import incidence
from splicesig.stats.metrics.roc_auc import roc_auc
from splicesig.stats.risk import risk_of
from splicesig.validation.added_value.absolute_risk import absolute_risk_tables, decision_curves
from splicesig.validation.added_value.adjusted_tests import adjusted_ratio, adjusted_tests
from splicesig.validation.added_value.clinical_models import lock_models
from splicesig.validation.added_value.combined_model import combined_model
from splicesig.validation.added_value.comparisons import Rival, compare
from splicesig.validation.added_value.gain import added_value, auc_curves
from splicesig.validation.added_value.markers import Marker, find_genes
from splicesig.validation.added_value.nomogram import nomogram
from tests.validation.patients import COMPETING, OUTCOME, PATIENTS, SCORE, SCORED, SIGNATURE, R, simulate

COVARIATES = ["age", "stage"]
TRAIN, TEST = SCORED.take(np.arange(100)), SCORED.take(np.arange(100, len(SCORED)))


def lock(training, cv_scores=None):
    return lock_models([training], COVARIATES, [3.0], pd.DataFrame() if cv_scores is None else cv_scores)


def cross_validated(scored, *repeats):
    key = {"cohort": scored.cohort, "sample": scored.samples}
    return pd.concat(pd.DataFrame(key | {"repeat": at, "score": score}) for at, score in enumerate(repeats, 1))


@pytest.mark.parametrize(("model", "answer"), [("covariates", "adjusted"), ("marker", "beside_marker")])
def test_adjusted_tests_agree_with_r(model, answer):
    found = adjusted_tests(SCORED, COVARIATES, {"marker": Marker(PATIENTS.marker)}).query("model == @model")
    for column, expected in R[answer].items():
        assert list(found[column]) == approx(expected, rel=1e-5)
    assert list(found.role) == ["score", *["covariate"] * 3, "marker"][: len(found)]


def test_score_that_repeats_a_covariate_adds_nothing():
    scored = simulate(3, patients=600, effect=0, age_effect=0.8)
    scored = replace(scored, score=scored.clinical.age.to_numpy() + 3 * scored.score)
    p_values = adjusted_tests(scored, COVARIATES, {}).query("role == 'score'").set_index("model").p_value
    assert p_values["unadjusted"] < 1e-10
    assert p_values["covariates"] > 0.05


def test_adjusted_test_keeps_its_level_in_small_cohorts():
    ratios = [adjusted_ratio(simulate(seed, patients=50, effect=0, age_effect=0.5), COVARIATES) for seed in range(200)]
    assert 0.02 < np.mean([ratio.p_value < 0.05 for ratio in ratios]) < 0.09


def test_locked_models_agree_with_r():
    models, expected = lock(TRAIN), R["locked"]
    assert models.models["combined"].coefficients == approx(expected["coefficients"], rel=1e-6)
    assert models.risk("combined", TEST, 3.0) == approx(expected["risk_by_3"], rel=1e-6)
    found = added_value(models, TEST, [3.0]).set_index("metric")
    for metric in ("c_index", "auc", "brier"):
        assert found.difference[metric] == approx(expected[metric]["difference"], abs=1e-7)
        assert found.std_error[metric] == approx(expected[metric]["std_error"], rel=0.03)
    assert found.note.str.contains("apparent scores").all()


def test_a_locked_model_bends_with_a_u_shaped_age_and_its_file_gives_the_same_risks():
    scored, rng = simulate(7, patients=600, effect=0), np.random.default_rng(0)
    age = scored.clinical.age.to_numpy()
    outcome = Survival(rng.exponential(5 / np.exp(((age - age.mean()) / age.std()) ** 2 / 2)), np.ones(600, bool))
    scored = replace(scored, outcome=outcome)
    models = lock(scored)
    risks = pd.Series(models.risk("combined", scored, 3.0)).groupby(pd.qcut(age, 5), observed=True).mean().to_numpy()
    assert risks[2] + 0.15 < min(risks[0], risks[-1])
    combined = combined_model(models, [scored])
    assert len(combined.covariates[0].bends) == 3
    predictor = combined.predictor(scored.score, scored.clinical)
    assert risk_of(predictor, combined.baseline[0].cumulative_hazard) == approx(models.risk("combined", scored, 3.0))
    age_ticks = nomogram(models, [scored]).query("axis == 'age'")
    arms = [rows.sort_values("label", key=pd.to_numeric) for _, rows in age_ticks.groupby("position")]
    assert arms[0].points.is_monotonic_decreasing and arms[-1].points.is_monotonic_increasing
    assert arms[0].label.iloc[-1] == arms[1].label.iloc[0]


def test_overfitted_score_is_weighted_by_its_cross_validated_worth():
    training = simulate(5, patients=1500, effect=0.3)
    honest, flattering = training.score, training.score - np.log(training.survival.time)
    overfitted = replace(training, score=flattering)
    assert lock(overfitted).models["combined"].coefficients[-1] > 1
    models = lock(overfitted, cross_validated(training, honest, honest).sample(frac=1, random_state=0))
    assert models.models["combined"].coefficients[-1] == approx(0.3, abs=0.1)
    assert models.note is None


def test_score_is_never_turned_round():
    models = lock(TRAIN, cross_validated(TRAIN, -TRAIN.score))
    found = added_value(models, TEST, [3.0])
    assert (found.difference == 0).all()
    assert found.note.str.contains("was zero").all()


def test_level_unseen_in_training_leaves_both_models():
    stage = TEST.clinical.stage.mask(np.arange(len(TEST)) < 7, "IV")
    scored = replace(TEST, clinical=TEST.clinical.assign(stage=stage))
    assert set(added_value(lock(TRAIN), scored, [3.0]).patients) == {len(TEST) - 7}
    patients = auc_curves(lock(TRAIN), scored, [3.0]).groupby("model").patients.max()
    assert dict(patients) == {"score": len(TEST), "clinical": len(TEST) - 7, "combined": len(TEST) - 7}


def test_nomogram_read_with_a_ruler_gives_the_models_risk():
    models = lock(TRAIN)
    axes = dict(tuple(nomogram(models, [TRAIN]).groupby("axis")))
    total = TRAIN.clinical.stage.map(axes["stage"].set_index("label").points).to_numpy()
    for name, values in (("score", TRAIN.score), ("age", TRAIN.clinical.age)):
        total = total + np.interp(values, axes[name].label.astype(float), axes[name].points)
    ticks = axes["Risk by 3 years"]
    line = np.polyfit(ticks.points, np.log(-np.log1p(-ticks.label.str[:-1].astype(float) / 100)), 1)
    assert 1 - np.exp(-np.exp(np.polyval(line, total))) == approx(models.risk("combined", TRAIN, 3.0))
    assert max(axes[name].points.max() for name in ("score", *COVARIATES)) == approx(100)


def test_true_model_lies_on_the_diagonal_and_has_the_most_net_benefit():
    tables = absolute_risk_tables(SIGNATURE, None, simulate(2, patients=5000, effect=1), [3])
    assert list(tables["calibration"].observed) == approx(list(tables["calibration"].predicted), abs=0.04)
    benefit = tables["decision_curves"].pivot(index="threshold", columns="strategy", values="net_benefit")
    assert (benefit.score > benefit["all"].clip(lower=0) - 0.005).all()
    assert benefit.score[0.4] > benefit["all"][0.4] + 0.1


def test_net_benefit_by_hand():
    outcome = Survival(np.array([1, 1, 9, 9, 9]), np.array([1, 1, 0, 0, 0]))
    found = decision_curves({"score": np.array([0.9, 0.1, 0.5, 0.1, 0.1])}, outcome, 3).query("threshold == 0.2")
    assert list(found.net_benefit) == approx([2 / 5 - 3 / 5 / 4, 1 / 5 - 1 / 5 / 4])


@pytest.mark.parametrize("outcome", [OUTCOME, COMPETING])
def test_treating_all_follows_from_the_observed_risk(outcome):
    risk = incidence(outcome).risk_at(3.05)
    assert decision_curves({}, outcome, 3.05).query("threshold == 0.5").net_benefit.item() == approx(2 * risk - 1)


def test_scaling_by_cohort_withholds_absolute_risk_but_not_ranks():
    scored = replace(TEST, risk_withheld="another platform")
    assert all(rows.empty for rows in absolute_risk_tables(SIGNATURE, lock(TRAIN), scored, [3.0]).values())
    found = added_value(lock(TRAIN), scored, [3.0]).set_index("metric")
    assert list(found.difference.isna()) == [False, False, True]
    assert "withheld" in found.note["brier"]


def test_absolute_risk_allows_for_competing_events():
    def mean_risk(outcome):
        return risk_of(0.6 * SCORE, baseline_hazards(0.6 * SCORE, outcome, [5.0 + 1e-9, 99])[5.0 + 1e-9]).mean()

    assert mean_risk(COMPETING) == approx(R["incidence"]["risk"][-1])
    assert mean_risk(OUTCOME) > mean_risk(COMPETING) + 0.03


def test_signatures_are_compared_on_the_patients_both_scored():
    other = replace(SCORED, score=PATIENTS.other.to_numpy())
    found = compare(Rival("a", SCORED), Rival("b", other.take(np.arange(len(other))[::-1])), []).iloc[0]
    assert {"value": found.difference, "std_error": found.std_error} == approx(R["paired"])
    found = compare(Rival("a", SCORED, lock(TRAIN)), Rival("b", other.take(np.arange(90)), lock(other)), [3.0])
    assert list(found.adjusted) == [False, False, True, True]
    assert set(found.patients) == {90}


def test_classifiers_are_compared_by_patient():
    twice = np.tile(np.arange(len(SCORED)), 2)
    positive, patient = OUTCOME.event[twice], SCORED.samples.to_numpy()[twice]
    ours = replace(
        SCORED.take(twice), outcome=Labels(positive), clinical=pd.DataFrame(index=range(320)), patient=patient
    )
    found = compare(Rival("a", ours), Rival("b", replace(ours, score=0 * ours.score)), []).iloc[0]
    assert found.difference == approx(roc_auc_score(positive, ours.score) - 0.5)
    assert found.std_error == approx(roc_auc(ours.score, positive, patient)[1], rel=0.02)


def test_marker_genes_are_found_by_id_or_symbol():
    genes = pd.Series({"ENSG1": "KRAS", "ENSG2": "TWIN", "ENSG3": "TWIN", "TP53": None})
    found, absent = find_genes(["kras", "ENSG2", "TP53", "TWIN", "KRASS"], genes)
    assert found == {"kras": "ENSG1", "ENSG2": "ENSG2", "TP53": "TP53"}
    assert "ENSG2, ENSG3" in absent["TWIN"]
    assert "nearest name is KRAS" in absent["KRASS"]
