"""Reading counts of splice junctions: a file for each sample from STAR, GDC or regtools, or a matrix."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import dropwhile
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from splicesig.errors import InputError, some
from splicesig.io.formats.header import NumberedRow, extent
from splicesig.io.formats.matrices.grid import MAX_SIDE, Grid, check_size
from splicesig.io.formats.matrices.grid_file import read_grid
from splicesig.io.formats.numbers import to_numbers
from splicesig.io.formats.source import locate
from splicesig.io.formats.tables.read import read_table
from splicesig.io.formats.tables.rows import batches, first_rows, table_rows
from splicesig.io.psi.sources.leafcutter import is_leafcutter, read_leafcutter_reads
from splicesig.io.recount3 import files as recount3
from splicesig.io.recount3.junctions import Columns, read_introns, read_reads
from splicesig.io.recount3.metadata import summing
from splicesig.io.sample_files import PACKED, expand, sample_files
from splicesig.readings import Reading

FILE = re.compile(
    r"(?i)[._-]?(SJ\.out\.tab|(rna_seq\.)?(star_)?(splice_)?junctions?\.(bed|tsv|txt|tab)|junc(\.bed)?|(?<=\.ALL)\.MM)"
    + PACKED
)
MAX_POSITION = 2**32 - 4

Format = Literal["star", "bed12", "bed6", "annotated"]
Counted = Literal["unique", "all", "given"]
"""Which reads were counted: uniquely mapped ones, all, or those of a file that does not tell them apart."""

_N = r"\d[\d.,eE+ ]*"
_ROWS: dict[Format, str] = {
    "star": rf"[^\t]+\t{_N}\t{_N}\t[-+.012]\t[0-6]\t[01]\t{_N}\t{_N}\t{_N}",
    "bed12": rf"[^\t]+\t{_N}\t{_N}\t[^\t]*\t{_N}\t[-+.?]\t{_N}\t{_N}\t[^\t]*\t2\t\d+,\d+,?\t[\d,]+",
    "bed6": rf"[^\t]+\t{_N}\t{_N}\t[^\t]*\t{_N}\t[-+.?]",
    "annotated": rf"[^\t]+\t{_N}\t{_N}\t[^\t]*\t{_N}\t[-+.?]\t[A-Za-z]{{2}}-[A-Za-z]{{2}}\t(?!{_N}(\t{_N})*$).*",
}
"""The pattern of a row in each format. The last is the table of `regtools junctions annotate`."""
_NUMBERS: dict[Format, list[int]] = {
    "star": [1, 2, 6, 7],
    "bed12": [1, 2, 4],
    "bed6": [1, 2, 4],
    "annotated": [1, 2, 4],
}
_BLOCK_SIZES = 10
_NAME = (
    r"^(?P<chromosome>[^:]+?)[:_](?P<start>\d{1,10})(?::[-+],[^:]+:|[-:_])(?P<end>\d{1,10})"
    r"(?:[:_(]?[-+*.?]\)?|[:_][012]|:clu_.*)?$"
)
"""A junction's name: chr1:100-200:+, chr1_100_200, chr1:100:200:clu_1_+ or chr1:100:+,chr1:200:+.

The last two are LeafCutter's and Firehose's.
"""


@dataclass(frozen=True, eq=False)
class Junctions:
    """A file's junctions. By its format, `left` is the last base of one exon and `right` the first of the next."""

    path: Path
    samples: list[str]
    chromosomes: pa.DictionaryArray
    left: np.ndarray
    right: np.ndarray
    reads: Callable[[np.ndarray], np.ndarray]
    """A function that gives the counts of the junctions in some rows, by samples. A large file is read only then."""
    format: Format | Literal["matrix", "leafcutter", "recount3"]
    counted: Counted = "given"
    readings: Sequence[Reading] = ()


@dataclass(frozen=True)
class _Layout:
    format: Format
    line: int
    """The line number of the first junction."""
    margin: int
    width: int


def junction_files(source: Path | Sequence[Path]) -> dict[str, Path]:
    """Return the files that will be read, by label. A label is the name that a file of one sample gives that sample."""
    lacking = "holds no SJ.out.tab, .junc or junctions.tsv files. Name others by a pattern, or a matrix by its file"
    # STAR's two-pass mode leaves the first pass's junctions behind.
    files = sample_files(
        _with_matrices(source), FILE, lacking, wanted=lambda path: not path.parent.name.endswith("_STARpass1")
    )
    names = _gdc_samples([path for path in files.values() if "star_splice_junctions" in path.name])
    seen: Counter[str] = Counter()
    labelled = {}
    for label, path in files.items():
        seen[name := names.get(path.name.removesuffix(".gz"), label)] += 1
        labelled[name if seen[name] == 1 else f"{name}.{seen[name] - 1}"] = path
    return dict(sorted(labelled.items()))


def _with_matrices(source: Path | Sequence[Path]) -> list[Path]:
    """Return the paths with recount3's matrix in place of any of the three files that make its junctions."""
    named = [source] if isinstance(source, Path) else source
    paths: list[Path] = []
    for path in named:
        own = [each for each in expand(path, FILE) if recount3.is_table(each, "junctions")]
        paths += dict.fromkeys(recount3.junction_file(each, "MM") for each in own) or [path]
    return paths


def _gdc_samples(files: list[Path]) -> dict[str, str]:
    """Return the sample of each file that GDC names by UUID, from the sample sheet in or beside the download."""
    folders = {folder for path in files for folder in path.parents[:3]}
    names: dict[str, str] = {}
    for sheet in sorted(sheet for folder in folders for sheet in folder.glob("gdc_sample_sheet*")):
        table = read_table(sheet, ["File Name", "Sample ID"])
        names |= dict(zip(table["File Name"].str.removesuffix(".gz"), table["Sample ID"], strict=True))
    return names


def _layout(rows: list[NumberedRow]) -> _Layout | None:
    """Find the layout from a file's first rows, or return None for anything but one sample's junctions."""
    for _, cells in rows:
        filled = next(at for at, cell in enumerate(cells) if cell)
        # R and pandas save row numbers in front.
        margins = [filled, filled + 1] if cells[filled].isdecimal() else [filled]
        for margin in margins:
            text = "\t".join(cells[margin : extent(cells)])
            if found := next((name for name, pattern in _ROWS.items() if re.fullmatch(pattern, text)), None):
                first = next(at for at, row in enumerate(rows) if _has_position(row[1][margin:]))
                header = rows[first - 1][1] if first else []
                # A matrix with positions and six samples of few reads has STAR's shape, but names those samples.
                is_stars = re.search(r"(?i)uniq|\b[VX]?7\t[VX]?8\b", "\t".join(header))
                if found == "star" and extent(header) >= extent(cells) - 1 and not is_stars:
                    return None
                return _Layout(found, rows[first][0], margin, extent(cells))
    return None


def _has_position(cells: list[str]) -> bool:
    """Tell whether a row is a junction, however faulty, as against a title or a header. pandas numbers its columns."""
    return len(cells) > 3 and cells[:3] != ["0", "1", "2"] and any(re.fullmatch(_N, cell) for cell in cells[1:3])


def is_one_sample(rows: list[NumberedRow]) -> bool:
    """Tell whether these first rows of a file are those of one sample's junctions."""
    return _layout(rows) is not None


def is_junction_matrix(grid: Grid) -> bool:
    """Tell whether a matrix has junctions on one side, and reads as its values."""
    named = any(re.match(_NAME, name) for name in (_row_names(grid)[0], grid.columns[-1]))
    return named and bool(np.nanmax(grid.values) > 1)


def holds_junctions(path: Path) -> bool:
    """Tell whether a file starts as one of reads across junctions does."""
    if recount3.is_table(path, "junctions"):
        return True
    if is_one_sample(rows := first_rows(path)) or is_leafcutter(rows):
        return True
    with suppress(InputError):
        return bool(rows) and is_junction_matrix(read_grid(path, 100_000))
    return False


def read_junctions(path: Path, sample: str, multi_mapping: bool = False) -> Junctions:
    """Read a file's junction counts.

    `sample` names a file of one sample. Only STAR's files tell multi-mapping reads from unique ones.
    """
    if locate(path).format == "archive":
        raise InputError(f"{path}: is an archive of several files. Unpack it, and name the folder.")
    if recount3.is_table(path, "junctions"):
        return _of_recount3(path)
    if found := _read_as_written(path):
        layout, table = found
    elif other := _layout(rows := first_rows(path)):
        layout, table = other, _read_as_saved(path, other)
    elif is_leafcutter(rows):
        matrix = read_leafcutter_reads(path)
        return _of_matrix(path, list(matrix.features), list(matrix.samples), matrix.values, "leafcutter")
    else:
        return _read_matrix(path)
    left, right, reads, *multiple = (table[str(at)].to_numpy() for at in _NUMBERS[layout.format])
    if min(numbers.min() for numbers in (left, right, reads, *multiple)) < 0:
        raise InputError(f"{path}: holds a negative number, which is neither a position nor a count of reads.")
    if layout.format == "star":
        left, right, reads = left - 1, right + 1, reads + multiple[0] if multi_mapping else reads
    elif layout.format == "bed6":
        right = right + 1
    elif layout.format == "bed12":
        sizes = pc.extract_regex(table[str(_BLOCK_SIZES)], r"^(?P<left>\d{1,9}),(?P<right>\d{1,9}),?$").combine_chunks()
        if sizes.null_count:
            raise InputError(f"{path}: a junction in BED12 has two block sizes, as in 50,48, but not all of these do.")
        left, right = (
            left + sizes.field(0).cast(pa.int64()).to_numpy(),
            right + 1 - sizes.field(1).cast(pa.int64()).to_numpy(),
        )
    counted: Counted = "given" if layout.format != "star" else "all" if multi_mapping else "unique"
    counts = partial(np.take, reads[:, None], axis=0)
    return _checked(Junctions(path, [sample], _coded(table["0"]), left, right, counts, layout.format, counted))


def _of_recount3(matrix: Path) -> Junctions:
    columns, introns = Columns.of(matrix), read_introns(matrix)
    start, end = (introns[name].to_numpy().astype(np.int64) for name in ("start", "end"))
    junctions = Junctions(
        matrix,
        columns.samples,
        introns["chromosome"].chunk(0),
        left=start - 1,
        right=end + 1,
        reads=partial(read_reads, matrix, len(introns), columns),
        format="recount3",
        counted="unique" if ".UNIQUE." in matrix.name else "all",
        readings=summing(len(columns.targets), len(columns.samples)),
    )
    return _checked(junctions)


def _coded(chromosomes: pa.ChunkedArray | pa.Array) -> pa.DictionaryArray:
    whole = chromosomes.combine_chunks() if isinstance(chromosomes, pa.ChunkedArray) else chromosomes
    return whole.dictionary_encode()


def _checked(junctions: Junctions) -> Junctions:
    if max(junctions.left.max(), junctions.right.max()) > MAX_POSITION:
        raise InputError(f"{junctions.path}: has a position beyond the limit of {MAX_POSITION:,}.")
    return junctions


def _columns(layout: _Layout) -> pa.Schema:
    text = [0, _BLOCK_SIZES] if layout.format == "bed12" else [0]
    return pa.schema(
        [(str(at), pa.string()) for at in text] + [(str(at), pa.int64()) for at in _NUMBERS[layout.format]]
    )


def _read_as_written(path: Path) -> tuple[_Layout, pa.Table] | None:
    """Read a file quickly if it is exactly as its tool wrote it, and else return None."""
    if (source := locate(path)).format != "text":
        return None
    with source.open() as stream:
        lines = stream.peek(1 << 16)[: 1 << 16].split(b"\n", 2)[:2]
        rows = [(at, line.decode("latin-1").split("\t")) for at, line in enumerate(lines, 1) if line.strip()]
        if not (layout := _layout(rows)) or layout.margin or not lines[layout.line - 1].isascii():
            return None
        columns, parts, count = _columns(layout), [], 0
        names = [str(at) for at in range(layout.width)]
        try:
            for part in csv.open_csv(
                stream,
                csv.ReadOptions(column_names=names, skip_rows=layout.line - 1, use_threads=False),
                csv.ParseOptions(delimiter="\t"),
                csv.ConvertOptions(include_columns=columns.names, column_types=columns, null_values=[]),
            ):
                parts.append(part)
                if (count := count + len(part)) > MAX_SIDE:
                    check_size(path, count, 1)
        except pa.ArrowInvalid:
            return None
    return layout, pa.Table.from_batches(parts)


def _read_as_saved(path: Path, layout: _Layout) -> pa.Table:
    """Read a file in the slow way, which takes any table and names the line of a fault."""
    columns, parts, count = _columns(layout), [], 0
    for batch in batches(dropwhile(lambda row: row[0] < layout.line, table_rows(path)), layout.width, path):
        check_size(path, count := count + len(batch), 1)
        part = {}
        for field in columns:
            at = layout.margin + int(field.name)
            text = pd.Series([cells[at] for _, cells in batch], [line for line, _ in batch], object, at + 1)
            if field.type == pa.string():
                part[field.name] = text.to_numpy()
                continue
            numbers = to_numbers(text, path)
            if (wrong := (numbers % 1 != 0) | (numbers > MAX_POSITION)).any():
                line = text.index[wrong.argmax()]
                raise InputError(
                    f"{path}, line {line}, column {at + 1}: '{text[line]}' is no position or count of reads."
                )
            part[field.name] = numbers.astype(np.int64)
        parts.append(pa.table(part, columns))
    return pa.concat_tables(parts)


def _read_matrix(path: Path) -> Junctions:
    try:
        grid = read_grid(path)
    except InputError as error:
        raise InputError(
            f"{error} It was read as a matrix of junctions by samples, since it is no file of STAR, GDC or regtools."
        ) from error
    if re.match(_NAME, grid.columns[-1]) and not re.match(_NAME, grid.rows[0]):
        return _of_matrix(path, grid.columns, grid.rows, grid.values.T, "matrix")
    return _of_matrix(path, _row_names(grid), grid.columns, grid.values, "matrix")


def _row_names(grid: Grid) -> list[str]:
    """Return each row's junction name. Positions may have columns of their own, or stand behind a gene's name."""
    if not {"chromosome", "start", "end"} <= grid.labels.keys():
        return grid.labels.get("locus", grid.rows)
    parts = zip(grid.labels["chromosome"], grid.labels["start"], grid.labels["end"], strict=True)
    names = [f"{chromosome}:{start}-{end}" for chromosome, start, end in parts]
    strands = grid.labels.get("strand", ["."] * len(names))
    return [f"{name}:{strand}" if strand in ("+", "-") else name for name, strand in zip(names, strands, strict=True)]


def _of_matrix(
    path: Path, names: list[str], samples: list[str], reads: np.ndarray, kind: Literal["matrix", "leafcutter"]
) -> Junctions:
    """Return a matrix's junctions.

    A matrix states no convention for its positions, so the annotation will have to show it.
    """
    parts = pc.extract_regex(pa.array(names, pa.string()), _NAME)
    if parts.null_count:
        others = (name for name, known in zip(names, parts.is_valid().to_pylist(), strict=True) if not known)
        raise InputError(
            f"{path}: a matrix names junctions like chr1:100-200, but this one has {some(dict.fromkeys(others), 3)}. "
            "Put such names, or the columns chr, start and end, in front of the samples."
        )
    if "" in samples or len(set(samples)) < len(samples):
        name = next(name for name, count in Counter(samples).items() if count > 1 or not name)
        raise InputError(
            f"{path}: " + (f"the sample '{name}' occurs more than once." if name else "a sample has no name.")
        )
    for start in range(0, len(names), 4096):
        block = np.nan_to_num(reads[start : start + 4096], copy=False)  # Joining samples' tables leaves NA for 0.
        if (wrong := (block < 0) | (block != np.floor(block))).any():
            row, column = np.argwhere(wrong)[0]
            raise InputError(
                f"{path}: {names[start + row]} is {block[row, column]:g} in {samples[column]}, which is no count of "
                "reads. Give counts that are neither normalized nor logged, and remove any column of other numbers. "
                "A matrix of PSI goes under `psi`."
            )
    # Firehose lists a junction once for each of its genes.
    first: dict[str, int] = {}
    for row, name in enumerate(names):
        if (earlier := first.setdefault(name, row)) != row and np.array_equal(reads[earlier], reads[row]):
            reads[row] = 0
    ends = [parts.field(at).cast(pa.int64()).to_numpy() for at in (1, 2)]
    counts = partial(np.take, reads, axis=0)
    return _checked(
        Junctions(path, samples, _coded(parts.field(0)), np.minimum(*ends), np.maximum(*ends), counts, kind)
    )
