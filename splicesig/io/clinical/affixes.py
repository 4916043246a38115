"""Finding the id within a longer sample name, such as `star/P01Aligned.out.bam` or `GSM12_tumour.CEL`."""

import re
from collections import Counter
from collections.abc import Collection
from functools import lru_cache

_PIECE = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]?[a-z]+|[A-Z]|\d+")
_LONGEST_ID = 8
"""The length of the longest id, in pieces: runs of letters or of digits."""

Pieces = tuple[str, ...]


@lru_cache(maxsize=1 << 16)
def pieces(name: str) -> Pieces:
    return tuple(piece.casefold() for piece in _PIECE.findall(name))


@lru_cache(maxsize=1 << 16)
def spans(name: str) -> frozenset[Pieces]:
    """Return the runs of a name's pieces that could be an id, which has a number."""
    parts = pieces(name)[-40:]
    runs = (parts[start : start + size] for start in range(len(parts)) for size in range(1, _LONGEST_ID + 1))
    return frozenset(run for run in runs if any(map(str.isdigit, run)))


def _are_row_numbers(ids: Collection[str]) -> bool:
    return set(ids) in ({str(number + first) for number in range(len(ids))} for first in (0, 1))


def ids_within(names: Collection[str], ids: Collection[str]) -> dict[str, str]:
    """Return the one id that each name holds, provided that this is how most of them are written."""
    if not names or _are_row_numbers(ids):
        return {}
    spelt = Counter(map(pieces, ids))
    by_pieces = {pieces(name): name for name in ids if spelt[pieces(name)] == 1}
    held = {name: by_pieces.keys() & spans(name) for name in names}
    everywhere = set.intersection(*held.values()) if len(held) > 1 else set()
    found = {}
    for name, runs in held.items():
        longest = max(runs - everywhere, key=len, default=None)
        # P1-2 holds P1 as well, but P1_P2 holds two ids.
        if longest and all(run in spans(" ".join(longest)) for run in runs - everywhere):
            found[name] = by_pieces[longest]
    usual = 2 * len(found) >= min(len(names), len(ids)) and 4 * len(set(found.values())) >= len(found)
    return found if usual else {}
