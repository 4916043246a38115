"""Whether resampling's p-values and intervals keep their word: `python -m benchmarks.resampling_errors`.

Each simulated cohort has 100 patients and 300 features. The true C is that of the locked signature in 2,000 more.
"""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import special
from scipy.stats import chisquare

from splicesig.discovery.pipeline import discover
from splicesig.discovery.recipe import load_recipe
from splicesig.resampling.cross_validated import cross_validate
from splicesig.resampling.left_out import leave_cohorts_out
from splicesig.resampling.resample import resample
from splicesig.signature.scoring import predict
from splicesig.simulation.cohorts import Scenario, Simulated, simulate
from splicesig.stats.metrics.concordance import harrell_c
from splicesig.validation.added_value.adjusted_tests import adjusted_ratio
from splicesig.validation.estimate import attempt
from splicesig.validation.meta_analysis import pool_cohorts
from splicesig.validation.scored import ScoredSet
from splicesig.validation.subsets import CROSS_VALIDATED, LEFT_OUT

FEATURES = 300
PERMUTATIONS = 9
CASES = {
    "noise": Scenario(FEATURES),
    "covariates alone predict": Scenario(FEATURES, covariates=True),
    "covariates alone predict, features mirror stage": Scenario(FEATURES, covariates=True),
    "sparse signal": Scenario(FEATURES, planted=4),
    "diffuse signal": Scenario(FEATURES, active_programmes=5, effect=0.8),
}


def cohort(case: str, seed: int) -> Simulated:
    drawn = simulate(CASES[case], seed, patients=100, held_out=2000)
    for part in (drawn.training, drawn.held_out) if "mirror" in case else ():
        stage = part.covariates["stage"].map({"I": -1.5, "II": -0.5, "III": 0.5, "IV": 1.5}).to_numpy(float)
        mirrors = part.matrix.values[: FEATURES // 3]
        mirrors[:] = special.expit(special.logit(mirrors) + 0.5 * stage)
    return drawn


def trial(case: str, recipe_name: str, seed: int) -> tuple[float, float, bool]:
    """The permutation p, the cross-validated C, and whether its interval holds the true C."""
    drawn, recipe = cohort(case, seed), load_recipe(recipe_name, "psi")
    signature = discover(drawn.training, recipe, seed)
    permutations = 0 if "signal" in case else PERMUTATIONS
    metrics = resample(
        drawn.training, recipe, signature, seed, recipe.repeats, permutations, workers=1, random_signatures=0
    ).metrics
    c, truth = metrics["cv_c_index"], harrell_c(predict(signature, drawn.held_out.matrix), drawn.held_out.survival)
    return metrics["permutation_p"].value if permutations else np.nan, c.value, c.low <= truth.value <= c.high


def left_out_trial(cohorts: int, recipe_name: str, seed: int) -> tuple[bool, bool]:
    """Whether noise passes the pooled test of cohorts left out; and whether it would as independent cohorts."""
    training = simulate(Scenario(FEATURES, assay="expression"), seed, patients=80 * cohorts, held_out=1).training
    training = replace(training, cohort=(np.arange(80 * cohorts) // 80).astype(str).astype(object))
    pairs = pd.DataFrame(columns=["cohort", "sample", "other_cohort", "other_sample"])
    scores = leave_cohorts_out(training, load_recipe(recipe_name, "expression"), seed, pairs)["left_out_scores"]
    passes = []
    for subset in (LEFT_OUT, "external"):
        sets = [
            ScoredSet(
                training.outcome.take(training.cohort == name),
                rows.set_index("sample")[[]],
                subset=subset,
                score=rows["score"].to_numpy(),
                cohort=name,
            )
            for name, rows in scores.groupby("cohort")
        ]
        pooled = pool_cohorts(sets, [], dict.fromkeys(training.cohort, ""), pairs)["meta_analysis"]
        passes.append(pooled.loc[pooled["metric"] == "c_index", "low"].item() > 0.5)
    return passes[0], passes[1]


def adjusted_trial(case: str, recipe_name: str, seed: int) -> bool:
    """Whether the cross-validated score seems to add to the covariates."""
    training = cohort(case, seed).training.in_order()
    found = cross_validate(training, load_recipe(recipe_name, "psi"), seed, [], nested=False).scores
    scored = ScoredSet(training.outcome, training.covariates, subset=CROSS_VALIDATED, score=found["score"].to_numpy())
    scored = replace(scored, fold=found["fold"].to_numpy())
    return attempt(lambda: adjusted_ratio(scored, list(training.covariates))).low > 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cohorts", type=int, default=60)
    parser.add_argument("--studies", type=int, default=400, help="for leave-one-cohort-out and the adjusted test")
    parser.add_argument("--recipe", default="default")
    arguments = parser.parse_args()
    print(
        "| Cohorts | Mean `cv_c_index` | Its interval holds the true C | `permutation_p` ≤ 0.1 | Test of uniformity |"
    )
    print("|---|---:|---:|---:|---:|")
    for case in CASES:
        trials = Parallel(-1)(delayed(trial)(case, arguments.recipe, seed) for seed in range(arguments.cohorts))
        p, c, covered = np.array(trials).T
        tests = " | "
        if np.isfinite(p).any():
            ranks = np.rint(p[np.isfinite(p)] * (PERMUTATIONS + 1)).astype(int) - 1
            uniform = chisquare(np.bincount(ranks, minlength=PERMUTATIONS + 1)).pvalue
            tests = f"{(ranks == 0).mean():.0%} | p = {uniform:.2f}"
        print(f"| {case} | {c.mean():.3f} | {covered.mean():.0%} | {tests} |", flush=True)
    print(
        "\n| Cohorts of noise | The pooled interval lies above 0.5 | Without doubling the variance |\n|---|---:|---:|"
    )
    for count in (3, 6):
        trials = Parallel(-1)(delayed(left_out_trial)(count, arguments.recipe, s) for s in range(arguments.studies))
        print("| {} | {:.1%} | {:.1%} |".format(count, *np.mean(trials, axis=0)), flush=True)
    print("\n| Cohorts | The cross-validated adjusted ratio's interval lies above 1 |\n|---|---:|")
    for case in (case for case in CASES if case.startswith("covariates")):
        trials = Parallel(-1)(delayed(adjusted_trial)(case, arguments.recipe, s) for s in range(arguments.studies))
        print(f"| {case} | {np.mean(trials):.1%} |", flush=True)


if __name__ == "__main__":
    main()
