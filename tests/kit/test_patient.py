"""One patient's result: with covariates, on a frozen scale, and after recalibration."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter, KaplanMeierFitter

import splicesig
from splicesig.cli.score import score_file
from splicesig.errors import InputError
from splicesig.outcome import Survival
from splicesig.signature.file import identity
from splicesig.signature.own_scale import frozen
from splicesig.signature.scoring import score_samples
from splicesig.validation.recalibration import recalibrated
from splicesig.validation.scored import ScoredSet
from tests.kit.made import frame_of, made, new_patients

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module")
def psi(tmp_path_factory):
    return made(tmp_path_factory.mktemp("psi"), assay="psi")


@pytest.fixture(scope="module")
def pooled(tmp_path_factory):
    return made(tmp_path_factory.mktemp("pooled"), cohorts=2)


def command(folder, signature, x, **options):
    splicesig.save_signature(signature, folder / "s.json")
    x.to_csv(folder / "x.csv")
    score_file(folder / "s.json", folder / "x.csv", None, None, None, None, True, folder / "out.tsv", True, **options)
    return pd.read_csv(folder / "out.tsv", sep="\t", index_col=0)


def test_risks_with_covariates_are_those_of_the_nomograms_model(psi):
    signature, models, data = psi
    x, clinical = frame_of(data.held_out.matrix), data.held_out.covariates.set_axis(data.held_out.matrix.samples)
    found = splicesig.score(signature, x, clinical.iloc[::-1])
    scored = ScoredSet(data.held_out.outcome, clinical, subset="external", score=found["score"].to_numpy())
    np.testing.assert_allclose(found["risk_3y"], models.risk("combined", scored, 3.0), rtol=1e-10)
    assert set(found["risks_from"]) == {"the score, age and stage"}
    assert set(splicesig.score(signature, x)["risks_from"]) == {"the score alone, ignoring age and stage"}


def test_a_clinical_file_is_read_as_a_study_reads_it_and_a_patient_without_a_covariate_gets_no_risk(
    psi, tmp_path, capsys
):
    signature, _, data = psi
    x = frame_of(data.held_out.matrix).iloc[:5]
    rows = zip(x.index, ["61", "70,5", "", "780", "55"], ["Stage IIIB", "1", "II", "IV", "unknown"], strict=True)
    (tmp_path / "c.csv").write_text(
        "Ours\n\nId;Years;STAGE\n" + "".join(";".join(row) + "\n" for row in list(rows)[::-1])
    )
    found = command(tmp_path, signature, x, clinical=tmp_path / "c.csv", columns=["age=Years"])
    expected = splicesig.score(signature, x.iloc[:2], pd.DataFrame({"age": [61, 70.5], "stage": ["III", "I"]}))
    np.testing.assert_allclose(found["risk_3y"][:2], expected["risk_3y"], rtol=1e-5)
    assert found["risk_3y"][2:].isna().all() and found["score"].notna().all()
    assert [note[:22] for note in found["note"][2:]] == [
        "No risk without age.",
        "No risk: age is 780, a",
        "No risk without stage.",
    ]
    command(tmp_path, signature, x)
    assert "These risks ignore age and stage" in capsys.readouterr().err


def test_a_patient_scores_the_same_alone_and_among_any_others(pooled, tmp_path):
    signature, _, data = pooled
    platform = frame_of(data.held_out.matrix) * 0.7 + 2
    reference, others = (
        platform.iloc[100:],
        splicesig.score(signature, platform.iloc[:100], reference=platform.iloc[100:]),
    )
    patient, sickest = platform.iloc[[0]], platform.loc[others["score"].drop(platform.index[0]).nlargest(15).index]
    alone = splicesig.score(signature, patient.iloc[0], reference=reference)
    for company in (pd.concat([patient, sickest]), pd.concat([sickest + 4, patient])):
        found = splicesig.score(signature, company, reference=reference).loc[patient.index]
        pd.testing.assert_frame_equal(found, alone, check_exact=True)
    by_cohort = splicesig.score(signature, reference, scaling="cohort")["score"]
    np.testing.assert_allclose(splicesig.score(signature, reference, reference=reference)["score"], by_cohort)
    reference.to_csv(tmp_path / "r.csv")
    first = command(tmp_path, signature, patient, reference=tmp_path / "r.csv", save_reference=tmp_path / "saved.json")
    assert first["score"].item() == pytest.approx(alone["score"].item(), abs=1e-5) and "risk_3y" not in first
    assert command(tmp_path, signature, patient, reference=tmp_path / "saved.json").equals(first)
    assert command(tmp_path, splicesig.load_signature(tmp_path / "saved.json"), patient).equals(first)


def test_a_pooled_signature_is_advised_only_what_works(pooled, tmp_path):
    signature, _, data = pooled
    x = frame_of(data.held_out.matrix)
    with pytest.raises(InputError, match="--reference") as refusal:
        command(tmp_path, signature, x.iloc[:1])
    assert "--scaling training" not in str(refusal.value)
    for reference, cause in ((x.iloc[:9], "9 samples are too few"), (x.add_prefix("X_"), "measures none")):
        with pytest.raises(InputError, match=cause):
            splicesig.score(signature, x, reference=reference)


def test_a_feature_that_the_reference_lacks_counts_as_missing(pooled):
    signature, _, data = pooled
    x, lead = frame_of(data.held_out.matrix), signature.features[0]
    found = splicesig.score(signature, x, reference=x.assign(**{lead: 5.0}))
    np.testing.assert_allclose(found["score"], splicesig.score(signature, x.drop(columns=lead), reference=x)["score"])


def test_percentile_drivers_and_flag(psi):
    signature, _, data = psi
    trained = splicesig.score(signature, frame_of(data.training.matrix))
    assert (trained["percentile"] - 100 * trained["score"].rank(pct=True)).abs().max() < 3.5
    assert not splicesig.score(signature, frame_of(data.held_out.matrix))["unlike_training"].any()
    lead = signature.model.terms[0]
    average = pd.Series({term.feature: term.mean for term in signature.model.terms})
    moved = splicesig.score(signature, average + lead.sd * (average.index == lead.feature)).iloc[0]
    assert moved["drivers"] == f"{lead.feature} ({lead.coefficient:+.2g})" and not moved["unlike_training"]
    assert splicesig.score(signature, (average < 0.5) * 1.0)["unlike_training"].item()


def local(signature, data, with_slope):
    """In a population whose events come three times as fast."""
    outcome = Survival(data.held_out.survival.time / 3, data.held_out.survival.event)
    x, clinical = frame_of(data.held_out.matrix), data.held_out.covariates.reset_index(drop=True)
    score = splicesig.score(signature, x)["score"]
    return recalibrated(signature, "here", score, outcome, clinical, [1.0], with_slope), x, clinical, outcome


def test_recalibration_gives_the_local_risk_and_keeps_scores_and_groups(psi):
    signature, _, data = psi
    updated, x, clinical, outcome = local(signature, data, False)
    before, observed = (
        splicesig.score(signature, x),
        1 - KaplanMeierFitter().fit(outcome.time, outcome.event).predict(1),
    )
    for covariates in (None, clinical):
        after = splicesig.score(updated, x, covariates)
        assert (
            after["risk_1y"].mean() == pytest.approx(observed, abs=1e-6) and before["risk_1y"].mean() < observed - 0.15
        )
    assert after[["score", "risk_group"]].equals(before[["score", "risk_group"]]) and identity(updated) == identity(
        signature
    )


def test_a_new_slope_is_lifelines_and_moves_nobody_to_another_group(psi):
    signature, _, data = psi
    updated, x, clinical, outcome = local(signature, data, True)
    before, after = (splicesig.score(each, x) for each in (signature, updated))
    assert after["risk_group"].equals(before["risk_group"]) and np.allclose(after["percentile"], before["percentile"])
    for predictor, covariates in (
        (before["score"], None),
        (signature.combined.predictor(before["score"], clinical.set_axis(x.index)), clinical),
    ):
        frame = pd.DataFrame({"x": np.asarray(predictor), "time": outcome.time, "event": outcome.event})
        expected = 1 - CoxPHFitter().fit(frame, "time", "event").predict_survival_function(frame).loc[:1].iloc[-1]
        np.testing.assert_allclose(splicesig.score(updated, x, covariates)["risk_1y"], expected, atol=2e-3)


def test_a_score_that_points_the_wrong_way_or_few_events_cannot_be_recalibrated(psi):
    signature, _, data = psi
    score, outcome = splicesig.score(signature, frame_of(data.held_out.matrix))["score"], data.held_out.survival
    with pytest.raises(InputError, match="no positive slope"):
        recalibrated(signature, "here", -score, outcome, None, [1.0], True)
    with pytest.raises(InputError, match="takes 10 events"):
        recalibrated(signature, "here", score[:8], outcome.take(np.arange(8)), None, [1.0], False)


def test_a_column_of_ids_counts_before_the_order_of_rows(psi):
    signature, _, data = psi
    x, clinical = (each.iloc[:3] for each in new_patients(data))
    expected = splicesig.score(signature, x, clinical)
    assert splicesig.score(signature, x, clinical.iloc[::-1].reset_index(names="id")).equals(expected)
    assert splicesig.score(signature, x.iloc[0], clinical.iloc[0].to_dict()).equals(expected.iloc[:1])


def test_one_patient_in_another_unit_is_flagged_and_gets_no_risk(tmp_path):
    signature, _, data = made(tmp_path)
    x = frame_of(data.held_out.matrix)
    assert splicesig.score(signature, x, scaling="training")["unlike_training"].mean() < 0.01
    moved = splicesig.score(signature, x.iloc[0] - 1, scaling="training").iloc[0]
    assert moved["unlike_training"] and np.isnan(moved["risk_3y"]) and "to one side" in moved["note"]
    with pytest.raises(InputError, match="log2 scale"):
        splicesig.score(signature, x, reference=2**x)


def test_python_refuses_per_cent_and_a_turned_table(psi):
    signature, _, data = psi
    x, _ = new_patients(data)
    for table, cause in ((100 * x, "per cent"), (x.T, "features are in rows")):
        with pytest.raises(InputError, match=cause):
            splicesig.score(signature, table)


def test_the_fixture_of_version_2_gives_the_risk_worked_out_on_paper():
    signature = splicesig.load_signature(Path(__file__).parents[1] / "signature/version-2.json")
    patient = pd.DataFrame({"A": [0.9], "B": [np.nan], "C": [0.6]})
    found = splicesig.score(signature, patient, pd.DataFrame({"age": [70], "stage": ["II"]})).iloc[0]
    # A's z of 4 is limited to 1.5. With C's z of 1 it implies the factor, through which B stands at 0.6 times that.
    factor = (0.6 * 1.5 + 0.6 * 1) / 0.64 / (1 + 2 * 0.36 / 0.64)
    score = 0.6 * 1.5 + 0.2 * 0.6 * factor + 0.2 * 1
    assert found["score"] == pytest.approx(score)
    assert found["risk_3y"] == pytest.approx(1 - np.exp(-0.2 * np.exp(0.8 * score + 0.03 * 70 + 0.5 - 2.4)))


def test_freezing_twice_starts_from_the_same_weights(pooled):
    signature, _, data = pooled
    matrix = data.held_out.matrix
    elsewhere = frozen(signature, replace(matrix, values=matrix.values * 3 + 1), "first")
    scores = [score_samples(frozen(each, matrix, "second"), matrix).table["score"] for each in (signature, elsewhere)]
    np.testing.assert_allclose(*scores, atol=1e-9)
