"""Pooling cohorts that measure different features, and leaving each of them out."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from splicesig import SignatureModel
from splicesig.discovery.pipeline import discover
from splicesig.discovery.recipe import load_recipe
from splicesig.discovery.training import pool
from splicesig.errors import InputError
from splicesig.outcome import Survival
from splicesig.resampling.left_out import leave_cohorts_out
from splicesig.resampling.resample import resample
from splicesig.signature.scoring import score_samples
from splicesig.simulation.cohorts import Scenario, simulate
from splicesig.stats.metrics.concordance import harrell_c

DEFAULT = load_recipe("default", "expression")
NO_PAIRS = pd.DataFrame(columns=["cohort", "sample", "other_cohort", "other_sample"])


def platforms(seed=0, lacking=3, **scenario):
    """Three cohorts of 100, each on its own scale and without one in `lacking` features; and new patients."""
    data = simulate(Scenario(**{"features": 300, "assay": "expression"} | scenario), seed, patients=300)
    cohorts = []
    for at, name in enumerate("abc"):
        own = data.training.take(np.arange(100 * at, 100 * at + 100))
        matrix = own.matrix.take(np.arange(300) % lacking != at)
        matrix = replace(matrix, values=matrix.values * (1 + at) + at)
        cohorts.append(replace(own, matrix=matrix, cohort=np.full(100, name, object)))
    return cohorts, data


def test_cohorts_without_one_feature_in_common_to_all_still_find_the_signal():
    cohorts, data = platforms(planted=3, effect=1.2)
    signature = discover(pool(cohorts), DEFAULT, 0)
    assert set(signature.features[:3]) == set(data.planted)
    assert np.corrcoef(score_samples(signature, data.held_out.matrix).table["score"], data.true_score)[0, 1] > 0.85
    strict = discover(pool(cohorts), load_recipe("default", "expression", {"filter": {"min_cohorts": "all"}}), 0)
    assert strict.status == "empty" and "min_cohorts: all" in strict.note


def test_the_estimator_takes_columns_that_a_cohort_lacks_in_any_order():
    cohorts, data = platforms(active_programmes=2)
    training, order = pool(cohorts), np.random.default_rng(0).permutation(300)
    x = pd.DataFrame(training.matrix.values.T, training.matrix.samples, training.matrix.features)
    model = SignatureModel(assay="expression")
    model.fit(x.iloc[order, ::-1], training.survival.structured()[order], cohorts=training.cohort[order])
    assert model.signature_.model == discover(training, DEFAULT, 0).model
    new = pd.DataFrame(data.held_out.matrix.values.T, columns=training.matrix.features)
    assert (
        model.score(new.drop(columns=model.features_[::3]), data.held_out.survival.structured(), ["new"] * 300) > 0.65
    )


def test_cohorts_go_by_their_index_and_each_is_standardized_by_itself():
    training = pool(platforms(active_programmes=2)[0])
    x = pd.DataFrame(training.matrix.values.T, training.matrix.samples, training.matrix.features)
    shuffled = pd.Series(training.cohort, x.index).sample(frac=1, random_state=0)
    model = SignatureModel(assay="expression").fit(x, training.survival.structured(), cohorts=shuffled)
    assert model.signature_.model == discover(training, DEFAULT, 0).model
    apart = [model.predict(x[training.cohort == name], "cohort") for name in "abc"]
    assert list(model.predict(x, cohorts=shuffled)) == list(np.concatenate(apart))
    with pytest.warns(UserWarning, match="standardized as one cohort"):
        model.predict(x)


def test_training_patients_get_the_scores_that_the_cutoff_was_learned_from():
    cohorts, _ = platforms(active_programmes=2)
    signature = discover(pool(cohorts), DEFAULT, 0)
    scores = np.concatenate(
        [score_samples(signature, each.matrix, trained_here=True).table["score"] for each in cohorts]
    )
    assert np.median(scores) == pytest.approx(signature.cutoff, abs=1e-9)


def test_a_cohort_whose_names_meet_no_other_is_refused():
    a, b, c = platforms()[0]
    probes = replace(c, matrix=replace(c.matrix, features=c.matrix.features + "_at"))
    with pytest.raises(InputError, match="c has no feature in common with the other discovery cohorts"):
        pool([a, b, probes])


def left_out(cohorts, pairs=NO_PAIRS):
    tables = leave_cohorts_out(pool(cohorts), DEFAULT, 0, pairs)
    return tables["leave_one_cohort_out"].set_index("cohort"), tables["left_out_scores"].groupby("cohort")["score"]


def test_a_cohort_left_out_is_scored_as_an_external_one_would_be():
    a, b, c = platforms(lacking=10, active_programmes=2)[0]
    rows, scores = left_out([a, b, c])
    signature = discover(pool([a, b]), DEFAULT, 0)
    external = score_samples(signature, c.matrix).table["score"].to_numpy()
    assert np.corrcoef(scores.get_group("c"), external)[0, 1] == pytest.approx(1)
    assert rows.loc["c", "value"] == pytest.approx(harrell_c(external, c.survival).value)
    assert rows.loc["c", "measured"] == c.matrix.features.isin(signature.features).sum() < len(signature.features)


def test_nothing_of_a_cohort_reaches_the_signature_that_scores_it():
    a, b, c = platforms(lacking=10, active_programmes=2)[0]
    before = left_out([a, b, c])[1]
    after = left_out([a, b, replace(c, outcome=c.outcome.take(np.arange(100)[::-1]))])[1]
    assert list(after.get_group("c")) == list(before.get_group("c")) and not after.mean().equals(before.mean())


def test_a_patient_in_two_cohorts_does_not_train_their_own_score():
    a, b, _ = platforms(seed=1)[0]
    copy = replace(a, cohort=np.full(100, "copy", object))
    pairs = pd.DataFrame({"cohort": "a", "sample": a.matrix.samples, "other_cohort": "copy"})
    pairs = pairs.assign(other_sample=pairs["sample"])
    assert left_out([a, b, copy])[0].loc["a", "value"] > 0.7
    assert left_out([a, b, copy], pairs)[0].loc["a", "training_patients"] == 100


def test_a_cohort_with_all_the_events_gets_a_reason_and_no_figure():
    a, b, c = platforms()[0]
    quiet = [replace(each, outcome=Survival(each.survival.time, np.zeros(100, bool))) for each in (a, b)]
    rows, _ = left_out([*quiet, c])
    assert rows["value"].isna().all() and "the other cohorts have no event" in rows.loc["c", "note"]


def test_each_point_of_the_size_curve_is_what_that_setting_gives():
    training = simulate(Scenario(features=300, active_programmes=3), 0).training

    def tables(size):
        recipe = load_recipe("default", "psi", {"select": {"features": size}})
        found = resample(training, recipe, discover(training, recipe, 0), 0, repeats=2, permutations=0)
        return found.metrics["cv_c_index"].value, found.tables["panel_sizes"].set_index("max_features")["value"]

    (whole, curve), (small, _) = tables(200), tables(5)
    assert list(curve.index) == [1, 2, 3, 5, 10, 20, 50, 100, 200]
    assert (curve[200], curve[5]) == (whole, small) and whole > small
