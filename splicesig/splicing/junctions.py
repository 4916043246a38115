"""PSI from the reads across each event's splice junctions, one file at a time."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from splicesig.errors import InputError, some
from splicesig.io.annotation.chain import Chain
from splicesig.io.psi.coordinates import NO_COORDINATES, Event, distinct_events, plain_chromosome
from splicesig.io.psi.inclusion import MIN_READS
from splicesig.io.psi.junctions import Counted, Junctions, read_junctions
from splicesig.io.psi.read import describe_features
from splicesig.matrix import Matrix
from splicesig.phrases import counted
from splicesig.readings import Reading
from splicesig.splicing.psi import LeftOut, Psi, blocks

MIN_MATCH_RATE = 0.05
"""Of a file's junctions or the events', whichever are fewer. Another build shares next to none."""
_ENOUGH_TO_JUDGE = 1000
"""With fewer junctions on either side, one sample may simply not express the annotated genes."""
_ROWS_TO_TRY = 20_000
_SAME_JUNCTIONS = "another event has the same junctions, and stands for it"
_SHIFTS = sorted(((left, right) for left in (-1, 0, 1) for right in (-1, 0, 1, 2)), key=lambda by: by != (0, 0))
"""From a file's positions to the ends of exons: it may give those or the intron's, and count from 0 or from 1."""


@dataclass(frozen=True, eq=False, kw_only=True)
class JunctionPsi(Psi):
    reads: Counted
    readings: tuple[Reading, ...]


class _Reading(NamedTuple):
    shift: tuple[int, int]
    moved: bool


def _why_unmeasured(name: str, kind: str | None) -> str:
    if Event.parse(name) is None:
        return NO_COORDINATES
    return "junctions do not measure a retained intron" if kind == "RI" else _SAME_JUNCTIONS


class _Events:
    """The events that junctions can measure, as sparse sums over their distinct junctions."""

    def __init__(self, names: Iterable[str]) -> None:
        self.chromosomes: dict[str, int] = {}
        names, measurable, ends, rows, weights = sorted(set(names)), list[str](), [], list[int](), []
        exclusive: dict[int, int] = {}
        for name, event in distinct_events(names):
            included, other = event.junctions
            if not included:
                continue
            if event.kind == "MX":
                exclusive[len(measurable)] = len(rows)
            code = self.chromosomes.setdefault(plain_chromosome(event.chromosome), len(self.chromosomes))
            ends += [(code << 32 | left, right) for left, right in (*included, *other)]
            rows += [len(measurable)] * (len(included) + len(other))
            # A form with two junctions gives twice the reads, so each form counts by its mean.
            weights += [1 / len(included)] * len(included) + [-1 / len(other)] * len(other)
            measurable.append(name)
        if not measurable:
            raise InputError(
                "Junctions measure none of the annotation's events: each is a retained intron, or has no coordinates."
            )
        self.names = pd.Index(measurable, dtype=object)
        others = describe_features(sorted(set(names).difference(measurable)))[["feature", "event_type"]]
        self.left_out = [LeftOut(name, kind, _why_unmeasured(name, kind)) for name, kind in others.to_numpy()]
        sites, rights = np.array(ends, np.int64).T
        lefts, self._lefts = pd.factorize(pd.Index(sites))
        columns, self._junctions = pd.factorize(pd.Index(lefts << 32 | rights))
        signed, shape = np.array(weights, np.float32), (len(measurable), len(self._junctions))
        forms = [np.maximum(signed, 0), np.abs(signed), np.ones_like(signed)]
        self._sums = [sparse.csr_array((each, (rows, columns)), shape) for each in forms]
        self._exclusive = np.array(list(exclusive), int)
        self._of_exclusive = columns[np.array(list(exclusive.values()), int)[:, None, None] + [[0, 1], [2, 3]]]

    def count(self, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """From junctions by samples: the level of the included form, that of both forms, and the reads behind them."""
        included, both, reads = (sums @ counts for sums in self._sums)
        # Nine in ten pairs of exclusive exons share a junction with a third form, such as that with both exons.
        # Such reads only add, so the lesser of an exon's two junctions is the nearer to its own form.
        lesser = counts[self._of_exclusive].min(axis=2)
        included[self._exclusive], both[self._exclusive] = lesser[:, 0], lesser.sum(axis=1)
        reads[self._exclusive] = 2 * both[self._exclusive]
        return included, both, reads

    def __len__(self) -> int:
        return len(self._junctions)

    def find(self, junctions: Junctions, reading: _Reading, chain: Chain | None, step: int = 1) -> np.ndarray:
        """Where every `step`th junction stands among the events', or -1. Strands are ignored, as STAR may lack them."""
        names = junctions.chromosomes.dictionary.to_pylist()
        codes = junctions.chromosomes.indices.to_numpy()[::step]
        left, right = junctions.left[::step] + reading.shift[0], junctions.right[::step] + reading.shift[1]
        if reading.moved and chain:
            chromosome, left, right = self._moved(chain, names, codes, left, right)
        else:
            chromosome = np.array([self._code(name) for name in names], np.int64)[codes]
        found = self._lefts.get_indexer(chromosome << 32 | left)
        known = np.flatnonzero(found >= 0)
        found[known] = self._junctions.get_indexer(found[known] << 32 | right[known])
        return np.asarray(found)

    def _code(self, chromosome: str) -> int:
        return self.chromosomes.get(plain_chromosome(chromosome), -1)

    def _moved(
        self, chain: Chain, names: list[str], codes: np.ndarray, left: np.ndarray, right: np.ndarray
    ) -> np.ndarray:
        """Chromosomes' codes, and left and right ends, in the chain's new build."""
        moved = np.full((3, len(codes)), -1)
        for code, rows in pd.Series(codes).groupby(codes).indices.items():
            ends = zip(*(chain.positions(names[code], end[rows].tolist()) for end in (left, right)), strict=True)
            together = [(a[0], a[1], b[1]) if a and b and a[0] == b[0] else ("", 0, 0) for a, b in ends]
            chromosomes, one, other = zip(*together, strict=True)
            coded = {name: self._code(name) for name in set(chromosomes)}
            moved[:, rows] = [coded[name] for name in chromosomes], np.minimum(one, other), np.maximum(one, other)
        return moved


class _Matcher:
    """Finds how each file's positions fit the events', trying first what fitted the file before."""

    def __init__(self, events: _Events, chain: Chain | None) -> None:
        self._events, self._chain = events, chain
        self._last: _Reading | None = None
        self._best = 0.0
        self._mismatch = ""
        self.rates: list[float] = []
        self.readings: Counter[tuple[_Reading, bool]] = Counter()
        """By reading, and by whether the file's format prescribed another."""

    def __call__(self, junctions: Junctions) -> np.ndarray:
        reading = self._last or self._search(junctions)
        found, rate = self._try(junctions, reading)
        if self._last and rate < self._best / 2 and (other := self._search(junctions)) != reading:
            reading, (found, rate) = other, self._try(junctions, other)
        if rate < MIN_MATCH_RATE:
            self._mismatch = self._mismatch or self._explain(junctions, found)
            if min(len(found), len(self._events)) >= _ENOUGH_TO_JUDGE:
                raise InputError(self._explain(junctions, found))
        else:
            self._last, self._best = reading, max(self._best, rate)
            self.readings[reading, reading.shift != (0, 0) and junctions.format not in ("matrix", "leafcutter")] += 1
        self.rates.append(rate)
        return found

    def require_fit(self) -> None:
        if not self.readings:
            raise InputError(self._mismatch)
        if self._chain and not self._files(moved=True):
            raise self._chain.needless("its junctions fit the annotation where they are")

    def _files(self, moved: bool) -> int:
        return sum(files for (reading, _), files in self.readings.items() if reading.moved == moved)

    def _try(self, junctions: Junctions, reading: _Reading) -> tuple[np.ndarray, float]:
        found = self._events.find(junctions, reading, self._chain)
        return found, min(1.0, int((found >= 0).sum()) / min(len(found), len(self._events)))

    def _search(self, junctions: Junctions) -> _Reading:
        # Few events are met by few junctions, so then more of those are tried.
        step = max(1, min(len(junctions.left), len(self._events) * 100) // _ROWS_TO_TRY)
        readings = [_Reading(shift, moved) for moved in (True, False)[self._chain is None :] for shift in _SHIFTS]
        return max(readings, key=lambda each: (self._events.find(junctions, each, self._chain, step) >= 0).sum())

    def _explain(self, junctions: Junctions, found: np.ndarray) -> str:
        theirs, ours = junctions.chromosomes.dictionary.to_pylist(), self._events.chromosomes
        if ours.keys().isdisjoint(map(plain_chromosome, theirs)):
            fix = (
                f"Its chromosomes are {some(theirs, 3)}, and the annotation's {some(ours, 3)}. "
                "Use the annotation that the reads were aligned with."
            )
        elif self._chain:
            fix = f"Nor do they fit once moved. Does {self._chain.path.name} lead from their build to this one?"
        else:
            fix = (
                "No shift by a base mends that, so the reads were probably aligned to another genome build. "
                "Use that build's annotation, or give the `chain` from that build to this one."
            )
        return (
            f"{junctions.path}: only {(found >= 0).sum():,} of its {len(found):,} junctions are among the "
            f"{len(self._events):,} of the annotation's events. {fix}"
        )

    def notes(self) -> list[str]:
        low, high = (f"{rate:.0%}" for rate in (min(self.rates), max(self.rates)))
        notes = [
            f"Matched {low if low == high else f'{low} to {high}'} of a file's junctions or of the "
            f"{len(self._events):,} in the annotation's events, whichever are fewer."
        ]
        if self._chain:
            unmoved = self._files(moved=False)
            rest = f", apart from those of {counted(unmoved, 'file')} that fit it without" * bool(unmoved)
            notes.append(f"The chain moved the junctions to the annotation's genome build{rest}.")
        for (reading, unexpected), files in self.readings.items():
            if unexpected:
                notes.append(
                    f"In {files:,} of the files, positions do not follow their format's convention: they fit the "
                    "annotation with starts shifted by {:+} and ends by {:+}, and were read so.".format(*reading.shift)
                )
        return notes


def junction_psi(
    events: Iterable[str],
    files: Mapping[str, Path],
    min_reads: int = MIN_READS,
    multi_mapping: bool = False,
    chain: Chain | None = None,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> JunctionPsi:
    """The included form's share of the reads. A form counts by the mean of its junctions, or in MX by the lesser.

    `events` are names with coordinates, and `files` are as `junction_files` gives them. A junction that a file does
    not list has no reads. PSI is missing where an event's junctions have fewer than `min_reads` reads together.
    """
    known = _Events(events)
    match, origin, formats = _Matcher(known, chain), dict[str, Path](), set[str]()
    psi = np.empty((len(files), len(known.names)), np.float32)
    silent = low = 0
    unused: list[LeftOut] = []
    kinds, readings = set[Counted](), list[Reading]()
    for done, (label, path) in enumerate(files.items(), 1):
        junctions = read_junctions(path, label, multi_mapping)
        found, first = match(junctions), len(origin)
        for sample in junctions.samples:
            if origin.setdefault(sample, path) != path:
                raise InputError(f"Sample '{sample}' is in both {origin[sample]} and {path}.")
        if len(junctions.samples) > 1:
            psi.resize((len(psi) + len(junctions.samples) - 1, len(known.names)), refcheck=False)
        rows = np.flatnonzero(found >= 0)
        # A junction that is listed for each strand is summed.
        gather = sparse.coo_array(
            (np.ones(len(rows), np.float32), (found[rows], np.arange(len(rows)))), (len(known), len(rows))
        )
        matched = junctions.reads(rows)
        for block in blocks(len(junctions.samples), max(len(known), len(known.names))):
            counts = gather @ matched[:, block].astype(np.float32)
            included, total, reads = known.count(counts)
            lacking = reads < max(min_reads, 1)
            silent += (none := int(np.count_nonzero(reads == 0)))
            low += int(np.count_nonzero(lacking)) - none
            total[lacking] = np.nan
            psi[first : len(origin)][block] = (included / total).T
        formats.add(junctions.format)
        kinds.add(junctions.counted)
        readings += junctions.readings
        if junctions.format == "leafcutter":
            unused += _introns(junctions, np.flatnonzero(found < 0))
        progress(done, len(files))
    match.require_fit()
    matrix = Matrix(psi.T, known.names, pd.Index(list(origin), dtype=object))
    notes = match.notes()
    if multi_mapping and formats != {"star"}:
        notes.append("multi_mapping acts on STAR's and GDC's files only. Other files' reads count as they are given.")
    missing = {"no reads": silent, f"below min_reads {min_reads}": low}
    return JunctionPsi(
        matrix if matrix.samples.is_monotonic_increasing else matrix.take(columns=matrix.samples.argsort()),
        {reason: count for reason, count in missing.items() if count},
        notes,
        "leafcutter" if formats == {"leafcutter"} else "junctions",
        list(dict.fromkeys(unused)) if formats == {"leafcutter"} else known.left_out,
        reads=kinds.pop() if len(kinds) == 1 else "given",
        readings=tuple(readings),
    )


def _introns(junctions: Junctions, rows: np.ndarray) -> list[LeftOut]:
    """LeafCutter lists introns, so it is those that are counted as left out."""
    places = zip(junctions.chromosomes.take(rows).to_pylist(), junctions.left[rows], junctions.right[rows], strict=True)
    reason = "the intron is in no annotated event that junctions measure"
    return [LeftOut(f"{chromosome}:{left}:{right}", None, reason) for chromosome, left, right in places]
