"""AnnData's .h5ad files, as anndata has written them since version 0.7, read with h5py."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import h5py
import numpy as np

from splicesig.errors import InputError
from splicesig.io.formats.limits import check_table_cells, most_unpacked, too_large
from splicesig.io.formats.matrices.grid import check_size
from splicesig.io.formats.source import Source
from splicesig.io.formats.statistical.frames import (
    Frame,
    Part,
    as_text,
    assay_frame,
    dense,
    text_column,
    with_feature_ids,
    with_row_names,
)


@contextmanager
def _opened(source: Source) -> Iterator[h5py.File]:
    with source.open_whole() as stream, h5py.File(stream, "r") as file:
        yield file


def h5ad_parts(source: Source) -> dict[str, Part]:
    """Return `X`, each layer and `raw/X` as assays, with the tables `obs` and `var`."""
    with _opened(source) as file:
        # What lies in another file would be neither hashed nor watched.
        if file.visititems_links(lambda _, link: True if isinstance(link, h5py.ExternalLink) else None):
            raise InputError(f"{source.path}: links to other files. Save it with all its data.")
        if "obs" not in file or "var" not in file:
            raise InputError(f"{source.path}: is an HDF5 file, but not AnnData (.h5ad). Export its table as text.")
        if not isinstance(file["obs"], h5py.Group):
            raise InputError(f"{source.path}: is in the format before anndata 0.7. Load it and save it again.")
        matrices = ["X", *(f"layers/{name}" for name in file.get("layers", ())), "raw/X"]
        matrices = [name for name in matrices if name in file]
        annotations = [name for name in ("var", "raw/var") if name in file]
    parts = {name: Part("assay", partial(_assay, source, name)) for name in matrices}
    parts["obs"] = Part("samples", partial(_table, source, "obs", with_row_names))
    for name in annotations:
        parts[name] = Part("features", partial(_table, source, name, with_feature_ids))
    return parts


def _values(source: Source, dataset: h5py.Dataset) -> np.ndarray:
    if dataset.external or dataset.is_virtual:
        raise InputError(f"{source.path}: links to other files. Save it with all its data.")
    if dataset.nbytes > most_unpacked(source.file):
        raise too_large(source.path)
    if h5py.check_string_dtype(dataset.dtype):
        return text_column(cell.strip() for cell in dataset.asstr("utf-8", "replace")[()])
    return dataset[()]


def _plain(values: np.ndarray) -> np.ndarray:
    if values.dtype == object or values.dtype in (np.float32, np.float64):
        return values
    if values.dtype == bool:
        return text_column("TRUE" if value else "FALSE" for value in values)
    if values.dtype.kind in "iu" and (np.abs(values) > 2**53).any():
        return text_column(map(str, values))  # A float would lose digits.
    return values.astype(float)


def _column(source: Source, item: Any) -> np.ndarray:
    if isinstance(item, h5py.Group) and "mask" in item:
        values = _plain(_values(source, item["values"]))
        values[_values(source, item["mask"]).astype(bool)] = "" if values.dtype == object else np.nan
        return values
    if isinstance(item, h5py.Group):
        codes, categories = item["codes"], item["categories"]
    elif "categories" in item.attrs:  # As anndata 0.7 stores them.
        codes, categories = item, item.file[item.attrs["categories"]]
    else:
        return _plain(_values(source, item))
    # A missing value has the code -1.
    labels = text_column([*as_text(_column(source, categories)), ""])
    return labels[_values(source, codes)]


def _index(source: Source, table: h5py.Group) -> list[str]:
    return as_text(_column(source, table[table.attrs["_index"]]))


def _table(source: Source, name: str, with_index: Callable[[list[str], Frame], Frame]) -> Frame:
    with _opened(source) as file:
        table = file[name]
        index = _index(source, table)
        names = list(table.attrs["column-order"])
        check_table_cells(source.path / name, len(index) * len(names))
        columns = [_column(source, table[each]) for each in names]
        # An index may have a name, by which a study can then ask for it.
        index_name = table.attrs["_index"]
        if index_name != "_index" and index_name not in names:
            names.append(index_name)
            columns.append(text_column(index))
    return with_index(index, Frame(names, columns))


def _assay(source: Source, name: str) -> Frame:
    with _opened(source) as file:
        item = file[name]
        if isinstance(item, h5py.Group):
            height, width = map(int, item.attrs["shape"])
            by_rows = {"csr_matrix": True, "csc_matrix": False}[item.attrs["encoding-type"]]
            data, indices, pointers = (_values(source, item[key]) for key in ("data", "indices", "indptr"))
            values = dense(source, by_rows, (height, width), (data, indices, pointers))
        else:
            check_size(source.path / name, *item.shape)
            values = _values(source, item).astype(np.float32, copy=False)
        samples = _index(source, file["obs"])
        features = _index(source, file["raw/var" if name == "raw/X" else "var"])
    # The format has samples in rows, so each row is a column of the frame.
    return assay_frame(features, samples, list(values), source.path / name)
