"""Reading the sheets of an Excel or OpenDocument workbook, as rows of text."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

from splicesig.errors import InputError
from splicesig.io.formats.archives import UNPACKING_ERRORS
from splicesig.io.formats.header import NumberedRow
from splicesig.io.formats.limits import check_table_bytes, check_table_cells
from splicesig.io.formats.source import Source

_ERRORS: tuple[type[Exception], ...] = (CalamineError, *UNPACKING_ERRORS)


def read_workbook(source: Source) -> Iterator[tuple[str, Iterator[NumberedRow]]]:
    """Yield each worksheet's name and rows."""
    try:
        with source.open_whole() as file:
            if zipfile.is_zipfile(file):
                _check_declared_size(file, source.path)
            file.seek(0)
            with CalamineWorkbook.from_filelike(file) as book:
                for name in [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]:
                    rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
                    yield name, enumerate((list(map(_cell_text, row)) for row in rows), 1)
    except _ERRORS as error:
        raise InputError(f"{source.path}: cannot be read as a workbook ({error}). Save it again as .xlsx.") from error


def _cell_text(cell: object) -> str:
    """Return a cell as text, with every digit of a number and no decimal on a whole one: an id 12 is not 12.0."""
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _check_declared_size(file: IO[bytes], path: Path) -> None:
    """Refuse a workbook that declares too large a size, since a sheet is loaded whole, up to its farthest cell."""
    with zipfile.ZipFile(file) as archive:
        check_table_bytes(path, sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            with archive.open(name) as part:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096))
            if corner:
                width = sum((letter - 64) * 26**at for at, letter in enumerate(reversed(corner[1])))
                check_table_cells(path, width * int(corner[2]))
