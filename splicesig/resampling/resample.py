"""Repeating all of discovery: cross-validation, permuted outcomes and random signatures."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from operator import methodcaller
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from splicesig.discovery.folds import fold_of
from splicesig.discovery.recipe import Recipe
from splicesig.discovery.training import TrainingSet
from splicesig.matrix import Tables
from splicesig.resampling import statistics
from splicesig.resampling.folds import Fold, FoldScores, prepare, random_size
from splicesig.resampling.permutation import Permutations
from splicesig.resampling.ridge_folds import fold_type
from splicesig.resampling.workers import Task, run_tasks
from splicesig.signature.file import Signature
from splicesig.stats.threads import chunks
from splicesig.validation.estimate import Estimate, ResultRow, attempt

FOLDS = 5
PANEL_SIZES = (1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000)
# A random signature is drawn this many times over, as spares for features that fail a fold's filter.
SPARES = 3
# Streams of random numbers. Each draw has its own, so asking for more leaves the earlier ones as they were.
_FOLD, _PERMUTATION, _RANDOM = range(100, 103)

T = TypeVar("T")
Call = Callable[[Fold], list[Any]]
Progress = Callable[[int, int], None]


@dataclass(frozen=True, eq=False)
class Resampled:
    metrics: dict[str, Estimate]
    """`cv_c_index` or `cv_roc_auc`, `permutation_p` and `random_signature_p`, as far as they were asked for."""
    tables: Tables


@dataclass(frozen=True, eq=False)
class _Null:
    """A null distribution: its draws, and the method of a fold that scores some of them, with its other arguments."""

    draws: list[np.ndarray]
    method: str
    arguments: tuple[object, ...] = ()

    def calls(self, per_task: int) -> list[Call]:
        return [
            methodcaller(self.method, self.draws[each], *self.arguments) for each in chunks(len(self.draws), per_task)
        ]


@dataclass(frozen=True, eq=False)
class Round:
    """One cross-validation: a division into folds, and the seed of each fold's discovery."""

    fold: np.ndarray
    seeds: list[int]

    @classmethod
    def numbered(cls, training: TrainingSet, seed: int, at: int) -> "Round":
        rng = _rng(seed, _FOLD, at)
        return cls(fold_of(training, FOLDS, rng), rng.integers(2**31, size=FOLDS).tolist())

    def tasks(self, call: Callable[[Fold], T]) -> list[Task[T]]:
        return [Task(self.fold == at, seed, call) for at, seed in enumerate(self.seeds)]

    def joined(self, scores: Sequence[np.ndarray]) -> np.ndarray:
        """Return every sample's held-out score, from those of each fold."""
        return np.concatenate(scores)[np.argsort(np.argsort(self.fold, kind="stable"))]


def resample(
    training: TrainingSet,
    recipe: Recipe,
    signature: Signature,
    seed: int,
    repeats: int,
    permutations: int,
    progress: Progress = lambda done, total: None,
    workers: int | None = None,
    random_signatures: int | None = None,
) -> Resampled:
    """Judge the `signature` that this recipe found in these patients.

    Both tests use the first repeat's folds, and by default as many draws. `workers` is joblib's `n_jobs`.
    """
    training = training.in_order()
    cv_metric = "cv_roc_auc" if recipe.task == "classification" else "cv_c_index"
    random_signatures = permutations if random_signatures is None else random_signatures
    counts = {cv_metric: repeats, "permutation_p": permutations, "random_signature_p": random_signatures}
    wanted = [metric for metric, count in counts.items() if count]
    if training.rarer_patients < FOLDS:
        who = "of each class" if recipe.task == "classification" else "with an event"
        return Resampled(dict.fromkeys(wanted, Estimate(note=f"{FOLDS} folds need {FOLDS} patients {who}")), {})
    rounds = [Round.numbered(training, seed, at) for at in range(max(repeats, 1))]
    first, nulls = rounds[0], dict[str, _Null]()
    if permutations and signature.status == "ok":
        nulls["permutation"] = _permutations(training, first, seed, permutations)
    if random_signatures and signature.status == "ok":
        nulls["random_signature"] = _random_signatures(training, recipe, signature, seed, random_signatures)
    # A cap above the number of candidates changes nothing.
    most = min(recipe.cap or 0, len(training.matrix.features)) if repeats else 0
    sizes = [size for size in PANEL_SIZES if size < most]
    tasks = [task for each in rounds for task in each.tasks(methodcaller("by_size", sizes))]
    calls = [call for null in nulls.values() for call in null.calls(fold_type(recipe).draws_per_task)]
    tasks += [task for call in calls for task in first.tasks(call)]
    total = FOLDS * (len(rounds) * (1 + len(sizes)) + sum(len(null.draws) for null in nulls.values()))
    results = _by_draw(run_tasks(training, recipe, tasks, workers), total, progress)

    def across_folds(each: Round, parts: Sequence[FoldScores]) -> tuple[np.ndarray, list[list[str]]]:
        return each.joined([part.scores for part in parts]), [part.features for part in parts]

    by_round = [list(islice(results, 1 + len(sizes))) for _ in rounds]
    joined = [[across_folds(each, parts) for parts in own] for each, own in zip(rounds, by_round, strict=True)]
    observed, *smaller = zip(*joined, strict=True)
    folds, scores = np.array([each.fold for each in rounds]), np.array([score for score, _ in observed])
    metrics, tables = dict.fromkeys(wanted, Estimate(note="no signature")), Tables()
    if repeats:
        metrics[cv_metric] = attempt(statistics.cross_validated, training, folds, scores)
        tables = _cv_tables(training, signature, folds, scores, [features for _, features in observed])
    if sizes:
        by_size = zip([*sizes, recipe.cap], [*smaller, observed], strict=True)
        tables["panel_sizes"] = pd.DataFrame(_size_row(training, folds, size, found) for size, found in by_size)
    strength = partial(statistics.strength, training, first.fold)
    real, parts = strength(first.joined([part.tested for part in by_round[0][0]]), None), []
    for kind, each in nulls.items():
        orders = each.draws if kind == "permutation" else [None] * len(each.draws)
        null = np.array([strength(first.joined(next(results)), order) for order in orders])
        metrics[f"{kind}_p"] = statistics.share_as_strong(real, null)
        parts.append(pd.DataFrame({"kind": kind, "draw": np.arange(1, len(null) + 1), "value": null}))
    if parts:
        about = {"statistic": statistics.statistic_name(training), "observed": real}
        tables["null_distributions"] = pd.concat(parts, ignore_index=True).assign(**about)
    # Taking the generator to its end lets joblib release its copy of the matrix.
    next(results, None)
    return Resampled(metrics, tables)


def _size_row(
    training: TrainingSet, folds: np.ndarray, size: int | None, found: Sequence[tuple[np.ndarray, list[list[str]]]]
) -> ResultRow:
    estimate = attempt(statistics.cross_validated, training, folds, np.array([scores for scores, _ in found]))
    counts = [len(features) for _, chosen in found for features in chosen]
    return {"max_features": size, "median_features": np.median(counts)} | estimate.row()


def _rng(seed: int, stream: int, draw: int) -> np.random.Generator:
    return np.random.default_rng([seed, stream, draw])


def _permutations(training: TrainingSet, first: Round, seed: int, count: int) -> _Null:
    permutations = Permutations(training, first.fold)
    return _Null([permutations.draw(_rng(seed, _PERMUTATION, at)) for at in range(count)], "permuted")


def _random_signatures(training: TrainingSet, recipe: Recipe, signature: Signature, seed: int, count: int) -> _Null:
    candidates, size = prepare(training, recipe, seed).features, random_size(signature, recipe)
    with_spares = min(SPARES * size, len(candidates))
    draws = [_rng(seed, _RANDOM, at).choice(len(candidates), with_spares, replace=False) for at in range(count)]
    return _Null(draws, "at_random", (candidates, size))


def _by_draw(results: Iterator[list[T]], total: int, progress: Progress) -> Iterator[tuple[T, ...]]:
    """Yield each draw's results in all folds, from each fold's results for some draws."""
    done = 0
    while True:
        folds = []
        for result in islice(results, FOLDS):
            folds.append(result)
            progress(done := done + len(result), total)
        if not folds:
            return
        yield from zip(*folds, strict=True)


def _cv_tables(
    training: TrainingSet, signature: Signature, folds: np.ndarray, scores: np.ndarray, chosen: list[list[list[str]]]
) -> Tables:
    """Return the tables `cv_folds`, `cv_scores` and `selection_frequencies`.

    The samples' `folds` and `scores`, and the features `chosen` in each fold, are all by repeat.
    """
    rows, strata = [], training.strata
    for repeat, at in np.ndindex(len(folds), FOLDS):
        held = (folds[repeat] == at) & training.has_known_stratum
        outcome = training.outcome.take(held)
        value = statistics.concordance(scores[repeat, held], outcome, None if strata is None else strata[held])
        rows.append((repeat + 1, at + 1, len(outcome), outcome.events, len(chosen[repeat][at]), value))
    counts = Counter(feature for repeat in chosen for features in repeat for feature in features)
    features = sorted({*counts, *signature.features}, key=lambda feature: (-counts[feature], feature))
    return {
        "cv_folds": pd.DataFrame(rows, columns=["repeat", "fold", "patients", "events", "n_features", "value"]),
        "cv_scores": pd.DataFrame(
            {
                "cohort": np.tile(training.cohort, len(folds)),
                "sample": np.tile(training.matrix.samples, len(folds)),
                "repeat": np.repeat(np.arange(1, len(folds) + 1), folds.shape[1]),
                "fold": folds.ravel() + 1,
                "score": scores.ravel(),
            }
        ),
        "selection_frequencies": pd.DataFrame(
            {
                "feature": features,
                "frequency": [counts[feature] / len(rows) for feature in features],
                "in_signature": np.isin(features, signature.features),
            }
        ),
    }
