"""The settings from which assets decide who is in a cohort, and who is held out."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from splicesig.assets.definition import Partition
from splicesig.cohort.choice import Profiles
from splicesig.cohort.samples import Samples, assemble_samples
from splicesig.io.clinical import gdc
from splicesig.io.clinical.read import follow_up_file
from splicesig.resources.planning.plan import IfPresent
from splicesig.study.cohort import Cohort


@dataclass(frozen=True)
class Enrolment:
    cohort: Cohort
    """The cohort's entry in the study file, without the measurements."""
    endpoint: str
    covariates: list[str]
    strata: list[str]
    required: list[str]
    optional: list[str]
    categorical: list[str]
    survival: bool
    follow_up: Path | IfPresent

    @classmethod
    def of(cls, at: Partition) -> Self:
        study, source = at.study, at.source
        own = {
            key: getattr(source, key)
            for key in ("role", "clinical", "keep", "drop", "replicates", "secondary_endpoints")
        }
        split = [study.split.column] if study.split.column and source.role == "discovery" else []
        file = source.clinical.file
        return cls(
            Cohort.model_construct(**own),
            study.endpoint_of(at.cohort),
            study.covariates,
            study.strata,
            [*study.labels, *split],
            study.markers.clinical,
            study.categorical,
            study.has_survival,
            follow_up_file(file) or IfPresent(file.with_name(gdc.FOLLOW_UP)),
        )

    def assemble(
        self,
        psi_samples: Iterable[str] | None,
        expression_samples: Iterable[str] | None,
        features: Collection[str] = (),
        profiles: Profiles | None = None,
    ) -> Samples:
        return assemble_samples(
            self.cohort,
            psi_samples,
            expression_samples,
            covariates=self.covariates,
            strata=self.strata,
            required=self.required,
            optional=self.optional,
            categorical=self.categorical,
            survival=self.survival,
            features=features,
            profiles=profiles,
        )


@dataclass(frozen=True)
class SplitSettings:
    role: str
    covariates: list[str]
    labels: list[str]
    survival: bool
    seed: int = 0
    test: float = 0.0
    column: str | None = None

    @classmethod
    def of(cls, at: Partition) -> Self:
        study, split = at.study, at.study.split
        held_out = (study.seed if split.test else 0, split.test, split.column) if at.source.role == "discovery" else ()
        return cls(at.source.role, study.covariates, study.labels, study.has_survival, *held_out)
