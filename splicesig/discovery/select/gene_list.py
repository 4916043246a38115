"""A fixed list of known genes, against which a discovered signature can be judged. No outcome is read."""

from collections.abc import Collection
from typing import ClassVar, Self

import pandas as pd
from pydantic import model_validator

from splicesig.discovery.draft import Draft
from splicesig.discovery.method import Context, Method, Task, register
from splicesig.errors import some
from splicesig.io.annotation.gene_lists import read_list
from splicesig.io.annotation.knowledge import read_gene_list
from splicesig.io.names import spelt_as
from splicesig.io.psi.read import describe_features
from splicesig.settings import InputPath


@register("select", "gene-list")
class GeneList(Method):
    tasks: ClassVar[tuple[Task, ...]] = ("survival", "classification")

    file: InputPath | None = None
    set: str | None = None
    """Which list of a file that holds several."""
    genes: list[str] | None = None

    @model_validator(mode="after")
    def _has_one_list(self) -> Self:
        if (self.file is None) == (not self.genes):
            raise ValueError("name the known genes with either `file: genes.txt` or `genes: [APC, KRAS]`")
        return self

    def read(self, task: Task) -> Collection[str]:
        """For survival it is a published signature, without any gene that its table gives no effect."""
        if self.file is None:
            return {*(self.genes or ())}
        return read_list(self.file, self.set).signs if task == "survival" or self.set else read_gene_list(self.file)

    def run(self, draft: Draft, context: Context) -> Draft:
        listed = pd.Index(sorted(self.read(context.recipe.task)))
        features = genes = draft.features
        if draft.training.assay == "psi":
            genes = describe_features(features)["gene"]
        ours = pd.Index(spelt_as(listed, pd.Index(genes).dropna()).values())
        found = listed.isin(features) | ours.isin(genes)
        known = features.isin(listed) | pd.Index(genes).isin(ours)
        setting = "genes" if self.file is None else f"file: {self.file.name}"
        draft = draft.keep(features[known], "select", "in the list of known genes", f"select: {{{setting}}}")
        if absent := list(listed[~found]):
            return draft.with_note(
                f"{len(absent):,} of {len(listed):,} listed genes were not measured or did not pass the filter: "
                f"{some(absent)}." + ("" if known.any() else f" The candidates are named like {some(features, 3)}.")
            )
        return draft

    def describe(self) -> str:
        source = some(self.genes or (), 20) if self.file is None else f"those in {self.file.name}"
        source += f", set {self.set}" * bool(self.set)
        return f"The features were those of a fixed list of genes: {source}."
