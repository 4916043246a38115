"""Reading SUPPA's `.ioe` file, which lists the transcripts of each splicing event."""

from pathlib import Path

import polars as pl

from splicesig.errors import InputError
from splicesig.io.formats.tables.read import read_table
from splicesig.io.formats.text import open_text

COLUMNS = ["seqname", "gene_id", "event_id", "alternative_transcripts", "total_transcripts"]


def is_ioe(path: Path) -> bool:
    with open_text(path) as text:
        return COLUMNS[-1] in text.read(4096).casefold()


def read_ioe(path: Path) -> pl.DataFrame:
    """Return each event's feature, gene_id, chromosome, and sorted inclusion_transcripts and total_transcripts."""
    # SUPPA's transcript-level files, and its oldest ones, call the fourth column `inclusion_transcripts`.
    spellings = ["alternative_transcripts", "inclusion_transcripts"]
    table = read_table(path, [*COLUMNS[:3], COLUMNS[4]], optional=spellings)
    if len(present := [name for name in table.columns if name in spellings]) != 1:
        raise InputError(f"{path}: needs one column named '{spellings[0]}'.")
    # The files of the seven event types are usually concatenated, headers and all.
    table = table[table["event_id"] != "event_id"]
    if table.empty:
        raise InputError(f"{path}: lists no events.")
    used = table[[*COLUMNS[:3], *present, COLUMNS[4]]].reset_index(names="line")
    listed = pl.from_pandas(used).select(
        "line",
        feature="event_id",
        gene_id="gene_id",
        chromosome="seqname",
        inclusion_transcripts=_transcripts_in(present[0]),
        total_transcripts=_transcripts_in("total_transcripts"),
    )
    included, every = pl.col("inclusion_transcripts"), pl.col("total_transcripts")
    is_foreign = included.list.set_difference(every).list.len() > 0
    faulty = listed.filter((pl.col("feature") == "") | (included.list.len() == 0) | is_foreign)
    if len(faulty):
        raise InputError(
            f"{path}, line {faulty['line'][0]}: an event needs an id, and {present[0]} that are all among its "
            "total_transcripts."
        )
    events = listed.with_columns(included.list.join(","), every.list.join(","))
    events = events.unique(events.drop("line").columns, keep="first", maintain_order=True)
    repeated = events.filter(~pl.col("feature").is_first_distinct())
    if len(repeated):
        raise InputError(
            f"{path}, line {repeated['line'][0]}: {repeated['feature'][0]} is listed again with other transcripts."
        )
    return events.drop("line")


def _transcripts_in(column: str) -> pl.Expr:
    """Return each cell's distinct names as a sorted list."""
    names = pl.col(column).str.split(",").list.eval(pl.element().str.strip_chars())
    return names.list.filter(pl.element() != "").list.unique().list.sort()
