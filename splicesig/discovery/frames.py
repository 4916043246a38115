"""The data frames and arrays of Python users, checked and turned into a training set."""

from typing import Any

import numpy as np
import pandas as pd

from splicesig.discovery.method import Task
from splicesig.discovery.training import TrainingSet
from splicesig.errors import InputError, some
from splicesig.matrix import Matrix
from splicesig.outcome import Labels, Outcome, Survival
from splicesig.settings import Assay


def as_matrix(X: Any) -> Matrix:
    """From samples by features. Unnamed features are x0, x1 and so on."""
    if not isinstance(X, pd.DataFrame):
        if np.ndim(X) != 2:
            raise InputError(f"X must be samples by features, not of shape {np.shape(X)}.")
        X = pd.DataFrame(X).add_prefix("x")
    features = pd.Index(X.columns.astype(str), dtype=object)
    if features.has_duplicates:
        raise InputError(f"X has more than one column named {some(features[features.duplicated()].unique())}.")
    try:
        values = X.to_numpy()
        if values.dtype not in (np.float32, np.float64):
            values = X.to_numpy(np.float64, na_value=np.nan)
    except (TypeError, ValueError):
        raise InputError(f"X must hold only numbers, unlike {some(X.select_dtypes(exclude='number'))}.") from None
    if np.isinf(values).any():
        raise InputError(f"X has infinite values in {some(features[np.isinf(values).any(axis=0)])}.")
    return Matrix(np.ascontiguousarray(values.T), features, pd.Index(X.index.map(str), dtype=object))


def as_outcome(y: Any, task: Task, X: Any = None) -> Outcome:
    if X is not None and isinstance(y, pd.DataFrame | pd.Series):
        rows = in_step_with(y, X, "y")
        y = rows if isinstance(y, pd.DataFrame) else rows.iloc[:, 0]
    y = y.to_records(index=False) if isinstance(y, pd.DataFrame) else np.asarray(y)
    fields = list(y.dtype.names or ())
    if task == "classification":
        if fields or y.ndim != 1 or not np.isin(y, (0, 1)).all():
            raise InputError("For a classifier, y must be True for the positive class and False for the other.")
        return Labels(y.astype(bool))
    if len(fields) != 2:
        raise InputError("y must be a structured (event, time) array, as from sksurv.util.Surv.from_arrays.")
    event, time = fields[::-1] if y.dtype[1].kind == "b" else fields
    return Survival(y[time], y[event])


def as_training(
    X: Any, outcome: Outcome, covariates: Any, assay: Assay, cohorts: Any = None, patients: Any = None
) -> TrainingSet:
    matrix = as_matrix(X)
    count = len(matrix.samples)
    for name, given in {
        "y": outcome,
        "covariates": covariates,
        "cohorts": cohorts,
        "patients": patients,
    }.items():
        if given is not None and len(given) != count:
            raise InputError(f"X has {count:,} samples in its rows, but {name} has {len(given):,}.")
    if not outcome.events or (isinstance(outcome, Labels) and outcome.events == count):
        raise InputError("y has no events." if isinstance(outcome, Survival) else "y has only one class.")
    index = X.index if isinstance(X, pd.DataFrame) else None
    if index is None or index.inferred_type != "string" or index.has_duplicates:
        matrix = Matrix(matrix.values, matrix.features, _names_by_content(matrix, outcome))
    return TrainingSet(
        outcome,
        _as_covariates(covariates, X),
        matrix=matrix,
        assay=assay,
        cohort=np.full(count, "training", object) if cohorts is None else as_labels(cohorts, X, "cohorts"),
        patient=matrix.samples.to_numpy() if patients is None else as_labels(patients, X, "patients"),
    )


def require_covariates(training: TrainingSet) -> None:
    """Refuses patients who lack a covariate, for the methods that would have to leave them out."""
    if len(incomplete := training.clinical.columns[training.clinical.isna().any()]):
        raise InputError(f"covariates has missing values in {some(incomplete)}. Leave those samples out.")


def _names_by_content(matrix: Matrix, outcome: Outcome) -> pd.Index:
    """Row numbers change when rows are shuffled, so samples without names are named in order of content."""
    keys = [*matrix.values[matrix.features.argsort()[:32]], outcome.classes]
    order = np.lexsort([*keys, outcome.time] if isinstance(outcome, Survival) else keys)
    return pd.Index([f"{place:09}" for place in order.argsort()], dtype=object)


def in_step_with(given: Any, X: Any, name: str) -> pd.DataFrame:
    """A row for each sample of `X`: by index where both have sample names, and else by position."""
    frame = pd.DataFrame(given)
    indexed = isinstance(X, pd.DataFrame) and isinstance(given, pd.DataFrame | pd.Series)
    # Row numbers name nobody: rows then go by position, as those of y do.
    if (
        indexed
        and not frame.index.equals(X.index)
        and not any(isinstance(each.index, pd.RangeIndex) for each in (frame, X))
    ):
        if not (X.index.is_unique and frame.index.is_unique and X.index.isin(frame.index).all()):
            raise InputError(f"{name} and X have different indexes. Give both the same sample names.")
        frame = frame.loc[X.index]
    if len(frame) != len(X):
        raise InputError(f"X has {len(X):,} samples in its rows, but {name} has {len(frame):,}.")
    return frame


def as_labels(given: Any, X: Any, name: str) -> np.ndarray:
    """One name for each sample of `X`."""
    return in_step_with(given, X, name).iloc[:, 0].to_numpy().astype(str).astype(object)


def _as_covariates(covariates: Any, X: Any) -> pd.DataFrame:
    if covariates is None:
        return pd.DataFrame(index=range(len(X)))
    frame = in_step_with(covariates, X, "covariates")
    frame = frame.rename(columns=str).reset_index(drop=True).infer_objects()
    # As in a study: stages are levels, even where they are written as numbers.
    return frame.astype(
        {name: object for name in frame if name.casefold() == "stage" and frame[name].dtype.kind in "iuf"}
    )
