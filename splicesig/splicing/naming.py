"""One event, one name: a tool's events under the names that their coordinates give them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import bdtr

from splicesig.errors import InputError
from splicesig.io.annotation.chain import Chain
from splicesig.io.psi.coordinates import NO_COORDINATES, Event, Place, Places, distinct_events, plain_chromosome
from splicesig.matrix import Matrix
from splicesig.splicing.psi import blocks

MIN_MATCH_RATE = 0.02
"""Of a cohort's events or the annotation's on the chromosomes that they share, whichever are fewer."""
_ENOUGH_TO_JUDGE = 100
_BY_CHANCE = 0.001

_Key = tuple[str, str, str, str, tuple[int, ...]]


def _key(given: str, event: Event, points: tuple[int, ...]) -> _Key:
    return given, event.kind, plain_chromosome(event.chromosome), event.strand, points


class _Catalogue:
    """An annotation's events, found by as much of them as a tool gives."""

    def __init__(self, names: Iterable[str]) -> None:
        self._found: dict[_Key, list[tuple[str, Event]]] = defaultdict(list)
        self.by_chromosome: Counter[str] = Counter()
        for name, event in distinct_events(names):
            keys = [_key("splice sites", event, event.splice_sites)]
            keys += [_key("segment", event, event.segment)] if event.segment else []
            keys += [_key("terminal exon", event, (site,)) for site in event.terminal_sites or ()]
            for key in keys:
                self._found[key].append((name, event))
            self.by_chromosome[keys[0][2]] += 1

    def find(self, place: Place) -> list[tuple[str, Event]]:
        event = place.event
        if place.given == "whole":
            keys = [_key("splice sites", event, event.splice_sites)]
        elif place.given == "terminal exon":
            keys = [_key(place.given, event, (site,)) for site in event.points]
        else:
            keys = [_key(place.given, event, event.points)]
        return [each for key in keys for each in self._found.get(key, ())]

    def matches(self, places: Places) -> int:
        return sum(bool(self.find(place)) for place in places.values() if isinstance(place, Place))


class _Recipe(NamedTuple):
    """An event's PSI, from the tool's rows that count its included form and those that count the other."""

    included: tuple[str, ...]
    other: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Named:
    matrix: Matrix
    names: pd.DataFrame
    """Rows of the table `event_names`."""
    notes: list[str] = field(default_factory=list)


def own_places(names: Iterable[str]) -> Places:
    """The places in names of SUPPA's form."""
    parsed = {name: Event.parse(name) for name in names}
    return {name: Place(*found) if found else NO_COORDINATES for name, found in parsed.items()}


def name_by_coordinates(
    matrix: Matrix, places: Places, annotated: Iterable[str] = (), chain: Chain | None = None
) -> Named:
    """Rename the events that have a place, turning PSI round where the tool counts the other form.

    An event takes the name of the `annotated` event that has its splice sites, once any `chain` has moved it. One
    without a place keeps its name, unless that holds the coordinates of a build which the chain has left.
    """
    catalogue = _Catalogue(annotated)
    places, notes = _moved(places, chain, catalogue) if chain else (places, [])
    placed = _placed(places)
    notes += [_check_build(placed, catalogue, chain)] if catalogue.by_chromosome and placed else []
    return Named(*_named(matrix, places, catalogue, chain), notes)


def move_events(matrix: Matrix, chain: Chain, annotated: Iterable[str] = ()) -> Named:
    """Events with SUPPA's names, in the chain's new build. Those `annotated` there only show that it is needed."""
    places, notes = _moved(own_places(matrix.features), chain, _Catalogue(annotated))
    return Named(*_named(matrix, places, _Catalogue(()), chain), notes)


def _placed(places: Places) -> dict[str, Place]:
    return {name: place for name, place in sorted(places.items()) if isinstance(place, Place)}


def _moved(places: Places, chain: Chain, catalogue: _Catalogue) -> tuple[Places, list[str]]:
    """A chain moves nearly any position, so it takes other evidence that the events are on its old build."""
    moved: Places = {name: chain.move(at) if isinstance(at, Place) else at for name, at in places.items()}
    before, after = catalogue.matches(places), catalogue.matches(moved)
    if before > after:
        raise chain.needless(f"{before:,} of its events are annotated where they are, and {after:,} once moved")
    if _placed(places) and not _placed(moved):
        raise InputError(f"{chain.path}: moves none of the events. It must lead from their genome build to another.")
    if after > before:
        return moved, []
    old, new = chain.genes_in_one_build(_placed(places).values())
    if bdtr(old, old + new, 0.5) < _BY_CHANCE:
        raise InputError(
            f"{chain.path}: the events are on its new genome build already. {new:,} of their genes lie where it "
            f"aligns only that build, and {old:,} where it aligns only the old one. Remove `chain`."
        )
    if bdtr(new, old + new, 0.5) < _BY_CHANCE:
        return moved, []
    return moved, [
        f"Nothing confirms that the events were on the old genome build of {chain.path.name}. If they were on the new "
        "one already, it has moved them to wrong places: remove `chain`."
    ]


def _named(matrix: Matrix, places: Places, catalogue: _Catalogue, chain: Chain | None) -> tuple[Matrix, pd.DataFrame]:
    placed, forms = _placed(places), set[tuple[str, bool]]()
    recipes: dict[str, _Recipe] = {}
    links: list[tuple[str, str | None, bool | None, str | None]] = []
    reasons = {name: place for name, place in places.items() if isinstance(place, str)}
    # Where two rows are one event, as vast-tools' two of a splice site are, the one that is not inverted gives PSI.
    for given, place in sorted(placed.items(), key=lambda item: item[1].inverted):
        found = catalogue.find(place)
        if reason := _why_nameless(place, len(found), bool(catalogue.by_chromosome)):
            reasons[given] = reason
            continue
        name = found[0][0] if found else place.event.name(place.gene)
        if (name, place.inverted) in forms:
            reasons[given] = "another row has the same splice sites, and took the name"
            continue
        forms.add((name, place.inverted))
        recipes.setdefault(name, _Recipe((), (given,)) if place.inverted else _Recipe((given,), ()))
        links.append((given, name, place.inverted, None))
    for name, recipe, alone in _terminal_pairs(placed, catalogue):
        recipes[name] = recipe
        for inverted, rows in enumerate(recipe):
            links += [(given, name, bool(inverted) if alone else None, None) for given in rows]
    for given in reasons.keys() - {link[0] for link in links}:
        left_behind = chain is not None and Event.parse(given) is not None
        links.append((given, None if left_behind else given, None, reasons[given]))
        if not left_behind:
            recipes[given] = _Recipe((given,), ())
    names = pd.DataFrame(links, columns=["given", "feature", "inverted", "reason"]).astype({"inverted": "boolean"})
    return _combined(matrix, recipes), names.sort_values(["given", "feature"], ignore_index=True)


def _why_nameless(place: Place, found: int, annotated: bool) -> str | None:
    """`found` annotated events fit the place. A terminal exon has no name until it is paired."""
    if place.given == "whole":
        return None
    if not found:
        return "it is not in the annotation" if annotated else "only an annotation can complete its name"
    if place.given == "terminal exon":
        return "the annotation pairs it with no other first or last exon that was measured"
    return "the annotation gives it several pairs of neighbours" if found > 1 else None


def _terminal_pairs(placed: dict[str, Place], catalogue: _Catalogue) -> Iterator[tuple[str, _Recipe, bool]]:
    """The annotation's pairs of first or last exons that were both measured, and whether their gene has no third."""
    sides: dict[tuple[str, str], tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    exons = {given: place for given, place in placed.items() if place.given == "terminal exon"}
    per_gene = Counter((place.gene, place.event.kind) for place in exons.values())
    for given, place in exons.items():
        for name, event in dict(catalogue.find(place)).items():
            at = [side for side, site in enumerate(event.terminal_sites or ()) if site in place.event.points]
            if len(at) == 1:
                sides[name, place.gene][at[0]].append(given)
    paired: set[str] = set()
    for (name, gene), (included, other) in sorted(sides.items()):
        if included and other and name not in paired:
            paired.add(name)
            yield name, _Recipe(tuple(included), tuple(other)), per_gene[gene, exons[other[0]].event.kind] == 2


def _combined(matrix: Matrix, recipes: dict[str, _Recipe]) -> Matrix:
    """Sorted by name."""
    names, row_of = sorted(recipes), {name: row for row, name in enumerate(matrix.features)}
    rows = np.array([row_of[(recipes[name].included or recipes[name].other)[0]] for name in names])
    inverted = np.array([not recipes[name].included for name in names])
    values = np.empty((len(names), len(matrix.samples)), np.float32)
    for block in blocks(len(names), len(matrix.samples)):
        taken = matrix.values[rows[block]]
        values[block] = np.where(inverted[block, None], 1 - taken, taken)
    for at, name in enumerate(names):
        if all(recipes[name]):
            included, other = (matrix.values[[row_of[given] for given in side]].sum(axis=0) for side in recipes[name])
            values[at] = included / np.where(included + other > 0, included + other, np.nan)
    return Matrix(values, pd.Index(names, dtype=object), matrix.samples)


def _check_build(placed: dict[str, Place], catalogue: _Catalogue, chain: Chain | None) -> str:
    """A note of how many events the annotation has; or an error, if that is as few as in another genome build."""
    ours = Counter(plain_chromosome(place.event.chromosome) for place in placed.values())
    possible, matched = (ours & catalogue.by_chromosome).total(), catalogue.matches(dict(placed))
    note = f"{matched:,} of the {len(placed):,} events with coordinates are in the annotation."
    if possible >= _ENOUGH_TO_JUDGE and matched < MIN_MATCH_RATE * possible:
        fix = (
            f"That is after {chain.path.name} moved them. Does it lead from their genome build to the annotation's?"
            if chain
            else (
                "They are probably on another genome build, as TCGA SpliceSeq is on hg19. Give the `chain` from that "
                "build to the annotation's, or keep the tool's names with `event_names: source`."
            )
        )
        raise InputError(f"Only {note} {fix}")
    return note
