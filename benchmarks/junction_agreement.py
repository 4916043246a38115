"""PSI from junctions against PSI from the transcripts that made them: `python -m benchmarks.junction_agreement`.

Real abundances of chromosome 22 give each junction reads in proportion to its transcripts' TPM, without noise. So what
differs is what the two methods count.
"""

import tempfile
from pathlib import Path

import pandas as pd
import polars as pl

from splicesig.io.annotation.gtf import read_gtf
from splicesig.io.expression.transcripts import read_transcripts
from splicesig.io.psi.coordinates import distinct_events
from splicesig.matrix import Matrix
from splicesig.splicing.annotation import load_annotation
from splicesig.splicing.junctions import junction_psi
from splicesig.splicing.psi import compute_psi

SHARED = Path(__file__).parents[2] / "shared"
READS_PER_TPM = 1000


def _frame(matrix: Matrix) -> pd.DataFrame:
    return pd.DataFrame(matrix.values, matrix.features, matrix.samples)


def disagreement(shared: Path) -> pd.DataFrame:
    """For each event and sample with 1 TPM: the `difference`, and whether a junction is `shared` with a third form."""
    gtf = shared / "data/annotation/ensembl111_chr22.gtf.gz"
    annotation = load_annotation(gtf)
    transcripts = pd.Index(annotation.transcripts["transcript"].unique())
    tpm = _frame(read_transcripts(shared / "data/quant/kallisto", transcripts))
    # The quantification is of an older release, which lacks some transcripts.
    tpm = tpm.set_axis(tpm.index.str.split(".").str[0]).reindex(transcripts, fill_value=0)
    exons = read_gtf(gtf)[0].sort("start").with_columns(pl.col("transcript").cast(pl.String))
    junction = pl.format("22:{}-{}", "end", pl.col("start").shift(-1).over("transcript"))
    introns = exons.select("transcript", junction=junction).drop_nulls().to_pandas()
    reads = tpm.loc[introns["transcript"]].groupby(introns["junction"].to_numpy()).sum() * READS_PER_TPM
    with tempfile.TemporaryDirectory() as scratch:
        reads.round().to_csv(path := Path(scratch) / "junctions.csv", index_label="junction", float_format="%.0f")
        ours = _frame(junction_psi(annotation.events["feature"], {"all": path}).matrix)
    theirs = _frame(compute_psi(annotation, Matrix(tpm.to_numpy(), tpm.index, tpm.columns), min_tpm=1).matrix)

    events, users = annotation.events.set_index("feature"), introns.groupby("junction")["transcript"].agg(set).to_dict()
    is_shared = {}
    for name, event in distinct_events(ours.index):
        included, total = (set(events.at[name, f"{which}_transcripts"].split(",")) for which in ("inclusion", "total"))
        forms = zip(event.junctions, (included, total - included), strict=True)
        is_shared[name] = any(users[f"22:{left}-{right}"] != own for form, own in forms for left, right in form)
    found = (ours - theirs).abs().melt(value_name="difference", ignore_index=False).dropna()
    return found.join(events["event_type"]).assign(shared=lambda rows: rows.index.map(is_shared).astype(bool))


def main() -> None:
    found = disagreement(SHARED).assign(over=lambda rows: rows["difference"] > 0.2)
    print("| Type | Values | With a shared junction | Differ by over 0.2 |\n|---|--:|--:|--:|")
    for kind, rows in found.groupby("event_type"):
        print(f"| `{kind}` | {len(rows):,} | {rows['shared'].mean():.0%} | {rows['over'].mean():.1%} |")
    largest = found.loc[~found["shared"], "difference"].max()
    print(f"Without a shared junction, the largest difference is {largest:.4f}.")


if __name__ == "__main__":
    main()
