"""Whether an array is of the chip that a CDF describes."""

import re
from pathlib import Path

from splicesig.errors import InputError
from splicesig.io.expression.cdf import Layout
from splicesig.io.expression.cel import Scan


def require_chip(path: Path, scan: Scan, layout: Layout) -> None:
    """Size does not tell chips apart: HG-U133A and HG-U133B have the same, and other genes in each cell."""
    if (scan.columns, scan.rows) != (layout.columns, layout.rows):
        raise InputError(
            f"{path}: is from another chip, {scan.chip or 'unnamed'} with {scan.columns} by {scan.rows} cells. "
            f"{layout.path.name} has {layout.columns} by {layout.rows}."
        )
    if not scan.chip or any(_names_chip(name, scan.chip) for name in (layout.chip, layout.path.name)):
        return
    if layout.chip:
        raise InputError(f"{path}: is from another chip, {scan.chip}. {layout.path.name} describes {layout.chip}.")
    raise InputError(
        f"{path}: is from the chip {scan.chip}, and {layout.path.name} seems to describe another. A binary CDF tells "
        f"its chip only by its file's name, so if it is the right one, name it {scan.chip}.cdf."
    )


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", name.lower())


def _names_chip(name: str, chip: str) -> bool:
    """By whole words: HGU133Plus2_Hs_ENTREZG names HG-U133_Plus_2, but HG_U95Av2 does not name HG_U95A."""
    words = _words(name)
    runs = {"".join(words[start:end]) for end in range(len(words) + 1) for start in range(end)}
    # Custom CDFs leave out the version that ends a name such as HuGene-1_0-st-v1.
    return any("".join(_words(spelling)) in runs for spelling in (chip, re.sub(r"(?<=-st)-v\d$", "", chip)))
