"""What tissue each sample is, by its barcode, the clinical table's columns or its name."""

import re
from collections.abc import Sequence

import pandas as pd

from splicesig.cohort.variables import TISSUES, is_unstated, tissue
from splicesig.io.clinical.barcodes import barcode
from splicesig.io.formats.words import phrase, words

_OF_A_SAMPLE = re.compile(r"sample|specimen|tissue|biopsy|lesion|short letter code|tumou?r descriptor")
_KIND = re.compile(r"type|class|kind|categor|origin|source|status|group|descriptor|letter code|^tissue$|^specimen$")
_OF_A_PATIENT = re.compile(
    r"event|\bnew\b|first|cause|death|outcome|histor|prior|progress|follow|site|stage|diagnos|disease|recurr|relaps"
    r"|metasta|present|response|remission"
)
_A_CLASS = re.compile(r"\b(type|class|kind|group|category|histology|condition)\b")
_LETTERS = {"p": "tumour", "t": "tumour", "n": "normal", "m": "metastasis", "r": "recurrence"}
_IN_A_NAME = {
    "normal": r"normal|norm|adjacent|adj|healthy|non ?tumou?r",
    "metastasis": r"metastasis|metastatic|mets?",
    "recurrence": r"relapsed?|recurrence|recurrent",
}
_MOST_COLUMNS = 1000
"""A table that also holds genes has its clinical columns at either end."""


def clinical_columns(rows: pd.DataFrame) -> list[str]:
    """The columns worth searching for a sample's tissue or patient."""
    names = rows.columns.drop_duplicates(keep=False)
    return list(dict.fromkeys([*names[: _MOST_COLUMNS // 2], *names[-_MOST_COLUMNS // 2 :]]))


def is_sample_type(name: str) -> bool:
    """Whether a column's name says that it holds the kind of sample."""
    return bool(_OF_A_SAMPLE.search(phrase(name)) and _KIND.search(phrase(name)))


def _tissues(column: pd.Series) -> pd.Series:
    given = column[~is_unstated(column)]
    return given.map({value: _LETTERS.get(value.casefold()) or tissue(value) for value in given.unique()})


def _tells_tissue(column: pd.Series) -> bool:
    """A patient's state, such as tumour-free or metastatic, is no kind of sample: choosing by it selects on outcome."""
    name, is_typed = phrase(str(column.name)), is_sample_type(str(column.name))
    if column.nunique() > 30 and not is_typed:
        return False
    found = _tissues(column)
    if is_typed:
        return bool(found.isin(TISSUES).any())
    # Under any other name the values have to prove it.
    given = column[found.index].str.casefold()
    if len(found) < 0.9 * len(column) or found.isin(TISSUES).mean() < 0.8 or _OF_A_PATIENT.search(name):
        return False
    if given.str.len().max() == 1:
        return bool(_A_CLASS.search(name)) and set(given) == {"t", "n"}
    if given.str.contains(r"\b(?:free|with|without|no)\b").any():
        return False
    kinds = set(found)
    is_later = given.str.contains("primary").any() and bool(kinds & {"metastasis", "recurrence"})
    return {"tumour", "normal"} <= kinds or (is_later and bool(_A_CLASS.search(name)))


def tissue_columns(rows: pd.DataFrame) -> list[str]:
    """The columns of a clinical table that tell tumours from other tissue."""
    names = clinical_columns(rows)
    if any(name.endswith("_ch2") for name in names):
        # Either channel of such an array may be the reference.
        names = [name for name in names if not re.search(r"[_:]ch\d|, channel \d", name)]
    rows = rows[names].reset_index(drop=True)
    return [name for name in names if not name.startswith("characteristics_ch") and _tells_tissue(rows[name])]


def tissue_by_columns(cells: pd.DataFrame) -> list[str | None]:
    """For each row, the tissue that its columns state. One that says other than tumour outweighs the rest."""
    stated = [_tissues(cells[name].reset_index(drop=True).fillna("")).to_dict() for name in cells.columns]
    rows = ([column[at] for column in stated if at in column] for at in range(len(cells)))
    return [min(found, key=lambda kind: (kind == "tumour", kind not in TISSUES), default=None) for found in rows]


def tissue_by_name(samples: Sequence[str], leading_letters: bool = False) -> list[str | None]:
    """What each sample's barcode or name says, such as `P1_normal`, or `P1N` where there is also a `P1T`.

    A letter in front, as in N1 and T1, may as well name a hospital, so it counts only with `leading_letters`.
    """
    parts = [tuple(words(name)) for name in samples]
    known = set(parts)

    def places_of_n(name: tuple[str, ...]) -> list[int]:
        """Counted from the end."""
        return [len(name) - at for at in range(0 if leading_letters else 1, len(name)) if name[at] == "n"]

    proved = {
        at for name in parts for at in places_of_n(name) if (*name[:-at], "t", *name[len(name) - at + 1 :]) in known
    }
    found: list[str | None] = []
    for sample, name in zip(samples, parts, strict=True):
        said = " ".join(name)
        in_words = [kind for kind, word in _IN_A_NAME.items() if re.search(rf"(?<!non )(?<!no )\b({word})\b", said)]
        lettered = ["normal"] * (not proved.isdisjoint(places_of_n(name)))
        found.append(code.tissue if (code := barcode(sample)) else next(iter([*in_words, *lettered]), None))
    # What every name says, such as MET500 or log_norm, is the name of the data.
    if len(set(found)) == 1 and len(samples) > 1:
        return [code.tissue if (code := barcode(sample)) else None for sample in samples]
    return found
