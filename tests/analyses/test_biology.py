"""Each analysis against an independent answer, on planted effects and on noise."""

import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from scipy import stats
from scipy.special import expit

from splicesig.analyses.factor_network.links import link_factors
from splicesig.analyses.factor_network.settings import FactorNetwork
from splicesig.analyses.gsea.enrichment import compare_risk_groups
from splicesig.analyses.gsea.settings import Gsea
from splicesig.analyses.interactions.links import connect
from splicesig.analyses.over_representation.fisher import over_represent, screened_genes
from splicesig.analyses.over_representation.settings import OverRepresentation
from splicesig.analyses.switches.search import find_switches, mann_whitney
from splicesig.analyses.switches.settings import Switches
from splicesig.biology.correlation import spearman_table
from splicesig.biology.gene_sets import Collection
from splicesig.biology.genes import parent_genes, signature_genes
from splicesig.errors import InputError
from splicesig.matrix import Matrix
from splicesig.outcome import Survival
from splicesig.signature.file import Linear, Signature, Term
from splicesig.signature.transforms import GenePairs


def named(values, features):
    samples = [f"S{at:03}" for at in range(values.shape[1])]
    return Matrix(values, pd.Index(features, dtype=object), pd.Index(samples, dtype=object))


def test_spearman_equals_scipys_with_gaps_and_ties():
    rng = np.random.default_rng(0)
    values = (rng.normal(size=(9, 40)) + rng.normal(size=40)).round(1)
    values[::2][rng.random((5, 40)) < 0.2] = np.nan
    r, p, n = spearman_table(values[:4], values[4:])
    for row, column in np.ndindex(r.shape):
        pair = values[[row, 4 + column]]
        pair = pair[:, ~np.isnan(pair).any(axis=0)]
        assert (r[row, column], p[row, column], n[row, column]) == pytest.approx(
            (*stats.spearmanr(*pair), pair.shape[1])
        )
    assert np.isnan(spearman_table(np.ones((1, 40)), values)[0]).all()


def switch_cohort():
    """Every gene has two complementary events, but only gene 0 switches."""
    rng, tumour = np.random.default_rng(1), np.arange(120) >= 20
    first = rng.normal(size=(15, 120))
    first[:3] += 2.5 * tumour - 2
    second = -first
    second[1] = first[1] + rng.normal(0, 0.3, 120)  # Both events rise.
    second[2] = 2 - 2.5 * tumour + rng.normal(size=120)  # They move apart, but independently.
    values = expit(np.vstack([first, second]))
    values[rng.random(values.shape) < 0.05] = np.nan
    features = [f"G{gene}{event}" for event in "ab" for gene in range(15)]
    return named(values, features), tumour, pd.Series([name[:-1] for name in features], features)


QUICK = Switches(trees=50, rounds=20)


def test_mann_whitney_equals_scipys_with_gaps_ties_and_a_constant():
    rng, group = np.random.default_rng(0), np.arange(40) < 12
    values = rng.normal(group * np.linspace(0, 2, 9)[:, None]).round(1)
    values[0] = 1
    values[::2][rng.random((5, 40)) < 0.2] = np.nan
    theirs = stats.mannwhitneyu(values[:, group], values[:, ~group], axis=1, nan_policy="omit", method="asymptotic")
    assert mann_whitney(values, group) == pytest.approx(theirs.pvalue)


def test_the_planted_switch_is_found_and_no_look_alike():
    psi, tumour, genes = switch_cohort()
    tables = find_switches(psi, tumour, genes, QUICK, 0).tables
    (switch,) = tables["splicing_switches"].itertuples()
    assert (switch.rising, switch.falling, switch.correlation) == ("G0a", "G0b", pytest.approx(-1))
    assert switch.rising_change == pytest.approx(np.nanmean(psi.values[0, 20:]) - np.nanmean(psi.values[0, :20]))
    backwards = psi.take(np.arange(30)[::-1], np.arange(120)[::-1])
    again = find_switches(backwards, tumour[::-1], genes, QUICK, 0).tables
    pd.testing.assert_frame_equal(again["tumour_events"], tables["tumour_events"])


def test_shuffled_tissue_gives_no_switch_and_no_normals_a_reason():
    psi, tumour, genes = switch_cohort()
    shuffled = np.random.default_rng(2).permutation(tumour)
    assert find_switches(psi, shuffled, genes, QUICK, 0).tables["splicing_switches"].empty
    assert "0 normal samples" in find_switches(psi, np.ones(120, bool), genes, QUICK, 0).summary


def test_the_factor_network_needs_survival_at_both_ends_and_adjusts_for_covariates():
    rng = np.random.default_rng(3)
    factors, events, age = rng.normal(size=(4, 400)), rng.normal(size=(5, 400)), rng.normal(size=400)
    events[0] += factors[0]
    events[1] -= factors[0]
    events[2] += factors[1]  # Neither matters to survival.
    factors[2] += age  # These two matter only through age.
    events[3] += age
    outcome = Survival(rng.exponential(np.exp(-0.8 * factors[0] - 0.8 * age)), rng.random(400) < 0.8)
    psi = named(expit(events), ["up<&>", "down", "idle", "aged", "noise"])

    def network(settings=(), **covariates):
        expression, frame = named(factors, ["F0", "F1", "F2", "F3"]), pd.DataFrame(covariates, range(400))
        settings = FactorNetwork(factors="f", **dict(settings))
        return link_factors(expression, psi, pd.Series({"down": "D"}), outcome, frame, settings)

    graph = nx.read_graphml(io.BytesIO(network(age=age).graphml))
    assert set(graph.edges) == {("F0", "up<&>"), ("F0", "down")}
    assert graph["F0"]["down"]["correlation"] == pytest.approx(stats.spearmanr(factors[0], events[1])[0])
    assert graph.nodes["down"]["hazard_ratio"] < 1 < graph.nodes["F0"]["hazard_ratio"]
    assert "F2" in set(network().tables["factor_links"]["factor"])

    ours = network().tables["factor_nodes"].set_index("node").loc["F0", ["hazard_ratio", "low", "high"]]
    frame = pd.DataFrame({"x": stats.zscore(factors[0], ddof=1), "time": outcome.time, "event": outcome.event})
    fitted = CoxPHFitter().fit(frame, "time", "event")
    assert list(ours) == pytest.approx(np.exp([*fitted.params_, *fitted.confidence_intervals_.iloc[0]]), rel=2e-3)

    def events_under(**settings):
        return set(network(settings).tables["factor_nodes"].query("kind == 'event'")["node"])

    assert {"idle", "noise"} <= events_under(event_p=1)
    assert set() < events_under(event_p=1, forest_trees=30) <= {"up<&>", "down", "aged"}
    assert events_under(event_p=1, min_mean=0.6) == set()


@pytest.mark.parametrize("settings", [{"factor_p": 1e-9}, {"factor_p": 1, "min_sd": 0.9}])
def test_a_network_without_factors_or_events_is_empty(settings):
    rng = np.random.default_rng(0)
    factors, psi = (named(rng.random((2, 50)), names) for names in (["F0", "F1"], ["a", "b"]))
    outcome, covariates = Survival(rng.random(50), np.ones(50)), pd.DataFrame(index=range(50))
    findings = link_factors(factors, psi, pd.Series(), outcome, covariates, FactorNetwork(factors="f", **settings))
    assert findings.graphml is None and "0 links" in findings.summary
    assert {"F0", "F1"} <= set(findings.tables["factor_nodes"]["node"])


def test_over_representation_is_fishers_test_on_the_tested_genes():
    rng, everything = np.random.default_rng(4), [f"G{at}" for at in range(1000)]
    tested, chosen = frozenset(everything[:300]), frozenset(everything[:25])
    sets = {f"random {at}": frozenset(rng.choice(everything, 60, replace=False)) for at in range(20)}
    # The last would be significant against the whole genome.
    sets |= {
        "planted": frozenset(everything[10:40]),
        "tiny": frozenset(["G1"]),
        "tested": frozenset(everything[:600:2]),
    }
    findings = over_represent(
        {"signature": chosen | {"G999"}}, tested, [Collection("c", sets)], OverRepresentation(gene_sets="c")
    )
    table = findings.tables["over_representation"].set_index("gene_set")
    assert set(table.index) == set(sets) - {"tiny"} and (table["overlap"] == 0).any()
    for name, row in table.iterrows():
        counts = pd.crosstab(*([gene in group for gene in sorted(tested)] for group in (chosen, sets[name])))
        assert row["p_value"] == pytest.approx(stats.fisher_exact(counts, alternative="greater").pvalue, rel=1e-9)
    np.testing.assert_allclose(table["fdr"], stats.false_discovery_control(table["p_value"]))
    assert list(table.index[table["fdr"] < 0.05]) == ["planted"]


def test_genes_with_many_events_do_not_pass_the_screen_more_often():
    genes = pd.Series([f"G{gene}" for gene in range(1000) for _ in range(10)])
    p_values = pd.Series(np.random.default_rng(5).random(len(genes)))
    assert 30 < len(screened_genes(genes, p_values, 0.05)) < 70
    assert screened_genes(pd.Series(["A", "A", "B"]), pd.Series([0.04, 0.04, 0.06]), 0.05) == {"A"}


@pytest.mark.parametrize("high_risk", [20, 40])
def test_gsea_finds_planted_pathways_and_not_merely_correlated_ones(high_risk):
    rng, genes = np.random.default_rng(6), [str(1000 + at) for at in range(400)]
    values, high = rng.normal(size=(400, 60)), np.arange(60) >= 60 - high_risk
    values[:20] += 0.8 * high
    values[20:40] -= 0.8 * high
    values[40:240] += rng.normal(size=(10, 60)).repeat(20, axis=0)
    names = ["up; 1", "down", *(f"correlated {at}" for at in range(10))]
    sets = {name: frozenset(genes[20 * at :][:20]) for at, name in enumerate(names)}
    settings = Gsea(gene_sets="c", permutations=200)
    tables = compare_risk_groups(named(values, genes), high, {"1003"}, [Collection("c", sets)], settings, 0).tables
    table = tables["gsea"].set_index("gene_set")
    assert table.loc["up; 1", "nes"] > 0 > table.loc["down", "nes"] and table.loc["up; 1", "signature_genes"] == 1
    assert table.loc[names[:2], "p_value"].between(1 / 200, 0.01).all()
    assert (table.loc[names[2:], "p_value"] < 0.05).sum() <= 2

    t = pd.Series(stats.ttest_ind(values[:, high], values[:, ~high], axis=1, equal_var=False).statistic, genes)
    t = t.sort_values(ascending=False)
    weights = t.abs() * t.index.isin(sets["up; 1"])
    running = (weights / weights.sum() - (weights == 0) / 380).cumsum().to_numpy()
    curve = tables["gsea_curves"].query("gene_set == 'up; 1'")
    np.testing.assert_allclose(np.interp(range(1, 401), curve["rank"], curve["running_score"]), running, atol=1e-6)
    assert table.loc["up; 1", "es"] == pytest.approx(running.max())
    assert set(table.loc["up; 1", "leading_edge"].split(", ")) == sets["up; 1"] & set(t.index[: running.argmax() + 1])


NETWORK = pd.DataFrame(
    map(str.split, ["A1 B1", "A1 A2", "A2 X", "B2 X", "A1 Y", "A2 Y", "A2 P", "P Q", "B2 Q", "AB Z"]),
    columns=["first", "second"],
)


def test_signatures_are_joined_directly_or_through_exactly_one_gene():
    findings = connect({"a": {"A1", "A2", "AB"}, "b": {"B1", "B2", "AB", "absent"}}, NETWORK)
    expected = [["A1", "B1", "direct"], ["A2", "X", "intermediary"], ["B2", "X", "intermediary"]]
    assert findings.tables["interaction_links"].to_numpy().tolist() == expected
    graph = nx.read_graphml(io.BytesIO(findings.graphml))
    assert [graph.nodes[gene]["role"] for gene in ("A1", "AB", "B2", "X")] == [
        "first",
        "both",
        "second",
        "intermediary",
    ]
    assert graph.number_of_edges() == 3


def test_one_signature_is_joined_with_itself_and_an_empty_one_is_explained():
    links = connect({"a": {"A1", "A2"}}, NETWORK).tables["interaction_links"]
    assert list(links["gene"] + links["partner"]) == ["A1A2", "A1Y", "A2Y"]
    assert "'b' has no genes" in connect({"a": {"A1"}, "b": set()}, NETWORK).summary


def test_features_lead_to_their_genes():
    described = pd.DataFrame({"assay": ["psi"], "feature": ["ENSG1;SE:1:1-2:3-4:+"], "gene": ["ABC"]})
    assert list(parent_genes(["ENSG1;SE:1:1-2:3-4:+", "DEF|12|ES", "e1"], described, "psi")) == ["ABC", "DEF"]
    with pytest.raises(InputError, match="feature_map"):
        parent_genes(["e1"], described, "psi")
    model, pairs = Linear(terms=[Term(feature="A>B", coefficient=1)]), GenePairs(pairs=[("A", "B")])
    assert signature_genes(Signature(recipe="r", assay="expression", model=model, transform=pairs), described) == {
        *"AB"
    }
