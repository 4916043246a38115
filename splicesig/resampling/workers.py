"""Spreading the folds' work over workers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import numpy as np
import pandas as pd
from joblib import parallel_config

from splicesig.discovery.recipe import Recipe
from splicesig.discovery.training import TrainingSet
from splicesig.matrix import Matrix
from splicesig.resampling.folds import Fold
from splicesig.resampling.ridge_folds import fold_type
from splicesig.stats.threads import one_thread
from splicesig.workers.spread import cluster_jobs, spread

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Task(Generic[T]):
    """Discoveries on one fold, which share its filter."""

    held: np.ndarray
    seed: int
    call: Callable[[Fold], T]


def run_tasks(
    training: TrainingSet, recipe: Recipe, tasks: Sequence[Task[T]], workers: int | None = None
) -> Iterator[T]:
    """Yield each task's result, in order. `workers` is joblib's `n_jobs`; by default all, if the work is worth it."""
    matrix = training.matrix
    # The values go as an argument of their own, so that Dask scatters them just once.
    shared = matrix.values, matrix.features, replace(training, matrix=matrix.take(np.arange(0))), recipe
    return spread(_run, tasks, shared, workers or cluster_jobs())


def _run(values: np.ndarray, features: pd.Index, patients: TrainingSet, recipe: Recipe, task: Task[T]) -> T:
    training = replace(patients, matrix=Matrix(np.asarray(values), features, patients.matrix.samples))
    # The workers fill the cores already.
    with parallel_config(backend="sequential"), one_thread():
        return task.call(fold_type(recipe)(training, recipe, task.held, task.seed))
