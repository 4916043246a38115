"""Reading exons and genes from an Ensembl, GENCODE, RefSeq or assembled GTF."""

from pathlib import Path

import polars as pl
from polars import col

from splicesig.errors import InputError
from splicesig.io.formats.text import open_text

MAX_EXONS = 50_000_000
BLOCK_BYTES = 1 << 23
_FIELDS = ["chromosome", "source", "kind", "start", "end", "score", "strand", "frame", "attributes"]


def read_gtf(path: Path) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return exons (gene_id, chromosome, strand, transcript, start, end) and genes (gene_id, gene, biotype)."""
    exons, genes, first_line, count = [], [], 1, 0
    with open_text(path) as text:
        while block := text.read(BLOCK_BYTES):
            lines = split_lines(block, text.readline()).with_row_index("line", first_line)
            records = _records(lines, path)
            exons.append(_exons(records, path))
            genes.append(_genes(records))
            first_line += len(lines)
            count += len(exons[-1])
            if count > MAX_EXONS:
                raise InputError(f"{path}: has more than the limit of {MAX_EXONS:,} exons.")
    if not count:
        raise InputError(f"{path}: has no exon lines. An annotation is a GTF or a SUPPA .ioe file.")
    named = pl.concat(genes).group_by("gene_id").agg(col("gene", "biotype").min())
    return pl.concat(exons), named.with_columns(gene=pl.coalesce("gene", "gene_id"))


def attribute(*keys: str) -> pl.Expr:
    """Return an expression for the value of the first of these GTF attributes that a line has.

    A quoted value may hold a semicolon, as in the gene PIP1;2. Spreadsheets double the quotes.
    """
    # Trimming the whole match takes half the time of a capture group.
    matches = {key: col("attributes").str.extract(rf'(?:^"?|;) *{key} +(?:"+[^";][^"]*|[^";]+)', 0) for key in keys}
    values = (match.str.strip_chars_start('"; ').str.strip_prefix(key) for key, match in matches.items())
    return pl.coalesce(values).str.strip_chars('" ')


def _refuse(faulty: pl.DataFrame, path: Path, cause: str) -> None:
    if len(faulty):
        raise InputError(f"{path}, line {faulty['line'][0]}: {cause}")


def split_lines(*text: str) -> pl.DataFrame:
    """Split GTF text into fields, with one row for each line, blank ones included."""
    return pl.read_csv(
        "".join(["\t".join(_FIELDS), "\n", *text]).encode(),
        separator="\t",
        quote_char=None,
        columns=[name for name in _FIELDS if name not in ("source", "score", "frame")],
        infer_schema=False,
        truncate_ragged_lines=True,
    )


def _records(lines: pl.DataFrame, path: Path) -> pl.DataFrame:
    """Return the exon and gene lines of a block."""
    fields = lines.filter(~col("chromosome").str.contains(r'^("?#|track |browser |\s*$)'))
    _refuse(
        fields.filter(col("attributes").is_null()),
        path,
        "is not a GTF line of nine tab-separated fields. An annotation is a GTF or a SUPPA .ioe file.",
    )
    return fields.filter(col("kind").is_in(["exon", "gene"])).with_columns(
        gene_id=attribute("gene_id"), transcript=attribute("transcript_id")
    )


def _exons(records: pl.DataFrame, path: Path) -> pl.DataFrame:
    exons = records.filter(col("kind") == "exon").with_columns(
        col("start", "end").str.strip_chars().cast(pl.Int64, strict=False)
    )
    unnamed = exons.filter(col("gene_id").is_null() | col("transcript").is_null())
    _refuse(
        unnamed.filter(col("attributes").str.contains("Parent=")),
        path,
        "this is GFF3. Use the GTF of the same release, or convert it with `gffread -T`.",
    )
    _refuse(unnamed, path, "an exon needs a gene_id and a transcript_id.")
    _refuse(
        exons.filter(~col("start").is_between(1, col("end")).fill_null(False)),
        path,
        "start and end must be whole numbers from 1, with the start not after the end.",
    )
    _refuse(exons.filter(~col("strand").is_in(["+", "-", ".", "?"])), path, "the strand must be +, - or '.'.")
    if exons["transcript"].str.contains(",", literal=True).any():
        # gffutils and outrigger write an exon once, with all its transcripts.
        exons = exons.with_columns(col("transcript").str.split(",")).explode("transcript")
    # Categories copy the text out of the block, which would otherwise stay in memory.
    names = col("gene_id", "chromosome", "strand", "transcript").cast(pl.Categorical)
    return exons.select(names, "start", "end")


def _genes(records: pl.DataFrame) -> pl.DataFrame:
    """Return the genes' ids, names and biotypes. NCBI gives a biotype on gene lines only, and calls the name `gene`."""
    described = records.drop_nulls("gene_id").unique(["gene_id", "transcript"], keep="first")
    return described.select(
        "gene_id", gene=attribute("gene_name", "gene"), biotype=attribute("gene_biotype", "gene_type")
    ).unique()
