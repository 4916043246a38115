import shutil
from datetime import date, datetime
from decimal import Decimal

import duckdb
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from python_calamine import CalamineWorkbook

from splicesig.cli.commands import export
from splicesig.errors import InputError
from splicesig.resources.export.workbook import write_workbook
from splicesig.resources.folder import Folders
from tests.studies import build, query, write_study

FORMULA = "=1+1 <b>survival</b>"


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    folder = write_study(tmp_path_factory.mktemp("labelled"), endpoint=FORMULA)
    build(folder, assets={"risk_scores"})
    return folder


def test_a_duckdb_export_stands_alone(study, tmp_path):
    build(study)
    totals = "SELECT (SELECT sum(value::DECIMAL(9, 4)) FROM psi) AS psi, count(*) AS n FROM validation_metrics"
    expected = query(study, totals)
    export(Folders.of(study), tmp_path / "copy.duckdb")
    shutil.rmtree(study)
    with duckdb.connect(tmp_path / "copy.duckdb") as copy:
        pd.testing.assert_frame_equal(copy.sql(totals).df(), expected)


def test_csv_files_hold_the_numbers_and_no_formula(labelled, tmp_path):
    export(Folders.of(labelled), tmp_path / "tables")
    scores = pd.read_csv(tmp_path / "tables/risk_scores.csv", float_precision="round_trip")
    pd.testing.assert_frame_equal(scores, query(labelled, "FROM risk_scores"))
    assert set(pd.read_csv(tmp_path / "tables/cohorts.csv")["endpoint"]) == {f"'{FORMULA}"}


def test_a_workbook_keeps_text_as_text(labelled, tmp_path):
    export(Folders.of(labelled), tmp_path / "tables.xlsx")
    book = openpyxl.load_workbook(tmp_path / "tables.xlsx")
    assert {cell.data_type for row in book["cohorts"] for cell in row if cell.value == FORMULA} == {"s"}
    assert book["risk_scores"].max_row == 241


@pytest.mark.parametrize(
    "text",
    ["GENE," * 6553 + "AB", "GENE, " * 9000, "🧬" * 17_000, "<r>a & <b>markup</r>"],
    ids=["fits", "long", "wide", "tags"],
)
def test_a_workbook_loses_no_text(tmp_path, text):
    write_workbook(tmp_path / "book.xlsx", [("sets", pa.table({"number": [1], "genes": [text]}))])
    book = openpyxl.load_workbook(tmp_path / "book.xlsx")
    if len(text.encode("utf-16-le")) <= 2 * 32_767:
        assert book.sheetnames == ["sets"] and book["sets"]["B2"].value == text
    else:
        parts = list(book["long_text"].values)[1:]
        assert "".join(part[3] for part in parts) == text and {part[:2] for part in parts} == {("sets", "B2")}
        assert "long_text" in book["sets"]["B2"].value


def test_a_workbook_gives_back_each_kind_of_value(tmp_path):
    texts = [" a & <b> ", "one\r\ntwo\x01", "_x0041_", "=1+1", "007"]
    same = [*texts, 3, 0.1 + 0.2, -1e-300, True, datetime(2020, 2, 29, 12, 30)]
    turned = {Decimal("1.5"): 1.5, date(2020, 2, 29): "2020-02-29", ("a", "b"): "['a', 'b']", float("inf"): "inf"}
    table = pa.table({f"column {at}": [None, value] for at, value in enumerate([*same, *turned])})
    write_workbook(tmp_path / "book.xlsx", [("A & B", table)])
    book = CalamineWorkbook.from_path(tmp_path / "book.xlsx")
    found = book.get_sheet_by_name("A & B", load_merged_cells=False).to_python()
    assert found == [table.column_names, [""] * table.num_columns, [*same, *turned.values()]]


@pytest.mark.parametrize("names", [["x" * 32], ["a/b"], ["same", "Same"]])
def test_a_name_that_excel_would_refuse_is_refused(tmp_path, names):
    with pytest.raises(InputError, match="no sheet named"):
        write_workbook(tmp_path / "book.xlsx", [(name, pa.table({"column": [1]})) for name in names])


def test_an_export_overwrites_nothing(labelled, tmp_path):
    (tmp_path / "mine.xlsx").write_text("mine")
    with pytest.raises(InputError, match="exists"):
        export(Folders.of(labelled), tmp_path / "mine.xlsx")
    assert (tmp_path / "mine.xlsx").read_text() == "mine"
