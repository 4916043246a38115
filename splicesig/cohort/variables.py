"""Clinical text as variables: numbers, or factors whose levels have one spelling each."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from difflib import get_close_matches
from functools import lru_cache

import numpy as np
import pandas as pd

from splicesig import population
from splicesig.errors import InputError, some
from splicesig.io.formats.numbers import is_missing, is_number, to_numbers

STAGES = ("I", "II", "III", "IV")

_STAGE = re.compile(
    r"(?:(?:ajcc|figo|uicc|tnm)\W*)?(?:y?[pc]?stage[\W_]*|y?[pc])?(iv|i{1,3}|[1-4])"
    r"(?:\.0|[ _-]?[a-e]{1,2} ?\d? ?(?:\(?i{1,3}\)?)?[mpr]?)?(?:,? \(?nos\)?)?期?"
)
_SEXES = {
    **dict.fromkeys(("f", "w", "female", "woman", "women", "girl", "weiblich", "femme", "女", "女性"), "female"),
    **dict.fromkeys(("m", "male", "man", "men", "boy", "männlich", "homme", "男", "男性"), "male"),
}
TISSUES = {
    "normal": r"(?<!ab)normal(?!.?like)|healthy|adjacent|non.?(malignant|neoplastic)|(tumou?r|cancer).free"
    r"|(non|para|peri).?(tumou?r|cancer)|^(n[tb]?|norm|control)$",
    "metastasis": r"(?<!non.)(?<!non)metasta|\bmets?\b|^ta?m$",
    "recurrence": r"(?<!non.)(?<!non)(recurr|relaps)|^tr(bm?)?$",
    "borderline": r"borderline",
    "benign": r"benign",
    "other": r"cell.?line|xenograft|organoid|\bpdx\b",
    "tumour": r"tumou?r|cancer|carcinoma|sarcoma|melanoma|lymphoma|glioma|blastoma|leuka?emia|malignan|primary"
    r"|diagnos(is|tic)|^(t|tp|tbm?)$",
}
"""Each kind of tissue with its spellings. The first that fits counts, as in `tumour-adjacent normal`."""
_UNKNOWN = ("unknown", "missing", "unavailable", "unspecified", "undetermined", "unreported", "unbekannt")
_NOT_KNOWN = ("known", "available", "applicable", "reported", "recorded", "stated", "specified", "assessed", "done")
_INVISIBLE = dict.fromkeys([*range(9), *range(14, 32), 0x7F, *range(0x200B, 0x200E), 0xFEFF])
_FEW_LEVELS = 6


def visible(text: str) -> str:
    """A cell without the control characters and zero-width spaces that nobody can see in it."""
    return text.translate(_INVISIBLE).strip()


@lru_cache(maxsize=1 << 16)
def _says_unknown(text: str) -> bool:
    said = " ".join(re.findall(r"\w+", plain(text).replace("_", " ")))
    negated = said.startswith("not ")
    word, spellings = (said[4:], _NOT_KNOWN) if negated else (said, _UNKNOWN)
    alike = [each for each in spellings if each[0] == word[:1]]
    return said in ("no data", "未知", "不详") or bool(get_close_matches(word, alike, 1, 0.8))


def is_unstated(column: pd.Series) -> np.ndarray:
    """Where a clinical cell has no value: it is missing, or says unknown, also with a slip such as `unknow`."""
    worded = (isinstance(text, str) and not text[-1:].isdigit() and _says_unknown(text) for text in column)
    return is_missing(column) | np.fromiter(worded, bool, len(column))


def stage(text: str) -> str | None:
    """I to IV, without the substage. None for anything else, such as stage 0, X or IS."""
    if not (found := _STAGE.fullmatch(plain(text))):
        return None
    return STAGES[int(found[1]) - 1] if found[1].isdigit() else found[1].upper()


def sex(text: str) -> str | None:
    """`female` or `male`, also after a code, as in 0:Male. None for any other word."""
    return _SEXES.get(re.sub(r"^\d+: ?", "", plain(text)))


def tissue(text: str) -> str:
    folded = plain(text)
    return next((name for name, pattern in TISSUES.items() if re.search(pattern, folded)), folded)


def plain(text: str) -> str:
    """A value without the case, spacing, Unicode form, full stop or trailing zeros that do not tell values apart."""
    return _whole(" ".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix("."))


def level_key(text: str) -> str:
    """The same for all spellings of one level in a table."""
    return population.level_key(plain(text))


def _whole(text: str) -> str:
    return re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", text)


def truth(text: str) -> str:
    """'1' or '0' for the clear spellings of yes and no, and any other value as `plain` gives it."""
    value = plain(text)
    if value in ("true", "t", "yes", "y", "dead", "deceased") or value.startswith("1:"):
        return "1"
    return "0" if value in ("false", "f", "no", "n", "alive", "living") or value.startswith("0:") else value


def _levels(text: pd.Series, level: Callable[[str], str | None]) -> pd.Series:
    levels = {value: level(value) for value in text.dropna().unique()}
    return pd.Series([levels.get(value) for value in text], index=text.index, dtype=object)


def _is_stage(name: str, values: Iterable[str]) -> bool:
    """Under another name only Roman numerals count, since T and N stages are numbered too."""
    roman = [stage(value) is not None and not value[0].isdigit() for value in values]
    return name.casefold() == "stage" or ("stage" in name.casefold() and 2 * sum(roman) > len(roman))


def _as_sex(name: str, text: pd.Series, place: str) -> tuple[pd.Series, list[str]]:
    text = text.where(_levels(text, plain) != "u", None)
    sexes = _levels(text, sex)
    other = text[text.notna().to_numpy() & sexes.isna().to_numpy()]
    listed = some(sorted(set(other)))
    if other.empty:
        return sexes, []
    if sexes.nunique() == 2:
        return sexes, [f"A {name} that is neither female nor male ({listed}) counts as missing: {len(other):,} in all."]
    if not sexes.nunique() and other.map(plain).nunique() <= 2:
        return _levels(text, plain), [
            f"{name} keeps the table's own codes ({listed}), since they do not say which sex."
        ]
    raise InputError(
        f"{place}, line {other.index[0]}, column '{text.name}': it is unclear which sex {listed} stands for. "
        "Say so with `recode: {sex: {female: VALUE, male: VALUE}}` under `clinical`."
    )


def as_variable(
    name: str, text: pd.Series, place: str, categorical: bool, own_levels: Collection[str] = ()
) -> tuple[pd.Series, list[str]]:
    """Float64 if linear, else text with None for missing, and notes. `text` has None where it is missing.

    `own_levels` are the user's, which a stage may have beside I to IV.
    """
    given = text.dropna()
    if _is_stage(name, given):
        stages = _levels(text, lambda value: stage(value) or (value if value in own_levels else None))
        other = text[text.notna().to_numpy() & stages.isna().to_numpy()]
        if len(other) and len(other) == len(given):
            raise InputError(
                f"{place}, column '{text.name}': {some(sorted(set(other)))} are not stages I to IV. "
                "Bring them to those with `recode`, or give the column another name than `stage` under `columns`."
            )
        note = f"A {name} outside I to IV ({some(sorted(set(other)))}) counts as missing: {len(other):,} in all."
        return stages, [note] if len(other) else []
    if name.casefold() in ("sex", "gender"):
        return _as_sex(name, text, place)
    numeric = is_number(given)
    if not categorical and numeric.all():
        return pd.Series(to_numbers(text, place), index=text.index), []
    notes = []
    if not categorical and 2 * numeric.sum() >= len(given):
        numbers, words = given[numeric], given[~numeric]
        if numbers.nunique() > _FEW_LEVELS or not numbers.map(_whole).str.fullmatch(r"\d").all():
            raise InputError(
                f"{place}, line {words.index[0]}, column '{text.name}': '{words.iloc[0]:.60}' is not a number, "
                f"though most values are. Correct it, write NA, or list {name} under `categorical`."
            )
        notes.append(f"{name} is a factor, because it holds {some(sorted(set(words)))} among its numbers.")
    commonest_last = sorted(Counter(given).items(), key=lambda seen: (seen[1], seen[0]))
    spellings = {level_key(value): _whole(unicodedata.normalize("NFC", value)) for value, _ in commonest_last}
    return _levels(text, lambda value: spellings[level_key(value)]), notes


def has_value(name: str, variable: pd.Series, wanted: str) -> np.ndarray:
    """Where a variable has a value as a user would write it: `3` for stage III, `F` for female, `yes` for 1."""
    text = _levels(variable, str)
    spellings: list[Callable[[str], str | None]] = [level_key, truth]
    if name == "tissue":
        spellings = [tissue]
    elif name.casefold() in ("sex", "gender"):
        spellings = [lambda value: sex(value) or plain(value)]
    elif _is_stage(name, text.dropna()) and wanted not in set(text):
        if re.search(r"[IV\d][ -]?[A-CE]\d?$", wanted.upper()):
            raise InputError(
                f"{name} has the levels I to IV, so '{wanted}' cannot be told from its other substages. "
                "Give the column a second name under `columns`, without the word stage."
            )
        spellings = [stage]
    for spell in spellings:
        found = (_levels(text, spell) == spell(wanted)).to_numpy()
        if found.any():
            break
    return found
