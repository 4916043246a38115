"""The tables in an R file, with those inside Bioconductor's ExpressionSet and SummarizedExperiment.

A class is known by its slots, since a file does not say what a subclass such as DESeqDataSet extends.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from pathlib import Path

from rdata.parser import RObject, RObjectType

from splicesig.errors import InputError
from splicesig.io.formats.source import Source
from splicesig.io.formats.statistical import r_tables
from splicesig.io.formats.statistical.frames import (
    Frame,
    Part,
    Role,
    assay_frame,
    dense,
    with_feature_ids,
    with_row_names,
)
from splicesig.io.formats.statistical.r_objects import attributes, classes, parse_r, tagged, variables

_Entries = list[tuple[str, RObject]]
_Found = Iterator[tuple[tuple[str, ...], Role, Callable[[], Frame]]]


def r_parts(source: Source) -> dict[str, Part]:
    """Return each table by its whole name, such as `cohorts/Dataset1` or `eset/pData`."""
    parsed = parse_r(source)
    objects = _decoded(tagged(parsed)) if parsed.info.type is RObjectType.LIST else [("", parsed)]
    parts = {}
    for name, item in objects:
        for steps, role, load in _walk(source, item, (name,) if name else ()):
            parts["/".join(steps)] = Part(role, cache(load))
    return parts


def _decoded(pairs: Iterable[tuple[RObject, RObject]]) -> _Entries:
    return [(r_tables.strings([name])[0], item) for name, item in pairs]


def _distinct(entries: _Entries, taken: Iterable[str] = ()) -> _Entries:
    """Give its number to an entry that has no name of its own."""
    counts = Counter([*taken, *(name for name, _ in entries)])
    return [
        (name if name.strip("./") and counts[name] == 1 else str(number), item)
        for number, (name, item) in enumerate(entries, 1)
    ]


def _walk(source: Source, item: RObject, steps: tuple[str, ...]) -> _Found:
    slots = attributes(item)
    if r_tables.is_matrix(item):
        yield steps, "table", partial(r_tables.matrix, item)
    elif r_tables.is_data_frame(item):
        yield steps, "table", partial(r_tables.data_frame, item)
    elif item.info.type is RObjectType.VEC or b"listData" in slots:
        for name, entry in _distinct(r_tables.entries(item)):
            yield from _walk(source, entry, (*steps, name))
    elif slots.keys() >= {b"assayData", b"phenoData"}:
        yield from _expression_set(source, slots, steps)
    elif slots.keys() >= {b"assays", b"colData"}:
        yield from _summarized_experiment(source, slots, steps)
    elif slots.keys() >= {b"data", b"varMetadata"}:  # An AnnotatedDataFrame.
        yield from _walk(source, slots[b"data"], steps)
    elif b"dgCMatrix" in classes(item):
        yield steps, "table", partial(_assay, source, item, source.path.joinpath(*steps), [], [])
    elif item.info.type is RObjectType.S4:
        yield steps, "unreadable", partial(_refuse, item, source.path.joinpath(*steps))


def _refuse(item: RObject, place: Path) -> Frame:
    kind = b"".join(classes(item)[:1]).decode() or "unknown"
    raise InputError(
        f"{place}: is an R object of class {kind}, which cannot be read without R. "
        'With its values as x in R, run: saveRDS(as.matrix(x), "matrix.rds")'
    )


def _assay(source: Source, item: RObject, place: Path, features: list[str], samples: list[str]) -> Frame:
    """Return a matrix under the names that its experiment gives to features and samples, or else under its own."""
    slots = attributes(item)
    if r_tables.is_matrix(item):
        rows, frame = r_tables.matrix_columns(item)
    elif r_tables.is_data_frame(item):
        rows, frame = r_tables.row_names(item), r_tables.data_frame_columns(item)
    elif b"dgCMatrix" in classes(item):
        height, width = map(int, slots[b"Dim"].value)
        # Compressed by column, it is its own transpose compressed by row.
        values = dense(source, True, (width, height), (slots[b"x"].value, slots[b"i"].value, slots[b"p"].value))
        rows, names = map(r_tables.texts, slots[b"Dimnames"].value)
        frame = Frame(names, list(values))
    else:
        return _refuse(item, place)
    return assay_frame(features or rows, samples or frame.names, frame.columns, place)


def _described(
    table: RObject | None, ids: list[str], with_ids: Callable[[list[str], Frame], Frame]
) -> Callable[[], Frame]:
    def load() -> Frame:
        frame = r_tables.data_frame_columns(table) if table else Frame([], [])
        return with_ids(ids, frame) if ids else frame

    return load


def _expression_set(source: Source, slots: dict[bytes, RObject], steps: tuple[str, ...]) -> _Found:
    stored = slots[b"assayData"]
    is_environment = stored.info.type is RObjectType.ENV
    assays = dict(_decoded(variables(stored)) if is_environment else r_tables.entries(stored))
    phenotypes = attributes(slots[b"phenoData"]).get(b"data")
    annotation = attributes(slots[b"featureData"]).get(b"data") if b"featureData" in slots else None
    samples = r_tables.row_names(phenotypes) if phenotypes else []
    features = r_tables.row_names(annotation) if annotation else []
    if assays and (sides := attributes(next(iter(assays.values()))).get(b"dimnames")):
        # A data frame does not keep row names that are 1, 2, 3.
        features = features or r_tables.texts(sides.value[0])
        samples = samples or r_tables.texts(sides.value[1])
    for name in sorted(assays):
        role: Role = "extra" if name != "exprs" and "exprs" in assays else "assay"
        # With no names given, a matrix keeps its own, as Biobase's exprs() returns it.
        yield (*steps, name), role, partial(_assay, source, assays[name], source.path.joinpath(*steps, name), [], [])
    yield (*steps, "pData"), "samples", _described(phenotypes, samples, with_row_names)
    if annotation and annotation.value:
        yield (*steps, "fData"), "features", _described(annotation, features, with_feature_ids)


def _assay_list(assays: RObject) -> _Entries:
    slots = attributes(assays)
    if b"data" in slots:
        return r_tables.entries(slots[b"data"])
    # Until Bioconductor 3.10 the assays were a field of a reference class, which is an environment.
    fields = dict(_decoded(variables(slots.get(b".xData", assays))))
    return r_tables.entries(fields[".->data"] if ".->data" in fields else fields["data"])


def _summarized_experiment(source: Source, slots: dict[bytes, RObject], steps: tuple[str, ...]) -> _Found:
    names, annotation = slots.get(b"NAMES"), slots.get(b"elementMetadata")
    if b"rowRanges" in slots:
        # A GRanges has its names in its ranges, and a GRangesList in its partitioning.
        ranges = attributes(slots[b"rowRanges"])
        named = ranges.get(b"ranges") or ranges.get(b"partitioning")
        names = attributes(named).get(b"NAMES") if named else None
        annotation = ranges.get(b"elementMetadata")
    features = r_tables.texts(names)
    samples = r_tables.row_names(slots[b"colData"])
    for name, item in _distinct(_assay_list(slots[b"assays"]), taken=("colData", "rowData")):
        place = source.path.joinpath(*steps, name)
        yield (*steps, name), "assay", partial(_assay, source, item, place, features, samples)
    yield (*steps, "colData"), "samples", _described(slots[b"colData"], samples, with_row_names)
    if annotation and r_tables.entries(annotation):
        yield (*steps, "rowData"), "features", _described(annotation, features, with_feature_ids)
