import numpy as np
import pandas as pd
import pytest
from numpy.random import default_rng
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import norm

from splicesig.stats.local_fdr import local_fdr

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize(("null", "discoveries"), [("empirical", 7), ("theoretical", 262)])
def test_mesothelioma_matches_locfdr(shared, null, discoveries):
    expected = pd.read_csv(shared / "reference/meso_local_fdr.tsv", sep="\t")
    result = local_fdr(expected.z, null)
    assert (result.null, result.note) == (null, None)
    assert_allclose(result.fdr, expected[f"local_fdr_{null}"], atol=1e-4)
    assert (result.fdr < 0.2).sum() == discoveries


def test_a_known_mixture_is_recovered():
    rng = default_rng(0)
    z = np.concatenate([rng.normal(0.3, 1.3, 47_500), rng.normal(6, 1, 2_500)])
    result = local_fdr(z)
    assert_allclose([result.mean, result.sd, result.p0], [0.3, 1.3, 0.95], atol=0.03)
    null, other = 0.95 * norm.pdf(z, 0.3, 1.3), 0.05 * norm.pdf(z, 6, 1)
    assert np.abs(result.fdr - null / (null + other)).mean() < 0.02


def test_missing_values_and_order_change_nothing():
    z = default_rng(1).standard_t(5, 1000)
    assert_array_equal(local_fdr(np.append(z, np.nan)[::-1]).fdr[::-1], [*local_fdr(z).fdr, np.nan])


@pytest.mark.parametrize("count", [1, 2, 20, 199])
def test_few_features_use_the_theoretical_null_and_say_so(count):
    z = np.append(5.0, norm.ppf(np.arange(1, count) / count))
    result = local_fdr(z)
    assert result.null == "theoretical"
    assert "too few" in result.note
    assert result.fdr[0] < 0.05
    assert (result.fdr[1:] > 0.5).all()


def test_a_centre_without_a_bell_falls_back():
    result = local_fdr(np.append(np.zeros(3000), default_rng(2).normal(size=2000)))
    assert (result.null, result.mean, result.sd) == ("theoretical", 0, 1)
    assert "bell" in result.note


@pytest.mark.parametrize("count", [200, 500, 5000])
@pytest.mark.parametrize("extreme", [6, 10, 30])
def test_one_extreme_value_is_found_and_little_else(count, extreme):
    others = 0
    for seed in range(10):
        fdr = local_fdr(np.append(extreme, default_rng(seed).normal(size=count))).fdr
        assert fdr[0] < 0.05
        others += (fdr[1:] < 0.2).sum()
    assert others < 0.01 * 10 * count


@pytest.mark.parametrize("z", [[], [np.nan], [1.5] * 300, [0] * 299 + [8], [-1, 1] * 150, np.arange(300) + 50])
@pytest.mark.parametrize("null", ["empirical", "theoretical"])
def test_odd_input_gives_probabilities(z, null):
    fdr = local_fdr(z, null).fdr
    assert_array_equal((fdr >= 0) & (fdr <= 1), np.isfinite(z))
