"""Writes 0.1.0.tar.xz: a small simulated study with the results that commit bf7ac0b gave it.

    git archive --prefix=released/ bf7ac0b | tar -x
    PYTHONPATH=released python -P tests/platform/released/make.py

Paths are relative, so that the archive names no folder of the machine that made it. Figures are left out.
The imports are that commit's modules, and must not follow later moves.
"""

import contextlib
import tarfile
import tempfile
from pathlib import Path
from unittest.mock import patch

from splicesig.orchestration.build import open_build
from splicesig.orchestration.listener import Listener
from splicesig.resources.folder import Folders
from tests.studies import write_study

ARCHIVE = Path(__file__).resolve().with_name("0.1.0.tar.xz")


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        study = write_study(Path("study"), covariates=["age"])
        with (
            patch("splicesig.assets.report.figures.draw_figures", return_value=[]),
            open_build(Folders(study / "study.yaml", study / "results"), Listener()) as build,
        ):
            for node in build.plan.nodes:
                build.ensure(node)
            build.leave_receipt(build.publish())
        for cache in ("digests.json", "receipt.json"):  # These name the inputs by absolute path.
            file = study / "results/.splicesig" / cache
            file.write_text(file.read_text().replace(f"{Path.cwd()}/", ""))
        with tarfile.open(ARCHIVE, "w:xz") as archive:
            archive.add(study, filter=anonymous)
