"""Matching sample names: what a TCGA or TARGET barcode says, and which names mean the same sample."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache
from typing import NamedTuple

from splicesig.io.clinical.affixes import ids_within, pieces, spans

_BARCODE = re.compile(
    r"(?:.*[\W_])?(TCGA[-_. ][A-Z0-9]{2}[-_. ][A-Z0-9]{4}|TARGET[-_. ]\d\d[-_. ][A-Z0-9]{6,})"
    # TARGET may put a word, such as Unsorted, before the sample's code.
    r"(?:(?:[-_. ][A-Z][A-Z0-9]*)*?[-_. ](?:(NORM)|(\d\d[A-Z]?))(?:[-_. ].*)?)?",
    re.IGNORECASE,
)
_TISSUES = {
    "02": "recurrence",
    "04": "recurrence",
    "06": "metastasis",
    "07": "metastasis",
    "40": "recurrence",
}


class Barcode(NamedTuple):
    patient: str
    tissue: str
    vial: str
    """The sample's code and letter, such as 01A, as far as the name gives them."""


@lru_cache(maxsize=1 << 16)
def barcode(name: str) -> Barcode | None:
    """Parse a TCGA or TARGET barcode of any length, separator and prefix, or a SpliceSeq sample name."""
    if not (parts := _BARCODE.fullmatch(name)):
        return None
    vial = (parts[3] or "").upper()
    if parts[2] or vial.startswith("1"):
        tissue = "normal"
    else:
        tissue = _TISSUES.get(vial[:2], "tumour" if vial < "1" else "other")
    return Barcode(re.sub("[_. ]", "-", parts[1].upper()), tissue, vial)


@lru_cache(maxsize=1 << 16)
def respelled(name: str) -> str:
    """Return a name without its case, or what R (P-1 to P.1, 12 to X12) or a spreadsheet (007 to 7) changes."""
    name = re.sub(r"^X(?=\d)", "", unicodedata.normalize("NFKC", name))
    return re.sub(r"[\W_]", ".", re.sub(r"^0*(\d+)(\.0)?$", r"\1", name)).casefold()


def recogniser(ids: Iterable[str]) -> Callable[[str], bool]:
    """Return a function that tells whether a name could be a sample of one of these ids."""

    def key(name: str) -> str:
        return parsed.patient if (parsed := barcode(name)) else respelled(name)

    ids = set(ids)
    keys = {key(name) for name in ids}
    # A bare number is part of too many features' names.
    parts = {pieces(name) for name in ids if len(pieces(name)) > 1}
    starts = {each[0] for each in parts}
    return lambda name: key(name) in keys or not (starts.isdisjoint(pieces(name)) or parts.isdisjoint(spans(name)))


def _grouped(names: Iterable[str], key: Callable[[str], Hashable]) -> dict[Hashable, list[str]]:
    groups = defaultdict(list)
    for name in names:
        if (group := key(name)) is not None:
            groups[group].append(name)
    for members in groups.values():
        if len(members) > 1:
            members.sort(key=lambda name: (respelled(name), name))
    return groups


def pair_names(left: Iterable[str], right: Iterable[str]) -> dict[str, str]:
    """Pair two lists of names one to one: by the same name, else by the only one that is spelled alike."""
    left, right = set(left), set(right)
    pairs = {name: name for name in left & right}
    alike = _grouped(right - left, respelled)
    for key, names in _grouped(left - right, respelled).items():
        if len(names) == len(alike.get(key, ())) == 1:
            pairs[names[0]] = alike[key][0]
    return pairs


def pair_samples(left: Iterable[str], right: Iterable[str]) -> dict[str, str]:
    """Pair the samples of two assays: by name, else by barcode, else by a name that holds the other."""
    left, right = set(left), set(right)
    pairs = pair_names(left, right)
    for key in (barcode, lambda name: parsed[:2] if (parsed := barcode(name)) else None):
        free = _grouped(right - set(pairs.values()), key)
        for group, names in _grouped(left - pairs.keys(), key).items():
            pairs.update(zip(names, free.get(group, ()), strict=False))
    if not pairs:
        affixed = _affixed(left, right)
        uses = Counter(affixed.values())
        return {name: other for name, other in affixed.items() if uses[other] == 1}
    return pairs


def _affixed(samples: set[str], ids: set[str]) -> dict[str, str]:
    """Return the id that each sample's name holds or, the other way round, the only id that holds its name."""
    samples, ids = ({name for name in names if not barcode(name)} for names in (samples, ids))
    if found := ids_within(samples, ids):
        return found
    holders = ids_within(ids, samples)
    uses = Counter(holders.values())
    return {sample: name for name, sample in holders.items() if uses[sample] == 1}


def match_ids(samples: Iterable[str], ids: Iterable[str]) -> dict[str, list[str]]:
    """Return the clinical ids that describe each sample. A barcode takes the closest of its patient's."""
    samples, ids = set(samples), set(ids)
    matches = {sample: [name] for sample, name in pair_names(samples, ids).items()}
    by_patient = _grouped(ids, lambda name: parsed.patient if (parsed := barcode(name)) else None)
    for sample in samples - matches.keys():
        if (own := barcode(sample)) and (names := by_patient.get(own.patient)):
            closeness = [(other == own, other[:2] == own[:2]) for other in map(barcode, names) if other]
            matches[sample] = [n for n, close in zip(names, closeness, strict=True) if close == max(closeness)]
    return matches or {sample: [name] for sample, name in _affixed(samples, ids).items()}
