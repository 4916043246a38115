"""The types of splicing event, in SUPPA's spelling or SpliceSeq's."""

import pandas as pd

from splicesig.study.event_types import EVENT_TYPES

_WORDS = {
    "SE": "skipped exon",
    "MX": "mutually exclusive exons",
    "RI": "retained intron",
    "A5": "alternative 5' site",
    "A3": "alternative 3' site",
    "AF": "alternative first exon",
    "AL": "alternative last exon",
}


def in_words(event_type: str) -> str:
    return _WORDS.get(EVENT_TYPES.get(event_type, event_type), "other")


def genes_by_type(events: pd.DataFrame) -> pd.DataFrame:
    """Return whether each gene has an event of each type, the commonest type first, from rows of `features`.

    Both spellings of a type are one column, which is named by those that occur: SE, ES or ES/SE.
    """
    events = events.dropna(subset=["gene", "event_type"])
    kinds = events["event_type"].replace(EVENT_TYPES)
    has = events.groupby(["gene", kinds]).size().unstack(fill_value=0) > 0
    spellings = {kind: "/".join(sorted(own.unique())) for kind, own in events["event_type"].groupby(kinds)}
    return has[has.sum().sort_values(ascending=False, kind="stable").index].rename(columns=spellings)
