"""Reading transcript TPM from kallisto, salmon or a matrix."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from splicesig.errors import InputError, some
from splicesig.io.formats.source import locate
from splicesig.io.formats.text import open_text
from splicesig.io.matrix.read import read_matrix
from splicesig.io.names import match_transcripts
from splicesig.io.sample_files import PACKED, sample_files
from splicesig.matrix import Matrix

FILE = re.compile(rf"(?i)[._-]?(abundance\.tsv|quant\.sf|(?<!genes)\.sf|isoforms\.results){PACKED}")
_TOOL_HEADERS = {
    "target_id\tlength\teff_length\test_counts\ttpm\n": ["target_id", "tpm"],
    "Name\tLength\tEffectiveLength\tTPM\tNumReads\n": ["Name", "TPM"],
}
_LOG2_OF_A_MILLION = 20


def transcript_files(source: Path | Sequence[Path]) -> dict[str, Path]:
    """Return the files that will be read, by label. A label is the name that a file of one sample gives that sample."""
    lacking = "holds no abundance.tsv or quant.sf. For a TPM matrix, name its file"
    return sample_files(source, FILE, lacking, tool_names=("abundance", "quant"))


def read_transcripts(source: Path | Sequence[Path], annotated: Iterable[str]) -> Matrix:
    """Read TPM under the files' own ids, with NaN where a sample lacks a transcript.

    The `annotated` transcripts tell a matrix's rows from its columns, and are not consumed until it has been read.
    """
    known = cache(lambda: set(map(_accession, annotated)))
    return read_labelled(transcript_files(source), lambda name: _accession(name) in known())


def _accession(name: str) -> str:
    """Return an id up to its first dot or bar. That is rough, but enough to tell transcripts from samples."""
    return name.partition(".")[0].partition("|")[0]


def read_labelled(files: Mapping[str, Path], is_transcript: Callable[[str], bool] | None = None) -> Matrix:
    transcripts = pd.Index([], dtype=object)
    parts: list[tuple[np.ndarray, np.ndarray]] = []
    origin: dict[str, Path] = {}
    last_ids, rows = None, np.arange(0)
    for label, path in files.items():
        ids, samples, values = _read_tool_output(path, label) or _read_any(path, label, is_transcript)
        _require_tpm(values, ids, samples, path)
        for sample in samples:
            if origin.setdefault(sample, path) != path:
                raise InputError(f"Sample '{sample}' is in both {origin[sample]} and {path}.")
        if last_ids is None or not ids.equals(last_ids):
            transcripts, rows = _extend(transcripts, ids, path)
        last_ids = ids
        parts.append((rows, values))
    if len(parts) == 1:
        return Matrix(parts[0][1], transcripts, pd.Index(list(origin), dtype=object))
    tpm, end = np.empty((len(origin), len(transcripts)), np.float32), len(origin)
    while parts:  # From the end, to free each part as it is placed.
        rows, values = parts.pop()
        start = end - values.shape[1]
        tpm[start:end] = np.nan
        tpm[start:end, rows] = values.T
        end = start
    return Matrix(tpm.T, transcripts, pd.Index(list(origin), dtype=object))


def _extend(transcripts: pd.Index, ids: pa.Array, path: Path) -> tuple[pd.Index, np.ndarray]:
    """Return the transcripts with a file's new ones added, and the rows of that file's among them."""
    names = pd.Index(ids.to_pylist(), dtype=object)
    if names.has_duplicates:
        raise InputError(f"{path}: transcripts are listed twice: {some(names[names.duplicated()].unique())}.")
    rows = match_transcripts(names, transcripts)
    new = rows < 0
    rows[new] = len(transcripts) + np.arange(new.sum())
    return pd.Index([*transcripts, *names[new]], dtype=object), rows


_Read = tuple[pa.Array, list[str], np.ndarray]


def _read_tool_output(path: Path, sample: str) -> _Read | None:
    """Read a file quickly if it is exactly as kallisto or salmon wrote it, and else return None."""
    if locate(path).format != "text":
        return None
    with open_text(path) as text:
        if not (columns := _TOOL_HEADERS.get(header := text.readline())):
            return None
        content = pa.py_buffer((header + text.read()).encode())
    types = dict(zip(columns, (pa.string(), pa.float64()), strict=True))
    try:
        table = csv.read_csv(
            content,
            parse_options=csv.ParseOptions(delimiter="\t"),
            convert_options=csv.ConvertOptions(include_columns=columns, column_types=types),
        )
    except pa.ArrowInvalid:
        return None
    ids, tpm = table.columns
    if not len(table) or tpm.null_count:
        return None
    return ids.combine_chunks(), [sample], tpm.to_numpy().astype(np.float32)[:, None]


def _read_any(path: Path, sample: str, is_transcript: Callable[[str], bool] | None) -> _Read:
    matrix = read_matrix(path, is_feature=is_transcript)
    ids, columns = pa.array(matrix.features, pa.string()), matrix.samples.str.casefold()
    if "tpm" in columns:
        return ids, [sample], matrix.values[:, columns == "tpm"][:, :1]
    if len(other := columns.intersection(["est_counts", "numreads", "eff_length", "effectivelength"])):
        raise InputError(f"{path}: has the column '{other[0]}' of a single sample, but no TPM column.")
    return ids, list(matrix.samples), matrix.values


def _require_tpm(values: np.ndarray, ids: pa.Array, samples: list[str], path: Path) -> None:
    lowest, highest = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    if np.isnan(highest):
        raise InputError(f"{path}: has no TPM values. Did any reads align?")
    if lowest < 0 or np.isinf(highest):
        row, column = np.argwhere((values < 0) | np.isinf(values))[0]
        raise InputError(
            f"{path}: {ids[row]} is {values[row, column]:g} in {samples[column]}, which no TPM can be. "
            "PSI needs TPM that is neither logged nor centred."
        )
    column = np.nanargmax(np.fmax.reduce(values, axis=0))
    sample = values[:, column]
    if highest > _LOG2_OF_A_MILLION:
        # FPKM gives the same PSI and may sum to as much. Even estimated counts are often whole numbers.
        if (total := np.nansum(sample)) > 2e6 and (sample[sample >= 1] % 1 == 0).mean() > 0.03:
            raise InputError(
                f"{path}: {samples[column]} sums to {total:,.0f} and has many whole numbers, so these look like read "
                "counts, which would bias PSI towards the longer transcripts. Give the TPM."
            )
        return
    # A few real transcripts may all be this low, but not hundreds.
    unlogged = [np.nansum(np.power(base, sample, dtype=np.float64) - 1) for base in (2, np.e, 10)]
    if (values > 0).any(axis=1).sum() >= 100 or np.isclose(unlogged, 1e6, rtol=0.02).any():
        raise InputError(
            f"{path}: the largest value is {highest:.3g}, so these look like logged TPM. "
            "PSI is a ratio of sums: give the TPM itself."
        )
