"""Naming the events of an rMATS table as SUPPA does."""

from pathlib import Path

import numpy as np
import pandas as pd

from splicesig.errors import InputError

_SITES = ["longExonStart_0base", "longExonEnd", "shortES", "shortEE", "flankingES", "flankingEE"]
# "Upstream" is to the left on either strand, and so is the "1st" exon.
COORDINATES = {
    "SE": ["upstreamEE", "exonStart_0base", "exonEnd", "downstreamES"],
    "MXE": [
        "upstreamEE",
        "1stExonStart_0base",
        "1stExonEnd",
        "2ndExonStart_0base",
        "2ndExonEnd",
        "downstreamES",
    ],
    "RI": ["riExonStart_0base", "upstreamEE", "downstreamES", "riExonEnd"],
    "A5SS": _SITES,
    "A3SS": _SITES,
}


def refuse(wrong: np.ndarray | pd.Series, column: pd.Series, path: Path, cause: str) -> None:
    if wrong.any():
        at = int(wrong.argmax())
        raise InputError(f"{path}, line {column.index[at]}: {column.name} is '{column.iloc[at]:.60}', {cause}.")


def counts_other_form(kind: str, strands: pd.Series) -> np.ndarray:
    """Tell for which rows rMATS's PSI counts the other form than SUPPA's.

    Of exclusive exons, rMATS includes the one that is transcribed first, and SUPPA the one to the left.
    """
    return np.asarray((strands == "-") & (kind == "MXE"))


def event_names(table: pd.DataFrame, kind: str, path: Path) -> np.ndarray:
    """Return SUPPA's name for each row of a table of one kind of event."""
    refuse(~table["strand"].isin(["+", "-"]), table["strand"], path, "not + or -")
    positions = []
    for name in COORDINATES[kind]:
        refuse(~table[name].str.fullmatch(r"[0-9]{1,15}"), table[name], path, "not a position")
        # rMATS counts starts from 0, SUPPA from 1.
        shift = 1 if name.endswith(("_0base", "ES")) else 0
        positions.append((table[name].astype(np.int64) + shift).tolist())
    loci = zip(table["GeneID"], table["chr"], table["strand"], *positions, strict=True)
    event_type = kind[:2]
    names = [
        f"{gene};{event_type}:{chromosome}:{_coordinates(kind, sites)}:{strand}"
        for gene, chromosome, strand, *sites in loci
    ]
    return np.array(names, dtype=object)


def _coordinates(kind: str, sites: list[int]) -> str:
    """Return the coordinates in SUPPA's name for an event, from `sites` in the order of COORDINATES."""
    if kind == "SE":
        return "{}-{}:{}-{}".format(*sites)
    if kind == "RI":
        return "{}:{}-{}:{}".format(*sites)
    if kind == "MXE":
        return "{0}-{1}:{2}-{5}:{0}-{3}:{4}-{5}".format(*sites)
    long_start, long_end, short_start, short_end, flank_start, flank_end = sites
    if flank_start > long_start:
        return f"{long_end}-{flank_start}:{short_end}-{flank_start}"
    return f"{flank_end}-{long_start}:{flank_end}-{short_start}"
