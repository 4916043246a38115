import numpy as np
import pandas as pd
import pytest

from splicesig.identity.duplicates import certain_pairs, find_duplicates, seen_in_training
from splicesig.identity.records import PatientRecords
from splicesig.io.psi.read import read_psi
from splicesig.matrix import Matrix
from splicesig.stats.threads import one_thread


def records(cohort, values=None, samples=None, secondary=None, **columns):
    samples = pd.Index(samples or [f"{cohort}{at:03}" for at in range(values.shape[1])], dtype=object)
    table = pd.DataFrame({"cohort": cohort, "sample": samples, "patient": samples, "tissue": "tumour"} | columns)
    if values is None:
        return PatientRecords.of(cohort, table, secondary=secondary)
    return PatientRecords.of(
        cohort, table, {"psi": Matrix(values, pd.Index([f"F{at}" for at in range(len(values))]), samples)}
    )


def strangers(rng, features, patients):
    """With a mean for each feature, so that raw profiles all but coincide, and with subtypes."""
    subtypes = rng.normal(size=(features, 3))[:, rng.integers(0, 3, patients)]
    return 20 * rng.normal(size=(features, 1)) + subtypes + rng.normal(size=(features, patients))


def pairs_of(found):
    return set(zip(found["sample"], found["other_sample"], strict=True))


@pytest.mark.parametrize("features", [30, 60, 500])
def test_strangers_are_never_matched(features):
    values = strangers(np.random.default_rng(features), features, 600)
    first, second = records("a", values[:, :400]), records("b", values[:, 400:])
    assert find_duplicates(first, second).empty
    assert find_duplicates(first, first).empty


def test_duplicates_are_found_on_another_platform():
    rng = np.random.default_rng(1)
    values = strangers(rng, 500, 200)
    again = values[:, 92:] + 0.5 * rng.normal(size=(500, 108))
    again = again * rng.uniform(0.5, 2, (500, 1)) + rng.normal(size=(500, 1))
    again[rng.random(again.shape) < 0.05] = np.nan
    found = find_duplicates(records("a", values[:, :100]), records("b", again))
    assert pairs_of(found) == {(f"a{92 + at:03}", f"b{at:03}") for at in range(8)}
    assert found.certain.all()


@pytest.mark.parametrize("patients", [24, 120])
def test_one_duplicate_among_many_features_is_not_taken_for_a_batch(patients):
    rng = np.random.default_rng(3)
    values = rng.normal(size=(2000, patients))
    values[:, -1] = values[:, 0] + 0.5 * rng.normal(size=2000)
    first, second = np.hsplit(values, 2)
    assert pairs_of(find_duplicates(records("a", first), records("b", second))) == {
        ("a000", f"b{patients // 2 - 1:03}")
    }


@pytest.mark.parametrize(("noise", "certain"), [(0.3, True), (0.9, False)])
def test_weak_match_within_a_cohort_is_only_a_hint(noise, certain):
    rng = np.random.default_rng(4)
    values = rng.normal(size=(500, 60))
    values[:, 1] = values[:, 0] + noise * rng.normal(size=500)
    cohort = records("a", values)
    assert list(find_duplicates(cohort, cohort).certain) == [certain]


@pytest.mark.parametrize(
    ("noise", "sex", "age", "certain"),
    [(0.7, "female", 28, True), (0.7, "male", 27, False), (0.7, "female", 55, False), (0.02, "male", 55, True)],
)
def test_conflicting_records_veto_anything_short_of_a_copy(noise, sex, age, certain):
    rng = np.random.default_rng(5)
    values = rng.normal(size=(500, 120))
    values[:, 60] = values[:, 0] + noise * rng.normal(size=500)
    first, second = records("a", values[:, :60], sex="female", age=27), records("b", values[:, 60:], sex=sex, age=age)
    assert list(find_duplicates(first, second).certain) == [certain]


def test_follow_up_in_months_of_thirty_days_meets_that_in_days():
    rng = np.random.default_rng(6)
    days, ages = rng.integers(100, 4000, 200), rng.integers(30, 90, 200)
    names = [f"P{at}" for at in range(200)]
    first = records("a", samples=[f"a{name}" for name in names[:120]], time_years=days[:120] / 365.25, age=ages[:120])
    second = records("b", samples=names[100:], time_years=(days[100:] / 30).round(2) / 12, age=ages[100:])
    assert {(f"aP{at}", f"P{at}") for at in range(100, 120)} <= pairs_of(
        find_duplicates(first, second).query("certain")
    )


def test_third_copy_does_not_hide_the_second():
    values = strangers(np.random.default_rng(2), 300, 100)
    values[:, [1, 60]] = values[:, [0]]
    first, second = records("a", values[:, :60]), records("b", values[:, 60:])
    assert pairs_of(find_duplicates(first, second)) == {("a000", "b000"), ("a001", "b000")}
    assert pairs_of(find_duplicates(first, first)) == {("a000", "a001")}


def test_copies_are_found_across_blocks_whatever_the_order_and_the_threads():
    rng = np.random.default_rng(5)
    values, copies = strangers(rng, 200, 1200), {0: 1199, 511: 512, 600: 700, 1023: 1100}
    values[:, list(copies.values())] = values[:, list(copies)] + 0.2 * rng.normal(size=(200, 4))
    names, order = [f"a{at:04}" for at in range(1200)], rng.permutation(1200)
    cohort, shuffled = records("a", values, names), records("a", values[:, order], [names[at] for at in order])
    found = find_duplicates(cohort, cohort)
    assert pairs_of(found) == {(names[first], names[second]) for first, second in copies.items()}
    with one_thread():
        pd.testing.assert_frame_equal(find_duplicates(shuffled, shuffled), found, check_exact=True)


@pytest.mark.parametrize("samples", [40, 300])
def test_correlation_is_that_of_the_residuals_from_exact_principal_components(samples):
    rng = np.random.default_rng(6)
    values = rng.normal(size=(250, 5)) @ rng.normal(size=(5, samples)) + rng.normal(size=(250, samples))
    values[:, 1] = values[:, 0] + 0.3 * rng.normal(size=250)
    z = ((values - values.mean(axis=1, keepdims=True)) / values.std(axis=1, keepdims=True)).clip(-3, 3)
    z = (z - z.mean(axis=0)) / (z.std(axis=0) * np.sqrt(250))
    directions, sizes, _ = np.linalg.svd(z, full_matrices=False)
    large = directions[:, :5][:, sizes[:5] ** 2 >= 5]
    cohort = records("a", values)
    found = find_duplicates(cohort, cohort).set_index(["sample", "other_sample"])["correlation"]
    assert found["a000", "a001"] == pytest.approx(np.corrcoef((z - large @ large.T @ z).T)[0, 1], abs=1e-5)


@pytest.mark.parametrize(
    ("prefix", "noise", "certain"), [("local-", 0.4, True), ("TCGA-AG-", 0.4, False), ("TCGA-AG-", 0.02, True)]
)
def test_under_two_tcga_barcodes_only_a_copy_of_the_values_is_certain(prefix, noise, certain):
    rng = np.random.default_rng(7)
    values = rng.normal(size=(200, 400))
    values[:, 200] = values[:, 0] + noise * rng.normal(size=200)
    first = records("a", values[:, :200], [f"TCGA-AA-{at:04}" for at in range(200)])
    second = records("b", values[:, 200:], [f"{prefix}{at:04}" for at in range(200)])
    assert list(find_duplicates(first, second).certain) == [certain]


def test_planted_duplicates_are_found_in_real_psi(shared):
    coad = read_psi(shared / "data/tcga/PSI_download_COAD.zip", []).matrix.values[:, :400]
    noise = np.random.default_rng(0).normal(size=(len(coad), 10)) * 0.5 * np.nanstd(coad, axis=1, keepdims=True)
    found = find_duplicates(records("a", coad[:, :200]), records("b", np.hstack([coad[:, :10] + noise, coad[:, 200:]])))
    assert pairs_of(found) == {(f"a{at:03}", f"b{at:03}") for at in range(10)}


def test_only_accessions_exclude_and_then_every_sample_of_the_patient():
    training = records("a", samples=["TCGA-AA-0001-01A", "GSM1234", "S1"])
    held_out = records(
        "b", samples=["tcga.aa.0001", "GSM1234_x.CEL", "its normal", "GSM12345", "S1"], patient=list("pqqrs")
    )
    found = find_duplicates(held_out, training)
    assert dict(zip(found["sample"], found.evidence, strict=True)) == {
        "tcga.aa.0001": "accession",
        "GSM1234_x.CEL": "accession",
        "S1": "identifier",
    }
    everyone = pd.concat(
        [training.samples.assign(cohort="a", subset="train"), held_out.samples.assign(cohort="b", subset="external")]
    )
    excluded = seen_in_training(certain_pairs(found, everyone), everyone)
    assert set(excluded["sample"]) == {"tcga.aa.0001", "GSM1234_x.CEL", "its normal"}


def test_equal_records_are_a_hint_on_any_endpoint():
    first = records("a", samples=["a1", "a2", "a3"], age=[61.7, 50, 70], sex="male", time_years=[2.0, 3.0, 4.0])
    secondary = pd.DataFrame({"sample": ["b3"], "time_years": [4.0]})
    facts = {"age": [61, 50, 70], "sex": ["male", "female", None], "time_years": [2.0, 3.0, 9.0]}
    found = find_duplicates(first, records("b", samples=["b1", "b2", "b3"], secondary=secondary, **facts))
    assert pairs_of(found) == {("a1", "b1"), ("a3", "b3")}
    assert not found.certain.any()


def people(rng, count, features=20):
    return {
        "values": rng.beta(2, 2, (features, count)),
        "age": rng.integers(40, 85, count),
        "time_years": rng.integers(20, 3000, count) / 365.25,
    }


def two_cohorts(seed, shared, known, features=20):
    """The first `shared` of 120 patients are in both, with rounded values. Only what is `known` can show it."""
    rng = np.random.default_rng(seed)
    first, second = people(rng, 120, features), people(rng, 120, features)
    for key in known & first.keys():
        second[key][..., :shared] = first[key][..., :shared]
    second["values"] = second["values"].round(1)
    ids = [f"S{at:03}" for at in range(120)]
    if "age" not in known:
        del first["age"], second["age"]
    return records("a", samples=ids, **first), records("b", samples=ids if "id" in known else None, **second)


@pytest.mark.parametrize(
    "known",
    [
        {"id", "age", "time_years", "values"},
        {"age", "time_years"},
        {"id", "time_years"},
        {"id", "values"},
        {"time_years", "values"},
    ],
    ids=lambda known: " and ".join(sorted(known)),
)
@pytest.mark.parametrize("shared", [11, 120])
def test_agreements_that_are_hints_alone_are_proof_together(known, shared):
    found = find_duplicates(*two_cohorts(shared, shared, known))
    certain = found[found.certain]
    same = certain["sample"].str[1:] == certain["other_sample"].str[1:]
    assert set(certain.loc[same, "sample"]) >= {f"S{at:03}" for at in range(shared)}
    assert len(certain) <= shared + 2


@pytest.mark.parametrize("features", [2, 20])
def test_strangers_with_equal_ids_and_coarse_records_are_not_certain(features):
    for seed in range(15):
        rng, ids = np.random.default_rng(seed), [f"S{at}" for at in range(120)]
        cohorts = [people(rng, 120, features) for _ in "ab"]
        for each in cohorts:  # Ages in decades, and follow-up in whole months that ends at five years.
            each |= {"age": each["age"] // 10 * 10, "time_years": np.ceil(each["time_years"].clip(max=5) * 12) / 12}
        assert not find_duplicates(
            *(records(n, samples=ids, **c) for n, c in zip("ab", cohorts, strict=True))
        ).certain.any()


@pytest.mark.parametrize("standardized", [False, True])
@pytest.mark.parametrize(("features", "shared"), [(6, 120), (10, 60), (10, 120), (20, 12)])
def test_copies_in_a_small_panel_are_found_by_values_alone(features, shared, standardized):
    values = strangers(np.random.default_rng(shared), features, 240 - shared)
    copy = values[:, np.r_[:shared, 120 : 240 - shared]].round(1)
    if standardized:
        copy = (copy - copy.mean(axis=1, keepdims=True)) / copy.std(axis=1, keepdims=True)
    found = find_duplicates(records("a", values[:, :120]), records("b", copy))
    assert pairs_of(found[found.certain]) >= {(f"a{at:03}", f"b{at:03}") for at in range(shared)}
    assert len(found) <= 1.1 * shared + 1


@pytest.mark.parametrize("features", [5, 10, 25])
@pytest.mark.parametrize("mostly_zero", [False, True])
def test_strangers_in_a_small_panel_are_not_matched(features, mostly_zero):
    for seed in range(20):
        rng = np.random.default_rng(seed)
        values = rng.beta(0.1, 2, (features, 300)).round(1) if mostly_zero else strangers(rng, features, 300)
        assert find_duplicates(records("a", values[:, :200]), records("b", values[:, 200:])).empty


@pytest.mark.parametrize(("prefix", "expected"), [("TCGA-AG-", 0), ("local-", 30)])
def test_two_tcga_barcodes_are_two_patients_whatever_their_records_share(prefix, expected):
    def records(name, start):
        ids = [f"{start}{3000 + at}" for at in range(30)]
        facts = {"time_years": 1 + np.arange(30) / 7, "age": 40 + np.arange(30), "tissue": "tumour"}
        return PatientRecords.of(name, pd.DataFrame({"sample": ids, "patient": ids} | facts))

    assert find_duplicates(records("coad", "TCGA-AA-"), records("read", prefix))["certain"].sum() == expected
