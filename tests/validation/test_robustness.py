from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from splicesig.outcome import Survival
from splicesig.resources.storage.store import conform
from splicesig.stats.statistic import NotEstimable
from splicesig.validation.added_value.absolute_risk import absolute_risk_tables
from splicesig.validation.added_value.adjusted_tests import adjusted_tests
from splicesig.validation.added_value.clinical_models import lock_models
from splicesig.validation.added_value.comparisons import Rival, compare
from splicesig.validation.added_value.gain import added_value, auc_curves
from splicesig.validation.added_value.markers import Marker
from splicesig.validation.added_value.nomogram import nomogram
from splicesig.validation.characteristics import baseline_characteristics
from splicesig.validation.metrics import survival_metrics
from splicesig.validation.risk_groups import risk_group_tables
from splicesig.validation.robustness.batches import batch_checks
from splicesig.validation.robustness.subgroups import follow_up_concordance, score_associations, subgroup_effects
from tests.validation.patients import COMPETING, OUTCOME, PATIENTS, SCORED, SIGNATURE, R, simulate


def test_interaction_and_rank_tests_agree_with_r():
    assert subgroup_effects(SCORED).query("variable == 'stage'").interaction_p.iloc[0] == approx(R["interaction_p"])
    p_values = score_associations(SCORED).groupby("variable").p_value.first()
    assert list(p_values[["marker", "stage"]]) == approx([R["wilcoxon_p"], R["kruskal_p"]])


def test_stratified_test_agrees_with_r():
    found = batch_checks(SCORED.within("batch", PATIENTS.batch.to_numpy())).set_index("metric").value
    assert found["stratified_hazard_ratio"] == approx(R["by_batch"]["hazard_ratio"])
    assert found["stratified_c_index"] == approx(R["stratified_c"])


def test_score_that_only_marks_a_batch_is_exposed():
    scored = simulate(4, patients=600, effect=0)
    late = np.arange(600) % 2 == 0
    outcome = Survival(scored.survival.time * np.where(late, 0.2, 1), scored.survival.event)
    scored = replace(scored, score=scored.score + 4 * late, outcome=outcome)
    assert survival_metrics(SIGNATURE, scored, []).set_index("metric").low["c_index"] > 0.55
    scored = scored.within("batch", late.astype(str))
    assert survival_metrics(SIGNATURE, scored, []).set_index("metric").low["c_index"] < 0.5
    found = batch_checks(scored).set_index("metric").value
    assert found["score_variance_explained"] == approx(0.8, abs=0.05)
    assert found["outcome_p"] < 1e-6 < 0.05 < found["stratified_p"]


def test_follow_up_concordance_keeps_every_event():
    found = follow_up_concordance(SCORED)
    assert found.c_index[0] == approx(R["harrell"]["value"])
    assert set(found.events) == {OUTCOME.events}
    assert found.patients.is_monotonic_decreasing
    assert set(found.note[1:]) == {"conditional on outcome"}


def test_curves_become_cumulative_incidence_where_events_compete():
    everyone = replace(SCORED, high=SCORED.score > -9)
    for outcome, estimator, expected in (
        (OUTCOME, "kaplan-meier", R["kaplan_meier"]["survival"]),
        (COMPETING, "cumulative-incidence", R["incidence"]["risk"]),
    ):
        curve = risk_group_tables(SIGNATURE, replace(everyone, outcome=outcome))["survival_curves"]
        step = curve.query("grouping == 'cutoff' and time_years <= 5").iloc[-1]
        assert (step.estimator, step.estimate) == (estimator, approx(expected[-1]))


def test_baseline_table_by_hand():
    clinical = pd.DataFrame({"age": [50, 60, 70, np.nan], "stage": ["I", "II", "II", "II"]})
    found = baseline_characteristics(clinical, Survival(np.array([1, 2, 3, 4]), np.array([1, 1, 0, 0])))
    found = found.set_index(found.variable + found.level.fillna(""))
    assert found["median"][["follow-up", "age"]].tolist() == [3, 60]
    assert found.share[["events", "agemissing", "stageII"]].tolist() == [0.5, 0.25, 0.75]


def awkward(seed):
    """Few patients, few or no events, ties everywhere, gaps, and one risk group or none."""
    rng = np.random.default_rng(seed)
    count = [1, 2, 3, 6, 12, 30][seed % 6]
    scored = simulate(seed, count)
    event = rng.random(count) < rng.choice([0, 0.2, 0.6, 1])
    competing = ~event & (rng.random(count) < 0.5) if seed % 4 == 0 else None
    score = (scored.score * rng.choice([0, 1, 1, 300])).round()
    return replace(
        scored,
        score=score,
        high=None if seed % 7 == 0 else score > 0,
        outcome=Survival((scored.survival.time * rng.choice([0, 1, 1, 1])).round(), event, competing),
        clinical=scored.clinical.mask(rng.random((count, 2)) < rng.choice([0, 0, 0.3, 1])),
        stratifiers={"batch": rng.choice(np.array(["a", "b", "unknown"], object), count)},
    )


@pytest.mark.parametrize("seed", range(24))
@pytest.mark.filterwarnings("error")
def test_awkward_cohorts_give_reasons_and_never_crash(seed):
    scored, covariates, horizons = awkward(seed), ["age", "stage"], [1.0, 5.0]
    models = lock_models([SCORED], covariates, horizons, pd.DataFrame())
    rival = Rival("b", replace(scored, score=scored.score[::-1]), models)
    with_reasons = {
        ("validation_metrics", "value"): survival_metrics(SIGNATURE, scored, horizons),
        ("adjusted_tests", "hazard_ratio"): adjusted_tests(
            scored, covariates, {"m": Marker(scored.clinical.age, True)}
        ),
        ("added_value", "difference"): added_value(models, scored, horizons),
        ("signature_comparisons", "difference"): compare(Rival("a", scored, models), rival, horizons),
        ("subgroups", "hazard_ratio"): subgroup_effects(scored),
        ("follow_up_concordance", "c_index"): follow_up_concordance(scored),
        ("batch_checks", "value"): batch_checks(scored),
        ("risk_groups", "hazard_ratio"): risk_group_tables(SIGNATURE, scored)["risk_groups"],
    }
    for (name, column), rows in with_reasons.items():
        stored = conform(name, rows).to_pandas()
        assert (np.isfinite(stored[column]) | stored.note.notna()).all(), name
    others = absolute_risk_tables(SIGNATURE, models, scored, horizons)
    others |= {"auc_curves": auc_curves(models, scored, horizons), "score_associations": score_associations(scored)}
    training = scored.take(scored.clinical.notna().all(axis=1).to_numpy())
    with suppress(NotEstimable):
        others["nomogram"] = nomogram(lock_models([training], covariates, horizons, pd.DataFrame()), [training])
    for name, rows in others.items():
        assert not np.isinf(conform(name, rows).to_pandas().select_dtypes(float)).any(axis=None), name
