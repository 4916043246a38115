"""Renaming a cohort's events by its `feature_map`, a table of their present names and their new ones."""

from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd

from splicesig.errors import InputError, some
from splicesig.io.formats.tables.name_pairs import read_pairs
from splicesig.io.names import match_events
from splicesig.io.psi.inclusion import Inclusion
from splicesig.matrix import Matrix

Read = TypeVar("Read", bound=Inclusion)

_YES, _NO = ("true", "yes", "1"), ("false", "no", "0", "")


def read_feature_map(path: Path) -> pd.DataFrame:
    """Read a feature map as `old`, `new`, and whether the new name's PSI is `inverted`.

    An event may have one name for each of its forms.
    """
    pairs = read_pairs(path, ("from", "old", "feature"), ("to", "new"), ("inverted",))
    said = pairs["third"].str.casefold() if "third" in pairs else pd.Series("", pairs.index)
    # A table without a header may have a third column of anything.
    if len(unclear := said[~said.isin([*_YES, *_NO])]) and said.isin(["true", "false"]).any():
        raise InputError(f"{path}, line {unclear.index[0]}: inverted is '{unclear.iloc[0]}', not true or false.")
    table = pd.DataFrame({"old": pairs["first"], "new": pairs["second"], "inverted": said.isin(_YES) & unclear.empty})
    table = table.drop_duplicates()
    if len(repeated := table["old"][table.duplicated(["old", "inverted"])]):
        raise InputError(f"{path}: gives more than one new name to {some(repeated.unique())}.")
    return table


def renamed(read: Read, path: Path) -> Read:
    """Return PSI with its events renamed by a feature map. Events that the table does not list keep their names."""
    table, matrix = read_feature_map(path), read.matrix
    old = pd.Index(table["old"].unique())
    table["row"] = match_events(old, matrix.features)[old.get_indexer(table["old"])]
    if (listed := table[table["row"] >= 0]).empty:
        raise InputError(
            f"{path}: its first column ({some(old, 3)}) names none of the events "
            f"({some(matrix.features, 3)}). Give the present name first and the new name second."
        )
    others = np.setdiff1d(np.arange(len(matrix.features)), listed["row"])
    kept = pd.DataFrame({"new": matrix.features[others], "inverted": False, "row": others})
    rows = pd.concat([listed[kept.columns], kept]).sort_values("new")
    names = pd.Index(rows["new"].to_numpy(), dtype=object)
    if names.has_duplicates:
        raise InputError(f"{path}: several events would be named {some(names[names.duplicated()].unique())}.")
    values, inverted = matrix.values[rows["row"].to_numpy()], rows["inverted"].to_numpy(bool)
    values[inverted] = 1 - values[inverted]
    described = read.described.reindex(matrix.features[rows["row"]]).set_axis(names)[~inverted]
    note = f"{path.name} renames {listed['row'].nunique():,} of {len(matrix.features):,} events."
    return replace(read, matrix=Matrix(values, names, matrix.samples), notes=(*read.notes, note), described=described)
