"""The study file's key `biology: {gsea}`."""

from typing import TYPE_CHECKING

from pydantic import Field, PositiveInt

from splicesig.biology.settings import Names, OfGeneSets, require_cohorts, require_known
from splicesig.settings import Settings

if TYPE_CHECKING:
    from splicesig.study.study import Study


class Gsea(OfGeneSets):
    min_size: PositiveInt = 15
    cohorts: Names = Field(default_factory=list)
    permutations: int = Field(1000, ge=100, le=100_000)


class BiologyKeys(Settings):
    gsea: Gsea | None = None


def cohorts_of(study: "Study") -> list[str]:
    """Return the cohorts that are named, or else all that have expression."""
    if (settings := study.biology.gsea) is None:
        return []
    return settings.cohorts or [name for name, cohort in study.cohorts.items() if cohort.has("expression")]


def signatures_of(study: "Study") -> list[str]:
    """Return the signatures that are named, or else the first."""
    if (settings := study.biology.gsea) is None:
        return []
    return list(dict.fromkeys(settings.signatures)) or [study.primary]


def check(study: "Study") -> None:
    if not study.biology.gsea:
        return
    cohorts, signatures = cohorts_of(study), signatures_of(study)
    require_cohorts(study, "gsea", cohorts, ["expression"], which="cohort")
    require_known("biology.gsea.signatures", "signature", signatures, study.signatures)
    if not any(study.cohorts[cohort].has(study.assay_of(name)) for cohort in cohorts for name in signatures):
        raise ValueError("biology.gsea: needs a cohort with both expression and the signature's own measurements")
