"""How often each claim is made where it is false, and where it is true. The nominal rate of false claims is 2.5%.

python -m benchmarks.false_claims [--studies 500] [--only TEXT]

Each study goes through the code that makes a run's verdict. The score mirrors what drives the outcome, with a fifth
of its variance noise; where such a mirror is truly prognostic, `validated` is tried on pure noise instead. For
`splicing`, PSI and the expression of its gene both measure that driver. For `ranks first`, the rival is another
mirror, which is just as good. A claim does not count if the verdict's first sentence qualifies it, as "not shown
within levels of" does.
"""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks import claims_splicing
from benchmarks.claims_situations import SITUATIONS, STAGES, Rng, Study, cohort, follow_up, standard
from splicesig.analyses.beside_expression.answer import conclude
from splicesig.analyses.beside_expression.models import BothAssays, beside_expression
from splicesig.analyses.published.ranking import RivalScores, RivalSet, published_tables
from splicesig.analyses.published.standing import is_first
from splicesig.matrix import Matrix, Tables
from splicesig.outcome import Labels
from splicesig.resources.storage.conformity import conform
from splicesig.stats.metrics.concordance import harrell_c
from splicesig.validation.estimate import stack
from splicesig.validation.meta_analysis import held_out_sets, pool_cohorts
from splicesig.validation.populations import population_tables
from splicesig.validation.robustness.time_effects import time_effects
from splicesig.validation.robustness.unnamed_variables import unnamed_variables
from splicesig.validation.scored import ScoredSet
from splicesig.verdict.cautions import changes_with_time
from splicesig.verdict.decision import judge
from splicesig.verdict.evidence import gather_evidence
from splicesig.verdict.tries import count_tries, judgment

CLAIMS = ("validated", "adds", "splicing", "ranks first")
NOISE = 0.2
"""The share of a mirror's variance."""


def mirrors(rng: Rng, study: Study, noise: float = NOISE) -> list[ScoredSet]:
    return [
        replace(each, score=np.sqrt(1 - noise) * each.score + np.sqrt(noise) * study.noise(rng, len(each)))
        for each in study.cohorts
    ]


def promoted(rng: Rng, study: Study) -> tuple[list[ScoredSet], int]:
    """The best of the study's tries, and the family that the marks of their ranking give it."""
    tried = [mirrors(rng, study) for _ in range(study.tries)]
    if study.tries == 1:
        return tried[0], 1
    marks = [judgment(own[0], str(at)) | {"role": "ranked", "run": "1"} for at, own in enumerate(tried)]
    best = int(np.argmax([harrell_c(own[0].score, own[0].survival).value for own in tried]))
    now = judgment(tried[best][0], str(best)) | {"role": "primary", "name": "s"}
    return tried[best], count_tries(marks, [now])["s"]["family"]


def verdict_of(
    study: Study, sets: Sequence[ScoredSet], covariates: Sequence[str], family: int = 1
) -> tuple[bool, bool]:
    """Whether the signature is validated, and whether it adds to the covariates, without qualification."""
    classifies = isinstance(sets[0].outcome, Labels)
    tables: Tables = pool_cohorts(sets, covariates, {each.cohort: "death" for each in sets}, study.pairs)
    tables["signatures"] = pd.DataFrame([{"task": "classification" if classifies else "survival", "status": "ok"}])
    if study.unnamed:
        tables["unnamed_variables"] = unnamed_variables(sets, study.unnamed)

    def rows(table: str) -> pd.DataFrame:
        return conform(table, tables.get(table, pd.DataFrame()), {"signature": "s"}).to_pandas()

    evidence = replace(gather_evidence(rows), family=family)
    judged = judge([evidence], ["s"], covariates)
    verdict = judged["verdicts"].iloc[0]
    claims = verdict["verdict"] == "validated", bool(verdict["adds_to_clinical"])
    if any(claims) and not classifies:  # Only a claim can be qualified.
        effects = stack([time_effects(each).assign(cohort=each.cohort) for each in sets])
        populations = stack([population_tables(each)["populations"].assign(cohort=each.cohort) for each in sets])
        warnings = changes_with_time(effects, populations.set_index(["cohort", "subset"])) if len(effects) else ()
        judged = judge([replace(evidence, warnings=list(warnings))], ["s"], covariates)
    return claims if judged["findings"]["code"].iloc[0] == "verdict" else (False, False)


def is_splicing(rng: Rng, study: Study, sets: Sequence[ScoredSet]) -> bool:
    """The score is the PSI of one event, whose gene's true expression is the driver."""
    genes = {each.cohort: pd.Series(each.score, each.samples) for each in mirrors(rng, study, study.expression_error)}
    events = pd.DataFrame({"weight": 1.0, "share": 1.0, "gap": 0.0, "gene": ["G"]}, ["E"])
    covariates = study.covariates if study.splicing_beside is None else study.splicing_beside
    score_rows, event_rows = [], []
    for scored in _distinct(study, sets):
        psi = Matrix(scored.score[None], events.index, scored.samples)
        gene = Matrix(genes[scored.cohort][scored.samples].to_numpy()[None], pd.Index(["G"]), scored.samples)
        of_score, of_events = beside_expression(scored, BothAssays(events, psi, gene, {}), covariates)
        score_rows += of_score
        event_rows += of_events
    return conclude(score_rows, event_rows)["expression_answers"]["answer"].item() == "splicing"


def ranks_first(study: Study, sets: Sequence[ScoredSet], rivals: Sequence[Sequence[ScoredSet]]) -> bool:
    contests = []
    for ours in _distinct(study, sets):
        theirs = (next(each for each in rival if each.cohort == ours.cohort) for rival in rivals)
        scores = (pd.Series(each.score, each.samples)[ours.samples].to_numpy() for each in theirs)
        contests.append(RivalSet(ours, {str(at): RivalScores(score, 1) for at, score in enumerate(scores)}))
    ranking = published_tables(contests)["published_ranking"]
    return "difference" in ranking and is_first(ranking)


def _distinct(study: Study, sets: Sequence[ScoredSet]) -> list[ScoredSet]:
    return [scored for scored, _ in held_out_sets(sets, study.pairs)["external"] if len(scored)]


def false_claims(situation: Callable[[Rng], Study], seed: Sequence[int]) -> list[float]:
    """Whether each of `CLAIMS` is made in one study; NaN for one that is never made of such an outcome."""
    rng = np.random.default_rng(seed)
    study = situation(rng)
    sets, family = promoted(rng, study)
    validated, adds = verdict_of(study, sets, study.covariates, family)
    if study.mirror_predicts:
        validated, _ = verdict_of(study, mirrors(rng, study, noise=1), [])
    # A promoted list is ranked among those that it was chosen from, of which a tenth stand for the rest.
    first = ranks_first(study, sets, [mirrors(rng, study) for _ in range(max(1, study.tries // 10))])
    if isinstance(sets[0].outcome, Labels):
        return [validated, np.nan, np.nan, first]
    return [validated, adds, np.nan if study.tries > 1 else is_splicing(rng, study, sets), first]


def clean(rng: Rng, events: int) -> tuple[Study, list[ScoredSet]]:
    """Age and stage matter, and so does a score that is unrelated to both and to expression, with about 60% power."""
    age, score, unrelated = rng.standard_normal((3, 2 * events))
    stage = rng.integers(0, 4, 2 * events)
    outcome = follow_up(rng, 2.6 / np.sqrt(events) * score + 0.3 * age + 0.4 * standard(stage))
    patients = cohort(rng, unrelated, outcome, age=62 + 11 * age, stage=STAGES[stage])
    return Study([patients]), [replace(patients, score=score)]


def true_claims(events: int, seed: Sequence[int]) -> list[float]:
    rng = np.random.default_rng(seed)
    study, sets = clean(rng, events)
    verdict = verdict_of(study, sets, study.covariates)
    return [*verdict, is_splicing(rng, study, sets), ranks_first(study, sets, [mirrors(rng, study)])]


def splicing_claim(truth: claims_splicing.Truth, seed: int) -> bool:
    return claims_splicing.answer(*claims_splicing.simulate(truth, seed)) == "splicing"


def rates(claims: Callable[..., object], given: object, seeds: Sequence[object], workers: int = -1) -> np.ndarray:
    return np.mean(Parallel(workers)(delayed(claims)(given, seed) for seed in seeds), axis=0)


def seeds_of(name: str, studies: int) -> list[list[int]]:
    """Each situation has its own, which stay when others are added."""
    return [[draw, *name.encode()] for draw in range(studies)]


def _print(name: str, shares: Sequence[float]) -> None:
    print(f"| {name} | {' | '.join('' if np.isnan(share) else f'{share:.1%}' for share in shares)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=500)
    parser.add_argument("--only", default="", help="the rows whose names hold this text")
    arguments = parser.parse_args()
    header = f" | {' | '.join(map(str.capitalize, CLAIMS))} |\n|---{'|--:' * len(CLAIMS)}|"
    print(f"| Where the claim is false{header}")
    for name in (name for name in SITUATIONS if arguments.only in name):
        _print(name, rates(false_claims, SITUATIONS[name], seeds_of(name, arguments.studies)))
    print(f"\n| Where it is true{header}")
    for events in (40, 120, 300):
        if arguments.only in (name := f"A clean study, {events} events"):
            _print(name, rates(true_claims, events, seeds_of(name, arguments.studies)))
    print("\n| How PSI and expression act | Splicing is claimed |\n|---|--:|")
    for name in (name for name in claims_splicing.TRUTHS if arguments.only in name):
        _print(name, [rates(splicing_claim, claims_splicing.TRUTHS[name], range(arguments.studies))])


if __name__ == "__main__":
    main()
