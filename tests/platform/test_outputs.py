"""Every command writes through `Output`, which keeps modes, spares inputs and leaves nothing half made."""

import errno
import os
import resource
import shutil
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from splicesig.cli.commands import export
from splicesig.cli.files import psi
from splicesig.cli.init import init
from splicesig.cli.score import score_file
from splicesig.errors import InputError
from splicesig.output import UNFINISHED, Output
from splicesig.resources.folder import Folders
from tests.studies import build, edit_study, query, splicesig, write_cohort


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def score(study, output, force=True, **options):
    files = study / "results/signatures/main.json", study / "south.psi.tsv"
    score_file(*files, None, None, None, None, True, output, force, **options)


def test_a_replaced_file_keeps_its_mode_and_a_link_stays_a_link(built, tmp_path):
    (file := tmp_path / "scores.tsv").touch(0o600)
    (link := tmp_path / "link.tsv").symlink_to(file)
    score(built, link)
    assert link.is_symlink() and mode(file) == 0o600 and file.read_text().startswith("sample\t")
    assert sorted(tmp_path.iterdir()) == [link, file]


@pytest.mark.parametrize("named", ["private", "link", "."])
def test_an_empty_folder_is_filled_and_not_replaced(built, tmp_path, monkeypatch, named):
    (folder := tmp_path / "private").mkdir(0o700)
    (folder / "lost+found").mkdir()
    (tmp_path / "link").symlink_to(folder)
    monkeypatch.chdir(folder if named == "." else tmp_path)
    before = folder.stat().st_ino
    export(Folders.of(built), Path(named))
    assert (folder.stat().st_ino, mode(folder)) == (before, 0o700) and (folder / "samples.csv").is_file()
    assert not list(tmp_path.rglob(f"{UNFINISHED}*"))
    with pytest.raises(InputError, match="exists"):
        export(Folders.of(built), Path(named))


def test_a_published_file_keeps_its_mode_when_a_run_replaces_it(study):
    files = {study / "results/warehouse.duckdb": 0o400, study / "results/signatures/main.private": 0o600}
    for file, own in files.items():
        file.chmod(own)
    write_cohort(study, "north", seed=5)
    build(study)
    assert {file: mode(file) for file in files} == files
    assert [mode(file) for file in study.glob("results/earlier-signatures/*.private")] == [0o600]


@pytest.mark.parametrize("name", ["south.psi.tsv", "results/signatures/main.json", "soft", "hard"])
def test_no_input_is_replaced_under_any_name(study, name):
    (study / "soft").symlink_to("south.psi.tsv")
    (study / "hard").hardlink_to(study / "south.psi.tsv")
    before = (study / name).read_bytes()
    with pytest.raises(InputError, match="would replace"):
        score(study, study / name)
    assert (study / name).read_bytes() == before


def test_no_file_of_an_input_folder_is_replaced(tmp_path):
    (sample := tmp_path / "quant/S1/abundance.tsv").parent.mkdir(parents=True)
    sample.write_text("kept")
    with pytest.raises(InputError, match="would replace"):
        psi([tmp_path / "quant"], None, tmp_path / "a.gtf", sample, 0, 0, False, None, None, True)


def test_two_outputs_cannot_share_a_name(built, tmp_path):
    with pytest.raises(InputError, match="would replace"):
        score(built, tmp_path / "out", reference=built / "north.psi.tsv", save_reference=tmp_path / "out")


def test_a_file_that_appears_meanwhile_is_kept(tmp_path):
    with pytest.raises(InputError, match="exists"), Output.file(tmp_path / "out").writing() as made:
        made.write_text("ours")
        (tmp_path / "out").write_text("theirs")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["theirs"]


def test_init_can_run_again_after_a_full_disk(built, tmp_path, monkeypatch):
    def half(path, text, **options):
        path.write_bytes(text[:9].encode())
        raise OSError(errno.ENOSPC, "")

    files = sorted(built.glob("north.*"))
    with monkeypatch.context() as full, pytest.raises(InputError, match=r"study\.yaml cannot be written: no space"):
        full.setattr(Path, "write_text", half)
        init(files, tmp_path)
    assert list(tmp_path.iterdir()) == []
    init(files, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["all.duckdb", "all.xlsx", "folder"])
def test_a_write_that_the_system_refuses_gives_one_line_and_leaves_nothing(built, tmp_path, name):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    done = splicesig("export", built, tmp_path / name, preexec_fn=limit)
    assert done.returncode == 1 and done.stderr == f"Error: {tmp_path / name} cannot be written: file too large.\n"
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_stopped_command_leaves_no_patient_behind(tmp_path, stop):
    program = f"""
import os, pathlib, signal, time
from splicesig.output import Output
signal.signal(signal.SIGTERM, signal.SIG_DFL), signal.signal(signal.SIGHUP, signal.SIG_DFL)
with Output.folder(pathlib.Path("export")).writing() as made:
    (made / "samples.csv").write_text("patients")
    os.kill(os.getpid(), {int(stop)})
    time.sleep(60)
"""
    assert subprocess.run([sys.executable, "-c", program], cwd=tmp_path).returncode == -stop
    if stop == signal.SIGKILL:  # Nothing can clean up, so it lies in plain sight, private, until the next output.
        assert [(left.name.startswith(UNFINISHED), mode(left)) for left in tmp_path.iterdir()] == [(True, 0o700)]
        Output.file(tmp_path / "next").write_text("")
    assert {file.name for file in tmp_path.iterdir()} <= {"next"}


def test_an_output_under_way_is_not_taken_for_a_leftover(tmp_path):
    with Output.file(tmp_path / "first").writing() as made:
        made.write_text("1")
        Output.file(tmp_path / "second").write_text("2")
    assert [file.read_text() for file in sorted(tmp_path.iterdir())] == ["1", "2"]


@pytest.mark.parametrize("suffix", [".duckdb", ".xlsx", ""])
def test_an_output_may_have_a_name_in_latin_1(built, tmp_path, suffix):
    export(Folders.of(built), target := tmp_path / os.fsdecode(b"M\xfcller" + suffix.encode()))
    assert list(tmp_path.iterdir()) == [target]


def test_an_input_may_have_a_name_in_latin_1(study, tmp_path):
    odd = shutil.move(study / "south.psi.tsv", study / os.fsdecode(b"s\xfcd.tsv"))
    edit_study(study, lambda settings: settings["cohorts"]["south"].update(psi="süd.tsv"))
    build(study)
    assert query(study, "FROM failures").empty and odd.exists()
