"""A random forest, a logistic regression, a linear SVM, or the vote of several."""

from dataclasses import replace
from typing import ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from splicesig.discovery.draft import Draft
from splicesig.discovery.examples import MIN_PATIENTS, examples, too_few_patients
from splicesig.discovery.folds import folds
from splicesig.discovery.method import Context, Method, Task, register
from splicesig.discovery.training import TrainingSet
from splicesig.signature.classifier import Classifier, Forest, Input, LogOdds, Voter
from splicesig.stats.classifiers.models import fit_forest, fit_logistic, fit_svm
from splicesig.stats.classifiers.oversampling import Oversampling

Kind = Literal["forest", "logistic", "svm"]
SIGMOID_FOLDS = 5


@register("fit", "classifier")
class FitClassifier(Method):
    tasks: ClassVar[tuple[Task, ...]] = ("classification",)

    voters: list[Kind] = Field(default=["forest", "logistic", "svm"], min_length=1)
    oversampling: Oversampling = "smote"
    trees: int = Field(default=300, ge=1, le=10_000)

    def run(self, draft: Draft, context: Context) -> Draft:
        if draft.training.rarer_patients < MIN_PATIENTS:
            return too_few_patients(draft, "fit")
        return replace(draft, model=self.fit(examples(draft), draft.features, draft.training, context.rng))

    def fit(self, x: np.ndarray, features: pd.Index, training: TrainingSet, rng: np.random.Generator) -> Classifier:
        """`x` holds the `examples` of these features."""
        means = zip(features, x.mean(axis=0).tolist(), x.std(axis=0).tolist(), strict=True)
        return Classifier(
            inputs=[Input(feature=feature, mean=mean, sd=sd or None) for feature, mean, sd in means],
            voters=[self._voter(kind, x, training, rng) for kind in sorted(set(self.voters))],
        )

    def _voter(self, kind: Kind, x: np.ndarray, training: TrainingSet, rng: np.random.Generator) -> Voter:
        positive = training.labels.positive
        if kind == "forest":
            return Forest.from_sklearn(fit_forest(x, positive, self.oversampling, rng, self.trees))
        if kind == "logistic":
            weights, intercept = fit_logistic(x, positive, self.oversampling, rng)
        else:
            splits = folds(training, SIGMOID_FOLDS, rng)
            weights, intercept = fit_svm(x, positive, self.oversampling, rng, splits)
        return LogOdds(kind=kind, coefficients=weights.tolist(), intercept=intercept)

    def describe(self) -> str:
        names = {
            "forest": f"a random forest of {self.trees:,} trees (Breiman 2001)",
            "logistic": "a ridge logistic regression",
            "svm": "a linear SVM with Platt scaling",
        }
        *others, last = (names[kind] for kind in sorted(set(self.voters)))
        score = f"mean probability of {', '.join(others)} and {last}" if others else f"probability from {last}"
        how = "SMOTE (Chawla et al. 2002)" if self.oversampling == "smote" else "random oversampling"
        return f"The score was the {score}, fitted after {how} of the rarer class."

    def account(self, draft: Draft) -> str:
        return self.describe() if draft.model else "A class had too few patients to fit a classifier."
