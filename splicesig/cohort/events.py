"""Which patients had the event. The values or the column's name have to say so, or else `event_value` does."""

import re
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from splicesig.cohort.variables import STAGES, plain, truth
from splicesig.errors import InputError, some
from splicesig.io.formats.words import phrase, words

SET_EVENT_VALUE = "Set `event_value` to the value that means that the event happened."

_VITAL = ("dead", "deceased", "alive", "living")
_EVENT = re.compile(
    r"event|death|dead|\bdied|deceased|mortal|expired|\bdod\b|relaps|recur|progress|metasta|fail|\bbcr\b"
)
_NO_EVENT = re.compile(
    r"alive|living|\blive|surviv(e|or|ing)|cens|\bcn?sr\b|\bcen\b|\bcns\b|free|less\b|remission|\bned\b"
    r"|\b(no|not|non|none|never|without|wo|absen\w+|lack\w*|lost|ongoing|inverse|inverted|reversed)\b"
    r"|\b(no|non|not|un)(event|relaps|recur|progress|metasta|dea)"
)
_ENDPOINT_IN_WORDS = re.compile(r"\b(\w+ )?\w*free (surv\w*|interval)")
_BY_CONVENTION = re.compile(
    r"(fu|surv|survival|vital|[a-z]{1,3}s|pfi|dfi)?(status|stat)|os|[a-z]{1,3}f[si]|[bc]*[cd]ss|ttp|ttr|delta"
)
"""Names under which survival analysis writes 1 for the event."""
_NEUTRAL = re.compile(
    r"overall|surv(ival)?|vital|patients?|last|follow|up|followup|fu|at|of|the|ind(icator)?|flag|bin(ary)?|code[d]?"
    r"|num(eric)?|disease|specific|cancer|[exy]|yrs?|years?|ch|demographic|\d+"
)
_LABELLED = re.compile(r"([01])\s*[:=]\s*(.+)")
_CODE = r"(?<![\w.])([01]|yes|no|true|false)(?![\w.])"
_STEEP_FALL, _TREND_Z = 0.2, -2.58


def _means_event(text: str) -> bool | None:
    """Whether words such as `died` or `no relapse` describe the event, its absence, or neither."""
    said = _ENDPOINT_IN_WORDS.sub("", phrase(text))
    return False if _NO_EVENT.search(said) else True if _EVENT.search(said) else None


def _stated_coding(name: str) -> list[tuple[str, str]]:
    """The codes and labels in a header such as `status (1=alive, 0=dead)` or `status (dead: 1)`."""
    text = name.casefold()
    code_first = re.findall(rf"{_CODE}\s*(?:[=:,]|-|\bis\b|\bif\b|\bfor\b)?\s*([^\W\d][^\d,;/|()\[\]=:]*)", text)
    label_first = re.findall(rf"([^\W\d][^\d,;/|()\[\]=:]*)[=:(]\s*{_CODE}", text)
    if len(label_first) > len(code_first):
        return [(code, label) for label, code in label_first]
    return code_first


def _one_is_the_event(coding: Iterable[tuple[str, str]]) -> bool | None:
    """Whether labels agree that 1 is the event. None if none of them is understood."""
    meanings = [(truth(code) == "1", _means_event(label)) for code, label in coding]
    agreeing = [is_one == meaning for is_one, meaning in meanings if meaning is not None]
    return all(agreeing) if agreeing else None


def _doubt(name: str, values: set[str]) -> str | None:
    """Why yes-or-no values need not mean that the event happened, or None if they do."""
    labelled = [(parts[1], parts[2]) for value in values if (parts := _LABELLED.fullmatch(value))]
    if (verdict := _one_is_the_event(labelled)) is not None:
        return None if verdict else "its values say that 1 is not the event"
    coding = _stated_coding(name)
    # In `death (1=yes, 0=no)` the labels only repeat the codes, and the rest of the name decides.
    if any(truth(label) in "01" and plain(label) not in _VITAL for _, label in coding):
        if any(truth(label) in "01" and truth(label) != truth(code) for code, label in coding):
            return "its name states a coding in which 1 is no"
        name, coding = re.split(r"[(\[]|\b[01]\b", name)[0], []
    if (verdict := _one_is_the_event(coding)) is not None:
        return None if verdict else "its name states a coding in which 1 is not the event"
    if (meaning := _means_event(name)) is not None and not (coding and re.search("[=:]", name)):
        return None if meaning else "its name speaks of censoring or of being spared, so yes or 1 may mean no event"
    said = words(_ENDPOINT_IN_WORDS.sub("", phrase(name)))
    others = [word for word in said if not _BY_CONVENTION.fullmatch(word)]
    if len(others) < len(said) and all(map(_NEUTRAL.fullmatch, others)) and values.isdisjoint({"yes", "no", "y", "n"}):
        return None
    return "neither its name nor its values say which value is the event"


def _holding(wanted: str, values: Iterable[str]) -> set[str]:
    """The values that a setting names: as written, by their code or label, or as another word for yes or no."""
    values = set(values)
    labelled = {value: parts.groups() for value in values if (parts := _LABELLED.fullmatch(plain(value)))}
    if found := {value for value, parts in labelled.items() if plain(wanted) in (*parts, plain(value))}:
        return found | {value for value in values - labelled.keys() if plain(value) == plain(wanted)}
    return {value for value in values if truth(value) == truth(wanted)}


def read_events(
    text: pd.Series, everyone: Iterable[str], place: str, event_values: list[str], competing_value: str | None = None
) -> tuple[pd.Series, pd.Series]:
    """Where the event, and the competing event, happened. NA where the text is missing.

    Args:
        text: The cohort's cells of the event column, None where missing.
        everyone: The distinct values of that column in the whole table.
        place: The table, for messages.
        event_values: The values that mean the event, or none if the column has to show it.
        competing_value: The value that means a competing event.
    """
    own, where = set(text.dropna()), f"{place}, column '{text.name}'"
    everyone = {*everyone, *own}
    held = some(sorted(everyone), 8)
    for value in [*event_values, *([competing_value] if competing_value else [])]:
        # A yes-or-no column in which nobody had the event is no slip.
        if not _holding(value, everyone) and not set(map(truth, (value, *everyone))) <= {"0", "1"}:
            setting = "event_value" if value in event_values else "competing_event"
            raise InputError(f"{where}: never holds the `{setting}` '{value}', only {held}.")
    competing = _holding(competing_value, everyone) if competing_value else set()
    if event_values:
        events = {found for value in event_values for found in _holding(value, everyone)}
    else:
        # Numbers of other patients count: a cohort of ones may come from a table coded 1/2.
        seen = {value for value in everyone if value in own or plain(value).isdigit()} - competing
        if not set(map(truth, seen)) <= {"0", "1"}:
            raise InputError(f"{where}: holds {held}, so the event is unclear. {SET_EVENT_VALUE}")
        if not is_vital_status(seen) and (doubt := _doubt(str(text.name), set(map(plain, seen)))):
            raise InputError(f"{where}: holds {held}, and {doubt}. {SET_EVENT_VALUE}")
        events = {value for value in everyone if truth(value) == "1"}
    if events & competing:
        raise InputError(
            f"{where}: '{competing_value}' cannot be both the event and the `competing_event`. {SET_EVENT_VALUE}"
        )
    happened, competed = (text.isin(values).astype("Int8").mask(text.isna()) for values in (events, competing))
    return happened, competed


def read_competing_events(text: pd.Series, place: str) -> pd.Series:
    """Where a column of its own says that the competing event happened."""
    codes = text.map(truth, na_action="ignore")
    if not set(codes.dropna()) <= {"0", "1"} or re.search("alive|living|cens|cnsr|free", phrase(str(text.name))):
        raise InputError(
            f"{place}, column '{text.name}': the `competing_event` needs a column that is named for that event, "
            "with 1 where it happened and 0 where it did not."
        )
    return (codes == "1").astype("Int8").mask(text.isna())


def is_vital_status(values: Iterable[str]) -> bool:
    """Whether values say dead or alive in words, so that their coding cannot be reversed."""
    return all(plain(value) in _VITAL for value in values)


def refuse_falling_with_stage(event: pd.Series, stages: pd.Series, where: str) -> None:
    """Advanced disease has more events, so the opposite trend (Cochran-Armitage) means a reversed coding."""
    ranks: Mapping[str, int] = {name: at for at, name in enumerate(STAGES)}
    known = pd.DataFrame({"rank": stages.map(ranks).to_numpy(float), "event": event.to_numpy(float, na_value=np.nan)})
    known = known.dropna()
    if (known.nunique() < 2).any():
        return
    correlation, spread = known["rank"].corr(known["event"]), known.std()
    fall = -correlation * spread["event"] / spread["rank"] * np.ptp(known["rank"])
    if correlation * np.sqrt(len(known)) < _TREND_Z and fall >= _STEEP_FALL:
        shares = known.groupby("rank")["event"].mean()
        listed = ", ".join(f"{share:.0%} in stage {STAGES[int(rank)]}" for rank, share in shares.items())
        raise InputError(
            f"{where}: the share of events falls with stage ({listed}), so the coding looks reversed. {SET_EVENT_VALUE}"
        )
