"""The study file's key `biology: {over_representation}`."""

from typing import TYPE_CHECKING

from pydantic import PositiveInt

from splicesig.biology.settings import OfGeneSets, Threshold, require_known
from splicesig.settings import Settings

if TYPE_CHECKING:
    from splicesig.study.study import Study


class OverRepresentation(OfGeneSets):
    min_size: PositiveInt = 5
    screen_p: Threshold = 0.05
    kappa: Threshold | None = None
    """Enriched sets that agree this well are linked, and then grouped."""
    group_fdr: Threshold = 0.05


class BiologyKeys(Settings):
    over_representation: OverRepresentation | None = None


def signatures_of(study: "Study") -> list[str]:
    """Return the signatures that are named, or else all that come from a recipe."""
    if (settings := study.biology.over_representation) is None:
        return []
    discovered = [name for name, spec in study.signatures.items() if not spec.imported]
    return list(dict.fromkeys(settings.signatures)) or discovered


def check(study: "Study") -> None:
    chosen = signatures_of(study)
    require_known("biology.over_representation.signatures", "signature", chosen, study.signatures)
    if study.biology.over_representation and (not chosen or any(study.signatures[name].imported for name in chosen)):
        raise ValueError(
            "biology.over_representation: needs a signature from a recipe; "
            "for an imported one, the genes that were tested are unknown"
        )
