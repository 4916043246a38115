"""The study file's key `biology: {interactions}`."""

from typing import TYPE_CHECKING

from pydantic import Field

from splicesig.biology.settings import AnalysisSettings, Names, require_known
from splicesig.settings import InputPath, Settings

if TYPE_CHECKING:
    from splicesig.study.study import Study


class Interactions(AnalysisSettings):
    shorthand = "network"

    network: InputPath
    signatures: Names = Field(default_factory=list, max_length=2)
    min_score: float = Field(0.4, ge=0, le=1)
    """STRING's medium confidence."""


class BiologyKeys(Settings):
    interactions: Interactions | None = None


def signatures_of(study: "Study") -> list[str]:
    """Return the signatures that are named, or else the first two."""
    if (settings := study.biology.interactions) is None:
        return []
    return list(dict.fromkeys(settings.signatures)) or list(study.signatures)[:2]


def check(study: "Study") -> None:
    require_known("biology.interactions.signatures", "signature", signatures_of(study), study.signatures)
