"""The gene-pair LASSO at its paper's size, against cv.glmnet: `python -m benchmarks.pairs`.

596 simulated genes make 177,310 pairs in 1,045 patients. Each contestant is a process of its own that starts from
gene expression. The two LASSOs get the same ten folds and the same penalties, so glmnet too is spared the slow end
of the path, which splicesig leaves out once the deviance has turned. glmnet needs 10 GB and a long time, so it is
stopped after `--patience` seconds. `--genes 100` lets it finish, and compares the answers.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.cost import measure
from splicesig.discovery.method import STAGES
from splicesig.discovery.pipeline import advance, begin
from splicesig.discovery.recipe import load_recipe
from splicesig.discovery.training import TrainingSet
from splicesig.matrix import Matrix
from splicesig.outcome import Survival
from splicesig.signature.transforms import GenePairs
from splicesig.stats.lasso.path import cross_validated_lasso, draw_folds

COHORTS = (196, 200, 92, 557)
FOLDS = 10

GLMNET = """
suppressMessages({library(glmnet); library(survival)})
patients <- read.delim("patients.tsv")
genes <- as.matrix(patients[-(1:3)])
pairs <- combn(ncol(genes), 2)
x <- (genes[, pairs[1, ]] > genes[, pairs[2, ]]) + 0
colnames(x) <- paste0(colnames(genes)[pairs[1, ]], ">", colnames(genes)[pairs[2, ]])
penalties <- jsonlite::read_json("lasso.json", simplifyVector = TRUE)$penalties
fit <- cv.glmnet(x, Surv(patients$time, patients$event), family = "cox", foldid = patients$fold, lambda = penalties)
weights <- coef(fit, s = "lambda.1se")[, 1]
result <- list(pairs = ncol(x), penalties = fit$lambda,
               penalty = fit$lambda.1se, weights = as.list(weights[weights != 0]))
jsonlite::write_json(result, "glmnet.json", auto_unbox = TRUE, digits = 10)
"""


def simulate(genes: int) -> TrainingSet:
    """Genes as a screen leaves them: each follows one of a dozen programmes, which all act on the hazard."""
    rng, patients = np.random.default_rng(0), sum(COHORTS)
    programmes = rng.standard_normal((12, patients))
    loadings = rng.uniform(0.3, 0.8, (genes, 1)) * rng.choice([-1, 1], (genes, 1))
    values = rng.normal(8, 1, (genes, 1)) + loadings * programmes[rng.integers(12, size=genes)]
    values += 0.6 * rng.standard_normal(values.shape)
    relapse, loss = rng.exponential(9 * np.exp(-0.25 * programmes.sum(axis=0))), rng.uniform(0, 9, patients)
    names = pd.Index([f"G{at:04}" for at in range(genes)]), pd.Index([f"P{at:04}" for at in range(patients)])
    return TrainingSet(
        Survival(np.minimum(relapse, loss), relapse <= loss),
        pd.DataFrame(index=range(patients)),
        matrix=Matrix(values, *names),
        assay="expression",
        cohort=np.repeat(list("abcd"), COHORTS).astype(object),
        patient=names[1].to_numpy(),
    )


def lasso(training: TrainingSet) -> dict:
    pairs = GenePairs.among(training.matrix.features).apply(training.matrix)
    fit = cross_validated_lasso(pairs.values, training.survival, None, np.random.default_rng(0), FOLDS, rule="1se")
    weights = pd.Series(fit.coefficients, pairs.features)[fit.coefficients != 0].to_dict()
    penalties = fit.curve["penalty"].tolist()
    return {"pairs": len(pairs.features), "penalties": penalties, "penalty": fit.penalty, "weights": weights}


def recipe(training: TrainingSet) -> dict:
    """Every stage, stratified by cohort, with a screen that is run but turns almost no gene away."""
    draft = advance(begin(training), load_recipe("gene-pairs", "expression", {"screen": {"p": 1}}), STAGES, seed=0)
    return {"weights": {term.feature: term.coefficient for term in draft.model.terms} if draft.model else {}}


def compare(genes: int, patience: float, folder: Path) -> None:
    training = simulate(genes)
    outcome = training.survival
    fold = draw_folds(outcome, FOLDS, np.random.default_rng(0)) + 1
    table = {"time": outcome.time, "event": outcome.event.astype(int), "fold": fold}
    table |= dict(zip(training.matrix.features, training.matrix.values, strict=True))
    pd.DataFrame(table).to_csv(folder / "patients.tsv", sep="\t", index=False)
    (folder / "glmnet.R").write_text(GLMNET)
    for compile_kernels in lasso, recipe:
        compile_kernels(simulate(10))

    os.environ["PYTHONPATH"] = str(Path(__file__).resolve().parents[1])
    ours = [sys.executable, "-m", "benchmarks.pairs", "--genes", genes, "--only"]
    commands = {"lasso": [*ours, "lasso"], "recipe": [*ours, "recipe"], "glmnet": ["Rscript", "glmnet.R"]}
    costs = {name: measure(command, folder, patience) for name, command in commands.items()}
    results = {path.stem: json.loads(path.read_text()) for path in folder.glob("*.json")}
    labels = {
        "glmnet": "`cv.glmnet`" if "glmnet" in results else "`cv.glmnet`, stopped unfinished",
        "lasso": "splicesig's LASSO",
        "recipe": "All of `gene-pairs`, four strata",
    }
    print(f"{len(outcome):,} patients with {outcome.events} events, {FOLDS} folds.\n")
    print(f"| {results['lasso']['pairs']:,} pairs | Seconds | CPU seconds | Against glmnet | Peak GB | Pairs kept |")
    print("|---|" + "--:|" * 5)
    for name, label in labels.items():
        cost, kept = costs[name], len(results[name]["weights"]) if name in results else ""
        ratio = cost.seconds / costs["glmnet"].seconds
        print(f"| {label} | {cost.seconds:.1f} | {cost.cpu_seconds:.1f} | {ratio:.3f} | {cost.peak_gb:.2f} | {kept} |")
    if "glmnet" not in results:
        return
    both = pd.DataFrame({name: pd.Series(results[name]["weights"] or {}, dtype=float) for name in ("lasso", "glmnet")})
    largest = both.fillna(0).diff(axis=1)["glmnet"].abs().max()
    print(f"\nThe two LASSOs share {len(both.dropna())} of {len(both)} pairs; weights differ by at most {largest:.4f}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--genes", type=int, default=596)
    parser.add_argument("--patience", type=float, default=120)
    parser.add_argument("--only", choices=["lasso", "recipe"], help="run one contestant, and write NAME.json")
    arguments = parser.parse_args()
    if arguments.only:
        result = {"lasso": lasso, "recipe": recipe}[arguments.only](simulate(arguments.genes))
        Path(f"{arguments.only}.json").write_text(json.dumps(result))
    else:
        with tempfile.TemporaryDirectory() as temporary:
            compare(arguments.genes, arguments.patience, Path(temporary))
