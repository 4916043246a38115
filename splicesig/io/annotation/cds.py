"""Reading each transcript of a GTF, with its exons and its coding sequence."""

from pathlib import Path

import polars as pl
from polars import col

from splicesig.io.annotation.gtf import BLOCK_BYTES, attribute, split_lines
from splicesig.io.formats.text import open_text
from splicesig.io.psi.coordinates import plain_chromosome

_KEY = ["gene_id", "chromosome", "strand", "transcript"]
_CODING = ["CDS", "start_codon", "stop_codon"]


def read_transcript_models(path: Path) -> pl.DataFrame:
    """Return one row for each transcript of a file that `read_gtf` accepts. Chromosomes lose their `chr`.

    `starts` and `ends` list its exons along the genome. `cds_start` and `cds_end` span the coding sequence with its
    stop codon, and are null without one. `start_codon` and `stop_codon` say whether the file has those lines,
    `doubtful` that its biotype promises no protein, and `canonical` that it is tagged as its gene's main transcript.
    """
    lines, described = [], []
    with open_text(path) as text:
        while block := text.read(BLOCK_BYTES):
            records = _records(split_lines(block, text.readline()))
            lines.append(records.select(col(*_KEY, "kind").cast(pl.Categorical), "start", "end"))
            described.append(_described(records.filter(kind="exon").unique(_KEY, keep="first")))
    kind = col("kind")
    is_exon, is_coding = kind == "exon", kind != "exon"
    models = (
        pl.concat(lines)
        .unique()
        .sort("start")
        .group_by(_KEY)
        .agg(
            starts=col("start").filter(is_exon),
            ends=col("end").filter(is_exon),
            cds_start=col("start").filter(is_coding).min(),
            cds_end=col("end").filter(is_coding).max(),
            has_cds=(kind == "CDS").any(),
            **{codon: (kind == codon).any() for codon in _CODING[1:]},
        )
        .with_columns(col(_KEY).cast(pl.String), pl.when("has_cds").then(col("cds_start", "cds_end")))
        .join(pl.concat(described).group_by(_KEY).max(), on=_KEY)
    )
    plain = {name: plain_chromosome(name) for name in models["chromosome"].unique()}
    return models.drop("has_cds").with_columns(col("chromosome").replace(plain)).sort(_KEY)


def _records(lines: pl.DataFrame) -> pl.DataFrame:
    wanted = lines.filter(col("kind").is_in(["exon", *_CODING]), ~col("chromosome").str.contains('^"?#'))
    records = wanted.with_columns(
        col("start", "end").str.strip_chars().cast(pl.Int64, strict=False),
        gene_id=attribute("gene_id"),
        transcript=attribute("transcript_id").str.split(","),  # gffutils writes an exon once, with all its transcripts.
    )
    return records.explode("transcript").drop_nulls([*_KEY, "start", "end"])


def _described(exons: pl.DataFrame) -> pl.DataFrame:
    biotype = attribute("transcript_biotype", "transcript_type")
    return exons.select(
        *_KEY,
        gene=attribute("gene_name", "gene"),
        doubtful=biotype.str.contains("decay|pseudogene|LoF").fill_null(False),
        canonical=col("attributes").str.contains("MANE[_ ]Select|Ensembl_canonical|RefSeq[_ ]Select"),
    )
