"""The names of subsets, features and times, as figures and the report print them."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pandas as pd

from splicesig.phrases import listed
from splicesig.validation.subsets import CROSS_VALIDATED, LEFT_OUT

SUBSETS = {
    "external": "external",
    LEFT_OUT: "left out",
    CROSS_VALIDATED: "cross-validated",
    "test": "test split",
    "train": "training",
}
"""In the order of their weight as evidence."""
INTERNAL = (LEFT_OUT, CROSS_VALIDATED)
"""Training patients under other signatures than the locked one, which were found without them."""
BASES = {
    "external": "external patients",
    LEFT_OUT: "the discovery cohorts, each left out in turn",
    "test": "the test split",
    CROSS_VALIDATED: "cross-validation",
}
"""The ways in which patients are held out, as a sentence names them."""
RESAMPLED = ("cv_c_index", "cv_roc_auc", "permutation_p", "random_signature_p")
_GENE_ID = r"\d+|ENSG\d+(?:\.\d+)?"


def years(time: float) -> str:
    return f"{time:g} year{'' if time == 1 else 's'}"


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]


def shorten(text: object, limit: int = 32) -> str:
    """One printable line. Both ends stay, since names often differ only at the end."""
    line = "".join(character if character.isprintable() else " " for character in str(text))
    tail = limit // 3
    return line if len(line) <= limit else f"{line[: limit - tail - 1]}…{line[-tail:]}"


def subset_name(subset: str, apparent: bool = False) -> str:
    if subset == "train" and not apparent:
        return "discovery, not fitted"  # The signature came from elsewhere.
    return SUBSETS[subset] + (", apparent" if apparent else "")


def in_words(adjusted_for: str) -> str:
    """The column `adjusted_for`, as a sentence lists it."""
    return listed(adjusted_for.split(", "))


def has_no_weight(clinical_models: pd.DataFrame) -> bool:
    """Whether a signature's combined model is only that of the covariates, and must be named so."""
    return bool((clinical_models.loc[clinical_models["term"] == "score", "coefficient"] == 0).any())


def held_out_sets(rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Titled groups of rows: external cohorts, then cross-validation, then test splits.

    Training patients are left out, unless the signature learned neither features nor weights from them.
    """

    def by_cohort(subset: str, among: pd.DataFrame = rows) -> Iterator[tuple[str, pd.DataFrame]]:
        for cohort, part in among[among["subset"] == subset].groupby("cohort", sort=False):
            yield f"{cohort}, {subset_name(subset)}", part

    yield from by_cohort("external")
    unused = rows[~rows["apparent"].astype(bool)]
    yield from by_cohort("train", unused[~unused["metric"].isin(RESAMPLED)] if "metric" in rows else unused)
    if "metric" in rows and (crossed := rows["metric"].str.startswith("cv_")).any():
        yield "Cross-validated", rows[crossed]
    yield from by_cohort("test")


@dataclass(frozen=True)
class FeatureNames:
    """Short labels for features. A gene's id becomes its symbol, and an event its gene, type and one coordinate."""

    features: pd.DataFrame
    """Rows of the table `features`."""

    def __call__(self, features: Iterable[str], limit: int = 32) -> list[str]:
        from splicesig.io.names import EVENT_NAME

        wanted = pd.Series(list(features), dtype=object)
        distinct = wanted.drop_duplicates()
        known = self.features[self.features["feature"].isin(distinct)].dropna(subset="gene")
        genes = dict(zip(known["feature"], known["gene"], strict=True))
        events = distinct.str.extract(EVENT_NAME).set_axis(distinct).dropna()
        ids = distinct[distinct.str.fullmatch(_GENE_ID)]
        symbols = {feature: genes[feature] for feature in ids if feature in genes}
        labels = {feature: shorten(symbols.get(feature, feature), limit) for feature in distinct}
        for event in events.itertuples():
            gene = shorten(genes.get(event.Index, event.gene_id), max(limit - 13, 6))
            site = event.coordinates.replace(":", "-").split("-")[1]
            labels[event.Index] = f"{gene} {event.event_type} {site}"
        shared, seen = Counter(labels.values()), Counter[str]()
        for feature, label in sorted(labels.items()):
            if shared[label] > 1:
                seen[label] += 1
                labels[feature] = f"{label} ({seen[label]})"
        return [labels[feature] for feature in wanted]

    def uncut(self, features: Iterable[str]) -> list[str]:
        """Return the labels for a table, which has room for a name of any length."""
        return self(features, sys.maxsize)


def horizons_listed(times: Iterable[float]) -> str:
    """List the distinct times, as in "1, 3 and 5 years"."""
    distinct = sorted(set(times))
    return listed([*(f"{time:g}" for time in distinct[:-1]), *map(years, distinct[-1:])])


def years_listed(times: Iterable[float]) -> str:
    """List the distinct times, as in "years 1, 3 and 5"."""
    distinct = sorted(set(times))
    return f"year{'s' * (len(distinct) > 1)} {listed(f'{time:g}' for time in distinct)}"
