from dataclasses import replace

import numpy as np
import pytest

from splicesig.discovery.folds import folds, held_out_scores
from splicesig.discovery.method import STAGES
from splicesig.discovery.pipeline import advance, begin, discover, lock
from splicesig.discovery.training import pool
from splicesig.errors import InputError
from splicesig.matrix import Matrix
from splicesig.signature.scoring import score_samples
from splicesig.stats.metrics.concordance import harrell_c
from tests.recipes.planted import GENES, PLANTED, cohort, quick_recipe

every_recipe = pytest.mark.parametrize("name", PLANTED)


def with_values(training, values):
    return replace(training, matrix=Matrix(values, GENES, training.matrix.samples))


def finished(training, recipe, **options):
    return advance(begin(training), recipe, STAGES, 1, **options)


@every_recipe
def test_its_own_kind_of_signal_is_found_despite_gaps(name, tmp_path):
    signature = discover(cohort(name, 0, gaps=0.02), quick_recipe(name, tmp_path), 1)
    strongest = sorted(signature.model.terms, key=lambda term: -abs(term.coefficient))[: len(PLANTED[name])]
    weights = {term.feature: term.coefficient for term in strongest}
    assert sorted(weights) == PLANTED[name]
    assert weights[PLANTED[name][0]] > 0 > weights[PLANTED[name][1]]
    others = cohort(name, 1, "south")
    assert harrell_c(score_samples(signature, others.matrix).table["score"].to_numpy(), others.survival).value > 0.7


@every_recipe
def test_noise_is_fitted_but_not_predicted(name, tmp_path):
    """Thresholds are loosened so that there is a signature to test. C over 450 patients has an SD near 0.02."""
    loose = {"regulon": {"screen": {"p": 0.5}}, "gene-pairs": {"select": {"rule": "min"}}}
    recipe, apparent, held_out = quick_recipe(name, tmp_path, **loose.get(name, {})), [], []
    for seed in range(3):
        noise = cohort(name, seed, patients=150, effect=0)
        for fit, held in folds(noise, 2, np.random.default_rng(seed)):
            signature = discover(noise.take(fit), recipe, seed)
            for results, rows in (apparent, fit), (held_out, held):
                results.append(harrell_c(held_out_scores(signature, noise, rows), noise.survival.take(rows)).value)
    assert np.mean(apparent) > 0.58
    assert np.mean(held_out) == pytest.approx(0.5, abs=0.05)


@every_recipe
def test_a_pooled_cohort_with_worse_survival_on_another_platform_is_no_signal(name, tmp_path):
    south = cohort(name, 3, "south", hazard=5)
    offsets = np.where(np.arange(len(GENES)) >= 100, 3, 0)[:, None]
    pooled = pool([cohort(name, 2), with_values(south, 2 * (south.matrix.values + offsets))])
    terms = discover(pooled, quick_recipe(name, tmp_path), 1).model.terms
    weights = {term.feature: abs(term.coefficient) for term in terms}
    planted = [weights.pop(feature) for feature in PLANTED[name]]
    assert max(weights.values(), default=0) < min(planted) / 2


def test_pooled_regulators_with_gaps_are_trained_on_the_scores_that_they_give(tmp_path):
    north, south = cohort("regulon", 4, gaps=0.03), cohort("regulon", 5, "south", gaps=0.03)
    south, recipe = with_values(south, south.matrix.values + 6), quick_recipe("regulon", tmp_path)
    draft = finished(pool([north, south]), recipe)
    scores = np.concatenate(
        [score_samples(lock(draft, recipe, 1), each.matrix).table["score"] for each in (north, south)]
    )
    scored = ~np.isnan(scores)
    assert scored.mean() > 0.95
    np.testing.assert_allclose(draft.scores[scored], scores[scored], atol=1e-9)


def test_maxp_turns_away_genes_that_are_prognostic_in_one_cohort_only(tmp_path):
    north, south = cohort("forest-forward", 6), cohort("forest-forward", 7, "south")
    # Every patient's mirror image has the same outcome, so in the south G002 says exactly nothing.
    twice = south.take(np.tile(np.arange(100), 2))
    values = twice.matrix.values.copy()
    values[2] = np.repeat([7, 9], 100)
    south = replace(twice, matrix=Matrix(values, GENES, south.matrix.samples), patient=south.patient)
    draft = advance(begin(pool([north, south])), quick_recipe("gene-pairs", tmp_path), ["screen"], 1)
    tests = draft.tables["cohort_screen"].drop_duplicates("feature").set_index("feature")
    assert tests.loc["G002", "fisher_p_value"] < 0.05 < tests.loc["G002", "max_p_value"]
    assert {"G000", "G001", "G002"} & set(draft.features) == {"G000", "G001"}


def test_a_failed_array_takes_no_part_in_discovery(tmp_path):
    training, recipe = cohort("gene-pairs", 8), quick_recipe("gene-pairs", tmp_path)
    assert "Outliers were not sought in north" in discover(training, recipe, 1).note

    values = training.matrix.values + np.maximum(np.arange(len(GENES)) - 3, 0)[:, None] / 10
    values[:, 5] = values[::-1, 5]
    training = with_values(training, values)
    draft = finished(training, recipe)
    assert draft.tables["outliers"]["sample"].tolist() == ["north-005"]
    assert draft.model == discover(training.take(np.arange(200) != 5), recipe, 1).model is not None


@pytest.mark.parametrize(
    ("horizons", "settings", "expected"), [([2, 4], {}, 4), ([2, 40], {}, 2), ([2, 4], {"horizon": 3}, 3)]
)
def test_the_cutoff_is_read_at_the_studys_last_estimable_horizon(horizons, settings, expected, tmp_path):
    draft = finished(cohort("gene-pairs", 0), quick_recipe("gene-pairs", tmp_path, cutoff=settings), horizons=horizons)
    roc = draft.tables["cutoff_roc"]
    assert set(roc["horizon_years"]) == {expected}
    best = np.hypot(1 - roc["true_positive_rate"], roc["false_positive_rate"]).idxmin()
    assert roc["threshold"][best] < draft.cutoff < roc["threshold"][best + 1]


@every_recipe
@pytest.mark.parametrize("patients", [3, 8, 15])
def test_a_handful_of_patients_gives_a_signature_or_a_reason(name, patients, tmp_path):
    recipe = quick_recipe(name, tmp_path, screen={"p": 0.6} | ({"trees": 5} if name == "forest-forward" else {}))
    signature = lock(finished(cohort(name, 9, patients=patients), recipe), recipe, 1)
    assert (
        signature.note.startswith("No signature: the") if signature.status == "empty" else np.isfinite(signature.cutoff)
    )


def test_one_gene_makes_no_pair(tmp_path):
    training = cohort("gene-pairs", 0)
    one = replace(training, matrix=training.matrix.select(["G000"]))
    note = discover(one, quick_recipe("gene-pairs", tmp_path), 1).note
    assert "'pairs whose order varies' kept 0 of 1 features, which `screen: {p: 0.05}` governs" in note


def test_a_network_with_other_names_is_refused_with_examples_of_both(tmp_path):
    recipe = quick_recipe("regulon", tmp_path)
    (tmp_path / "network.tsv").write_text("source\ttarget\nMyc\tCdk4\n")
    with pytest.raises(InputError, match=r"network\.tsv: no target .* Cdk4; features such as G000"):
        discover(cohort("regulon", 0), recipe, 1)
