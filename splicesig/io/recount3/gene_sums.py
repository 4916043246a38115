"""A project's gene sums: the number of aligned bases that cover each gene, in each run."""

from pathlib import Path

import numpy as np
from scipy import sparse

from splicesig.io.formats.matrices.grid import Grid
from splicesig.io.recount3.files import metadata_file, metadata_name, name_of
from splicesig.io.recount3.metadata import samples_of_runs, summing
from splicesig.readings import Reading


def by_sample(runs: Grid, path: Path) -> tuple[Grid, list[Reading]]:
    """Return the gene sums with the runs of each sample added up, and the reading that says so."""
    name, metadata = name_of(path), metadata_file(path)
    assert name
    if metadata is None:
        return runs, [
            Reading("columns", "each run is a sample", "inferred", f"{metadata_name(name)}.gz is not beside it")
        ]
    samples, targets = samples_of_runs(runs.columns, "external_id", metadata)
    membership = sparse.csr_array((np.ones(len(targets), np.float32), (np.arange(len(targets)), targets)))
    summed = Grid(runs.place, samples, runs.rows, described=runs.described)
    summed.add(runs.values @ membership)
    return summed, summing(len(targets), len(samples))
