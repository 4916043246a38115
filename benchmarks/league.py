"""How well each survival recipe predicts held-out patients, in public cohorts and in simulations."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from time import process_time

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.league_data import DATA, FIRST_SEED, ONE, POOLED, PUBLIC, SIMULATED, Comparison, public, simulations
from benchmarks.league_peers import PEERS, peer_scores
from benchmarks.league_tables import AT_THE_MEAN, INTERSECTION, STAND_INS, print_tables
from splicesig.discovery.pipeline import discover
from splicesig.discovery.recipe import load_recipe
from splicesig.discovery.training import TrainingSet
from splicesig.signature.file import Signature
from splicesig.signature.scoring import score_samples
from splicesig.stats.metrics.concordance import harrell_c

QUICK = ["default", "ridge on ranks", "top"]
FULL = ["default", *PEERS, "lasso", "robust-forward", "top"]
SLOW = ["forest-forward", "regulon", "gene-pairs"]
GROUPS = [PUBLIC, SIMULATED]

# Where the league departs from a recipe's own settings: fewer repeats, and thresholds that leave it something.
SETTINGS = {
    INTERSECTION: {"filter": {"min_cohorts": "all"}},
    "robust-forward": {"screen": {"local_fdr": None}},
    "lasso": {"select": {"repeats": 3}},
    "forest-forward": {"screen": {"trees": 100}, "select": {"repeats": 10}},
    "regulon": {"transform": {"network": DATA / "knowledge/collectri.tsv.gz"}, "select": {"repeats": 25}},
    "gene-pairs": {"select": {"max_genes": 200}},
}
PSI_FILTER = {"filter": {"min_sd": 0.05}}


def contenders(comparison: Comparison, asked: Sequence[str]) -> list[str]:
    """The peers cannot pool cohorts, and regulators and gene pairs need the names of real genes."""
    names = [name for name in asked if comparison.kind != POOLED or name not in PEERS]
    if comparison.kind not in (POOLED, ONE) or comparison.family == "lung":
        names = [name for name in names if name not in ("regulon", "gene-pairs")]
    if "default" in asked and comparison.kind in (POOLED, ONE):
        names += [STAND_INS, AT_THE_MEAN, *[INTERSECTION] * (comparison.kind == POOLED)]
    return names


def train(name: str, training: TrainingSet, seed: int) -> Signature:
    recipe = name if name in (*FULL, *SLOW) else "default"
    lowered = PSI_FILTER if training.assay == "psi" and recipe != "default" else {}
    signature = discover(training, load_recipe(recipe, training.assay, SETTINGS.get(name, {}) | lowered), seed)
    if name == AT_THE_MEAN and signature.model:
        terms = [term.model_copy(update={"loadings": None}) for term in signature.model.terms]
        model = signature.model.model_copy(update={"terms": terms, "min_coverage": 1e-9})
        return signature.model_copy(update={"model": model})
    return signature


def trial(name: str, training: TrainingSet, held_out: TrainingSet, own_scale: bool, seed: int) -> dict:
    """One contender on one held-out set. Whoever gets no score counts as average."""
    if name not in (STAND_INS, AT_THE_MEAN):
        measured = held_out.matrix.features[~np.isnan(held_out.matrix.values).all(axis=1)]
        training = replace(training, matrix=training.matrix.take(training.matrix.features.isin(measured)))
    started, about = process_time(), {}
    if name in PEERS:
        score = peer_scores(name, training, held_out, own_scale, seed)
    else:
        signature = train(name, training, seed)
        scores = score_samples(signature, held_out.matrix, "cohort" if own_scale else "training")
        score = scores.table["score"].fillna(0.0 if scores.refused else scores.table["score"].median()).to_numpy()
        about = {"features": len(signature.features), "coverage": scores.coverage, "refused": scores.refused}
    found = {"c": harrell_c(score, held_out.survival).value, "score": score, "outcome": held_out.survival}
    return about | found | {"contender": name, "seconds": process_time() - started}


def _trials(comparison: Comparison, asked: Sequence[str]) -> Iterator[dict]:
    about = {key: getattr(comparison, key) for key in ("name", "family", "kind", "group")}
    for seed, (training, held_out) in enumerate(comparison.pairs(), 1):
        own_scale = comparison.kind in (POOLED, ONE) or comparison.name == "shift"
        for name in contenders(comparison, asked):
            yield about | {"draw": seed} | trial(name, training, held_out, own_scale, seed)
    print(comparison.kind, comparison.name, file=sys.stderr)


def play(comparisons: Sequence[Comparison], asked: Sequence[str], workers: int) -> pd.DataFrame:
    """One row for each trial."""
    parts = Parallel(workers)(delayed(lambda each: list(_trials(each, asked)))(each) for each in comparisons)
    return pd.DataFrame([row for part in parts for row in part])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="three contenders, and five draws of each simulation")
    parser.add_argument("--recipes", nargs="+", choices=[*FULL, *SLOW])
    parser.add_argument("--groups", nargs="+", choices=GROUPS, default=GROUPS)
    parser.add_argument("--draws", type=int, help="of each simulation; 20 by default")
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED, help="of the simulations")
    parser.add_argument("--workers", type=int, default=-1)
    asked = parser.parse_args()
    comparisons = simulations(asked.draws or (5 if asked.quick else 20), asked.first_seed)
    if PUBLIC in asked.groups:
        if not DATA.is_dir():
            parser.error(f"the public cohorts are not in {DATA}; `--groups simulated` needs none")
        comparisons += public()
    recipes = list(dict.fromkeys(asked.recipes or (QUICK if asked.quick else FULL)))
    print_tables(play([each for each in comparisons if each.group in asked.groups], recipes, asked.workers))


if __name__ == "__main__":
    main()
