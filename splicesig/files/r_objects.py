"""R's .Rds and .RData files as a tree of objects, parsed by `rdata`. Nothing in them is run."""

import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

from rdata.parser import DEFAULT_ALTREP_MAP, RObject, RObjectType, parse_data

from splicesig.errors import InputError
from splicesig.files.limits import most_unpacked, too_large
from splicesig.files.source import Source

MAX_R_BYTES = 8 << 30


def parse_r(source: Source) -> RObject:
    """The object that `saveRDS` wrote, or the pairs of name and object that `save` wrote."""
    data = bytearray()
    with source.open() as stream:
        while block := stream.read(1 << 22):
            data += block
            if len(data) > MAX_R_BYTES:
                raise InputError(f"{source.path}: unpacks to more than the limit of {MAX_R_BYTES >> 30} GB for R.")
    room = min(MAX_R_BYTES, most_unpacked(source.file))

    def expand(name: bytes, state: RObject) -> Any:
        # R stores a sequence such as 1:1e9 in a few bytes, of which the first number is its length.
        nonlocal room
        if name.startswith(b"compact_") and (room := room - 8 * abs(int(state.value[0]))) < 0:
            raise too_large(source.path)
        return DEFAULT_ALTREP_MAP[name](state)

    constructors = {name: partial(expand, name) for name in DEFAULT_ALTREP_MAP}
    try:
        with warnings.catch_warnings(action="ignore"):
            return parse_data(data, altrep_constructor_dict=constructors).object  # type: ignore[arg-type]
    except InputError:
        raise
    except Exception as error:  # The library has no error of its own.
        raise InputError(
            f"{source.path}: is damaged, or holds an R object that cannot be read ({error}). "
            'In R, save the table by itself: saveRDS(as.data.frame(x), "table.rds")'
        ) from error


def tagged(pairs: RObject | None) -> Iterator[tuple[RObject, RObject]]:
    """The names, as R strings, and the values of a workspace or of an object's attributes."""
    while pairs is not None and pairs.info.type is RObjectType.LIST:
        if pairs.tag:
            yield (pairs.tag.referenced_object or pairs.tag).value, pairs.value[0]
        pairs = pairs.value[1]


def attributes(item: RObject) -> dict[bytes, RObject]:
    return {name.value: value for name, value in tagged(item.attributes)}
