"""R's .Rds and .RData files as a tree of objects, parsed by `rdata`. Nothing in them is run."""

import re
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from rdata.parser import DEFAULT_ALTREP_MAP, CharFlags, RObject, RObjectInfo, RObjectType
from rdata.parser._ascii import ParserASCII
from rdata.parser._binary import ParserBinary
from rdata.parser._parser import Parser, get_altrep_name, parse_r_object_info
from rdata.parser._xdr import ParserXDR

from splicesig.errors import InputError
from splicesig.io.formats.limits import most_unpacked, too_large
from splicesig.io.formats.source import Source

MAX_R_BYTES = 8 << 30

# The codes of types, from "Serialization Formats" in R Internals.
_PAIRS, _CALL, _BYTECODE, _WEAK_REFERENCE, _RAW = 2, 6, 21, 23, 24
_PAIRS_WITH_ATTRIBUTES, _CALL_WITH_ATTRIBUTES, _REPEAT, _FIRST_OF_REPEATS = 239, 240, 243, 244
_PERSISTENT, _PACKAGE, _NAMESPACE, _BASE_NAMESPACE, _UNBOUND, _NULL = 247, 248, 249, 250, 252, 254
_CODE_CELLS = (_PAIRS, _CALL, _PAIRS_WITH_ATTRIBUTES, _CALL_WITH_ATTRIBUTES, _FIRST_OF_REPEATS)


def _info(kind: RObjectType, flags: int = 0) -> RObjectInfo:
    return RObjectInfo(kind, object=False, attributes=False, tag=False, gp=flags, reference=0)


def _as_character(number: float, penalty: int) -> str:
    """Return a double as R's `as.character` writes it: with 15 digits, in the shorter notation."""
    if np.isinf(number):
        return "Inf" if number > 0 else "-Inf"
    rounded = float(f"{number:.15g}")
    fixed = np.format_float_positional(rounded, trim="-")
    scientific = np.format_float_scientific(rounded, trim="-")
    return scientific if len(fixed) > len(scientific) + penalty else fixed


def _deferred_strings(state: RObject) -> list[RObject]:
    numbers, penalty = state.value[0], int(state.value[1].value[0])
    texts: list[str | None] = []
    for number in numbers.value.tolist():
        if number is None or np.isnan(number):
            texts.append(None)
        else:
            texts.append(str(number) if isinstance(number, int) else _as_character(number, penalty))
    info = _info(RObjectType.CHAR, CharFlags.ASCII.value)
    return [RObject(info, text.encode() if text else None, None) for text in texts]


class _Parser(Parser):
    """A parser that adds what rdata 1.1 lacks or misreads.

    An object cannot be skipped unread, so any gap loses the whole file.
    """

    path: Path
    room: int
    """The bytes that compact sequences may still expand to."""
    _peeked: int | None = None

    def parse_int(self) -> int:
        peeked, self._peeked = self._peeked, None
        return super().parse_int() if peeked is None else peeked

    def parse_R_object(
        self, reference_list: Any = None, bytecode_rep_list: Any = None, info_int: Any = None
    ) -> RObject:
        references = [] if reference_list is None else reference_list
        flags = self.parse_int()
        code = flags & 0xFF
        if code == _PAIRS:
            return self._pairs(flags, references)
        if code in (_BASE_NAMESPACE, _UNBOUND):
            flags = _NULL
        elif code in (_PACKAGE, _PERSISTENT):
            flags = _NAMESPACE  # These are stored alike.
        elif code in (_RAW, _WEAK_REFERENCE):
            item = RObject(parse_r_object_info(flags), self._bytes() if code == _RAW else None, None)
            if code == _WEAK_REFERENCE:
                references.append(item)
            if item.info.attributes:
                item.attributes = self.parse_R_object(references)
            return item
        self._peeked = flags
        return super().parse_R_object(references)

    def _bytes(self) -> bytes:
        length = self.parse_int()
        if isinstance(self, ParserASCII):
            return bytes(int(self._readline(), 16) for _ in range(length))
        return self.parse_string(length)

    def _pairs(self, flags: int, references: list[RObject]) -> RObject:
        """Read a pairlist in a loop, since a workspace may have more objects than Python has levels of recursion."""
        cells = []
        while flags & 0xFF == _PAIRS:
            info = parse_r_object_info(flags)
            about = self.parse_R_object(references) if info.attributes else None
            tag = self.parse_R_object(references) if info.tag else None
            cells.append(RObject(info, self.parse_R_object(references), about, tag))
            flags = self.parse_int()
        self._peeked = flags
        rest = self.parse_R_object(references)
        for cell in reversed(cells):
            cell.value = (cell.value, rest)
            rest = cell
        return rest

    def _parse_bytecode(self, reference_list: Any, bytecode_rep_list: Any = None) -> Any:
        """Pass over a compiled function."""
        self.parse_int()  # The number of repeated cells.
        self.parse_R_object(reference_list)
        pending = self.parse_int()
        while pending > 0:
            pending -= 1
            code = self.parse_int()
            if code == _BYTECODE:
                self.parse_R_object(reference_list)
                pending += self.parse_int()
            elif code == _REPEAT:
                self.parse_int()
            elif code in _CODE_CELLS:
                if code == _FIRST_OF_REPEATS:
                    self.parse_int()
                    code = self.parse_int()
                if code in (_PAIRS_WITH_ATTRIBUTES, _CALL_WITH_ATTRIBUTES):
                    self.parse_R_object(reference_list)
                self.parse_R_object(reference_list)  # The cell's tag, which its head and its tail follow.
                pending += 2
            else:
                self.parse_R_object(reference_list)

    def expand_altrep_to_object(self, info: RObject, state: RObject) -> tuple[RObjectInfo, Any]:
        name = get_altrep_name(info)
        if name in (b"compact_intseq", b"compact_realseq"):
            # R stores a sequence such as 1:1e9 in a few bytes.
            length, start, step = state.value
            self.room -= 8 * abs(int(length))
            if self.room < 0:
                raise too_large(self.path)
            values = start + step * np.arange(int(length))
            if name == b"compact_intseq":
                return _info(RObjectType.INT), values.astype(np.int32)
            return _info(RObjectType.REAL), values
        if name == b"deferred_string":
            return _info(RObjectType.STR), _deferred_strings(state)
        if name.startswith(b"wrap_"):
            return DEFAULT_ALTREP_MAP[b"wrap_real"](state)
        return _info(RObjectType.ANY), None  # Only the package that made it can expand it.


class _PortableParser(_Parser, ParserXDR):
    pass


class _NativeParser(_Parser, ParserBinary):
    pass


class _TextParser(_Parser, ParserASCII):
    pass


_PARSERS: dict[bytes, Callable[..., _Parser]] = {b"X": _PortableParser, b"B": _NativeParser, b"A": _TextParser}


def parse_r(source: Source) -> RObject:
    """Return the object that `saveRDS` wrote, or the pairs of name and object that `save` wrote."""
    data = bytearray()
    with source.open() as stream:
        while block := stream.read(1 << 22):
            data += block
            if len(data) > MAX_R_BYTES:
                raise InputError(f"{source.path}: unpacks to more than the limit of {MAX_R_BYTES >> 30} GB for R.")
    try:
        header = re.match(rb"(?:RD[XAB][23]\r?\n)?([XAB])\r?\n", bytes(data[:10]))
        if not header:
            raise ValueError("its header is incomplete")
        body = memoryview(data)[header.end() :]
        parser = _PARSERS[header[1]](body, expand_altrep=True, altrep_constructor_dict={})
        parser.path = source.path
        parser.room = min(MAX_R_BYTES, most_unpacked(source.file))
        with warnings.catch_warnings(action="ignore"):
            parsed = parser.parse_all()
        parser.check_complete()
    except InputError:
        raise
    except Exception as error:  # The library has no error of its own.
        raise InputError(
            f"{source.path}: is damaged, or holds an R object that cannot be read ({error}). "
            'In R, save the table by itself: saveRDS(as.data.frame(x), "table.rds")'
        ) from error
    return parsed.object


def tagged(pairs: RObject | None) -> Iterator[tuple[RObject, RObject]]:
    """Yield the names, as R strings, and the values of a workspace or of an object's attributes."""
    while pairs is not None and pairs.info.type is RObjectType.LIST:
        value, rest = pairs.value
        if pairs.tag:
            yield (pairs.tag.referenced_object or pairs.tag).value, value.referenced_object or value
        pairs = rest


def attributes(item: RObject) -> dict[bytes, RObject]:
    """Return an object's attributes, which are the slots of an S4 object. A slot that is NULL is left out."""
    # R stores such a slot as a symbol.
    return {name.value: value for name, value in tagged(item.attributes) if value.info.type is not RObjectType.SYM}


def classes(item: RObject) -> list[bytes]:
    found = attributes(item).get(b"class")
    return [name.value for name in found.value] if found else []


def variables(environment: RObject) -> Iterator[tuple[RObject, RObject]]:
    """Yield the names, as R strings, and the values in an environment."""
    yield from tagged(environment.value.frame)
    for bucket in environment.value.hash_table.value or ():
        yield from tagged(bucket)
