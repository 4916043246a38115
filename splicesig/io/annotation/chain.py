"""Lifting events over with a UCSC chain file, which moves positions from one genome build to another."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from liftover import ChainFile

from splicesig.errors import InputError
from splicesig.io.formats.text import open_text
from splicesig.io.psi.coordinates import LEFT_EXON_INCLUDED, Event, Place, plain_chromosome


class _Aligned:
    """Stretches of a genome, which may overlap. Each starts after its first number and ends at its second."""

    def __init__(self, stretches: dict[str, list[tuple[int, int]]]) -> None:
        ordered = {name: np.array(sorted(each)).T for name, each in stretches.items()}
        self._reach = {name: (starts, np.maximum.accumulate(ends)) for name, (starts, ends) in ordered.items()}

    def holds(self, event: Event) -> bool:
        if (reach := self._reach.get(plain_chromosome(event.chromosome))) is None:
            return False
        before = reach[0].searchsorted(event.points) - 1
        return bool(((before >= 0) & (reach[1][before] >= event.points)).all())


class Chain:
    """A liftover between two genome builds. Positions count from 1. Chromosomes are found with or without `chr`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        wrong = f"{path}: is not a chain file, such as UCSC's hg19ToHg38.over.chain.gz"
        # The library opens only plain and gzipped files, by name.
        with TemporaryDirectory(prefix="splicesig-") as folder, open_text(path) as text:
            with (plain := Path(folder) / "chain").open("w", encoding="utf-8") as copy:
                copy.writelines(f"{line.strip()}\n" for line in text)
                copy.write("\n")
            try:
                self._file = ChainFile(plain, one_based=True)
            except (ValueError, RuntimeError, IndexError) as error:
                raise InputError(
                    f"{wrong}, or is cut short ({str(error).replace(str(plain), path.name):.100})."
                ) from error
        self._chromosomes = {plain_chromosome(name): target for name, target in self._file.items()}
        if not self._chromosomes:
            raise InputError(f"{wrong}.")

    def needless(self, evidence: str) -> InputError:
        """Return the error for a cohort that fits the annotation unmoved.

        That is far oftener a slip than a wish to leave its build.
        """
        return InputError(
            f"{self.path}: the cohort is on the annotation's genome build already, since {evidence}. Remove `chain`. "
            "To move the cohort to another build, give that build's annotation."
        )

    def genes_in_one_build(self, places: Iterable[Place]) -> tuple[int, int]:
        """Count the genes with an event that the chain aligns only if read as the old build's, and only as the new's.

        Genes lie where builds align. Read on the wrong build, some fall into gaps such as centromeres.
        """
        old, new = map(_Aligned, self._blocks())
        fits = {(place.gene, old.holds(place.event), new.holds(place.event)) for place in places}
        return sum(each[1:] == (True, False) for each in fits), sum(each[1:] == (False, True) for each in fits)

    def _blocks(self) -> list[dict[str, list[tuple[int, int]]]]:
        """Return the aligned stretches of the old build and of the new, by chromosome. The library shows neither."""
        builds: list[dict[str, list[tuple[int, int]]]] = [defaultdict(list), defaultdict(list)]
        sides: list[tuple[str, int, str]] = []
        starts: list[int] = []
        with open_text(self.path) as text:
            for words in map(str.split, text):
                if words[:1] == ["chain"]:
                    sides = [(plain_chromosome(words[at]), int(words[at + 1]), words[at + 2]) for at in (2, 7)]
                    starts = [int(words[5]), int(words[10])]
                elif words and words[0].isdecimal():
                    length, *gaps = map(int, words)
                    for at, (chromosome, size, strand) in enumerate(sides):
                        start = starts[at] if strand == "+" else size - starts[at] - length
                        builds[at][chromosome].append((start, start + length))
                        starts[at] += length + (gaps[at] if gaps else 0)
        return builds

    def positions(self, chromosome: str, positions: list[int]) -> list[tuple[str, int, str] | None]:
        """Return each position's chromosome, position and strand in the new build, or None if it has no single one."""
        if (target := self._chromosomes.get(plain_chromosome(chromosome))) is None:
            return [None] * len(positions)
        return [found[0] if len(found := target[position]) == 1 else None for position in positions]

    def move(self, place: Place) -> Place | str:
        """Return an event's place in the new build, or the reason why it has none."""
        event = place.event
        moved = [each for each in self.positions(event.chromosome, list(event.points)) if each]
        if len(moved) < len(event.points):
            return "a position has no single place in the new build"
        chromosomes, points, strands = zip(*moved, strict=True)
        turned = strands[0] == "-"
        points = points[::-1] if turned else points
        if len(set(chromosomes)) > 1 or len(set(strands)) > 1 or list(points) != sorted(points):
            return "its positions are torn apart in the new build"
        strand = {"+": "-", "-": "+"}[event.strand] if turned else event.strand
        swapped = turned and event.kind in LEFT_EXON_INCLUDED and place.given != "terminal exon"
        event = event._replace(chromosome=chromosomes[0], strand=strand, points=points)
        return place._replace(event=event, inverted=place.inverted != swapped)
