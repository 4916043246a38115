import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple

import numba
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import kstest
from statsmodels.duration.hazard_regression import PHReg

from splicesig.errors import InputError
from splicesig.outcome import Survival
from splicesig.stats.cox.model import fit_cox
from splicesig.stats.cox.proportional_hazards import ph_test
from splicesig.stats.cox.screen import score_features, screen_features
from tests.stats.cox_cases import COVARIATES, OUTCOME, STRATA, VALUES, R, awkward, simulate

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize("case", STRATA)
def test_wald_score_and_proportional_hazards_tests_match_r(case):
    expected = R[case]["screen"]
    screen = screen_features(VALUES, OUTCOME, COVARIATES, STRATA[case], ph_test=True)
    assert_allclose(screen.coefficient, expected["coefficient"], atol=1e-8)
    assert_allclose(screen.std_error, expected["std_error"], atol=2e-6)
    assert_allclose(screen.ph_p_value, expected["ph_p_value"], atol=2e-5)
    z = score_features(VALUES, OUTCOME, COVARIATES, STRATA[case])
    assert_allclose(z**2, expected["score"], atol=1e-7)
    assert_array_equal(np.sign(z), np.sign(expected["coefficient"]))


def test_colon_cancer_screen_matches_r(shared):
    expected = pd.read_csv(shared / "reference/coad_screen.tsv", sep="\t", index_col="feature")
    tcga = shared / "data/tcga"
    psi = pd.read_csv(tcga / "PSI_download_COAD.zip", sep="\t", na_values="null", low_memory=False)
    psi = psi.dropna(subset="as_id")
    psi.index = psi.symbol + "|" + psi.as_id.astype(int).astype(str) + "|" + psi.splice_type
    clinical = pd.read_excel(next(tcga.glob("TCGA-CDR-*.xlsx")), index_col="bcr_patient_barcode")
    clinical.index = clinical.index.str.replace("-", "_")
    clinical["stage"] = clinical.ajcc_pathologic_tumor_stage.str.extract(r"Stage (IV|I+)")
    columns = ["age_at_initial_pathologic_diagnosis", "gender", "stage"]
    clinical = clinical[clinical.index.isin(psi.columns)].dropna(subset=[*columns, "PFI", "PFI.time"])
    outcome = Survival(clinical["PFI.time"], clinical.PFI)
    assert (len(outcome), outcome.events) == (444, 119)

    values = psi.loc[expected.index, clinical.index].to_numpy(np.float32)
    covariates = pd.get_dummies(clinical[columns], drop_first=True).to_numpy(float)
    screen = screen_features(values, outcome, covariates, ph_test=True)
    assert_allclose(screen.coefficient, expected.coefficient, rtol=0, atol=1e-5)
    assert_allclose(screen.std_error, expected.std_error, rtol=0, atol=1e-5)
    assert_allclose(screen.ph_p_value, expected.ph_p_value, rtol=0, atol=1e-4)


def test_degenerate_features_get_a_status_and_no_numbers():
    n = len(OUTCOME)
    untied = Survival(R["untied"], R["event"])
    first_event = np.arange(n) == np.where(untied.event, untied.time, np.inf).argmin()
    features = [
        (np.full(n, 0.3), "constant"),
        (np.full(n, np.nan), "constant"),
        (COVARIATES @ [0.01, 0.3], "collinear"),
        (~untied.event, "separated"),
        (first_event, "separated"),
        (-untied.time, "separated"),
        (untied.time.argsort().argsort(), "separated"),
        (VALUES[0], "ok"),
    ]
    values = np.array([row for row, _ in features], np.float32)
    screen = screen_features(values, untied, COVARIATES, ph_test=True)
    assert list(screen.status) == [status for _, status in features]
    for numbers in screen.coefficient, screen.std_error, screen.z, screen.p_value, screen.ph_p_value:
        assert_array_equal(np.isfinite(numbers), screen.status == "ok")
    assert list(np.isnan(score_features(values, untied, COVARIATES))) == [True] * 3 + [False] * 5


def test_faulty_covariates_do_not_spoil_features():
    level = ~OUTCOME.event & (np.arange(len(OUTCOME)) < 30)
    faulty = np.column_stack([np.ones(len(level)), COVARIATES, level, COVARIATES[:, 0]])
    screen = screen_features(VALUES, OUTCOME, faulty)
    without = screen_features(VALUES[:, ~level], OUTCOME.take(~level), COVARIATES[~level])
    assert set(screen.status) == {"ok"}
    assert_allclose(screen.z, without.z, atol=1e-4)


def test_a_missing_value_counts_as_the_mean():
    holed = np.where(np.random.default_rng(0).random(VALUES.shape) < 0.2, np.nan, VALUES)
    filled = np.where(np.isnan(holed), np.nanmean(holed, axis=1, keepdims=True), holed)
    assert_allclose(screen_features(holed, OUTCOME).coefficient, screen_features(filled, OUTCOME).coefficient)


def test_heavy_tailed_features_agree_with_single_fits():
    values, outcome, covariates = simulate(1, features=150)
    values = np.exp(3 * values)
    fits = [fit_cox(np.column_stack([covariates, row]), outcome) for row in values]
    screen = screen_features(values, outcome, covariates)
    assert set(screen.status) == {"ok"}
    assert_allclose(screen.z, [fit.z[-1] for fit in fits], rtol=1e-4)


@pytest.mark.parametrize("columns", [0, 1, 3, 4, 8, 11, 12, 20])
def test_any_number_of_covariates_agrees_with_statsmodels(columns):
    values, outcome, _ = simulate(columns, patients=120)
    x, strata = values[: columns + 1].T, np.arange(120) % 3
    expected = PHReg(outcome.time + 1, x, outcome.event, strata=strata, ties="efron").fit()
    fit = fit_cox(x, outcome, strata)
    assert_allclose([fit.coefficients, fit.std_errors], [expected.params, expected.bse], atol=1e-8)
    screen = screen_features(x.T[:1], outcome, x[:, 1:], strata, ph_test=True)
    assert_allclose(screen.z, expected.tvalues[0], rtol=1e-5)
    assert_allclose(screen.ph_p_value, ph_test(x, outcome, fit, strata)[0], atol=2e-5)


def test_awkward_cohorts_agree_with_single_fits():
    compared = 0
    for seed in range(200):
        values, outcome, covariates, strata = awkward(seed)
        screen = screen_features(values, outcome, covariates, strata, ph_test=True)
        assert_array_equal(np.isfinite(screen.z), screen.status == "ok")
        for row, z in zip(values, screen.z, strict=True):
            fit = fit_cox(np.column_stack([covariates, row]), outcome, strata)
            if fit.status == "ok":
                assert_allclose(z, fit.z[-1], atol=1e-4, err_msg=seed)
                compared += 1
    assert compared > 200


def test_bits_depend_on_neither_threads_position_nor_layout(monkeypatch):
    values, outcome, covariates = simulate(2, features=5003)
    values[::50] = outcome.event  # Slow neighbours, whose lanes run long after the others have finished.
    order = np.random.default_rng(0).permutation(len(values))

    def run(values):
        screen = screen_features(values, outcome, covariates, ph_test=True)
        return [*astuple(screen), score_features(values, outcome, covariates)]

    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 1)
    expected = run(values)
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 3)
    with ThreadPoolExecutor(2) as pool:
        for result in pool.map(run, [values[order], np.asfortranarray(values[order])]):
            for ours, theirs in zip(result, expected, strict=True):
                assert_array_equal(ours, theirs[order])


def test_p_values_are_uniform_on_noise():
    values, outcome, covariates = simulate(3, patients=300, features=3000, effect=0)
    assert kstest(screen_features(values, outcome, covariates).p_value, "uniform").pvalue > 0.01


def test_the_matrix_is_not_copied(monkeypatch):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 2)
    _, outcome, covariates = simulate(4, patients=500)
    values = np.random.default_rng(0).random((20_000, 500), np.float32)
    screen_features(values[:1], outcome, covariates)
    tracemalloc.start()
    screen_features(values, outcome, covariates)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < values.nbytes / 4


def test_no_features_and_transposed_values():
    assert screen_features(VALUES[:0], OUTCOME).z.shape == (0,)
    with pytest.raises(InputError, match="features by 90 patients"):
        screen_features(VALUES.T, OUTCOME)
