"""A cohort's PSI from any source, under the names by which it meets other cohorts."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import pandas as pd

from splicesig.errors import InputError, some
from splicesig.io.annotation.chain import Chain
from splicesig.io.psi.coordinates import Places
from splicesig.io.psi.feature_map import read_feature_map, renamed
from splicesig.io.psi.inclusion import MIN_READS, Inclusion
from splicesig.io.psi.read import describe_features, naming_scheme, read_psi, tool_of
from splicesig.io.psi.registry import sources
from splicesig.io.psi.sources.spliceseq import spliceseq_places
from splicesig.matrix import Tables
from splicesig.phrases import counted
from splicesig.splicing.junctions import junction_psi
from splicesig.splicing.naming import Named, move_events, name_by_coordinates
from splicesig.splicing.psi import LeftOut, Psi
from splicesig.study.cohort import EventNames


@dataclass(frozen=True)
class Naming:
    """How a cohort's events get their names, as its keys in the study file say."""

    event_names: EventNames | None = None
    gene_structure: Path | None = None
    chain: Path | None = None
    feature_map: Path | None = None

    def by_coordinates(self, annotated: Sequence[str]) -> bool:
        if self.event_names:
            return self.event_names == "coordinates"
        return bool(len(annotated) or self.gene_structure or self.chain)


@dataclass(frozen=True)
class CohortPsi(Inclusion):
    """PSI under its final names."""

    names: pd.DataFrame | None = None
    """Rows of `event_names`, where events were named by their coordinates or moved."""
    left_out: Sequence[LeftOut] = ()
    """Events of the source that had no PSI even before that."""
    reads: str | None = None
    """As in `JunctionPsi`, where PSI was computed from junctions."""

    @classmethod
    def of(cls, computed: Psi) -> Self:
        reasons = Counter(each.reason for each in computed.left_out)
        left_out = (f"Left out {counted(count, 'event')}: {reason}." for reason, count in reasons.most_common())
        notes = [*computed.all_notes, *left_out]
        return cls(computed.matrix, tuple(notes), source=computed.source, left_out=computed.left_out)

    @property
    def tables(self) -> Tables:
        """`event_names` and `unmatched_events`. Each event of the source is either used, or counted by its reason."""
        tables, unmatched = {}, pd.DataFrame(self.left_out, columns=LeftOut._fields)
        if self.names is not None:
            rows = pd.concat([self.names, unmatched[["given", "reason"]]], ignore_index=True)
            tables["event_names"] = rows if len(unmatched) else self.names
            own = self.names.dropna(subset="reason")
            own = own.assign(event_type=describe_features(own["given"])["event_type"].to_numpy())
            unmatched = pd.concat([own[unmatched.columns], unmatched])
        counts = unmatched.groupby(["event_type", "reason"], dropna=False).size()
        return tables | {"unmatched_events": counts.rename("events").reset_index()}


def from_junctions(
    files: Mapping[str, Path],
    annotated: Sequence[str],
    naming: Naming,
    min_reads: int = MIN_READS,
    multi_mapping: bool = False,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> CohortPsi:
    """The `annotated` events that junctions can measure. Any chain leads to their build."""
    chain = Chain(naming.chain) if naming.chain else None
    computed = junction_psi(annotated, files, min_reads, multi_mapping, chain, progress)
    psi = replace(CohortPsi.of(computed), min_reads=min_reads, reads=computed.reads, readings=computed.readings)
    if computed.source == "leafcutter" and computed.left_out:
        psi = replace(psi, notes=(*psi.notes, "`event_names: source` keeps all of LeafCutter's introns."))
    return _finished(psi, None, naming)


def from_computed(computed: Psi, naming: Naming, annotated: Sequence[str] = ()) -> CohortPsi:
    """PSI from transcripts or rMATS, whose names have coordinates already. Any chain leads to the `annotated` build."""
    return _finished(CohortPsi.of(computed), Chain(naming.chain) if naming.chain else None, naming, annotated)


def from_file(
    path: Path,
    annotated: Sequence[str],
    naming: Naming,
    min_reads: int = MIN_READS,
    clinical_ids: Iterable[str] | None = None,
    outcomes: Iterable[str] = (),
    features: Iterable[str] = (),
    feature_column: str | None = None,
) -> CohortPsi:
    """Whatever `psi:` names, apart from rMATS output. The last four arguments are those of `read_psi`."""
    by_coordinates = naming.by_coordinates(annotated)
    if by_coordinates and tool_of(path) == "leafcutter":
        if not len(annotated):
            raise InputError(
                f"{path}: LeafCutter lists introns, and it takes an `annotation` to make events of them. Give one, "
                "or remove `chain` and `event_names` to keep each intron as a feature."
            )
        return from_junctions({path.name: path}, annotated, naming, min_reads)
    known = [*features, *(read_feature_map(naming.feature_map)["old"] if naming.feature_map else ())]
    read = read_psi(path, clinical_ids, known, None, outcomes, min_reads, feature_column)
    psi, chain = CohortPsi(**vars(read)), Chain(naming.chain) if naming.chain else None
    if naming.gene_structure and naming_scheme(read.matrix.features) != "spliceseq":
        raise InputError(
            f"{path}: `gene_structure` is for SpliceSeq's events, but these are like {read.matrix.features[0]}. "
            "Remove it."
        )
    if by_coordinates and (places := _places(read, naming.gene_structure)):
        return _finished(_renamed(psi, name_by_coordinates(read.matrix, places, annotated, chain)), None, naming)
    if naming_scheme(read.matrix.features) != "suppa":
        if chain or naming.event_names == "coordinates":
            setting = "`chain`" if chain else "`event_names: coordinates`"
            fix = "Give SpliceSeq's `gene_structure` too" if read.source == "spliceseq" else "Remove it"
            raise InputError(
                f"{path}: events such as {some(read.matrix.features[:2])} have no coordinates, "
                f"which {setting} needs. {fix}."
            )
        if read.source not in (None, "spliceseq") and not (naming.event_names or by_coordinates):
            note = "Events keep their tool's names. To meet those of another tool, they need the study's `annotation`."
            psi = replace(psi, notes=(*psi.notes, note))
    return _finished(psi, chain, naming, annotated)


def for_signature(path: Path, inputs: Sequence[str], naming: Naming) -> CohortPsi:
    """A file's PSI under the kind of names that a signature has, whose own events stand in for an annotation."""
    located = naming_scheme(inputs) == "suppa" and not naming.feature_map
    return from_file(path, inputs if located else (), naming, features=inputs)


def _places(read: Inclusion, gene_structure: Path | None) -> Places | None:
    """None where the names are of SUPPA's form already, or nothing gives their coordinates."""
    events, scheme = read.matrix.features, naming_scheme(read.matrix.features)
    if gene_structure:
        return spliceseq_places(events, read.described, gene_structure)
    source = sources().get(read.source or "")
    if source is None or source.places is None or scheme != "other":
        return None
    return source.places(read) or None


def _renamed(psi: CohortPsi, named: Named) -> CohortPsi:
    names = named.names
    matched, reasons = names[names["reason"].isna()], names["reason"].value_counts()
    rows, events = matched["given"].nunique(), matched["feature"].nunique()
    notes = [f"{rows:,} of {names['given'].nunique():,} events were named by their coordinates."]
    if rows != events:
        notes.append(f"They make {counted(events, 'event')} here, where an event is a pair of forms.")
    notes += [*(f"{count:,} could not be named: {reason}." for reason, count in reasons.items()), *named.notes]
    described = _carried(psi.described, names)
    return replace(psi, matrix=named.matrix, notes=(*psi.notes, *notes), described=described, names=names)


def _carried(described: pd.DataFrame, names: pd.DataFrame) -> pd.DataFrame:
    """What the tool said of the row that gave each event its PSI. A share of two rows has no such row."""
    if described.empty:
        return described
    same = names[names["inverted"].notna() | names["reason"].notna()].dropna(subset="feature")
    same = same.sort_values("inverted", kind="stable").drop_duplicates("feature")
    carried = described.reindex(same["given"]).set_axis(same["feature"].to_numpy())
    if "exons" in carried:
        turned = same["inverted"].fillna(False).to_numpy(bool)
        carried.loc[turned, "exons"] = ["|".join(exons.split("|")[::-1]) for exons in carried.loc[turned, "exons"]]
    return carried


def _finished(psi: CohortPsi, chain: Chain | None, naming: Naming, annotated: Sequence[str] = ()) -> CohortPsi:
    """Moved by any chain that has yet to act, and then renamed by the `feature_map`."""
    if chain:
        psi = _renamed(psi, move_events(psi.matrix, chain, annotated))
    return renamed(psi, naming.feature_map) if naming.feature_map else psi
