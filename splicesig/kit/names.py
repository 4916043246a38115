"""The other spellings under which a kit's scorers find an input, as `splicesig score` does.

A scorer first matches names exactly. It then tries each spelling in turn on what is left, where one name meets one.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import TypedDict

from splicesig.genes.hgnc import other_names
from splicesig.io.names import CHROMOSOME_PREFIX, VERSION
from splicesig.settings import Assay

Rule = tuple[str, str]
"""A pattern, which Python, R and JavaScript read alike, and its replacement. Rules meet names in capitals."""

_AS_R_WRITES: list[Rule] = [(r"^X([0-9])", r"\1"), (r"[\x20-\x2f\x3a-\x40\x5b-\x60\x7b-\x7e]", ".")]
_WITHOUT_VERSION: Rule = (VERSION, r"\1\2")
_PLAIN_GENE = [(r"\|.*", ""), _WITHOUT_VERSION, *_AS_R_WRITES]
_PLAIN_EVENT = [_WITHOUT_VERSION, (CHROMOSOME_PREFIX.replace("chr", "CHR"), r";\1:"), *_AS_R_WRITES]
_LOCUS = [(r"^.*;(SE|MX|A5|A3|AF|AL|RI):", r";\1:"), *_PLAIN_EVENT]


class Spelling(TypedDict):
    """A name that the rules turn into one of the `keys` stands for the input at the same place in `inputs`."""

    patterns: list[str]
    replacements: list[str]
    keys: list[str]
    inputs: list[int]


def spellings(inputs: Sequence[str], assay: Assay) -> list[Spelling]:
    """Return the spellings from the strictest to the loosest."""
    own = list(enumerate(inputs))
    if assay == "psi":
        return [_spelling(rules, own) for rules in (_AS_R_WRITES, _PLAIN_EVENT, _LOCUS)]
    synonyms = [(at, name) for at, names in enumerate(other_names(inputs)) for name in names]
    return [_spelling(_AS_R_WRITES, own), _spelling(_PLAIN_GENE, own), _spelling(_PLAIN_GENE, synonyms)]


def _spelling(rules: Sequence[Rule], names: Sequence[tuple[int, str]]) -> Spelling:
    """A key that several inputs share stands for none of them."""
    pairs = sorted({(_respelt(name, rules), at) for at, name in names})
    uses = Counter(key for key, _ in pairs)
    lone = {key: at for key, at in pairs if uses[key] == 1}
    return {
        "patterns": [pattern for pattern, _ in rules],
        "replacements": [replacement for _, replacement in rules],
        "keys": list(lone),
        "inputs": list(lone.values()),
    }


def _respelt(name: str, rules: Sequence[Rule]) -> str:
    name = name.upper()
    for pattern, replacement in rules:
        name = re.sub(pattern, replacement, name)
    return name
