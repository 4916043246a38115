"""Small tables, and the ways in which people and programs save them."""

import bz2
import csv
import gzip
import io
import re
import tarfile
import zipfile

import xlsxwriter

from splicesig.cohort.samples import assemble_samples
from splicesig.study.cohort import Cohort

STUDY = """\
endpoint: overall survival
cohorts:
  007:
    role: discovery
    psi: psi.tsv
    clinical: {file: c.tsv, id: no, time: 2020-01-01, time_unit: days, event: 1:30, event_value: yes}
    keep: {batch: [010, true]}
"""

_DECIMAL = re.compile(r"-?\d+\.\d+")


def write(path, text):
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def rows_of(text):
    """Rows from lines whose cells are separated by `|` and spaces."""
    return [[cell.strip() for cell in f" {line} ".split(" | ")] for line in text.strip("\n").splitlines()]


def delimited(rows, separator="\t", end="\n", quoting=csv.QUOTE_MINIMAL):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=end, quoting=quoting).writerows(rows)
    return text.getvalue()


def workbook(path, sheets, corner=(0, 0)):
    """Numbers are stored as numbers, as a spreadsheet does."""
    with xlsxwriter.Workbook(path, {"strings_to_numbers": True, "strings_to_formulas": False}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(corner[0] + at, corner[1], row)
    return path


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return path


def tarred(path, members, packing="gz"):
    with tarfile.open(path, f"w:{packing}") as archive:
        for name, text in members.items():
            content = text if isinstance(text, bytes) else text.encode()
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return path


def _decimal_commas(rows):
    return [[cell.replace(".", ",") if _DECIMAL.fullmatch(cell) else cell for cell in row] for row in rows]


def _text(render, name="table.txt"):
    return lambda folder, rows: write(folder / name, render(rows))


FORMS = {
    "tabs": _text(delimited),
    "commas": _text(lambda rows: delimited(rows, ",")),
    "windows": _text(lambda rows: "\N{BYTE ORDER MARK}" + delimited(rows, ",", "\r\n")),
    "old mac": _text(lambda rows: delimited(rows, end="\r")),
    "decimal commas": _text(lambda rows: delimited(_decimal_commas(rows), ";")),
    "all quoted": _text(lambda rows: delimited(rows, ",", quoting=csv.QUOTE_ALL)),
    "padded": _text(lambda rows: delimited([[f" {cell} " for cell in row] for row in rows])),
    "stray tabs": _text(lambda rows: delimited(rows, end="\t\n")),
    "empty rows": _text(lambda rows: delimited([*rows[:2], [], *rows[2:], *[[""] * len(rows[0])] * 3], ",")),
    "comments": _text(lambda rows: "# Made by a script\n" + delimited(rows) + "# End\n"),
    "no last line end": _text(lambda rows: delimited(rows)[:-1]),
    "gzip": _text(lambda rows: gzip.compress(delimited(rows).encode()), "table.tsv.gz"),
    "bzip2": _text(lambda rows: bz2.compress(delimited(rows).encode()), "table.tsv.bz2"),
    "mac zip": lambda folder, rows: zipped(folder / "t.ZIP", {"t.txt": delimited(rows), "__MACOSX/._t.txt": "?"}),
    "tar": lambda folder, rows: tarred(folder / "t.tgz", {"./study/t.txt": delimited(rows), "./study/._t.txt": "?"}),
    "text named as a workbook": _text(delimited, "table.xls"),
    "workbook": lambda folder, rows: workbook(folder / "t.xlsx", {"Notes": [["See the next sheet"]], "Data": rows}),
    "workbook with margins": lambda folder, rows: workbook(folder / "t.xlsx", {"Data": rows}, (2, 1)),
}
TITLED_FORMS = FORMS | {
    "title": _text(lambda rows: delimited([["Table S1"], [], *rows], ",")),
    "excel's separator line": _text(lambda rows: "sep=;\n" + delimited(rows, ";")),
    "totals": _text(lambda rows: delimited([*rows, ["Total", *["17"] * (len(rows[0]) - 1)]])),
}
"""With those that only a table with a header can have."""


def assemble(
    file, samples, *, role="discovery", keep=None, clinical=None, expression=None, replicates=False, **options
):
    """The samples of a cohort whose clinical table has `id`, `days` and `event`, unless `clinical` says otherwise."""
    usual = {"id": "id", "time": "days", "time_unit": "days", "event": "event"}
    given = {"file": file} | (clinical if clinical and "preset" in clinical else usual | (clinical or {}))
    return assemble_samples(
        Cohort(role=role, psi=file, clinical=given, keep=keep or {}, replicates=replicates),
        samples,
        expression,
        **options,
    )
