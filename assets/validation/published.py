"""The assets that rank the study's own signatures among published ones."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from splicesig.analyses.published.list_scores import weighted
from splicesig.analyses.published.ranking import RivalScores, RivalSet, published_tables
from splicesig.assets.definition import Partition, asset, optional
from splicesig.assets.discovery.signature import locked_signature, signature
from splicesig.assets.inputs.cohort_data import Target, Training, discovery_with_expression, training_set
from splicesig.assets.inputs.duplicates import same_patients
from splicesig.assets.inputs.measurements import expression
from splicesig.assets.scoring import risk_scores
from splicesig.assets.validation.gene_sets import measured_genes, no_scores, proliferation_tests
from splicesig.assets.validation.held_out import HELD_OUT, held_out_patients
from splicesig.assets.validation.resampling import resampling
from splicesig.assets.validation.scored_sets import SCORED, has_scores, scored_sets
from splicesig.discovery.training import TrainingSet
from splicesig.errors import some
from splicesig.io.annotation.gene_lists import GeneList, list_files, read_collection, read_list
from splicesig.io.names import gene_keys, one_spelling
from splicesig.resampling.left_out import apart_from
from splicesig.resources.planning.marks import Mark
from splicesig.resources.planning.plan import Expanded
from splicesig.resources.result import Result
from splicesig.resources.step import Step
from splicesig.signature.file import Signature, identity
from splicesig.signature.signed_mean import signed_mean
from splicesig.study.signature import SignatureSpec
from splicesig.study.study import Study
from splicesig.validation.scored import ScoredSet
from splicesig.validation.subsets import CROSS_VALIDATED, LEFT_OUT
from splicesig.verdict.tries import judgment, list_digest

HELPED = "this cohort helped to make it"


def _sources(study: Study) -> dict[str, SignatureSpec]:
    """Return the entries whose gene lists are scored here. Any other published signature has stored scores."""
    return study.collections | {name: spec for name, spec in study.signatures.items() if spec.weights == "training"}


def _imported(at: Partition) -> list[str]:
    """Return the names of the study's other published signatures with this one's outcome."""
    others = {name: spec for name, spec in at.study.signatures.items() if name not in (at.study.primary, at.signature)}
    return [name for name, spec in others.items() if spec.imported and spec.ranks(at.spec)]


def _entries(at: Partition) -> list[str]:
    """Return the names of the entries whose gene lists this signature is ranked among."""
    return [name for name, spec in _sources(at.study).items() if name != at.signature and spec.ranks(at.spec)]


def _has_lists(at: Partition) -> bool:
    return bool(at.study.collections) or any(spec.genes for spec in at.study.signatures.values())


def _is_ranked(at: Partition) -> bool:
    """Tell whether to rank this signature. The first for each outcome is ranked, and any other discovered here."""
    first = next(name for name, spec in at.study.signatures.items() if spec.ranks(at.spec))
    is_ours = at.signature == first or not (at.spec.imported or at.spec.genes)
    return _has_lists(at) and is_ours and bool(_entries(at) or _imported(at))


@dataclass(frozen=True)
class ListSource:
    path: Path
    is_collection: bool
    chosen: str | None
    weights: str | None
    protective: bool
    selected_on: list[str]


@dataclass(frozen=True)
class ListSettings:
    sources: dict[str, ListSource]
    can_train: bool

    @classmethod
    def of(cls, at: Partition) -> Expanded[Self]:
        sources = {
            name: ListSource(spec.genes, spec.is_collection, spec.set, spec.weights, spec.protective, spec.selected_on)
            for name, spec in _sources(at.study).items()
            if spec.genes
        }
        listing = cls(sources, bool(discovery_with_expression(at.study)))
        files = {name: {file.name: file for file in list_files(each.path)} for name, each in sources.items()}
        return Expanded(listing, [files, listing.can_train, {n: replace(s, path=None) for n, s in sources.items()}])  # type: ignore[arg-type]


@asset(
    by="study",
    group_name="validation",
    tables=["published_lists", "published_genes"],
    deps=[optional(expression)],
    applies=lambda at: bool(_sources(at.study)),
    settings=ListSettings.of,
)
def published_lists(step: Step, listing: Expanded[ListSettings]) -> Result:
    """The gene lists that the study names, and how each is to be weighted."""
    rows, genes, selected_on = list[dict[str, object]](), [], dict[str, list[str]]()
    described = [stored.table("features") for stored in step.each(expression)]
    known = {name for table in described for column in ("feature", "gene") for name in table[column].dropna()}
    measured = set(gene_keys(known))
    for entry, source in listing.value.sources.items():
        found = read_collection(source.path) if source.is_collection else {entry: read_list(source.path, source.chosen)}
        for own_name, each in found.items():
            name = f"{own_name} ({entry})" if own_name in selected_on else own_name
            selected_on[name] = source.selected_on
            if isinstance(each, GeneList) and known and measured.isdisjoint(gene_keys(each.signs)):
                each = f"No cohort measures any of its genes, such as {some(each.signs, 3)}."
            if not isinstance(each, GeneList):
                rows.append({"published": name, "entry": entry, "note": each})
                continue
            each = each.protective() if source.protective else each
            # A plain mean of genes that point both ways would be too easy to beat.
            weights = source.weights or ("training" if listing.value.can_train and not each.has_directions else "signs")
            about = {"genes": len(each.signs), "has_directions": each.has_directions, "weights": weights}
            rows.append({"published": name, "entry": entry} | about)
            genes += [(name, gene, sign) for gene, sign in each.signs.items()]
    return Result(
        {
            "published_lists": pd.DataFrame(rows),
            "published_genes": pd.DataFrame(genes, columns=["published", "gene", "sign"]),
        },
        record={"selected_on": selected_on},
        counts={"lists": len(rows)},
        notes=[f"{row['published']} is not ranked. {row['note']}" for row in rows if "note" in row],
    )


@dataclass(frozen=True)
class RankingSettings:
    cohorts: list[str]
    entries: list[str]
    imported: list[str]
    target: Target
    training: Training | None
    proliferation: Path | None

    @classmethod
    def of(cls, at: Partition) -> Self:
        target, cohorts = replace(Target.of(at), assay="expression"), discovery_with_expression(at.study)
        training = replace(Training.of(at), target=target, cohorts=cohorts, measured_in=[]) if cohorts else None
        return cls(
            list(at.study.cohorts), _entries(at), _imported(at), target, training, at.study.markers.proliferation
        )


@asset(
    by="signature",
    group_name="validation",
    tables=["published_ranking", "published_cohorts", "proliferation_tests"],
    deps=[
        *(published_lists, signature),
        *(optional(replace(dep, signatures=lambda at: [at.signature, *_imported(at)])) for dep in SCORED),
        optional(expression),
        *HELD_OUT,
    ],
    applies=_is_ranked,
    settings=RankingSettings.of,
    loads=["splicesig.discovery.filter.*", "splicesig.discovery.fit.shrunk"],
)
def published_ranking(step: Step, settings: RankingSettings) -> Result:
    """The signature ranked among published ones on the same held-out patients, and tested beside proliferation."""
    if locked_signature(step).model is None:
        return Result()
    rivals = _Rivals(step, settings)
    sets = [scored for own in held_out_patients(step, step.signature, settings.cohorts).values() for scored in own]
    contests = [rivals.contest(ours) for ours in sets]
    tables = published_tables(contests)
    if not settings.target.label:
        tables["proliferation_tests"] = proliferation_tests(step, sets, settings.proliferation)
    return Result(tables, marks=[mark for contest in contests for mark in rivals.judgments(contest)])


class _Rivals:
    """The published signatures. One that is weighted learns from the same patients as ours did, and no others."""

    def __init__(self, step: Step, settings: RankingSettings) -> None:
        self._step, self._imported, self._pairs = step, settings.imported, same_patients(step)
        self._fixed, self._to_weigh = dict[str, Signature](), dict[str, list[str]]()
        self._selected_on: Mapping[str, list[str]] = {}
        spellings: Mapping[str, str] = {}
        if stored := step.find(published_lists):
            self._selected_on, lists = stored.record["selected_on"], stored.table("published_lists")
            # A cohort's gene can meet only one name, so all lists must spell it the same.
            spellings = one_spelling(stored.table("published_genes")["gene"])
            genes = stored.table("published_genes").set_index("gene").groupby("published")["sign"]
            for row in lists[lists["weights"].notna() & lists["entry"].isin(settings.entries)].itertuples():
                listed = genes.get_group(row.published).items()
                signs = {spellings[gene]: sign for gene, sign in listed}
                if row.weights == "training":
                    self._to_weigh[row.published] = list(signs)
                else:
                    self._fixed[row.published] = signed_mean(signs, "expression")
        all_genes = sorted(set(spellings.values()))
        self._training: TrainingSet | None = None
        if self._to_weigh and settings.training:
            self._training = training_set(step, settings.training, all_genes)
        self._weighted = cache(self._weigh)
        self._measured = cache(lambda cohort: measured_genes(step, settings.target, cohort, all_genes))

    def contest(self, ours: ScoredSet) -> RivalSet:
        cohort, samples = ours.cohort, ours.samples
        theirs = {name: self._stored(name, ours) for name in self._imported}
        if not (self._fixed or self._to_weigh):
            return RivalSet(ours, theirs)
        if (measured := self._measured(cohort)) is None:
            return RivalSet(ours, theirs | dict.fromkeys([*self._fixed, *self._to_weigh], no_scores(ours)))
        parts = list(self._parts(ours))
        theirs |= {name: measured.scores([(each, samples)], samples) for name, each in self._fixed.items()}
        theirs |= {
            name: measured.scores([(each[name], own) for each, own in parts], samples) for name in self._to_weigh
        }
        theirs |= {name: no_scores(ours, HELPED) for name in theirs if cohort in self._selected_on.get(name, ())}
        return RivalSet(ours, theirs)

    def judgments(self, contest: RivalSet) -> Iterator[Mark]:
        """Yield a mark for each list that these patients have ranked, since the best could then be promoted."""
        for name, theirs in contest.theirs.items():
            is_scored = ~np.isnan(theirs.score)
            if name in self._imported or not is_scored.any():
                continue
            scored = replace(contest.ours, score=theirs.score).take(is_scored)
            fixed = self._fixed.get(name)
            genes = list_digest(fixed.features if fixed else self._to_weigh[name])
            yield judgment(scored, identity(fixed) if fixed else genes) | {"role": "ranked", "list": genes}

    def _parts(self, ours: ScoredSet) -> Iterator[tuple[dict[str, Signature], pd.Index]]:
        """Yield the weighted lists with the samples that they may score: once, or for each cross-validation fold."""
        if (training := self._training) is None:
            return
        if ours.subset != CROSS_VALIDATED:
            fit = apart_from(training, ours.cohort if ours.subset == LEFT_OUT else "", self._pairs)
            yield self._weighted(fit.tobytes()), ours.samples
            return
        for _, held in self._step.read(resampling).table("cv_scores").query("repeat == 1").groupby("fold"):
            fit = ~training.keys.isin(list(held[["cohort", "sample"]].itertuples(index=False)))
            own = ours.samples.intersection(pd.Index(held.loc[held["cohort"] == ours.cohort, "sample"]))
            yield self._weighted(fit.tobytes()), own

    def _weigh(self, mask: bytes) -> dict[str, Signature]:
        assert self._training
        return weighted(self._to_weigh, self._training.take(np.frombuffer(mask, bool)))

    def _stored(self, name: str, ours: ScoredSet) -> RivalScores:
        if not has_scores(self._step, ours.cohort, name):
            return no_scores(ours, "it has no scores in this cohort")
        sets = [scored for scored in scored_sets(self._step, ours.cohort, name) if not scored.apparent]
        scores = pd.Series(
            {sample: score for each in sets for sample, score in zip(each.samples, each.score, strict=True)}
        )
        measured = self._step.read(risk_scores, ours.cohort, name).table("signature_coverage")["measured"].sum()
        return RivalScores(scores.reindex(ours.samples).to_numpy(float), int(measured), None if sets else HELPED)
