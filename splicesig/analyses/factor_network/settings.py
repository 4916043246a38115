"""The study file's key `biology: {factor_network}`."""

from typing import TYPE_CHECKING

from pydantic import Field, PositiveInt

from splicesig.biology.settings import OfEvents, Threshold, chosen_cohorts, require_cohorts
from splicesig.settings import InputPath, Settings

if TYPE_CHECKING:
    from splicesig.study.study import Study


class FactorNetwork(OfEvents):
    shorthand = "factors"

    factors: InputPath
    adjust: bool = True
    """Whether the Cox models hold the study's covariates."""
    forest_trees: PositiveInt | None = None
    """With these, an event must also be shallow in a random survival forest."""
    factor_p: Threshold = 0.01
    event_p: Threshold = 0.05
    link_p: Threshold = 0.01
    correlation: float = Field(0.2, ge=0, lt=1)


class BiologyKeys(Settings):
    factor_network: FactorNetwork | None = None


def cohorts_of(study: "Study") -> list[str]:
    return chosen_cohorts(study, study.biology.factor_network, ["psi", "expression"])


def check(study: "Study") -> None:
    if study.biology.factor_network:
        require_cohorts(study, "factor_network", cohorts_of(study), ["psi", "expression"])
        if not study.has_survival:
            raise ValueError("biology.factor_network: needs survival, but every signature is a classifier")
