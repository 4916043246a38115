"""STAR's junction files to a PSI file, against pandas only reading them: `python -m benchmarks.junctions`.

The annotation is forty renamed copies of chromosome 22, which have about as many events as GENCODE. Each sample has
most of the annotated junctions that it can hold, and a fifth of its junctions are its own.
"""

import argparse
import gzip
import re
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.cost import compare, measure
from benchmarks.psi import CHROMOSOME
from splicesig.io.annotation.gtf import read_gtf

PANDAS = "import glob, pandas\nfor name in glob.glob('star/*'): pandas.read_csv(name, sep='\\t', header=None)"


def write_annotation(folder: Path, copies: int) -> pl.DataFrame:
    """Write genes.gtf, and return the `chromosome`, `first` and `last` base of its introns."""
    gtf = gzip.decompress(CHROMOSOME.read_bytes()).decode()
    with (folder / "genes.gtf").open("w") as genes:
        for copy in range(copies):
            genes.write(re.sub(r"ENS([GT])00", rf"ENS\g<1>{copy:02}", re.sub(r"(?m)^22\t", f"{copy + 1}\t", gtf)))
    exons = read_gtf(CHROMOSOME)[0].sort("start")
    introns = exons.select(first=pl.col("end") + 1, last=pl.col("start").shift(-1).over("transcript") - 1)
    return (
        introns.drop_nulls()
        .unique(maintain_order=True)
        .join(pl.DataFrame({"chromosome": [f"chr{copy + 1}" for copy in range(copies)]}), how="cross")
    )


def write_inputs(folder: Path, copies: int, samples: int, junctions: int) -> None:
    annotated, rng = write_annotation(folder, copies), np.random.default_rng(0)
    level = rng.lognormal(3, 1.5, len(annotated))
    (folder / "star").mkdir()
    for sample in range(samples):
        rows = rng.choice(len(annotated), junctions, replace=junctions > len(annotated))
        novel = rng.integers(1, 5000, junctions) * (rng.random(junctions) < 0.2)
        table = annotated[rows].select(
            "chromosome",
            "first",
            pl.col("last") + pl.Series(novel),
            strand=1,
            motif=1,
            known=pl.Series(1 * (novel == 0)),
            unique=pl.Series(rng.poisson(level[rows])),
            multiple=pl.Series(rng.poisson(1, junctions)),
            overhang=38,
        )
        path = folder / f"star/S{sample:03}_SJ.out.tab"
        table.sort("chromosome", "first", "last").write_csv(path, separator="\t", include_header=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copies", type=int, default=40)
    parser.add_argument("--samples", type=int, default=500)
    parser.add_argument("--junctions", type=int, default=250_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_inputs(folder, options.copies, options.samples, options.junctions)
        theirs = measure([sys.executable, "-c", PANDAS], folder)
        command = [sys.executable, "-m", "splicesig", "psi", "--annotation", "genes.gtf", "star", "-o", "psi.tsv"]
        ours = measure(list(command), folder)
        print((folder / "log").read_text())
    compare({"pandas, reading only": theirs, "splicesig psi": ours})


if __name__ == "__main__":
    main()
