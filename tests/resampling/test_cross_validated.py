"""Curves and added value for a study without new patients."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose, assert_array_equal

from splicesig.outcome import Survival
from splicesig.resampling.cross_validated import FoldModels, cross_validate
from splicesig.simulation.cohorts import Scenario
from splicesig.validation.added_value.gain import pooled_gain
from splicesig.validation.scored import ScoredSet
from tests.resampling.test_resampling import TOP, cohort, resampled


def in_folds(training):
    training = training.in_order()
    found, covariates = cross_validate(training, TOP, 1, [1.0], nested=True), list(training.covariates)
    name, clinical = training.cohort[0], training.covariates.set_axis(training.keys.get_level_values(1))
    scores = found.scores.loc[name]
    scored = ScoredSet(training.outcome, clinical, subset="cross-validated", score=scores.score.to_numpy(), cohort=name)
    scored = replace(scored, fold=scores.fold.to_numpy())
    return found, scored, FoldModels.lock([scored], found.inner, covariates, [1.0])


def test_the_scores_are_those_of_the_first_round_of_resampling():
    stored = resampled(training := cohort()).tables["cv_scores"].set_index(["cohort", "sample"])
    found = cross_validate(training, TOP, 1, [1.0], nested=False).scores
    assert_allclose(found.score, stored.score.reindex(found.index))


def test_a_folds_own_outcomes_change_none_of_its_scores_groups_or_risks():
    training = cohort().in_order()
    found, scored, models = in_folds(training)
    held, time = scored.fold == 0, training.outcome.time.copy()
    time[held] = time[held][::-1]  # The events stay, and with them the folds.
    again, rescored, others = in_folds(replace(training, outcome=Survival(time, training.outcome.event)))
    pd.testing.assert_frame_equal(found.scores[held], again.scores[held])
    assert_array_equal(found.risks[held], again.risks[held])
    before, after = models.risk("combined", scored, 1.0), others.risk("combined", rescored, 1.0)
    assert_array_equal(before[held], after[held])
    assert (before[~held] != after[~held]).all()


def test_a_planted_signal_adds_to_the_covariates_and_noise_does_not():
    def gain(training):
        _, scored, models = in_folds(training)
        return pooled_gain(models, [scored]).iloc[0]

    assert gain(cohort(patients=200)).low > 0
    noise = pd.DataFrame([gain(cohort(Scenario(60, planted=0, covariates=True), seed)) for seed in range(12)])
    assert (noise.low > 0).sum() <= 1
    assert np.abs(noise.difference.mean()) < 0.02
