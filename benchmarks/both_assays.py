"""Whether one signature from PSI and expression together predicts better than one from the better assay."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from benchmarks.league_data import FIRST_SEED
from splicesig.discovery.pipeline import discover
from splicesig.discovery.recipe import load_recipe
from splicesig.discovery.training import TrainingSet
from splicesig.matrix import Matrix
from splicesig.signature.scoring import predict
from splicesig.simulation.cohorts import SCENARIOS, Scenario, Simulated, simulate
from splicesig.stats.metrics.concordance import harrell_c

DRAWS, FEATURES = 100, 2000
RECIPE = load_recipe("default", "psi")


def halves(scenario: Scenario, seed: int) -> tuple[list[TrainingSet], np.ndarray]:
    """Both assays measure the same programmes, and each has half of any planted features."""
    data = simulate(replace(scenario, features=2 * FEATURES), seed)
    is_first = np.arange(2 * FEATURES) % 2 == 0
    is_first[data.training.matrix.features.get_indexer(data.planted)] = np.arange(len(data.planted)) % 2 == 0
    return [data.training, data.held_out], is_first


def one_is_noise(scenario: Scenario, seed: int) -> tuple[list[TrainingSet], np.ndarray]:
    """The second assay has nothing to do with the outcome."""
    return _joined(simulate(scenario, seed), simulate(Scenario(), seed + DRAWS)), np.arange(2 * FEATURES) < FEATURES


def _joined(data: Simulated, other: Simulated) -> list[TrainingSet]:
    sets = []
    for own, theirs in ((data.training, other.training), (data.held_out, other.held_out)):
        names = own.matrix.features.append("other " + theirs.matrix.features)
        values = np.vstack([own.matrix.values, theirs.matrix.values])
        sets.append(replace(own, matrix=Matrix(values, names, own.matrix.samples)))
    return sets


def held_out_c(training: TrainingSet, held_out: TrainingSet, rows: np.ndarray, seed: int) -> float:
    signature = discover(replace(training, matrix=training.matrix.take(rows)), RECIPE, seed)
    return harrell_c(predict(signature, held_out.matrix), held_out.survival).value


def main() -> None:
    print("| The signal | Simulation | First assay | Second | Both | Both, less the better assay |")
    print("|---|---|---|---|---|---|")
    for label, arrange in {"Is in both assays": halves, "Is in the first only": one_is_noise}.items():
        for name in ("sparse", "diffuse", "correlated"):
            # Complements would copy one assay's features into the other.
            scenario, rows = replace(SCENARIOS[name], complements=0), []
            for seed in range(FIRST_SEED, FIRST_SEED + DRAWS):
                (training, held_out), is_first = arrange(scenario, seed)
                choices = {"first": is_first, "second": ~is_first, "both": np.ones_like(is_first)}
                rows.append({key: held_out_c(training, held_out, each, seed) for key, each in choices.items()})
            c = pd.DataFrame(rows)
            gain = c["both"] - c[c[["first", "second"]].mean().idxmax()]
            low, high = stats.t.interval(0.95, DRAWS - 1, gain.mean(), gain.sem())
            means = " | ".join(f"{value:.3f}" for value in c.mean())
            print(f"| {label} | {name} | {means} | {gain.mean():+.3f} ({low:+.3f}, {high:+.3f}) |")


if __name__ == "__main__":
    main()
