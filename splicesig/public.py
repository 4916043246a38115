"""Signature files and a study's results, from Python."""

import warnings
from collections.abc import Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from splicesig.cohort.coding import coded
from splicesig.discovery.frames import as_matrix, in_step_with
from splicesig.errors import InputError, suggest
from splicesig.io.names import respell
from splicesig.matrix import Matrix
from splicesig.output import Output
from splicesig.resources.folder import Folders
from splicesig.signature.file import Signature, read_signature, to_json
from splicesig.signature.own_scale import frozen
from splicesig.signature.patient import patient_table, require_combined
from splicesig.signature.scoring import Scaling, require_scaling, score_samples

File = str | PathLike[str]
MOST_LOGGED = 50
"""No logarithm of expression is larger."""


def load_signature(file: File) -> Signature:
    """The signature in a file of any format version."""
    return read_signature(Path(file))


def save_signature(signature: Any, file: File, reference: pd.DataFrame | None = None) -> None:
    """Write a signature, or that of a fitted `SignatureModel`, to a file. An existing file is replaced.

    With `reference`, as for `score`, the file holds that platform's scale, and needs no reference again.
    """
    text = to_json(_on_platform(_as_signature(signature), reference))
    Output.file(Path(file), replace=True).write_text(text)


def score(
    signature: Any,
    X: pd.DataFrame | pd.Series,
    clinical: pd.DataFrame | Mapping[str, Any] | None = None,
    reference: pd.DataFrame | None = None,
    scaling: Scaling | None = None,
) -> pd.DataFrame:
    """The table that `splicesig score` prints, with the index of `X`.

    Args:
        signature: A signature, its file, or a fitted `SignatureModel`.
        X: Samples by features, or one sample as a series: PSI from 0 to 1, or expression on a log2 scale.
        clinical: The covariates, which the risks then allow for. Rows are matched by the index or a column that
            names the samples, or else by position.
        reference: Ten or more other tumours from the platform of `X`, which give its centre and scale.
        scaling: For expression without a reference: `training` on the training platform, or `cohort` to
            standardize `X` by itself.
    """
    X = X.to_frame().T if isinstance(X, pd.Series) else X
    locked = _on_platform(_as_signature(signature), reference)
    if reference is not None and scaling == "cohort":
        raise InputError("Give a reference or scaling='cohort', not both.")
    require_scaling(locked, scaling, "reference=", "scaling='training'", "scaling='cohort'")
    covariates = None if clinical is None else coded(_rows_for(X, clinical), require_combined(locked))
    scores = score_samples(locked, _measured(X, locked), scaling or "training")
    if scores.refused:
        raise InputError(str(scores.note))
    if scores.note:
        warnings.warn(scores.note, stacklevel=2)
    return patient_table(locked, scores, covariates).drop(columns="sample").set_axis(X.index)


def _rows_for(X: pd.DataFrame, clinical: Any) -> pd.DataFrame:
    """One patient's may be a mapping. A column that names the samples counts before the order of the rows."""
    is_one = isinstance(clinical, Mapping | pd.Series) and not any(map(np.ndim, dict(clinical).values()))
    frame = pd.DataFrame([dict(clinical)] if is_one else clinical)
    if X.index.inferred_type == "string" and not X.index.isin(frame.index).any():
        for name in (name for name, column in frame.items() if X.index.isin(column).any()):
            if frame[name].duplicated().any():
                raise InputError(f"clinical: the column '{name}' names a sample more than once.")
            return frame.set_index(name).reindex(X.index)
    return in_step_with(frame, X, "clinical")


def _as_signature(given: Any) -> Signature:
    if isinstance(given, str | PathLike):
        return load_signature(given)
    if not isinstance(signature := getattr(given, "signature_", given), Signature):
        raise InputError(f"Give a signature, its file or a fitted SignatureModel, not {type(given).__name__}.")
    return signature


def _on_platform(signature: Signature, reference: pd.DataFrame | None) -> Signature:
    if reference is None or signature.is_scale_free:
        return signature
    return frozen(signature, _measured(reference, signature), "reference")


def _measured(frame: pd.DataFrame, signature: Signature) -> Matrix:
    matrix = respell(as_matrix(frame), signature.inputs, signature.assay)
    own = matrix.reindex(signature.inputs).values
    if signature.assay == "psi" and len(odd := own[(own < -1e-6) | (own > 1 + 1e-6)]):
        raise InputError(f"PSI must lie between 0 and 1, unlike {odd[0]:g}. Divide per cent by 100.")
    if signature.assay == "expression" and not signature.is_scale_free and len(odd := own[own > MOST_LOGGED]):
        raise InputError(f"Expression must be on a log2 scale, unlike {odd[0]:g}. Take np.log2(values + 1).")
    if np.isnan(own).all() and matrix.samples.isin(signature.inputs).any():
        raise InputError("The features are in rows. Give samples in rows, as from `.T`.")
    return matrix


def read_tables(study: File, out: File | None = None) -> Mapping[str, pd.DataFrame]:
    """A study's tables and views by name. Each is read as a data frame when it is asked for.

    Args:
        study: The folder that holds study.yaml.
        out: The results folder, if the study was run with `--out`.
    """
    return _Tables(Folders.of(Path(study), None if out is None else Path(out)))


class _Tables(Mapping[str, pd.DataFrame]):
    """No connection stays open, so a run can replace the warehouse at any time."""

    def __init__(self, folders: Folders) -> None:
        self._folders = folders
        self._names = list(self._query("SHOW TABLES")["name"])
        if len(self._query("FROM materializations WHERE NOT is_current LIMIT 1")):
            warnings.warn(f"The results in {folders.results} are out of date. Run the study.", stacklevel=3)

    def _query(self, sql: str) -> pd.DataFrame:
        from splicesig.resources.export.query import connect

        with connect(self._folders) as warehouse:
            return warehouse.sql(sql).df()

    def __getitem__(self, name: str) -> pd.DataFrame:
        from splicesig.sql.dictionary import identifier

        if name not in self._names:
            raise KeyError(f"There is no table '{name}'. {suggest(str(name), self._names)}")
        return self._query(f"FROM {identifier(name)}")

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return f"<{len(self)} tables of {self._folders.results}>"
