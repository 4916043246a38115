"""The Cox screen and whole recipes, against R, lifelines and scikit-survival: `python -m benchmarks.speed`.

Times are CPU seconds on one thread, once compiled, and the least of several runs where runs are short. The loops
of lifelines and scikit-survival are timed on a sample of the features and scaled up.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numba
import numpy as np
import pandas as pd
from lifelines import CoxPHFitter
from sksurv.linear_model import CoxnetSurvivalAnalysis, CoxPHSurvivalAnalysis
from threadpoolctl import threadpool_limits

from benchmarks.workload import FEATURES, PATIENTS, workload
from splicesig import SignatureModel, cox_screen
from splicesig.discovery.training import TrainingSet
from splicesig.stats.cox.screen import screen_features
from splicesig.stats.threads import one_thread

SIZES = {"paper": (PATIENTS, FEATURES), "features": (PATIENTS, 10 * FEATURES), "patients": (10 * PATIENTS, FEATURES)}
SAMPLED = 10
R_LOOP = "R: `coxph.fit` loop"


def least(work: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    """Of up to ten runs, until two seconds are spent."""
    runs: list[float] = []
    while len(runs) < 10 and sum(runs) < 2:
        start = clock()
        work()
        runs.append(clock() - start)
    return min(runs)


def patients_of(training: TrainingSet) -> pd.DataFrame:
    outcome = training.survival
    return pd.DataFrame({"time": outcome.time, "event": outcome.event.astype(int)}).join(training.covariates)


def ours(training: TrainingSet) -> dict[str, Callable[[], object]]:
    matrix, y, covariates = training.matrix, training.survival.structured(), training.covariates
    x = pd.DataFrame(matrix.values.T, columns=matrix.features)
    forward = SignatureModel("robust-forward", {"screen": {"local_fdr": None}})
    return {
        "screen": lambda: screen_features(matrix.values, training.survival, training.design),
        "`cox_screen`, from a DataFrame": lambda: cox_screen(x, y, covariates),
        "all of `default`": lambda: SignatureModel().fit(x, y, covariates),
        "all of `robust-forward`": lambda: forward.fit(x, y, covariates),
    }


def in_r(training: TrainingSet) -> tuple[dict[str, float], pd.DataFrame]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        patients_of(training).to_csv(folder / "patients.csv", index=False)
        training.matrix.values.tofile(folder / "values.bin")
        subprocess.run(["Rscript", Path(__file__).with_suffix(".R"), folder], check=True)
        seconds, screen = pd.read_csv(folder / "seconds.csv").iloc[0], pd.read_csv(folder / "screen.csv")
    return {R_LOOP: seconds["loop"], "R: one `glmnet` LASSO path": seconds["path"]}, screen


def in_python(training: TrainingSet) -> dict[str, float]:
    values, patients, y = training.matrix.values, patients_of(training), training.survival.structured()
    frames = [patients.assign(feature=row) for row in values[:SAMPLED].astype(float)]
    coxph, share = CoxPHSurvivalAnalysis(ties="efron"), SAMPLED / len(values)
    x = np.column_stack([training.design, values.T])
    penalized = (np.arange(x.shape[1]) >= training.design.shape[1]).astype(float)
    coxnet = CoxnetSurvivalAnalysis(
        n_alphas=30, alpha_min_ratio=0.2, l1_ratio=1.0, penalty_factor=penalized, normalize=True
    )
    return {
        "lifelines: loop": least(lambda: [CoxPHFitter().fit(frame, "time", "event") for frame in frames]) / share,
        "scikit-survival: loop": least(lambda: [coxph.fit(frame.iloc[:, 2:], y) for frame in frames]) / share,
        "scikit-survival: one Coxnet path": least(lambda: coxnet.fit(x, y)),
    }


def measure(training: TrainingSet) -> tuple[dict[str, float], pd.Series]:
    """Seconds by what was run, and the screen's largest differences from R."""
    work = ours(training)
    with one_thread(), threadpool_limits(1):
        seconds = {f"splicesig: {name}": least(run) for name, run in work.items()}
        peers, expected = in_r(training)
        seconds |= peers | in_python(training)
    threaded = f"splicesig: screen on {numba.config.NUMBA_NUM_THREADS} threads, by the clock"
    seconds[threaded] = least(work["screen"], time.perf_counter)
    found = screen_features(training.matrix.values, training.survival, training.design)
    return seconds, (expected - np.column_stack([found.coefficient, found.std_error])).abs().max(skipna=False)


def _rounded(number: float) -> str:
    return np.format_float_positional(number, 3, fractional=False, trim="-")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    sizes = [SIZES[name] for name in parser.parse_args().sizes]
    for compile_first in ours(workload(features=1000)).values():
        compile_first()
    results = [measure(workload(*size)) for size in sizes]
    print(
        "| Seconds (speed against the R loop) |", " | ".join(f"{n:,} patients, {p:,} features" for n, p in sizes), "|"
    )
    print("|---|" + "---:|" * len(sizes))
    for name in results[0][0]:
        cells = (f"{_rounded(seconds[name])} ({_rounded(seconds[R_LOOP] / seconds[name])}x)" for seconds, _ in results)
        print(f"| {name} |", " | ".join(cells), "|")
    for column in "coefficient", "std_error":
        print(f"| Largest difference from R: `{column}` |", " | ".join(f"{gap[column]:.0e}" for _, gap in results), "|")


if __name__ == "__main__":
    main()
