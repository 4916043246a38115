"""The study file's key `biology: {switches}`."""

from typing import TYPE_CHECKING

from pydantic import Field, PositiveInt

from splicesig.biology.settings import OfEvents, Threshold, chosen_cohorts, require_cohorts
from splicesig.settings import Settings

if TYPE_CHECKING:
    from splicesig.study.study import Study


class Switches(OfEvents):
    shorthand = "cohorts"

    correlation: float = Field(-0.8, ge=-1, lt=0)
    fdr: Threshold = 0.05
    max_events: int = Field(5000, ge=2)
    trees: PositiveInt = 500
    rounds: int = Field(50, ge=10)


class BiologyKeys(Settings):
    switches: Switches | None = None


def cohorts_of(study: "Study") -> list[str]:
    return chosen_cohorts(study, study.biology.switches, ["psi"])


def check(study: "Study") -> None:
    if study.biology.switches:
        require_cohorts(study, "switches", cohorts_of(study), ["psi"])
