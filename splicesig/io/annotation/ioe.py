"""Reading SUPPA's `.ioe` file, which lists the transcripts of each splicing event."""

from pathlib import Path

import pandas as pd

from splicesig.errors import InputError
from splicesig.io.formats.tables.read import read_table
from splicesig.io.formats.text import open_text

COLUMNS = ["seqname", "gene_id", "event_id", "alternative_transcripts", "total_transcripts"]


def is_ioe(path: Path) -> bool:
    with open_text(path) as text:
        return COLUMNS[-1] in text.read(4096).casefold()


def read_ioe(path: Path) -> pd.DataFrame:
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
    rows = []
    for line, chromosome, gene, event, inclusion, total in table[[*COLUMNS[:3], *present, COLUMNS[4]]].itertuples():
        included, every = ({name.strip() for name in cell.split(",")} - {""} for cell in (inclusion, total))
        if not (event and included and included <= every):
            raise InputError(
                f"{path}, line {line}: an event needs an id, and {present[0]} that are all among its total_transcripts."
            )
        rows.append((event, gene, chromosome, ",".join(sorted(included)), ",".join(sorted(every))))
    names = ["feature", "gene_id", "chromosome", "inclusion_transcripts", "total_transcripts"]
    events = pd.DataFrame(rows, index=table.index, columns=names).drop_duplicates()
    if len(repeated := events["feature"][events["feature"].duplicated()]):
        raise InputError(
            f"{path}, line {repeated.index[0]}: {repeated.iloc[0]} is listed again with other transcripts."
        )
    return events
