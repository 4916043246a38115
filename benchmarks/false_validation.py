"""How often a signature that means nothing is called validated, beside the usual test of C. The nominal rate is 2.5%.

python benchmarks/false_validation.py [DRAWS]
"""

import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from splicesig.discovery.pipeline import discover
from splicesig.discovery.recipe import load_recipe
from splicesig.discovery.training import TrainingSet
from splicesig.matrix import Matrix
from splicesig.outcome import Survival
from splicesig.resources.store import conform
from splicesig.signature.file import identity
from splicesig.signature.scoring import predict
from splicesig.survival.concordance import harrell_c
from splicesig.survival.statistic import Z
from splicesig.validation.duplicates import find_duplicates
from splicesig.validation.evidence import gather_evidence
from splicesig.validation.meta_analysis import pool_cohorts
from splicesig.validation.pooling import random_effects
from splicesig.validation.records import Records
from splicesig.validation.scored import ScoredSet
from splicesig.validation.training_patients import describe_training, digested, read_training, telling_features
from splicesig.validation.verdict import judge

NO_PAIRS = pd.DataFrame(columns=["cohort", "sample", "other_cohort", "other_sample"])
FEATURES = pd.Index([f"F{number:03}" for number in range(200)], dtype=object)


def is_validated(sets):
    tables = pool_cohorts(sets, [], {each.cohort: "death" for each in sets}, NO_PAIRS)
    tables["signatures"] = pd.DataFrame([{"task": "survival", "status": "ok"}])
    evidence = gather_evidence(
        lambda name: conform(name, tables.get(name, pd.DataFrame()), {"signature": "s"}).to_pandas()
    )
    return judge([evidence], ["s"], [])["verdict"].item() == "validated"


def passes_the_usual_test(sets):
    """Wald's interval at the error of R's `concordance`, with everybody counted and no strata."""
    found = [harrell_c(each.score, each.survival) for each in sets]
    pooled = random_effects(np.array([each.value for each in found]), np.array([each.std_error for each in found]))
    return pooled.value - Z * pooled.std_error > 0.5


def follow_up(rng, patients, events, log_hazard=0.0):
    """Staggered entry, and a study that closes at its last planned event."""
    entry, to_event = rng.uniform(0, 0.5, patients), rng.exponential(5 / np.exp(log_hazard), patients)
    closing = max(np.sort(entry + to_event)[events - 1], 0.5) + 1e-9
    return Survival(np.minimum(to_event, closing - entry), entry + to_event <= closing)


def scored(score, outcome, cohort="c", batch=None):
    return ScoredSet(
        "external",
        score,
        score > np.median(score),
        outcome,
        pd.DataFrame(index=range(len(score))),
        cohort=cohort,
        batch=batch,
    )


def small_cohorts(rng, events, cohorts=1):
    sets = [scored(rng.lognormal(size=3 * events), follow_up(rng, 3 * events, events), f"c{n}") for n in range(cohorts)]
    return is_validated(sets), passes_the_usual_test(sets)


def batches(rng):
    """Four batches differ in outcome, and explain 93% of the score."""
    batch = np.arange(160) % 4
    effect = (batch - batch.mean()) / batch.std()
    score = np.sqrt(0.93) * effect + np.sqrt(0.07) * rng.normal(size=160)
    sets = [scored(score, follow_up(rng, 160, 60, 0.6 * effect), batch=batch.astype(object))]
    return is_validated(sets), passes_the_usual_test(sets)


def records(name, values, outcome):
    names = pd.Index([f"{name}{number:03}" for number in range(len(outcome))], dtype=object)
    rows = pd.DataFrame({"sample": names, "patient": names, "tissue": "tumour", "time_years": outcome.time})
    return Records.of(name, rows, {"psi": Matrix(values, FEATURES, names)})


def overlap(rng, share):
    """The default recipe learns 120 patients' noise. A later cohort has some, renamed and with PSI to one decimal."""
    values, outcome = rng.beta(2, 2, (len(FEATURES), 240)), follow_up(rng, 240, 120)
    first, later = np.arange(120), np.arange(120) + 120 - round(120 * share)
    trained = records("a", values[:, first], outcome.take(first))
    matrix, cohort = trained.matrices["psi"], np.full(120, "a", object)
    training = TrainingSet(
        matrix, outcome.take(first), pd.DataFrame(index=first), "psi", cohort, matrix.samples.to_numpy()
    )
    signature = discover(training, load_recipe("default", "psi"), 0)
    trained = replace(trained, matrices={"psi": matrix.select(telling_features(signature, matrix))})
    with TemporaryDirectory() as folder:
        (path := Path(folder) / "s.private").write_bytes(describe_training(signature, [trained]))
        (theirs,) = read_training(path, signature)
    ours = records("b", values[:, later].round(1), outcome.take(later))
    pairs = find_duplicates(digested(ours, identity(signature)), theirs)
    everyone = scored(predict(signature, ours.matrices["psi"]), outcome.take(later))
    new = ~ours.samples["sample"].isin(pairs.loc[pairs["certain"], "sample"]).to_numpy()
    return is_validated([everyone.take(new)]), passes_the_usual_test([everyone])


CASES = {
    **{f"{events} events": partial(small_cohorts, events=events) for events in (10, 20, 50)},
    "3 cohorts of 10 events": partial(small_cohorts, events=10, cohorts=3),
    "6 cohorts of 6 events": partial(small_cohorts, events=6, cohorts=6),
    **{f"{share:.0%} overlap with training": partial(overlap, share=share) for share in (0.1, 0.3, 0.5)},
    "Batch explains score and outcome": batches,
}


def main(draws):
    print("| Case | Validated | Passes the usual test |\n|---|---:|---:|")
    for number, (name, case) in enumerate(CASES.items()):
        seeds = (np.random.default_rng([number, draw]) for draw in range(draws))
        ours, usual = np.mean(Parallel(-1)(delayed(case)(rng) for rng in seeds), axis=0)
        print(f"| {name} | {ours:.1%} | {usual:.1%} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
