"""Ways in which PSI can follow expression, for `benchmarks.false_claims`."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from splicesig.analyses.beside_expression.answer import conclude
from splicesig.analyses.beside_expression.models import BothAssays, beside_expression
from splicesig.matrix import Matrix
from splicesig.outcome import Survival
from splicesig.validation.hazards import hazard_ratio
from splicesig.validation.scored import ScoredSet


@dataclass(frozen=True)
class Truth:
    link: str = "line"
    """How PSI follows its gene: line, step, bend, dropout, noise, programme or none."""
    events: int = 5
    patients: int = 200
    expression: float = 0.8
    """The log hazard ratio per SD of what the genes do, and below of what splicing does by itself."""
    splicing: float = 0.0
    error: float = 0.0
    """The share of a gene's measured variance that is error."""


TRUTHS = {
    "PSI tracks its gene": Truth(),
    "the same, 60 patients": Truth(patients=60),
    "the same, 200 genes": Truth(events=200),
    "PSI and hazard step with expression": Truth("step"),
    "PSI and hazard are U-shaped in it": Truth("bend"),
    "PSI is missing at low expression": Truth("dropout"),
    "PSI is noisy at low expression": Truth("noise"),
    "one programme drives 200 genes and PSI": Truth("programme", events=200),
    "expression has 10% error": Truth(error=0.1),
    "expression has 30% error": Truth(error=0.3),
    "splicing alone": Truth("none", expression=0, splicing=0.5),
    "splicing alone, 60 patients": Truth("none", patients=60, expression=0, splicing=0.5),
    "splicing alone, 200 genes": Truth("none", events=200, expression=0, splicing=0.5),
    "splicing and expression": Truth(expression=0.5, splicing=0.5),
    "splicing and expression, 200 genes": Truth(events=200, expression=0.5, splicing=0.5),
}


def simulate(truth: Truth, seed: int, cohort: str = "cohort") -> tuple[ScoredSet, BothAssays]:
    """Held-out patients, about half with an event, under a signature that weighs every event alike."""
    rng, shape = np.random.default_rng(seed), (truth.events, truth.patients)
    genes, own, error = rng.standard_normal((3, *shape))
    acting = {"step": np.sign(genes + 0.4), "bend": genes**2 - 1, "dropout": -1.0 * (genes < -1)}.get(truth.link, genes)
    if truth.link == "programme":
        acting = np.tile(rng.standard_normal(truth.patients), (truth.events, 1))
        genes = 0.6 * acting + 0.8 * genes
    psi = expit(0.6 * own + 0.6 * acting * {"none": 0, "programme": 0.2}.get(truth.link, 1))
    if truth.link == "dropout":
        # A gap counts as the training mean, which here lies below this cohort's values.
        psi = np.where(genes < -1, np.nan, expit(1 + 0.3 * own))
    if truth.link == "noise":
        reads = 1 + rng.poisson(np.exp(2 + 1.5 * genes))
        psi, acting = rng.binomial(reads, psi) / reads, -np.exp(-genes.clip(-2))

    def standard(values: np.ndarray) -> np.ndarray:
        return (values.sum(axis=0) - values.sum(axis=0).mean()) / values.sum(axis=0).std()

    log_hazard = truth.expression * standard(acting) + truth.splicing * standard(own)
    failure, leaving = rng.exponential(np.exp(-log_hazard)), rng.exponential(1, truth.patients)
    outcome = Survival(np.minimum(failure, leaving), failure <= leaving)
    samples = pd.Index([f"{cohort}-{at}" for at in range(truth.patients)])
    names = [f"G{at}" for at in range(truth.events)]
    events = pd.DataFrame({"weight": 1.0, "share": 1.0, "gap": 0.5, "gene": names}).rename(index="E{}".format)
    score = np.nan_to_num(psi, nan=0.5).sum(axis=0)
    measured = np.sqrt(1 - truth.error) * genes + np.sqrt(truth.error) * error
    assays = BothAssays(
        events, Matrix(psi, events.index, samples), Matrix(measured, pd.Index(events["gene"]), samples), {}
    )
    return ScoredSet(outcome, pd.DataFrame(index=samples), subset="external", score=score, cohort=cohort), assays


def answer(scored: ScoredSet, assays: BothAssays) -> str:
    return str(conclude(*beside_expression(scored, assays, []))["expression_answers"]["answer"].item())


def usual_test(scored: ScoredSet, assays: BothAssays) -> bool:
    return hazard_ratio(np.column_stack([*assays.expression.values, scored.score]), scored.survival).low > 1
