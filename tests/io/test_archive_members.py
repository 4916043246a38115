import io
import stat
import tarfile
import zipfile

import pytest

from splicesig.errors import InputError
from splicesig.io.expression.cel_files import cel_files
from splicesig.io.formats.archives import list_members
from splicesig.io.formats.text import open_text


@pytest.mark.parametrize("into_the_header", [0, 100])
def test_a_tar_that_is_cut_between_its_files_is_refused(tmp_path, into_the_header):
    with tarfile.open(whole := tmp_path / "whole.tar", "w", format=tarfile.USTAR_FORMAT) as tar:
        for name in "abc":
            (entry := tarfile.TarInfo(name)).size = 512
            tar.addfile(entry, io.BytesIO(b"x" * 512))
    assert list(list_members(whole)) == ["a", "b", "c"]
    (cut := tmp_path / "cut.tar").write_bytes(whole.read_bytes()[: 2048 + into_the_header])
    with pytest.raises(InputError, match=r"cut\.tar"):
        list_members(cut)


def pack(path, *members, **options):
    """Each member is a name with its bytes, or with the kind and target of a link."""
    with tarfile.open(path, "w", format=tarfile.GNU_FORMAT, **options) as tar:
        for name, content in members:
            entry = tarfile.TarInfo(name)
            if isinstance(content, bytes):
                entry.size = len(content)
                tar.addfile(entry, io.BytesIO(content))
            else:
                entry.type, entry.linkname = content
                tar.addfile(entry)
    return path


def read(path):
    with open_text(path) as file:
        return file.read()


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_a_repeated_member_is_refused_and_the_others_are_read(tmp_path):
    members = [("a.txt", b"old"), ("b.txt", b"one"), ("./a.txt", b"new")]
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for name, content in members:
            archive.writestr(name.removeprefix("./"), content)
    for file in (pack(tmp_path / "all.tar", *members), tmp_path / "all.zip"):
        assert read(file / "b.txt") == "one"
        with pytest.raises(InputError, match=r"'a\.txt' more than once"):
            read(file / "a.txt")


def test_a_link_is_read_as_its_target_or_else_refused(tmp_path):
    (tmp_path / "outside.CEL").write_text("private")
    file = pack(
        tmp_path / "raw.tar",
        ("x/1.CEL", b"one"),
        ("x/1.CEL", (tarfile.LNKTYPE, "x/1.CEL")),
        ("x/2.CEL", (tarfile.LNKTYPE, "x/1.CEL")),
        ("y/3.CEL", (tarfile.SYMTYPE, "../x/2.CEL")),
        ("4.CEL", (tarfile.SYMTYPE, str(tmp_path / "outside.CEL"))),
        ("5.CEL", (tarfile.SYMTYPE, "5.CEL")),
        (".kept/6.CEL", b"six"),
        ("../7.CEL", b"seven"),
        ("x/._1.CEL", b"from macOS"),
    )
    arrays = cel_files([file])
    assert list(arrays) == list("1234567")
    assert [read(arrays[name]) for name in "12367"] == ["one", "one", "one", "six", "seven"]
    for name in "45":
        with pytest.raises(InputError, match=rf"'{name}\.CEL' is only a link"):
            read(arrays[name])


def test_a_link_in_a_zip_is_not_taken_for_the_file(tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("a.txt", "one")
        (link := zipfile.ZipInfo("b.txt")).external_attr = (stat.S_IFLNK | 0o777) << 16
        archive.writestr(link, "a.txt")
    assert read(tmp_path / "all.zip/b.txt") == "one"


def test_a_member_may_have_a_name_in_latin_1(tmp_path):
    file = pack(tmp_path / "raw.tar", ("Müller.CEL", b"one"), ("b.CEL", b"two"), encoding="latin-1")
    assert read(cel_files([file])["Müller"]) == "one"
