"""`splicesig init`: write a starter study file from loose files and accessions."""

import shlex
from pathlib import Path

from splicesig.cli.terminal import err, out, working
from splicesig.errors import InputError
from splicesig.output import Output


def init(inputs: list[str], folder: Path) -> None:
    """Write study.yaml in `folder`, and say which files it uses and why it leaves out the others."""
    target = folder / "study.yaml"
    if target.exists():
        raise InputError(f"{target} exists. Choose another folder with --study.")
    output = Output.file(target)
    with working("Looking at the files"):
        from splicesig.starter.study_file import starter_study

        starter = starter_study(inputs, folder, err.print)
    output.write_text(starter.text)
    said = {"Cohorts:": starter.cohorts, "Columns that may be the outcome:": starter.outcomes}
    for title, lines in (said | {"Left out:": starter.left_out}).items():
        if lines:
            out.print(title, style="bold")
            out.print("\n".join(f"  {line}" for line in lines), soft_wrap=True)
    print(f"Wrote {target}. Choose the endpoint in it, then: splicesig check {shlex.quote(str(folder))}")
