"""A simulated study of three cohorts, from a GTF and kallisto's files onward."""

from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

from splicesig.output import Output
from splicesig.simulation.knowledge import write_knowledge
from splicesig.simulation.patients import PLANTED, Tissue, make_cohort, make_tissue
from splicesig.splicing.annotation import load_annotation

_SIGNS = ("planted.tsv", "annotation.gtf", "study.yaml")
_FRAGMENT_LENGTH = 200
_FRAGMENTS = 20e6


def write_demo(folder: Path, seed: int = 1, patients: int = 400, genes: int = 300) -> list[str]:
    """The planted events' ids. `patients` are in discovery; each validation cohort has half as many.

    A folder that already holds the demo is left as it is.
    """
    folder = Path(folder)
    if not all((folder / name).is_file() for name in _SIGNS):
        with Output.folder(folder).writing() as made:
            _write_study(made, np.random.default_rng(seed), patients, genes)
    return pd.read_csv(folder / "planted.tsv", sep="\t", usecols=[0]).iloc[:, 0].tolist()


def _write_study(folder: Path, rng: np.random.Generator, patients: int, genes: int) -> None:
    tissue = make_tissue(genes, rng)
    gtf = "".join(gene.gtf() for gene in sorted(tissue.genes, key=lambda gene: gene.number))
    (folder / "annotation.gtf").write_text(gtf)
    events = load_annotation(folder / "annotation.gtf").events.set_index("gene_id")["feature"]
    planted = events[[gene.id for gene in tissue.genes[: len(PLANTED)]]]
    table = pd.DataFrame({"feature": planted, "effect": PLANTED.values()})
    table.to_csv(folder / "planted.tsv", sep="\t", index=False)
    cohorts = {"north": (patients, patients // 10), "south": (patients // 2, 0), "west": (patients // 2, 0)}
    for name, (tumours, normals) in cohorts.items():
        clinical, tpm = make_cohort(tissue, name, tumours, normals, rng)
        _write_kallisto(folder / name / "kallisto", tissue, clinical["sample"], tpm)
        clinical.to_csv(folder / name / "clinical.tsv", sep="\t", index=False, na_rep="NA")
    write_knowledge(folder / "knowledge", tissue, rng)
    (folder / "study.yaml").write_bytes((files(__package__) / "study.yaml").read_bytes())
    for example in (files(__package__) / "papers").iterdir():
        (own := folder / "papers" / example.name.removesuffix(".yaml")).mkdir(parents=True)
        (own / "study.yaml").write_bytes(example.read_bytes())


def _write_kallisto(folder: Path, tissue: Tissue, samples: pd.Series, tpm: np.ndarray) -> None:
    length = np.array(
        [sum(end - start + 1 for start, end in exons) for gene in tissue.genes for exons in gene.isoforms]
    )
    effective = length - _FRAGMENT_LENGTH + 1
    ids = [f"{transcript}.1" for gene in tissue.genes for transcript in gene.transcripts]
    table = pl.DataFrame({"target_id": ids, "length": length, "eff_length": effective})
    for sample, abundance in zip(samples, tpm.T, strict=True):
        counts = abundance * effective * _FRAGMENTS / (abundance @ effective)
        (folder / sample).mkdir(parents=True)
        measured = [pl.Series("est_counts", counts.round(1)), pl.Series("tpm", abundance.round(4))]
        table.hstack(measured).write_csv(folder / sample / "abundance.tsv", separator="\t")
