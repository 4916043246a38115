"""What a splicing event does to the protein, from the annotation's coding sequences. No genome sequence is read.

The event is applied to the best annotated coding transcript that has one of its two forms.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import Any

import pandas as pd
import polars as pl

from splicesig.analyses.coding.event_forms import Forms, Span, forms_of, joined, length, oriented
from splicesig.io.names import gene_keys
from splicesig.io.psi.coordinates import plain_chromosome

IN_FRAME, UNREAD, SHIFT = "in frame", "in frame, or a stop", "frame shift"
START, STOP, OUTSIDE, UNKNOWN = "changes the start", "changes the stop", "outside the coding sequence", "unknown"
EFFECTS = (IN_FRAME, UNREAD, SHIFT, START, STOP, OUTSIDE, UNKNOWN)
_COLUMNS = ["feature", "effect", "detail", "nucleotides", "transcript", "elsewhere"]


@dataclass(frozen=True)
class _Transcript:
    """An annotated transcript, with its positions running from 5' to 3'."""

    row: dict[str, Any]

    @property
    def name(self) -> str:
        return str(self.row["transcript"])

    @cached_property
    def exons(self) -> list[Span]:
        exons = zip(self.row["starts"], self.row["ends"], strict=True)
        return joined(oriented(exon, self.row["strand"]) for exon in exons)

    @cached_property
    def cds(self) -> Span:
        return oriented((self.row["cds_start"], self.row["cds_end"]), self.row["strand"])

    @property
    def codes(self) -> bool:
        return self.row["cds_start"] is not None and all(self.within(at, at) for at in self.cds)

    @property
    def has_start(self) -> bool:
        """Tell whether the coding sequence has its start.

        One that runs to the transcript's edge without a codon there is incomplete.
        """
        return bool(self.row["start_codon"] or self.cds[0] > self.exons[0][0])

    @property
    def has_stop(self) -> bool:
        return bool(self.row["stop_codon"] or self.cds[1] < self.exons[-1][1])

    @property
    def is_sound(self) -> bool:
        return self.has_start and self.has_stop and not self.row["doubtful"]

    @property
    def rank(self) -> tuple[Any, ...]:
        """Return the key by which transcripts are sorted, the best first."""
        return self.row["doubtful"], not self.row["canonical"], not self.is_sound, -self.bases(*self.cds), self.name

    def within(self, first: float, last: float) -> list[Span]:
        clipped = ((max(start, first), min(end, last)) for start, end in self.exons)
        return [(start, end) for start, end in clipped if start <= end]

    def bases(self, first: float, last: float) -> int:
        return sum(map(length, self.within(first, last)))


def coding_effects(events: Iterable[str], models: pl.DataFrame | None) -> pd.DataFrame:
    """Return the rows of `event_effects`. `models` is from `read_transcript_models`, or None without a GTF."""
    if models is None or models["cds_start"].is_null().all():
        why = "the annotation is not a GTF" if models is None else "the GTF has no CDS lines"
        return pd.DataFrame({"feature": list(events), "effect": UNKNOWN, "detail": why}, columns=_COLUMNS)
    models = models.with_columns(first=pl.col("starts").list.min(), last=pl.col("ends").list.max())
    models = models.with_columns(
        id_key=pl.Series(gene_keys(models["gene_id"]), dtype=pl.String),
        gene_key=pl.Series(gene_keys(models["gene"]), dtype=pl.String),
    )
    forms = [(name, forms_of(name)) for name in events]
    genes = gene_keys(each.gene_id if each else None for _, each in forms)
    rows = [{"feature": name} | _describe(each, gene, models) for (name, each), gene in zip(forms, genes, strict=True)]
    return pd.DataFrame(rows, columns=_COLUMNS)


def _describe(forms: Forms | None, gene: str, models: pl.DataFrame) -> dict[str, Any]:
    if forms is None:
        return {"effect": UNKNOWN, "detail": "the name gives no coordinates of two forms"}
    size = {"nucleotides": length(forms.counted) - length(forms.other)}
    counted, other = _carriers(forms, gene, models)
    coding = [sorted((t for t in each if t.codes), key=lambda t: t.rank) for each in (counted, other)]
    # Each transcript, the piece that the event would give it, and the transcripts that have that piece.
    cases = [(t, forms.other, coding[1]) for t in coding[0]] + [(t, forms.counted, coding[0]) for t in coding[1]]
    if not cases:
        effect, detail = _without_protein([*counted, *other], models)
        return size | {"effect": effect, "detail": detail}
    best, *rest = sorted(cases, key=lambda case: case[0].rank)
    effect, detail = _effect(forms, *best)
    others = {_effect(forms, *case)[0] for case in rest if case[0].is_sound} - {effect}
    elsewhere = "; ".join(each for each in EFFECTS if each in others) or None
    return size | {"effect": effect, "detail": detail, "transcript": best[0].name, "elsewhere": elsewhere}


def _carriers(forms: Forms, gene: str, models: pl.DataFrame) -> tuple[list[_Transcript], list[_Transcript]]:
    """Return the transcripts with the counted form, and those with the other: of the event's gene, if it has any."""
    site = abs(forms.before if forms.before > -inf else forms.after)
    near = models.filter(pl.col("first") <= site, pl.col("last") >= site)
    near = near.filter(chromosome=plain_chromosome(forms.chromosome), strand=forms.strand)
    transcripts = [_Transcript(row) for row in near.iter_rows(named=True)]
    own = [each for each in transcripts if gene in (each.row["id_key"], each.row["gene_key"])]
    counted, other = (_with_form(forms, piece, own or transcripts) for piece in (forms.counted, forms.other))
    return counted, other


def _with_form(forms: Forms, piece: Span | None, transcripts: Sequence[_Transcript]) -> list[_Transcript]:
    """Return the transcripts that have the form with this piece.

    Releases and tools disagree on where a first exon begins or a last one ends, so the junction alone may do.
    """
    wanted = [site for exon in forms.exons(piece) for site in exon]
    found = [(t, [site for exon in t.within(forms.before, forms.after) for site in exon]) for t in transcripts]
    inner = slice(int(forms.before == -inf), -1 if forms.after == inf else None)
    return [t for t, sites in found if sites == wanted] or [t for t, sites in found if sites[inner] == wanted[inner]]


def _without_protein(carriers: Sequence[_Transcript], models: pl.DataFrame) -> tuple[str, str]:
    if not carriers:
        return UNKNOWN, "no transcript of the GTF has either form"
    genes = models.filter(pl.col("gene_id").is_in([t.row["gene_id"] for t in carriers]))
    if genes["cds_start"].is_null().all():
        return OUTSIDE, "its gene has no coding sequence"
    return UNKNOWN, "only transcripts without a coding sequence have either form"


def _touches_start(forms: Forms, transcript: _Transcript) -> bool:
    """Tell whether the start codon lies in the transcript's own piece, or across the place of the event."""
    start = transcript.cds[0]
    return transcript.has_start and start < forms.after and transcript.bases(start, forms.before) < 3


def _touches_stop(forms: Forms, transcript: _Transcript) -> bool:
    end = transcript.cds[1]
    return transcript.has_stop and end > forms.before and transcript.bases(forms.after, end) < 3


def _effect(
    forms: Forms, transcript: _Transcript, gained: Span | None, peers: Sequence[_Transcript]
) -> tuple[str, str]:
    """Return the effect, and its detail, of giving a transcript the other form, whose piece is `gained`.

    `peers` have that form, the best first.
    """
    start, end = transcript.cds
    if _touches_start(forms, transcript):
        return START, "only one form has the start codon"
    if _touches_stop(forms, transcript):
        return STOP, "only one form has the stop codon"
    if end <= forms.before:
        return OUTSIDE, "in the 3' untranslated region"
    reader = next((peer for peer in peers if _enters_in_step(forms, transcript, peer)), None)
    is_leader = start >= forms.after
    # A minor transcript's own start does not outweigh a main one that leaves the piece untranslated, or reads it.
    if is_leader:
        may_start = peers[:1]
    elif gained and not reader:
        may_start = peers
    else:
        may_start = ()
    for peer in may_start:
        if not peer.row["doubtful"] and _touches_start(forms, peer):
            return START, f"the other form has a start codon of its own, in {peer.name}"
    if is_leader:
        return OUTSIDE, "in the 5' untranslated region"
    if forms.before == -inf:
        return UNKNOWN, "the coding sequence has no annotated start"
    if gained and reader and _touches_stop(forms, reader):
        return STOP, f"the other form has a stop codon of its own, in {reader.name}"
    if forms.after == inf:
        return UNKNOWN, "the coding sequence has no annotated stop"
    change = abs(length(forms.counted) - length(forms.other))
    if change % 3:
        return SHIFT, f"the forms differ by {change:,} nt"
    if gained and not reader:
        return UNREAD, "the frame is kept, but no annotated protein reads through the piece, which may hold a stop"
    return IN_FRAME, f"the forms differ by {change // 3:,} aa" if change else "the forms are equally long"


def _enters_in_step(forms: Forms, transcript: _Transcript, peer: _Transcript) -> bool:
    """Tell whether the peer's coding sequence reaches the event in the same frame, as far as can be told."""
    if not peer.cds[0] <= forms.before < peer.cds[1]:
        return False
    ours, theirs = (each.bases(each.cds[0], forms.before) % 3 for each in (transcript, peer))
    return ours == theirs or not (transcript.has_start and peer.has_start)
