"""`splicesig init`: draft a study from loose files."""

import shlex
from pathlib import Path

from splicesig.errors import InputError
from splicesig.orchestration.terminal import working


def init(files: list[Path], folder: Path) -> None:
    target = folder / "study.yaml"
    if target.exists():
        raise InputError(f"{target} exists. Choose another folder with --study.")
    with working("Looking at the files"):
        from splicesig.study.draft import draft_study

        draft = draft_study(files, folder)
    folder.mkdir(parents=True, exist_ok=True)
    target.write_text(draft, encoding="utf-8")
    print(f"Wrote {target}. Choose the endpoint in it, then: splicesig check {shlex.quote(str(folder))}")
