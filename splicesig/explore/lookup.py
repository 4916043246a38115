"""From the name that a user types to features, under each cohort's spelling."""

import re
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
import pandas as pd

from splicesig.errors import InputError
from splicesig.explore.results import Results
from splicesig.io.names import MATCH, gene_keys, match_events
from splicesig.phrases import listed
from splicesig.settings import Assay

NEAR_NAMES = 5
_WHOLE = 1000
"""A length at which no label is shortened, so that each can be typed back."""


@dataclass(frozen=True, eq=False)
class Feature:
    """A gene's expression or a splicing event."""

    assay: Assay
    name: str
    label: str
    """Short, and itself a name that `find` takes."""
    spellings: dict[str, str]
    """Its name in each cohort that measures it."""

    @property
    def title(self) -> str:
        if self.assay == "expression":
            return f"Expression of {self.label}"
        return f"PSI of {self.label}" + f", which is {self.name}" * (self.name != self.label)


def find(results: Results, name: str) -> tuple[str, list[Feature]]:
    """The name as the study spells it, with the event that it names, or else the gene's expression and events."""
    name, known = name.strip(), _catalogue(results)
    events = known[known["assay"] == "psi"]
    if len(named := _named_events(results, events, name)):
        # An event has the same label alone as among those of its gene.
        family = events[events["gene"].isin(named["gene"].dropna()) | events.index.isin(named.index)]
        wanted = set(named["feature"])
        features = [each for each in _across(results, "psi", family) if wanted & {*each.spellings.values()}]
        features = [each for each in features if each.name in wanted] or features
        if features:
            return features[0].label, features
    # A mistyped CD44|15105|ES must not pass for CD44|960, which is a gene with its Entrez id.
    if name.count("|") < 2 and (found := _of_gene(results, known, name))[1]:
        return found
    gene, features = _of_gene(results, known, re.split(r"[\s;|]", name)[0])
    siblings = [each for each in features if each.assay == "psi"]
    typed = " ".join(name.casefold().split())
    if labelled := [each for each in siblings if typed in (own := each.label.casefold(), own.rsplit(" (", 1)[0])]:
        return labelled[0].label if len(labelled) == 1 else labelled[0].label.rsplit(" (", 1)[0], labelled
    if siblings:
        near = _near(name, [each.label if " " in name else each.name for each in siblings], cutoff=0)
        raise InputError(f"{gene} has no event '{name}'. {near} The name {gene} lists all of its events.")
    if (piped := events["feature"].str.upper() == re.sub("[_.-]", "|", name.upper())).any():  # As R spells names.
        return find(results, events.loc[piped, "feature"].iloc[0])
    options = [*known["gene"].dropna().unique(), *known.loc[known["gene"].isna(), "feature"]]
    ids = known.loc[(known["assay"] == "expression") & (known["feature"] != known["gene"]), "feature"]
    examples = listed(sorted(options)[len(options) // 2 :][:3])
    hint = _near(name, [*options, *ids]) or f"Names in this study look like {examples}."
    raise InputError(f"No cohort measures a gene or event '{name}'. {hint}")


def _catalogue(results: Results) -> pd.DataFrame:
    known = results.rows("SELECT assay, feature, gene FROM features ORDER BY ALL")
    if known.empty or results.cohorts.empty:
        raise InputError("These results hold no cohort. `splicesig run` makes them, or says what went wrong.")
    # An event's name may start with its gene's id, where `gene` has the symbol.
    ids = np.where(known["assay"] == "psi", [name.partition(";")[0] for name in known["feature"]], known["feature"])
    return known.assign(id_key=gene_keys(ids), gene_key=gene_keys(known["gene"]))


def _named_events(results: Results, events: pd.DataFrame, name: str) -> pd.DataFrame:
    """By its name in any letter case, by the name that its source gave it, or by its coordinates."""
    if (exact := events["feature"] == name).any():
        return events[exact]
    if (folded := events["feature"].str.upper() == name.upper()).any():
        return events[folded]
    if (given := events["feature"].isin(results.renamed("upper(given) = upper(?)", name)["feature"])).any():
        return events[given]
    if ";" not in name:
        return events[:0]
    spelt = events["feature"].str.upper().str.replace(":CHR", ":chr").drop_duplicates()
    at = match_events([name.upper().replace(":CHR", ":chr")], spelt)
    return events.loc[spelt.index[at[at >= 0]]]


def _of_gene(results: Results, known: pd.DataFrame, name: str) -> tuple[str, list[Feature]]:
    """A symbol finds the gene under every id. An id finds it under its symbol, but no other id of that symbol."""
    key = gene_keys([name])[0]
    named = (known["id_key"] == key) | (known["gene_key"] == key)
    if not re.search(r"[^\W_]", key):  # Such as ?|10357, which has no symbol.
        named = known["feature"] == name
    if not named.any():
        return name, []
    symbols = known.loc[named & known["gene"].notna() & (known["gene_key"] != key), "gene_key"]
    rows = known[named | known["id_key"].isin(symbols)]
    features = [each for assay in ("expression", "psi") for each in _across(results, assay, rows)]
    return next(iter(known.loc[named, "gene"].dropna()), name), features


def _across(results: Results, assay: Assay, rows: pd.DataFrame) -> list[Feature]:
    """These rows of `features`, joined where cohorts spell one feature differently, as scoring joins them."""
    if (rows := rows[rows["assay"] == assay]).empty:
        return []
    measured = results.measured(assay)
    own = {cohort: sorted(theirs[theirs.isin(rows["feature"])]) for cohort, theirs in measured.items()}
    if assay == "expression" and max(map(len, own.values()), default=0) == 1:
        spellings = {cohort: names[0] for cohort, names in own.items() if names}
        name = next(iter(spellings.values()))
        return [Feature(assay, name, rows.set_index("feature")["gene"].get(name) or name, spellings)]
    from splicesig.report.wording import FeatureNames  # Slow to import, and not needed for a mistyped gene.

    names: list[str] = []
    for theirs in own.values():
        met = MATCH[assay](names, theirs)
        names += [name for at, name in enumerate(theirs) if at not in met]
    found = {cohort: _spelt(assay, names, theirs) for cohort, theirs in measured.items()}
    return [
        Feature(assay, name, label, {cohort: spelt[name] for cohort, spelt in found.items() if name in spelt})
        for name, label in zip(names, FeatureNames(rows)(names, _WHOLE), strict=True)
    ]


def _spelt(assay: Assay, names: list[str], theirs: pd.Index) -> dict[str, str]:
    positions = MATCH[assay](names, theirs)
    return {names[at]: theirs[positions[at]] for at in np.flatnonzero(positions >= 0)}


def _near(name: str, options: list[str], cutoff: float = 0.6) -> str:
    """A question that offers the nearest names and those that start with this one; empty if there are none."""
    by_folded = {option.casefold(): option for option in options}
    close = get_close_matches(name.casefold(), by_folded, NEAR_NAMES, cutoff)
    longer = sorted(option for option in by_folded if name and option.startswith(name.casefold()))
    near = [f"'{by_folded[option]}'" for option in dict.fromkeys([*longer[:3], *close])][:NEAR_NAMES]
    return f"Did you mean {listed(near, 'or')}?" if near else ""
