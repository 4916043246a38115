import numpy as np
import pytest
from statsmodels.stats.multitest import multipletests

from splicesig.stats.statistic import holm


@pytest.mark.parametrize("count", [1, 40])
def test_holm_agrees_with_statsmodels(count):
    p_values = (np.random.default_rng(0).random(count) ** 4).round(3)
    np.testing.assert_allclose(holm(p_values), multipletests(p_values, method="holm")[1])
