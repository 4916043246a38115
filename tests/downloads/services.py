"""Simulated data sets in the forms, and at the addresses, that the services document."""

import gzip
import io
import tarfile
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise

import numpy as np
import pandas as pd

from splicesig.simulation.patients import make_cohort, make_tissue

RECOUNT3 = "https://recount-opendata.s3.amazonaws.com/recount3/release/human/data_sources"
GEO = "https://ftp.ncbi.nlm.nih.gov/geo"
ANNOTATION = "https://ftp.ebi.ac.uk/pub/databases/gencode/Gencode_human/release_26/gencode.v26.annotation.gtf.gz"


def packed(table, before="", **options):
    text = table if isinstance(table, str) else table.to_csv(sep="\t", **{"index": False} | options)
    return gzip.compress((before + text).encode(), 1, mtime=0)


def archive(files):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:gz") as tar:
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text.encode())
            tar.addfile(entry, io.BytesIO(text.encode()))
    return stream.getvalue()


def series_matrix(characteristics, platform, values=None, experiments=(), series="GSE9782"):
    """`characteristics` is indexed by GSM accession. Without `values`, the series is one of sequencing."""
    count = len(characteristics)
    rows = [
        ("!Series_geo_accession", [series]),
        ("!Series_pubmed_id", ["12345678"]),
        ("!Sample_title", [f"tumour {number}" for number in range(count)]),
        ("!Sample_geo_accession", characteristics.index),
        ("!Sample_type", ["SRA" if values is None else "RNA"] * count),
        *(("!Sample_characteristics_ch1", [f"{key}: {v}" for v in column]) for key, column in characteristics.items()),
        ("!Sample_platform_id", [platform] * count),
        *(
            [("!Sample_relation", [f"SRA: https://www.ncbi.nlm.nih.gov/sra?term={x}" for x in experiments])]
            * any(experiments)
        ),
    ]
    head = "".join("\t".join([label, *(f'"{cell}"' for cell in cells)]) + "\n" for label, cells in rows)
    table = pd.DataFrame(columns=characteristics.index) if values is None else values
    body = table.to_csv(sep="\t", index_label="ID_REF")
    return packed(f"{head}!series_matrix_table_begin\n{body}!series_matrix_table_end\n")


@dataclass
class Project:
    """A simulated project. `reads` are those of each sample, which its runs share out."""

    clinical: pd.DataFrame
    introns: pd.DataFrame
    reads: pd.DataFrame
    bases: pd.DataFrame

    @classmethod
    def simulate(cls, tissue, samples, rng):
        clinical, tpm = make_cohort(tissue, "P", len(samples), 0, rng)
        isoforms = [(gene, exons) for gene in tissue.genes for exons in gene.isoforms]
        spliced = pd.DataFrame(
            [
                (gene.chromosome, before[1] + 1, after[0] - 1, gene.strand, at)
                for at, (gene, exons) in enumerate(isoforms)
                for before, after in pairwise(exons)
            ],
            columns=["chromosome", "start", "end", "strand", "isoform"],
        )
        level = pd.DataFrame(tpm[spliced["isoform"]]).groupby([spliced[key] for key in spliced.columns[:4]]).sum()
        reads = pd.DataFrame(rng.poisson(level * 60 / np.median(level)), columns=samples)
        genes = pd.DataFrame(tpm, columns=samples).groupby(np.array([f"{gene.id}.1" for gene, _ in isoforms])).sum()
        return cls(clinical.set_axis(samples), level.index.to_frame(index=False), reads, (genes * 3000).astype(int))

    def files(self, source, project, rng, runs_each=1):
        """The service's files by address. The runs have another order in each of them."""
        samples = np.repeat(self.reads.columns, runs_each)
        runs = pd.DataFrame({"rail_id": rng.permutation(len(samples)) + 1000, "study": project})
        runs["external_id"] = [f"SRR{number}" for number in runs["rail_id"]]
        runs["tcga_barcode" if source == "tcga" else "experiment_acc"] = samples
        own = self.clinical.loc[samples].reset_index(drop=True)
        if source == "tcga":
            days, prefix = own["days"].astype("Int64"), "gdc_cases.diagnoses."
            runs[f"{prefix}vital_status"] = np.where(own["dead"], "dead", "alive")
            runs[f"{prefix}days_to_death"] = days.where(own["dead"] == 1)
            runs[f"{prefix}days_to_last_follow_up"] = days.where(own["dead"] == 0)
            runs[f"{prefix}age_at_diagnosis"] = (own["age"] * 365.25).round()
        else:
            runs["study_abstract"] = '"An open quotation mark, and a # sign'
            runs["sample_attributes"] = [f"age;;{age}|source_name;;lung" for age in own["age"]]

        def shared_out(counts):
            return rng.multinomial(counts, [1 / runs_each] * runs_each).reshape(len(counts), -1)

        order = rng.permutation(len(runs))
        novel = self.introns.assign(end=self.introns["end"] + 7, strand="?")
        introns = pd.concat([self.introns, novel, novel[:1].assign(chromosome="ERCC-00002")])
        reads = shared_out(self.reads.to_numpy())[:, order]
        reads = np.vstack([reads, rng.poisson(0.3, (len(introns) - len(reads), len(runs)))])
        rows, columns = np.nonzero(reads)
        entries = pd.DataFrame({"row": rows + 1, "column": columns + 1, "reads": reads[rows, columns]})
        banner = f"%%MatrixMarket matrix coordinate integer general\n%\n{len(reads)} {len(runs)} {len(entries)}\n"
        sums = pd.DataFrame(shared_out(self.bases.to_numpy()), self.bases.index, runs["external_id"]).iloc[:, ::-1]
        lines = ("\t".join(map(str, row)) + "\n" for row in [runs.columns, *runs.to_numpy(object, na_value="NA")])
        folder = f"{RECOUNT3}/{source}/{{}}/{project[-2:]}/{project}/{source}"
        junctions = f"{folder.format('junctions')}.junctions.{project}.ALL"
        return {
            f"{junctions}.ID.gz": packed(runs[["rail_id"]].iloc[order]),
            f"{junctions}.RR.gz": packed(introns.assign(length=introns["end"] - introns["start"] + 1, annotated=1)),
            f"{junctions}.MM.gz": packed(entries, banner, header=False),
            f"{folder.format('gene_sums')}.gene_sums.{project}.G026.gz": packed(
                sums, "##annotation=G026\n##date.generated=2020-05-12 01:01:55\n", index=True, index_label="gene_id"
            ),
            f"{folder.format('metadata')}.{source}.{project}.MD.gz": packed("".join(lines)),
        }

    def write_star(self, folder):
        folder.mkdir(parents=True)
        for sample, reads in self.reads.items():
            table = self.introns.assign(strand=0, motif=1, known=1, unique=reads, multiple=0, overhang=38)
            table[reads > 0].to_csv(folder / f"{sample}_SJ.out.tab", sep="\t", header=False, index=False)


def lung_study(patients=150, genes=60, seed=3):
    """The files of TCGA's LUAD, of SRP074349 and of GSE81089 by address, and the two projects."""
    rng = np.random.default_rng(seed)
    tissue = make_tissue(genes, rng)
    tcga = Project.simulate(tissue, [f"TCGA-AB-{n:04}-01A-11R-A123-07" for n in range(patients)], rng)
    other = Project.simulate(tissue, [f"SRX{1700000 + n}" for n in range(patients)], rng)
    for project in (tcga, other):
        project.clinical = project.clinical.rename(columns={"progressed": "dead"})
    surgery = [date(2006, 1, 1) + timedelta(int(day)) for day in rng.integers(0, 1500, patients)]
    described = pd.DataFrame(
        {
            "surgery date": surgery,
            "vital date": [day + timedelta(int(n)) for day, n in zip(surgery, other.clinical["days"], strict=True)],
            "dead": other.clinical["dead"].to_numpy(),
            "age": other.clinical["age"].to_numpy(),
            "histology": np.where(np.arange(patients) % 10, 2, 1),
            "stage tnm": rng.integers(1, 8, patients),
        },
        [f"GSM{2100000 + n}" for n in rng.permutation(patients)],
    )
    survival = tcga.clinical.rename(columns={"days": "OS.time", "dead": "OS"})[["OS", "OS.time", "age", "stage"]]
    survival = survival.assign(_PATIENT=survival.index.str[:12]).set_axis(survival.index.str[:15])
    files = {
        ANNOTATION: packed("".join(gene.gtf() for gene in tissue.genes)),
        f"{GEO}/series/GSE81nnn/GSE81089/matrix/GSE81089_series_matrix.txt.gz": series_matrix(
            described, "GPL16791", experiments=list(other.reads.columns), series="GSE81089"
        ),
        "https://pancanatlas.xenahubs.net/download/Survival_SupplementalTable_S1_20171025_xena_sp": survival.to_csv(
            sep="\t", index_label="sample"
        ).encode(),
    }
    return files | tcga.files("tcga", "LUAD", rng) | other.files("sra", "SRP074349", rng, 3), tcga, other
