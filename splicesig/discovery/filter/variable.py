"""Keep the features that are measured and vary. No outcome is read."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Annotated, ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field, NonNegativeFloat, PositiveFloat, PositiveInt

from splicesig.discovery.draft import Draft
from splicesig.discovery.method import Context, Method, Task, register
from splicesig.discovery.moments import by_cohort, pooled
from splicesig.discovery.training import TrainingSet
from splicesig.errors import InputError, some
from splicesig.io.psi.read import describe_features
from splicesig.matrix import Matrix
from splicesig.phrases import listed
from splicesig.settings import Settings
from splicesig.study.event_types import EVENT_TYPES, EventTypes


class Imputation(Settings):
    neighbours: PositiveInt = 5


@register("filter", "variable")
class Variable(Method):
    tasks: ClassVar[tuple[Task, ...]] = ("survival", "classification")

    measured_in: Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str | int) else v)] = Field([])
    event_types: EventTypes = Field([])
    outliers: PositiveFloat | None = None
    """The height, in 1 - Pearson's r, at which samples outside the main cluster are dropped."""
    min_present: float = Field(1.0, ge=0, le=1)
    """The share of a cohort's patients that must have a value."""
    min_cohorts: PositiveInt | Literal["all"] = "all"
    """In how many of the pooled cohorts."""
    protein_coding: bool = False
    impute: Imputation | None = None
    min_sd: NonNegativeFloat | None = 0.0
    min_mean: float | None = None
    merge_levels: dict[str, list[list[str]]] | None = None
    """For a covariate that is a factor, the groups of its levels that discovery counts as one."""

    def run(self, draft: Draft, context: Context) -> Draft:
        if self.outliers is not None:
            draft = self._without_outliers(draft, self.outliers)
        if self.merge_levels:
            draft = self._with_merged_levels(draft)
        training = draft.training
        features = training.matrix.features
        kept = np.ones(len(features), dtype=bool)

        def narrow(passes: np.ndarray, step: str, setting: str) -> Draft:
            kept[:] &= passes
            return draft.keep(features[kept], "filter", step, f"filter: {{{setting}}}")

        if self.event_types:
            types, named = _event_types(tuple(features.tolist())), ", ".join(self.event_types)
            wanted = types.isin([EVENT_TYPES[name] for name in self.event_types]).to_numpy()
            draft = narrow(wanted, f"of the type {listed(self.event_types, 'or')}", f"event_types: [{named}]")
        for cohort in self.measured_in:
            if cohort not in training.measured:
                raise InputError(f"filter: measured_in names '{cohort}', no cohort with {training.assay}.")
            setting = f"measured_in: [{', '.join(self.measured_in)}]"
            draft = narrow(features.isin(training.measured[cohort]), f"measured in {cohort}", setting)
        each = by_cohort(training.matrix.values, training.members)
        _, mean, sd = pooled(each)
        enough = each.present / [len(own) for own in training.members] >= max(self.min_present - 1e-12, 1e-12)
        step = "no missing values" if self.min_present == 1 else f"at least {self.min_present:.0%} present"
        setting = f"min_present: {self.min_present:g}"
        if len(training.members) > 1:
            step, setting = step + self._where(training), f"{setting}, min_cohorts: {self.min_cohorts}"
        draft = narrow(enough.sum(axis=1) >= self._cohorts(training), step, setting)
        if self.protein_coding and training.non_coding:
            draft = narrow(~features.isin(training.non_coding), "protein-coding", "protein_coding: true")

        matrix = training.matrix
        if self.impute is not None and kept.any():
            matrix = _imputed(matrix.take(kept), training, self.impute.neighbours)
            features, kept = matrix.features, np.ones(len(matrix.features), dtype=bool)
            _, mean, sd = pooled(by_cohort(matrix.values, training.members))
        min_sd = self.min_sd or 0.0
        step = f"SD at least {min_sd:g}" if min_sd else "not constant"
        draft = narrow((sd >= min_sd) & (sd > 0), step, f"min_sd: {min_sd:g}")
        if self.min_mean is not None:
            draft = narrow(mean > self.min_mean, f"mean above {self.min_mean:g}", f"min_mean: {self.min_mean:g}")

        values = matrix.values if kept.all() else matrix.values[kept]
        draft = replace(draft, training=replace(training, matrix=Matrix(values, draft.features, matrix.samples)))
        if not context.diagnostics:
            return draft
        table = pd.DataFrame({"feature": draft.features, "mean": mean[kept], "sd": sd[kept]})
        return draft.with_tables(filtered_features=table)

    def recoded(self, covariates: pd.DataFrame) -> pd.DataFrame:
        merged = {name: covariates[name].astype(object).replace(into) for name, into in self._merges(covariates)}
        return covariates.assign(**merged)

    def _merges(self, covariates: pd.DataFrame) -> Iterator[tuple[str, dict[str, str]]]:
        """A covariate that the study lacks is passed over, since a recipe cannot know a study's covariates."""
        for name in covariates.columns:
            into = {level: "-".join(group) for group in (self.merge_levels or {}).get(name, []) for level in group}
            if into and covariates[name].isin(into).any():
                yield name, into

    def _with_merged_levels(self, draft: Draft) -> Draft:
        training = draft.training
        for name, into in self._merges(training.clinical):
            groups = listed(dict.fromkeys(into.values()))
            draft = draft.with_note(f"In discovery, the levels of {name} were merged into {groups}.")
        return replace(draft, training=replace(training, clinical=self.recoded(training.clinical)))

    def _cohorts(self, training: TrainingSet) -> int:
        return len(training.members) if self.min_cohorts == "all" else min(self.min_cohorts, len(training.members))

    def _where(self, training: TrainingSet) -> str:
        needed, count = self._cohorts(training), len(training.members)
        return " in every cohort" if needed == count else f" in at least {needed} of the {count} cohorts"

    @staticmethod
    def _without_outliers(draft: Draft, height: float) -> Draft:
        from splicesig.discovery.outliers import cluster_samples

        training = draft.training
        clustering = cluster_samples(training.matrix, height, training.cohort)
        draft, outlier = draft.with_tables(sample_clustering=clustering), clustering["outlier"].to_numpy()
        if len(scattered := clustering["cohort"][(clustering["height"] > height) & ~outlier].unique()):
            draft = draft.with_note(
                f"Outliers were not sought in {some(scattered)}, where under nine in ten samples form one cluster "
                f"at `filter: {{outliers: {height:g}}}`."
            )
        if not outlier.any():
            return draft
        # The note goes into the signature file, which names no patient.
        note = f"{outlier.sum()} outlying samples were left out of discovery."
        table = pd.DataFrame({"cohort": training.cohort[outlier], "sample": training.matrix.samples[outlier]})
        return replace(draft, training=training.take(~outlier)).with_note(note).with_tables(outliers=table)

    def describe(self, where: str = "") -> str:
        present = (
            "no missing values" if self.min_present == 1 else f"at least {self.min_present:.0%} non-missing values"
        )
        rules = [present + where]
        rules += [f"a standard deviation of at least {self.min_sd:g}"] if self.min_sd else ["some variation"]
        rules += [f"a mean above {self.min_mean:g}"] if self.min_mean is not None else []
        text = f"We kept features that had {' and '.join(rules)} among training patients"
        text += f", and that were measured in {some(self.measured_in)}." if self.measured_in else "."
        return f"Only events of the type {listed(self.event_types, 'or')} were used. " * bool(self.event_types) + text

    def account(self, draft: Draft) -> str:
        sentences = [self.describe(self._where(draft.training) * (len(draft.training.members) > 1))]
        if draft.kept_by("protein-coding") is not None:
            sentences.append("Those in genes with a biotype other than protein-coding were removed.")
        if self.impute and draft.kept_by("SD at least" if self.min_sd else "not constant") is not None:
            sentences.append(f"Any missing values were imputed from the {self.impute.neighbours} nearest samples.")
        if self.outliers is not None:
            sentences.append(
                f"Samples were clustered, with a cut at 1 - Pearson's r = {self.outliers:g}; outliers left out: "
                f"{len(draft.tables.get('outliers', ())) or 'none'}."
            )
        return " ".join(sentences)


@lru_cache(maxsize=2)
def _event_types(features: tuple[str, ...]) -> pd.Series:
    """Return each feature's type of event. It is cached, since every fold asks for those of the same features."""
    types = describe_features(features)["event_type"]
    if len(types) and types.isna().all():
        raise InputError(f"filter: event_types needs events whose names show their type, unlike {some(features, 2)}.")
    return types.map(EVENT_TYPES).astype("category")


def _imputed(matrix: Matrix, training: TrainingSet, neighbours: int) -> Matrix:
    """Neighbours come from a sample's own cohort, whose platform it shares."""
    from splicesig.discovery.imputation import impute_knn

    values = np.empty_like(matrix.values)
    for members in training.members:
        values[:, members] = impute_knn(matrix.take(columns=members), neighbours).values
    return Matrix(values, matrix.features, matrix.samples)
