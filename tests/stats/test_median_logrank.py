from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from sksurv.compare import compare_survival

from splicesig.matrix import Matrix
from splicesig.outcome import Survival
from splicesig.stats.median_logrank import combine_fisher, combine_max_p, logrank_scores, median_logrank


def screen(values, survival, count=300):
    matrix = Matrix(np.array(values, float), pd.RangeIndex(len(values)), pd.RangeIndex(len(survival)))
    return median_logrank(matrix, survival, count, np.random.default_rng(0))


def patients(count, rng):
    return Survival(rng.exponential(size=count).round(1), rng.random(count) < 0.6)


def test_scores_sum_to_observed_minus_expected():
    rng = np.random.default_rng(1)
    survival, x = patients(150, rng), rng.normal(size=150)
    high = x > np.median(x)
    chi2, _, groups, _ = compare_survival(survival.structured(), high, return_stats=True)
    assert logrank_scores(survival)[high].sum() == pytest.approx(groups["statistic"].iloc[1])
    assert screen([x], survival).z[0] ** 2 == pytest.approx(chi2, rel=0.1)


def test_p_is_that_of_every_permutation_with_ties():
    survival = Survival(np.array([1, 1, 2, 3, 4, 5]), np.array([1, 1, 1, 0, 1, 0]))
    sums = np.array([sum(order[:3]) for order in permutations(logrank_scores(survival))])
    result = screen([[6, 5, 4, 3, 2, 1]], survival, 20_000)
    assert result.p_value[0] == pytest.approx(np.mean(abs(sums).round(9) >= abs(sums[0]).round(9)), abs=0.01)
    assert result.z[0] == pytest.approx(sums[0] / sums.std())


def test_a_ceiling_splits_and_a_constant_does_not():
    survival = Survival(np.arange(6), np.ones(6))
    result = screen([[2, 2, 2, 2, 1, 0], [1] * 6], survival)
    assert result.z[0] > 0
    assert np.isnan([result.z[1], result.p_value[1]]).all()


def test_noise_passes_at_the_nominal_rate():
    rng = np.random.default_rng(2)
    p = np.array([screen(rng.normal(size=(4000, 60)), patients(60, rng)).p_value for _ in range(3)])
    for combined in (p[0], combine_fisher(p), combine_max_p(p)):
        assert 0.035 < (combined < 0.05).mean() < 0.06


def test_a_feature_untested_in_one_cohort_has_no_combined_p():
    combined = combine_fisher(np.array([[0.1, np.nan], [0.2, 0.01]]))
    # For two cohorts, Fisher's p is x(1 - log x), where x is the product of theirs.
    np.testing.assert_allclose(combined, [0.02 * (1 - np.log(0.02)), np.nan])
