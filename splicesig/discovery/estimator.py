"""Discovery from Python, in the manner of scikit-learn."""

import warnings
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from splicesig.discovery.frames import as_labels, as_matrix, as_outcome, as_training, require_covariates
from splicesig.discovery.method import STAGES
from splicesig.discovery.pipeline import advance, begin, lock
from splicesig.discovery.recipe import load_recipe
from splicesig.discovery.tables import funnel_table
from splicesig.errors import InputError
from splicesig.settings import Assay
from splicesig.signature.file import Linear
from splicesig.signature.scoring import Scaling, score_samples
from splicesig.signature.sketches import with_sketches
from splicesig.stats.cox.screen import screen_features
from splicesig.stats.metrics.concordance import as_survival, harrell_c

ONE_COHORT = (
    "This model was trained on pooled cohorts, so X is standardized as one cohort. If it holds several, pass "
    "`cohorts`; if not, pass scaling='cohort'."
)


def cox_screen(X: Any, y: Any, covariates: Any = None, cohorts: Any = None) -> pd.DataFrame:
    """One Cox model for each column of `X` (samples by features), adjusted for `covariates`.

    `y` is scikit-survival's structured (event, time) array, and `cohorts` stratifies. The result is indexed
    by feature, in the order of `X`. Coefficients are per SD, and a missing value counts as the mean.
    """
    training = as_training(X, as_outcome(y, "survival", X), covariates, "psi", cohorts)
    require_covariates(training)
    for note in training.encoding.notes():
        warnings.warn(note, stacklevel=2)
    screen = screen_features(training.matrix.values, training.survival, training.design, training.strata)
    columns = {name: getattr(screen, name) for name in ("coefficient", "std_error", "p_value", "status")}
    features = X.columns if isinstance(X, pd.DataFrame) else training.matrix.features
    return pd.DataFrame(columns, index=features.rename("feature"))


class SignatureModel(BaseEstimator):
    """All of discovery as one estimator, so that cross-validation repeats every step.

    `steps` overrides the recipe's settings by stage, as a study file does. After `fit`, `features_` holds
    the selected names (none for "no signature", which `signature_.note` explains), `signature_` the locked
    signature, and `tables_` what each stage found.
    """

    def __init__(
        self,
        recipe: str = "default",
        steps: Mapping[str, Any] | None = None,
        assay: Assay = "psi",
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.recipe = recipe
        self.steps = steps
        self.assay = assay
        self.random_state = random_state

    def fit(self, X: Any, y: Any, covariates: Any = None, cohorts: Any = None, patients: Any = None) -> Self:
        """`X` is samples by features; `y` is structured (event, time), or boolean for a classifier.

        `cohorts` names each sample's cohort where several are pooled, and `patients` its patient where
        one has several samples.
        """
        if self.assay not in ("psi", "expression"):
            raise InputError(f"assay must be 'psi' or 'expression', not {self.assay!r}.")
        recipe = load_recipe(self.recipe, self.assay, self.steps)
        training = as_training(X, as_outcome(y, recipe.task, X), covariates, self.assay, cohorts, patients)
        if recipe.needs_covariates:
            require_covariates(training)
        values = training.matrix.values
        if self.assay == "psi" and ((values < 0).any() or (values > 1).any()):
            warnings.warn("X has values outside [0, 1], so is not PSI: set assay='expression'.", stacklevel=2)
        seed = self.random_state
        seed = int(seed if isinstance(seed, int | np.integer) else check_random_state(seed).randint(2**31 - 1))
        draft = advance(begin(training), recipe, STAGES, seed)
        self.signature_ = with_sketches(lock(draft, recipe, seed), training.matrix.samples, training.members)
        self.features_ = self.signature_.features
        self.tables_ = draft.tables | {"feature_funnel": funnel_table(draft)}
        self.n_features_in_ = len(training.matrix.features)
        self._task = recipe.task
        return self

    def predict(self, X: Any, scaling: Scaling = "training", cohorts: Any = None) -> np.ndarray:
        """Risk scores, or a classifier's probabilities; constant for "no signature".

        Columns are matched by name. A sample with too little of the signature measured is NaN. A model from pooled
        expression standardizes each cohort by itself, so name the samples' `cohorts` if `X` holds several.
        """
        check_is_fitted(self)
        if not isinstance(X, pd.DataFrame) and np.shape(X)[1:] != (self.n_features_in_,):
            raise InputError(f"X must be samples by {self.n_features_in_:,} features, not {np.shape(X)}.")
        matrix, model = as_matrix(X), self.signature_.model
        if model is None:
            return np.full(len(matrix.samples), 0.0 if self._task == "survival" else 0.5)
        if isinstance(model, Linear) and model.scaling == "cohort" and cohorts is None and scaling == "training":
            warnings.warn(ONE_COHORT, stacklevel=2)
        labels = np.zeros(len(matrix.samples)) if cohorts is None else as_labels(cohorts, X, "cohorts")
        predicted = np.empty(len(labels))
        for members in (labels == label for label in np.unique(labels)):
            scores = score_samples(self.signature_, matrix.take(columns=members), scaling)
            if scores.refused and not set(self.signature_.inputs) <= set(matrix.features):
                raise InputError(str(scores.note))
            if scores.table["score"].isna().any():
                warnings.warn(str(scores.note), stacklevel=2)
            predicted[members] = scores.table["score"]
        return predicted

    def score(self, X: Any, y: Any, cohorts: Any = None) -> float:
        """Harrell's C, or a classifier's ROC AUC, over the samples that have a score, and within any `cohorts`."""
        predicted = self.predict(X, cohorts=cohorts)
        scored = ~np.isnan(predicted)
        outcome = as_survival(as_outcome(y, self._task, X).take(scored))
        strata = None if cohorts is None else as_labels(cohorts, X, "cohorts")[scored]
        return harrell_c(predicted[scored], outcome, strata).value
