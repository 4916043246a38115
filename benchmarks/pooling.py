"""Why the default adds up plain ridges: two tempting refinements, tried on the league's pooled cohorts."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit
from scipy.stats import chi2

from benchmarks.league_data import POOLED, public
from splicesig.discovery.blocks import LIMIT, cohort_blocks
from splicesig.discovery.moments import standardize
from splicesig.discovery.pipeline import advance, begin
from splicesig.discovery.recipe import load_recipe
from splicesig.discovery.training import TrainingSet
from splicesig.stats.distilled_ridge import Block, Response, response_of
from splicesig.stats.metrics.concordance import harrell_c


def z_prior(blocks: list[Block], response: Response, features: int) -> np.ndarray:
    """Return prior variances that rise with each feature's z² over all cohorts, after genomic control."""
    total, variance = np.zeros((2, features))
    for block, values in zip(blocks, response.values, strict=True):
        total[block.rows] += block.x @ values
        variance[block.rows] += block.x.var(axis=1) * (values @ values)
    z_squared = total**2 / np.maximum(variance, 1e-12)
    inflation = max(np.median(z_squared) / chi2.median(1), 1)
    return expit(np.log(2 / features) + z_squared / inflation / 4)


def summed_ridges(blocks: list[Block], response: Response, prior: np.ndarray, shrinks_panels: bool) -> np.ndarray:
    """Return the sum of the cohorts' coefficients, each perhaps times the root of its share of the prior."""
    coefficients = np.zeros(len(prior))
    for block, values, known in zip(blocks, response.values, response.known, strict=True):
        own = prior[block.rows]
        sd = np.sqrt(own / own.mean())
        scaled = Block(block.rows, block.patients, sd[:, None] * block.x)
        factor = np.sqrt(own.sum() / prior.sum()) if shrinks_panels else 1
        coefficients[block.rows] += factor * sd * (scaled.x @ scaled.dual(values, known))
    return coefficients


def trials(training: TrainingSet, held_out: TrainingSet) -> dict[str, float]:
    """Return each variant's held-out C, with all the features that the held-out cohort measures."""
    draft = advance(begin(training), load_recipe("default", training.assay), ["filter"], 1, diagnostics=False)
    measured = held_out.matrix.features[~np.isnan(held_out.matrix.values).all(axis=1)]
    draft = draft.keep(draft.features[draft.features.isin(measured)], "filter", "measured")
    blocks, features = cohort_blocks(draft), len(draft.features)
    response = response_of(blocks, draft.training.survival, draft.training.design, draft.training.strata)
    z = standardize(held_out.matrix.reindex(draft.features).values).clip(-LIMIT, LIMIT)
    priors = {"Plain": np.ones(features), "Prior on z²": z_prior(blocks, response, features)}
    found = {}
    for (name, prior), shrinks_panels in product(priors.items(), (False, True)):
        score = summed_ridges(blocks, response, prior, shrinks_panels) @ z
        found[name + (", small panels shrunk" if shrinks_panels else "")] = harrell_c(score, held_out.survival).value
    return found


def main() -> None:
    comparisons = [each for each in public() if each.kind == POOLED]
    c = pd.DataFrame([trials(*next(each.pairs())) for each in comparisons], [each.family for each in comparisons])
    table = c.groupby(level=0).mean().T.assign(All=c.mean())
    print(f"| Ridges | {' | '.join(table)} |\n|---|{'---|' * table.shape[1]}")
    for name, row in table.iterrows():
        print(f"| {name} | {' | '.join(f'{value:.3f}' for value in row)} |")


if __name__ == "__main__":
    main()
