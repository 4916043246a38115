"""Writing tables as an Excel workbook, in which text stays text and none is cut off.

The file is SpreadsheetML (ECMA-376), a zip of XML. Plain tables need little of it, and a general library spends
several times as long on each of their millions of cells.
"""

import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import islice, product
from numbers import Real
from pathlib import Path
from string import ascii_uppercase
from typing import Any
from xml.sax.saxutils import escape, quoteattr
from zipfile import ZIP_DEFLATED, ZipFile

from splicesig.errors import InputError

SHEET_ROWS = 1_048_575
CELL_UNITS = 32_767
"""The most text that a cell holds. Excel counts UTF-16 units, of which a character takes one or two."""
LONG_TEXT = "long_text"
_PART = 16_000
_WIDE = ("feature", "sheet", "metric", "term", "note")

_SHEET_NAME = re.compile(r"[^\[\]:*?/\\]{1,31}")
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
"""The characters that XML would refuse or change, and an underscore that would be taken to start their escape."""
_DAY_ZERO = datetime(1899, 12, 30)
_NUMBERS = (float, int, Decimal, Real)

_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_RELATIONSHIPS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_FROZEN_HEADER = '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
_STYLES = (
    f'<styleSheet {_MAIN}><numFmts count="1"><numFmt numFmtId="164" formatCode="yyyy-mm-dd hh:mm:ss"/></numFmts>'
    '<fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts><fills count="2">'
    '<fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>'
    '<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>'
    '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>'
    '<cellXfs count="2"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>'
    '<xf numFmtId="164" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/></cellXfs>'
    '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
)
"""Two styles: 0 is the default, and 1 shows a number of days as a date and time."""

Rows = Iterable[Sequence[Any]]


def write_workbook(path: Path, sheets: Iterable[tuple[str, Rows]]) -> None:
    """Write a sheet for each name, header first. Text that no cell holds goes in parts to a sheet of its own."""
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=3) as archive:
        workbook = _Workbook(archive)
        for name, rows in sheets:
            workbook.add_sheet(name, rows)
        if workbook.long_parts:
            workbook.add_sheet(LONG_TEXT, [("sheet", "cell", "part", "text"), *workbook.long_parts])
        workbook.finish()


class _Workbook:
    """A workbook that is being written. It holds each distinct text once, and cells refer to it by number."""

    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._names: list[str] = []
        self._texts: dict[str, int] = {}
        self.long_parts: list[tuple[str, str, int, str]] = []

    def add_sheet(self, name: str, rows: Rows) -> None:
        if not _SHEET_NAME.fullmatch(name) or name.lower() in map(str.lower, self._names):
            raise InputError(f"Excel allows no sheet named {name}. Export to a folder of CSV files instead.")
        self._names.append(name)
        self._write(f"xl/worksheets/sheet{len(self._names)}.xml", self._sheet(iter(rows)))

    def _sheet(self, rows: Iterator[Sequence[Any]]) -> Iterator[str]:
        header = next(rows)
        letters = list(islice(_column_letters(), len(header)))
        yield f'<worksheet {_MAIN}><sheetViews><sheetView workbookViewId="0">{_FROZEN_HEADER}</sheetView></sheetViews>'
        yield "<cols>"
        for number, name in enumerate(header, 1):
            width = max(12, len(str(name)) + 2) * (2 if name in _WIDE else 1)
            yield f'<col min="{number}" max="{number}" width="{min(width, 255)}" customWidth="1"/>'
        yield "</cols><sheetData>"
        yield self._row("1", letters, header)
        for number, row in enumerate(rows, 2):
            yield self._row(str(number), letters, row)
        yield "</sheetData></worksheet>"

    def _row(self, number: str, letters: Sequence[str], row: Sequence[Any]) -> str:
        pairs = zip(letters, row, strict=True)
        cells = [self._cell(letter + number, value) for letter, value in pairs if value is not None]
        return f'<row r="{number}">{"".join(cells)}</row>'

    def _cell(self, place: str, value: Any) -> str:
        if isinstance(value, str):
            number = self._texts.get(value) or self._number_of(place, value)
            return f'<c r="{place}" t="s"><v>{number}</v></c>'
        if isinstance(value, bool):
            return f'<c r="{place}" t="b"><v>{value:d}</v></c>'
        if isinstance(value, _NUMBERS) and math.isfinite(value):
            return f'<c r="{place}"><v>{value!s}</v></c>'
        if isinstance(value, datetime):
            days = (value.replace(tzinfo=None) - _DAY_ZERO) / timedelta(days=1)
            return f'<c r="{place}" s="1"><v>{days}</v></c>'
        return self._cell(place, str(value))

    def _number_of(self, place: str, text: str) -> int:
        """Return the number of a text, or of its start if it is too long for a cell and is set aside in parts."""
        if len(text.encode("utf-16-le")) > 2 * CELL_UNITS:
            for part, start in enumerate(range(0, len(text), _PART), 1):
                self.long_parts.append((self._names[-1], place, part, text[start : start + _PART]))
            text = f"[Too long for a cell: the sheet {LONG_TEXT} has all of it.] {text[:_PART]}"
        return self._texts.setdefault(text, len(self._texts))

    def finish(self) -> None:
        """Write the texts, the styles, and the lists by which a reader finds each part of the file."""
        texts = (f'<si><t xml:space="preserve">{_escaped(text)}</t></si>' for text in self._texts)
        self._write("xl/sharedStrings.xml", [f"<sst {_MAIN}>", *texts, "</sst>"])
        self._write("xl/styles.xml", [_STYLES])
        numbered = list(enumerate(self._names, 1))
        sheets = "".join(f'<sheet name={quoteattr(name)} sheetId="{at}" r:id="rId{at}"/>' for at, name in numbered)
        contents = f"<bookViews><workbookView/></bookViews><sheets>{sheets}</sheets>"
        self._write("xl/workbook.xml", [f'<workbook {_MAIN} xmlns:r="{_RELATIONSHIPS}">{contents}</workbook>'])
        kinds = {f"worksheets/sheet{at}.xml": "worksheet" for at, _ in numbered}
        kinds |= {"sharedStrings.xml": "sharedStrings", "styles.xml": "styles"}
        self._write("xl/_rels/workbook.xml.rels", _relationships(kinds))
        self._write("_rels/.rels", _relationships({"xl/workbook.xml": "officeDocument"}))
        self._write("[Content_Types].xml", _content_types(kinds | {"workbook.xml": "sheet.main"}))

    def _write(self, name: str, pieces: Iterable[str]) -> None:
        with io.TextIOWrapper(self._archive.open(name, "w"), encoding="utf-8", newline="") as file:
            file.write('<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n')
            file.writelines(pieces)


def _column_letters() -> Iterator[str]:
    """Yield A to Z, AA to ZZ, and so on."""
    for length in (1, 2, 3):
        yield from map("".join, product(ascii_uppercase, repeat=length))


def _escaped(text: str) -> str:
    return escape(_UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", text))


def _relationships(kinds: dict[str, str]) -> Iterator[str]:
    yield f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">'
    for number, (target, kind) in enumerate(kinds.items(), 1):
        yield f'<Relationship Id="rId{number}" Type="{_RELATIONSHIPS}/{kind}" Target="{target}"/>'
    yield "</Relationships>"


def _content_types(kinds: dict[str, str]) -> Iterator[str]:
    prefix = "application/vnd.openxmlformats"
    yield f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
    yield f'<Default Extension="rels" ContentType="{prefix}-package.relationships+xml"/>'
    yield '<Default Extension="xml" ContentType="application/xml"/>'
    for part, kind in kinds.items():
        yield f'<Override PartName="/xl/{part}" ContentType="{prefix}-officedocument.spreadsheetml.{kind}+xml"/>'
    yield "</Types>"
