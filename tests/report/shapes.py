"""Small studies of many shapes, and their reports as text."""

import re
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
from scipy.special import logit

from tests.studies import EVENTS, add_cohort, edit_study, query, write_cohort, write_study

TOP = {"recipe": "top", "select": {"features": 3}}
EMPTY = {"recipe": "robust-forward", "screen": {"p": 1e-40}}


@dataclass
class Built:
    folder: Path

    def __call__(self, sql):
        return query(self.folder, sql)

    @cached_property
    def page(self):
        """The report, and then its supplement."""
        texts = ((self.folder / "results" / f"{name}.html").read_text("utf-8") for name in ("report", "supplement"))
        bodies = "".join(text[text.index("<body>") : text.index("</html>")] for text in texts)
        return ElementTree.fromstring(re.sub("<img [^>]*>|&middot;", "", f"<pages>{bodies}</pages>"))

    def part(self, anchor):
        return self.page.find(f".//*[@id='{anchor}']")

    def text(self, anchor):
        """The paragraphs of a section; empty if the report has no such section."""
        part = self.part(anchor)
        return "" if part is None else " ".join(map(text_of, part.iter("p")))


def text_of(element):
    return " ".join("".join(element.itertext()).split())


def table_of(element):
    rows = [[text_of(cell) for cell in row] for row in element.find("tbody")]
    return pd.DataFrame(rows, columns=[text_of(cell) for cell in element.iter("th")])


def edit_table(path, change):
    change(pd.read_csv(path, sep="\t")).to_csv(path, sep="\t", index=False)


def only(folder, *cohorts):
    edit_study(folder, lambda study: study.update(cohorts={name: study["cohorts"][name] for name in cohorts}))


def as_expression(folder):
    """Every cohort on a platform of its own, with a few gaps."""

    def convert(study):
        for at, (name, cohort) in enumerate(study["cohorts"].items()):
            psi = pd.read_csv(folder / cohort.pop("psi"), sep="\t", index_col=0)
            genes = (logit(psi.clip(0.001, 0.999)) * (1 + at / 3) + 9 + at).round(3)
            genes.index = pd.Index([event.split(";")[0] for event in psi.index], name="gene")
            if cohort["role"] == "validation":
                genes.iloc[2:, :40] = genes.iloc[2:, :40].mask(np.eye(len(genes) - 2, 40, dtype=bool))
                genes.loc["GENE5"] = 7.5
            genes.to_csv(folder / f"{name}.genes.tsv", sep="\t")
            cohort.update(expression=f"{name}.genes.tsv", expression_scale="log")

    edit_study(folder, convert)
    (folder / "weights.tsv").write_text(
        "feature\tcoefficient\nGENE1\t0.8123456\nGENE2\t-0.9\nGENE4\t0.05\nGENE5\t0.1\n"
    )


def alone(folder):
    """One cohort and no split. Its median score is a patient's own."""
    write_study(folder, signatures={"main": TOP | {"cutoff": "median"}})
    only(folder, "north")
    write_cohort(folder, "north", 0, patients=121)


def split(folder):
    """One cohort in two batches, with a split and resampling. The signature is too long to write out."""
    resampling = {"repeats": 1, "permutations": 20}
    write_study(folder, covariates=["age", "stage"], split={"test": 0.3}, resampling=resampling, description="Made up.")
    edit_study(folder, lambda study: study["cohorts"]["north"].update(source="a simulation"))
    only(folder, "north")
    edit_table(folder / "north.clinical.tsv", lambda rows: rows.assign(batch=np.where(rows.index % 2, "a", "b")))


def crossed(folder):
    """One cohort with covariates and no split, the commonest study."""
    write_study(folder, covariates=["age", "stage"], resampling={"repeats": 1, "permutations": 0}, horizons=[1, 3])
    edit_study(folder, lambda study: study.update(signatures={"main": TOP}))
    only(folder, "north")


def many(folder):
    """Expression in two external cohorts, of which one lacks a covariate and one has batches."""
    signatures = {"main": TOP, "given": {"coefficients": "weights.tsv"}, "strict": EMPTY}
    write_study(folder, covariates=["age", "stage"], signatures=signatures)
    add_cohort(folder, "west")
    edit_table(folder / "west.clinical.tsv", lambda rows: rows.assign(stage=None))
    edit_table(folder / "south.clinical.tsv", lambda rows: rows.assign(batch=np.where(rows.index % 2, "a", "b")))
    as_expression(folder)
    (folder / "sets.gmt").write_text("\t".join(["first", "", *(f"GENE{at}" for at in range(1, 11))]) + "\n")
    (folder / "cancer.txt").write_text("GENE1\nGENE40\n")
    grouped = {"gene_sets": "sets.gmt", "signatures": "main", "kappa": 0.4, "group_fdr": 1}
    biology = {"over_representation": grouped, "cancer_genes": "cancer.txt"}
    edit_study(folder, lambda study: study.update(biology=biology))


def pooled(folder):
    """Two discovery cohorts of expression, split by a column."""
    write_study(folder, signatures={"main": TOP, "given": {"coefficients": "weights.tsv"}}, split={"column": "half"})
    edit_study(folder, lambda study: study["cohorts"]["south"].update(role="discovery"))
    as_expression(folder)


def published(folder):
    """Three discovery cohorts that each lack some genes, an external one, and published lists."""
    signatures = {"main": {}, "lists": {"genes": "lists.gmt"}, "signed": {"genes": "signed.tsv"}}
    markers, resampling = {"proliferation": "growth.txt"}, {"repeats": 1, "permutations": 0}
    write_study(folder, signatures=signatures, markers=markers, resampling=resampling)
    add_cohort(folder, "west")
    add_cohort(folder, "east", seed=8)
    edit_study(folder, lambda study: [study["cohorts"][name].update(role="discovery") for name in ("south", "west")])
    as_expression(folder)
    for at, name in enumerate(("north", "south", "west")):
        edit_table(folder / f"{name}.genes.tsv", lambda rows, at=at: rows[(rows.index < 4) | (rows.index % 3 != at)])
    (folder / "signed.tsv").write_text("gene\tdirection\nGENE1\tup\ngene2\tdown\nGENE3\tup\nOTHER\tup\n")
    (folder / "growth.txt").write_text("GENE1\nGENE4\nGENE3\n")
    (folder / "lists.gmt").write_text("true\t\tGENE1\tGENE2\nnoise\t\tGENE3\tGENE4\tGENE8\nlost\t\tA\tB\n")


def empty(folder):
    write_study(folder, signatures={"main": EMPTY}, covariates=["age"], resampling={"repeats": 1, "permutations": 0})


def imported(folder, made):
    """The signature file of `made`, on some of its own patients and on a cohort without any signal."""
    write_study(folder, effect=0, signatures={"main": {"file": "main.json"}})
    for path in made.glob("results/signatures/main.*"):
        shutil.copy(path, folder)
    for kind, rows in (("psi", 1), ("clinical", 0)):
        ours, theirs = (
            pd.read_csv(at, sep="\t", index_col=0) for at in (folder / f"south.{kind}.tsv", made / f"north.{kind}.tsv")
        )
        both = pd.concat([ours, theirs.iloc[:, :30] if rows else theirs.iloc[:30]], axis=rows)
        both.to_csv(folder / f"south.{kind}.tsv", sep="\t")
    only(folder, "south")


def classifier(folder):
    spec = {"recipe": "known-genes", "label": "died", "positive": 1, "select": {"genes": ["GENE1", "GENE2"]}}
    write_study(folder, signatures={"main": spec | {"fit": {"voters": ["logistic"]}}})


def failed(folder):
    """Nobody in west can be scored."""
    write_study(folder, signatures={"main": TOP})
    add_cohort(folder, "west")
    edit_table(folder / "west.psi.tsv", lambda rows: rows[~rows["event"].isin(EVENTS[:2])])


SHAPES = {
    shape.__name__: shape
    for shape in (alone, split, crossed, many, pooled, published, empty, imported, classifier, failed)
}
