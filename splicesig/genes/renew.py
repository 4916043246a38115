"""Replace the installed table of gene names: python -m splicesig.genes.renew hgnc_complete_set.txt

HGNC publishes that file at https://www.genenames.org/download/archive/.
"""

import gzip
import sys
from pathlib import Path

import polars as pl

from splicesig.errors import InputError
from splicesig.genes.hgnc import COLUMNS, TABLE

FEWEST_GENES = 40_000


def compact(genes: pl.DataFrame, date: str) -> bytes:
    """The bytes of the installed table. The same genes always give the same bytes."""
    text = genes.select(COLUMNS).sort("symbol").write_csv(separator="\t")
    return gzip.compress(f"# HGNC, genenames.org (CC0), as of {date}\n{text}".encode(), mtime=0)


def renew(source: Path, target: Path = TABLE) -> str:
    """Write `target` from HGNC's complete set, and return the date of its last change."""
    try:
        genes = pl.read_csv(source, separator="\t", columns=[*COLUMNS, "date_modified"], infer_schema=False)
    except (pl.exceptions.PolarsError, OSError) as error:
        raise InputError(f"{source}: cannot be read as HGNC's complete set ({str(error).splitlines()[0]}).") from None
    if len(genes) < FEWEST_GENES:
        raise InputError(f"{source}: has only {len(genes):,} genes, so it is not HGNC's complete set.")
    date = str(genes["date_modified"].max())
    target.write_bytes(compact(genes, date))
    return date


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        print(f"Gene names are now those of {renew(Path(sys.argv[1]))}.")
    except InputError as fault:
        sys.exit(str(fault))
