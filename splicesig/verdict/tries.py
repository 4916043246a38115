"""How many signatures a cohort has judged, and whether one was promoted after it had been seen there.

Each judgment leaves a mark that outlives its result. A mark has the `cohort` and the `signature`'s identity. It may
have digests of the `patients`, of their `ranking` and of a gene `list`, the signature's `name` and `role`, and the
number of the `run` that left it.
"""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from splicesig.io.names import gene_keys
from splicesig.validation.scored import ScoredSet

Mark = Mapping[str, str]
ROLES = ("primary", "secondary", "ranked")
"""A signature's roles, from the one whose tests are adjusted least."""


def judgment(scored: ScoredSet, identity: str) -> dict[str, str]:
    """Return the mark that these held-out patients have judged the signature with this identity."""
    patients = "\n".join(scored.samples).encode() + scored.outcome.classes.tobytes()
    # Another machine or release may round the same signature's numbers differently.
    ranking = patients + np.unique(scored.score, return_inverse=True)[1].tobytes()
    return {"cohort": scored.cohort, "signature": identity, "patients": _digest(patients), "ranking": _digest(ranking)}


def list_digest(genes: Iterable[str]) -> str:
    """Return a digest that is the same for one list of genes, however it is then weighted."""
    return _digest("\n".join(sorted(set(gene_keys(genes)))).encode())


def count_tries(history: Sequence[Mark], current: Sequence[Mark]) -> dict[str, dict[str, Any]]:
    """Return how many signatures each held-out cohort has `tried`, and the `family`, by each `current` mark's name.

    The family is the number of signatures that it was promoted from among, and 1 if it never was.
    """
    found: dict[str, dict[str, Any]] = {}
    everything = [*history, *current]
    for own in (mark for mark in current if "name" in mark):
        tries = found.setdefault(own["name"], {"tried": {}, "family": 1})
        peers = [mark for mark in everything if _share(mark, own, "cohort", "patients")]
        if "patients" in own:
            tries["tried"][own["cohort"]] = _distinct(mark for mark in peers if "patients" in mark)
        judgments = (mark for mark in peers if "role" in mark and _share(mark, own, "signature", "ranking", "list"))
        first = min(judgments, key=lambda mark: (float(mark.get("run", "inf")), ROLES.index(mark["role"])))
        if ROLES.index(first["role"]) > ROLES.index(own["role"]):
            tries["family"] = max(tries["family"], _distinct(peers))
    return found


def _share(mark: Mark, other: Mark, *keys: str) -> bool:
    return any(key in mark and mark[key] == other.get(key) for key in keys)


def _distinct(marks: Iterable[Mark]) -> int:
    """Count the distinct signatures: marks are of one if they share its numbers, or its ranking of the patients."""
    groups: dict[str, set[str]] = {}
    for mark in marks:
        own = {mark[key] for key in ("signature", "ranking") if key in mark}
        joined = own.union(*(groups.get(digest, ()) for digest in own))
        groups |= dict.fromkeys(joined, joined)
    return len(set(map(id, groups.values())))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
