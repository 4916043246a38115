"""RMA against R's affy, from every form of file; and the files that it refuses."""

import gzip
import re
import tarfile
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from typer.testing import CliRunner

from splicesig.arrays.rma import rma
from splicesig.cli.main import app
from splicesig.errors import InputError
from splicesig.io.expression.cdf import read_cdf
from splicesig.io.expression.cel import read_cel
from splicesig.io.expression.cel_files import by_accession, cel_files
from tests.arrays.files import binary_cdf, binary_cel, calvin_cel, make_chip, simulate, text_cdf, text_cel, write_arrays

CHIP = make_chip()
ARRAYS = list(simulate(CHIP, 7))
AFFY = pd.read_csv(Path(__file__).parents[1] / "reference/rma.tsv", sep="\t", index_col=0)
FORMATS = [text_cel, binary_cel, calvin_cel]


@pytest.fixture
def cdf(tmp_path):
    return write_arrays(tmp_path, CHIP, "ABCDEFG")


def command(cdf, output, *inputs):
    CliRunner().invoke(app, list(map(str, ["rma", "--cdf", cdf, *inputs, "-o", output])), catch_exceptions=False)
    return pd.read_csv(output, sep="\t", index_col=0)


def of_folder(cdf, **options):
    return rma(cel_files([cdf.parent / "cel"]), cdf, **options)


@pytest.mark.parametrize("cels", ["ascii", "calvin"])
@pytest.mark.parametrize("layout", ["ascii", "xda"])
def test_real_arrays_agree_with_affy(shared, tmp_path, cels, layout):
    ours = command(shared / f"data/cel/{layout}/Test3.CDF", tmp_path / "rma.tsv", shared / f"data/cel/{cels}")
    theirs = pd.read_csv(shared / "reference/test3_rma.tsv", sep="\t", index_col=0)
    assert sorted(ours.index) == sorted(theirs.index) and list(ours.columns + ".CEL") == list(theirs.columns)
    assert_allclose(ours.loc[theirs.index], theirs, atol=1e-5)


@pytest.mark.parametrize("layout", [text_cdf, binary_cdf])
def test_geos_archive_of_mixed_formats_agrees_with_affy(tmp_path, layout):
    (cdf := tmp_path / "GPL1_Tiny1A_Hs_ENTREZG.cdf.gz").write_bytes(gzip.compress(layout(CHIP)))
    names = [f"GSM{at}{ending}" for at, ending in enumerate([".CEL.gz", "_b.cel.gz", *["_P-1.CEL.gz"] * 5])]
    with tarfile.open(tmp_path / "GSE1_RAW.tar", "w") as tar:
        for at, name in enumerate(names):
            (tmp_path / name).write_bytes(gzip.compress(FORMATS[at % 3](CHIP, ARRAYS[at])))
            tar.add(tmp_path / name, name)
        tar.add(cdf, cdf.name)
    ours = command(tmp_path / "GSE1_RAW.tar" / cdf.name, tmp_path / "rma.tsv.gz", tmp_path / "GSE1_RAW.tar")
    assert list(ours.columns) == [f"GSM{at}" for at in range(7)] and list(ours.index) == list(AFFY.index)
    assert_allclose(ours, AFFY, atol=1e-5)


def test_files_are_chosen_in_an_archive_and_named_as_the_clinical_table_names_them(tmp_path):
    with zipfile.ZipFile(raw := tmp_path / "raw.zip", "w") as archive:
        for name in ("a/GSM1_P1_A.CEL", "a/GSM2_P2_A.CEL", "b/GSM2_P2_B.CEL", "b/GSM2.CHP", "__MACOSX/._GSM1.CEL"):
            archive.writestr(name, "cells")
    assert list(by_accession(cel_files([raw]))) == ["GSM1", "GSM2_P2_A", "GSM2_P2_B"]
    assert cel_files([raw / "*_A.CEL"]) == cel_files([raw / "a"])
    assert list(cel_files([raw / "GSM2_P2_B.CEL"])) == ["GSM2_P2_B"]
    assert list(by_accession(cel_files([raw / "a"]), ["GSM2"])) == ["GSM1", "GSM2"]
    assert list(by_accession(cel_files([raw / "a"]), ["P1", "P2"])) == ["GSM1_P1_A", "GSM2_P2_A"]
    for empty in (raw / "*_C.CEL", tmp_path):
        with pytest.raises(InputError, match="holds no files named"):
            cel_files([empty])


def test_an_array_that_is_not_fitted_changes_no_other_and_takes_their_scale(cdf):
    alone = of_folder(cdf).matrix.values
    (cdf.parent / "cel/H.CEL").write_bytes(binary_cel(CHIP, ARRAYS[0]))
    (cdf.parent / "cel/I.CEL").write_bytes(binary_cel(CHIP, 9 * ARRAYS[1][::-1]))
    beside = of_folder(cdf, fitted=list("ABCDEFG")).matrix.values
    assert_array_equal(beside[:, :8], alone[:, [*range(7), 0]])


@pytest.mark.parametrize("write", [*FORMATS, text_cdf, binary_cdf])
def test_a_file_that_is_cut_short_anywhere_is_named(tmp_path, write):
    whole, read = (write(CHIP, ARRAYS[0]), read_cel) if write in FORMATS else (write(CHIP), read_cdf)
    # What follows a text file's last number is not needed.
    end = {text_cel: whole.find(b"[MASKS]") - 14, text_cdf: len(whole) - 12}.get(write, len(whole) - 1)
    for size in np.linspace(1, end, 40).astype(int):
        (path := tmp_path / "cut").write_bytes(whole[:size])
        with pytest.raises(InputError, match=re.escape(f"{path}: is ")):
            read(path)


def with_cells(cells, value):
    values = ARRAYS[0].copy()
    values[cells] = value
    return values


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(binary_cel(CHIP, ARRAYS[0]))[:-30], "damaged or cut short"),
        (binary_cel(CHIP, with_cells(5, np.nan)), "missing or negative in 1 of"),
        (calvin_cel(CHIP, with_cells(slice(500, None), 0)), "580 of its 1,080 cells are blank"),
        (text_cel(CHIP, ARRAYS[0]).replace(b"  5\t  0\t", b"  6\t  0\t"), "missing or negative in 1 of"),
        (text_cel(CHIP, ARRAYS[0]).replace(b"  5\t  0\t", b" 99\t  0\t"), "outside its 36 by 30"),
        (text_cel(CHIP, ARRAYS[0]).replace(b"  5\t  0\t", b"  5\t  0\tx"), "other than numbers"),
        (binary_cel(CHIP, with_cells(slice(None), 100)), "too much alike"),
        (b"<html>Not found</html>", "is a web page"),
        (text_cdf(CHIP), "is not a CEL file"),
        (binary_cel(replace(CHIP, columns=30, rows=36), ARRAYS[0]), "another chip, Tiny-1A with 30 by 36 cells"),
        *((write(replace(CHIP, name="Tiny-1B"), ARRAYS[0]), "chip Tiny-1B") for write in FORMATS),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_array_is_named(cdf, content, cause):
    (cdf.parent / "cel/C.CEL").write_bytes(content)
    with pytest.raises(InputError, match=rf"C\.CEL: .*{cause}"):
        of_folder(cdf)


def test_every_faulty_array_is_named_at_once(cdf):
    cdf.write_bytes(text_cdf(replace(CHIP, name="Tiny-1Av2")))
    with pytest.raises(InputError, match=r"(?s)7 of 7 CEL files.*A\.CEL: .* describes Tiny-1Av2.*files of F, G\.$"):
        of_folder(cdf.rename(cdf.with_name("chip.cdf")))


def test_a_genotyping_chip_is_refused(cdf):
    cdf.write_bytes(text_cdf(CHIP).replace(b"UnitType=3", b"UnitType=2"))
    with pytest.raises(InputError, match="no probe sets that measure expression"):
        of_folder(cdf)
