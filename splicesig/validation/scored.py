"""The scored set, from which every validation analysis starts: locked scores beside outcomes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from splicesig.outcome import concatenate
from splicesig.population import Population, joined_stratifiers
from splicesig.privacy import FEWEST_DESCRIBED, TOO_FEW
from splicesig.stats.statistic import NotEstimable, Statistic
from splicesig.stats.z_scores import z_scores
from splicesig.validation.estimate import ResultRow
from splicesig.validation.subsets import VARIANCE_FACTOR


@dataclass(frozen=True, eq=False, kw_only=True)
class ScoredSet(Population):
    """One signature on one subset of a cohort. It holds only patients who have a score, and `clinical` names them."""

    subset: str
    score: np.ndarray
    high: np.ndarray | None = None
    """A mask of the patients above the locked cut-off; None where the signature has none, or it does not apply."""
    coverage: float | None = None
    """The mean share of the signature's weight that was measured, those left unscored included."""
    apparent: bool = False
    risk_withheld: str | None = None
    """Why absolute risk does not carry to these patients."""
    cohort: str = "cohort"
    patient: np.ndarray | None = None
    """The patient of each sample; a classifier may score several samples of one patient."""
    unscored_brief: str | None = None
    """The following reason without its details, if it has any."""
    unscored_reason: str | None = None
    """Why anybody in the subset has no score."""
    gave_baseline: bool = False
    """Whether their outcomes calibrated a signature that came from elsewhere. Only its risks are apparent here."""
    fold: np.ndarray | None = None
    """Each patient's cross-validation fold. Each fold has its own signature, so scores are compared within folds."""
    risks: pd.DataFrame | None = None
    """The patients' risks by sample and horizon, where those do not follow from the locked signature."""

    @property
    def _origin(self) -> np.ndarray | None:
        return self.fold

    @property
    def widening(self) -> float:
        """Return the factor on the score's standard errors, as cross-validated patients train each other's scores."""
        return 1.0 if self.fold is None else VARIANCE_FACTOR**0.5

    def widened(self, statistic: Statistic) -> Statistic:
        return Statistic(statistic.value, statistic.influence * self.widening)

    @property
    def samples(self) -> pd.Index:
        return self.clinical.index

    @property
    def key(self) -> ResultRow:
        """Return the columns that say whom a row of results is about."""
        return {"subset": self.subset, "apparent": self.apparent}

    @property
    def design_columns(self) -> ResultRow:
        """Return the columns that say how these patients were compared."""
        competing = int((self.survival.ended & ~self.survival.event).sum()) if self.has_competing else 0
        return {"stratified_by": ", ".join(self.stratified_by) or None, "competing_events": competing}

    def cause_specific(self) -> "ScoredSet":
        """Return the same patients with competing events counted as censoring."""
        return replace(self, outcome=self.survival.cause_specific())

    def keep(self, patients: np.ndarray, otherwise: str) -> "ScoredSet":
        """Return the patients under this mask if there are enough, with the reason to give if it leaves nobody."""
        kept = self.take(patients)
        if len(self) and not len(kept):
            return replace(kept, unscored_reason=otherwise, unscored_brief=None)
        return kept.if_enough()

    def if_enough(self) -> "ScoredSet":
        """Return these patients, or nobody if they are held out and so few that a result would describe single ones."""
        if self.subset == "train" or not 0 < len(self) < FEWEST_DESCRIBED:
            return self
        return replace(self.take(np.zeros(len(self), bool)), unscored_reason=TOO_FEW, unscored_brief=None, omitted={})

    def effective_events(self, horizon: float) -> int:
        """Count the cases or the controls at this horizon, whichever are fewer. An interval rests on them."""
        time = self.survival.time
        return int(min((self.survival.event & (time <= horizon)).sum(), (time > horizon).sum()))

    def require_patients(self) -> None:
        if not len(self):
            raise NotEstimable(self.unscored_reason or "nobody was scored", self.unscored_brief)

    def require_events(self) -> None:
        self.require_patients()
        if not self.outcome.events:
            raise NotEstimable("no events")

    def require_spread(self) -> None:
        self.require_patients()
        if np.ptp(self.score) == 0:
            raise NotEstimable("the score is the same for every patient")

    def standardized(self) -> np.ndarray:
        """Return the score in SDs of these patients, which makes hazard ratios comparable between signatures."""
        self.require_spread()
        return z_scores(self.score)

    def risk_groups(self) -> np.ndarray:
        """Return the mask of high-risk patients. Raises NotEstimable unless it splits these patients in two."""
        self.require_patients()
        if self.high is None:
            raise NotEstimable("the signature has no cut-off for these patients")
        if self.high.all() or not self.high.any():
            raise NotEstimable(f"every patient is {'high' if self.high.all() else 'low'}-risk")
        return self.high


def joined(parts: Sequence[ScoredSet], subset: str) -> ScoredSet:
    """Join the subsets of one cohort under one signature into one set."""

    def whole(name: str) -> np.ndarray | None:
        return None if getattr(parts[0], name) is None else np.concatenate([getattr(part, name) for part in parts])

    return replace(
        parts[0],
        subset=subset,
        score=np.concatenate([part.score for part in parts]),
        high=whole("high"),
        outcome=concatenate([part.outcome for part in parts]),
        clinical=pd.concat([part.clinical for part in parts]),
        stratifiers=joined_stratifiers(parts),
        patient=whole("patient"),
    )
