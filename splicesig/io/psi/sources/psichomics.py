"""Parsing psichomics' names of events, such as SE_3_+_100_200_290_400_FBLN2, which hold their splice sites."""

import re
from collections.abc import Iterable

from splicesig.io.psi.coordinates import DISORDERED, Event, Place, Places, along_strand
from splicesig.io.psi.registry import PsiSource

NAME = r"^(?P<event_type>SE|MXE|A5SS|A3SS|AFE|ALE)_[^_]+_[-+](?:_\d+){3,6}(?:_(?P<gene>.*))?$"

_SITES = {"SE": 4, "MXE": 6, "A5SS": 3, "A3SS": 3, "AFE": 3, "ALE": 3}
_NAME = re.compile(NAME)


def psichomics_places(names: Iterable[str]) -> Places:
    return {
        name: _place(name) if _NAME.match(name) else "its type has no counterpart among the seven" for name in names
    }


def _place(name: str) -> Place | str:
    kind, chromosome, strand, *rest = name.split("_")
    numbers, gene = rest[: _SITES[kind]], "_".join(rest[_SITES[kind] :]) or "NA"
    if len(numbers) < _SITES[kind] or not all(map(str.isdecimal, numbers)):
        return DISORDERED
    sites, minus = list(map(int, numbers)), strand == "-"
    if kind == "SE":
        return along_strand(gene, kind, chromosome, strand, sites)
    if kind == "MXE":
        swapped = (sites[1] > sites[3]) != minus
        exons = sites[3:5] + sites[1:3] if swapped else sites[1:5]
        return along_strand(gene, "MX", chromosome, strand, [sites[0], *exons, sites[5]], swapped)
    # PSI counts the junction to the second site, whether or not that makes the longer exon.
    shared, counted, other = sites if kind in ("A3SS", "ALE") else sites[::-1]
    points = sorted(sites)
    if shared != points[-1 if (kind in ("A5SS", "AFE")) != minus else 0] or counted == other:
        return DISORDERED
    event = Event(kind[:2], chromosome, strand, tuple(points))
    if kind in ("AFE", "ALE"):
        return Place(gene, event, "splice sites", inverted=counted > other)
    return Place(gene, event, inverted=counted != points[1])


SOURCE = PsiSource(
    "psichomics",
    "psichomics",
    NAME,
    event_types={"MXE": "MX", "A5SS": "A5", "A3SS": "A3", "AFE": "AF", "ALE": "AL"},
    places=lambda read: psichomics_places(read.matrix.features),
)
