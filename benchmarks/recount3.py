"""A project of recount3 to a PSI file, against pandas only reading its matrix: `python -m benchmarks.recount3`.

The annotation is that of `benchmarks.junctions`. As in real projects, most junctions are in no annotation and in few
samples, while the annotated ones are in most samples.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from xopen import xopen

from benchmarks.cost import compare, measure
from benchmarks.junctions import write_annotation

MATRIX = "sra.junctions.SRP000001.ALL.MM.gz"
PANDAS = f"import pandas; pandas.read_csv('{MATRIX}', sep=' ', skiprows=3, header=None)"
IN_MEMORY = (
    "from pathlib import Path; from splicesig.splicing.junctions import junction_psi; "
    f"junction_psi(Path('events.txt').read_text().split(), {{'project': Path('{MATRIX}')}})"
)
"""What a study's `psi` asset computes for each project. The events are another asset's work."""
_ROWS_AT_ONCE = 20_000
_SOURCES = "aC19,cH38,gC19,gC24,gC25,gC26,gC29,gC33,kG19,kG38,rG19,rG38,sG19,sG38"


def write_inputs(folder: Path, copies: int, samples: int, junctions: int, entries: int) -> None:
    rng = np.random.default_rng(0)
    annotated = write_annotation(folder, copies).with_columns(known=True)
    novel = annotated[rng.integers(0, len(annotated), junctions - len(annotated))]
    novel = novel.with_columns(pl.col("last") + pl.Series(rng.integers(1, 50_000, len(novel))), known=False)
    rows = pl.concat([annotated, novel]).sort("chromosome", "first", "last")
    sources = pl.when("known").then(pl.lit(_SOURCES)).otherwise(pl.lit("0"))
    described = rows.select(
        "chromosome",
        start="first",
        end="last",
        length=pl.col("last") - pl.col("first") + 1,
        strand=pl.lit("+"),
        annotated=pl.col("known").cast(int),
        left_motif=pl.lit("GT"),
        right_motif=pl.lit("AG"),
        left_annotated=sources,
        right_annotated=sources,
    )
    ids = pl.Series("rail_id", rng.permutation(samples))
    runs = pl.DataFrame(ids.sort()).with_columns(
        external_id=pl.format("SRR{}", "rail_id"), experiment_acc=pl.format("SRX{}", "rail_id")
    )
    tables = {MATRIX.replace("MM", "RR"): described, MATRIX.replace("MM", "ID"): pl.DataFrame(ids)}
    for name, table in (tables | {"sra.sra.SRP000001.MD.gz": runs}).items():
        with xopen(folder / name, "wb", compresslevel=6) as file:
            file.write(table.write_csv(separator="\t").encode())
    _write_matrix(folder / MATRIX, rows["known"].to_numpy(), samples, entries, rng)


def _write_matrix(path: Path, is_known: np.ndarray, samples: int, entries: int, rng: np.random.Generator) -> None:
    """Two thirds of the entries are of annotated junctions."""
    share = np.where(is_known, 2 / 3 / is_known.sum(), 1 / 3 / (~is_known).sum())
    found_in = np.minimum(rng.multinomial(entries, share), samples)
    level = np.where(is_known, rng.lognormal(3, 1.5, len(is_known)), 0.3)
    with xopen(path, "wb", compresslevel=6) as file:
        file.write(b"%%MatrixMarket matrix coordinate integer general\n%\n")
        file.write(f"{len(is_known)} {samples} {found_in.sum()}\n".encode())
        for first in range(0, len(is_known), _ROWS_AT_ONCE):
            own = found_in[first : first + _ROWS_AT_ONCE]
            row, column = np.nonzero(rng.permuted(np.arange(samples) < own[:, None], axis=1))
            block = {"row": first + row + 1, "column": column + 1, "reads": 1 + rng.poisson(level[first + row])}
            file.write(pl.DataFrame(block).write_csv(separator=" ", include_header=False).encode())
    print(f"{found_in.sum():,} entries, {path.stat().st_size / 1e6:,.0f} MB packed.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copies", type=int, default=40)
    parser.add_argument("--samples", type=int, default=500)
    parser.add_argument("--junctions", type=int, default=4_000_000)
    parser.add_argument("--entries", type=int, default=100_000_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_inputs(folder, options.copies, options.samples, options.junctions, options.entries)
        theirs = measure([sys.executable, "-c", PANDAS], folder)
        splicesig = [sys.executable, "-m", "splicesig"]
        measure([*splicesig, "events", "genes.gtf", "-o", "events.ioe"], folder)
        events = pl.read_csv(folder / "events.ioe", separator="\t", columns=["event_id"])
        events.write_csv(folder / "events.txt", include_header=False)
        costs = {"pandas, reading only": theirs}
        costs["PSI in memory, from the events' names"] = measure([sys.executable, "-c", IN_MEMORY], folder)
        for annotation in ("events.ioe", "genes.gtf"):
            command = [*splicesig, "psi", "--annotation", annotation, MATRIX, "-o", f"{annotation}.tsv"]
            costs[f"splicesig psi, with {annotation}"] = measure(list(command), folder)
        print((folder / "log").read_text())
    compare(costs)


if __name__ == "__main__":
    main()
