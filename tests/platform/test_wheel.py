import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.studies import splicesig, write_study

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
BESIDE = ("assets", "orchestration", "resources", "sql")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from a copy without the symlinks, as a checkout on Windows is."""
    source = tmp_path_factory.mktemp("source")
    for folder in ("splicesig", *BESIDE):
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__", *BESIDE))
    for name in ("pyproject.toml", "setup.py", "README.md"):
        shutil.copy(ROOT / name, source)
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", source], check=True)
    return next(source.glob("dist/*.whl"))


def test_the_wheel_holds_every_file_under_one_import_name(wheel):
    files = [path for folder in ("splicesig", *BESIDE) for path in (ROOT / folder).rglob("*") if path.is_file()]
    names = {path.relative_to(ROOT).as_posix() for path in files if "__pycache__" not in path.parts}
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info" not in name}
    assert packed == {f"splicesig/{name.removeprefix('splicesig/')}" for name in names}


def test_the_wheel_works_outside_the_checkout(wheel, tmp_path):
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    elsewhere = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(tmp_path / "site")}}
    where = "import splicesig.sql as sql; print(sql.__file__)"
    assert subprocess.check_output([sys.executable, "-c", where], text=True, **elsewhere).startswith(str(tmp_path))
    checked = splicesig("check", write_study(tmp_path / "study"), **elsewhere)
    assert checked.returncode == 0, checked.stderr
    assert re.search(r"south +validation .* 120 ", checked.stdout)
