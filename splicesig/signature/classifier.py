"""Classifiers as plain data: numbers that are checked when read, and the arithmetic that applies them."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, PositiveFloat, model_validator
from scipy.special import expit

from splicesig.matrix import Matrix
from splicesig.settings import Settings

LEAF = -1
MAX_DEPTH = 1_000


class Tree(Settings):
    """Nodes in pre-order: a split, its left branch, its right branch. With no links, nothing can loop."""

    feature: list[Annotated[int, Field(ge=LEAF)]]
    """Position among the classifier's inputs, or -1 for a leaf."""
    value: list[float]
    """A split sends values up to this one left; at a leaf it is the probability."""

    @classmethod
    def from_sklearn(cls, estimator: Any) -> Self:
        tree = estimator.tree_
        order, waiting = [], [0]
        while waiting:
            order.append(node := waiting.pop())
            if tree.children_left[node] != LEAF:
                waiting += [tree.children_right[node], tree.children_left[node]]
        leaf = tree.children_left[order] == LEAF
        # Trees compare in single precision, so rounding down halves the digits and changes no decision.
        exact = tree.threshold[order]
        single = exact.astype(np.float32)
        single = np.where(single > exact, np.nextafter(single, np.float32(-np.inf)), single)
        value = np.where(leaf, tree.value[order, 0, 1], single.astype(str).astype(np.float64))
        return cls(feature=np.where(leaf, LEAF, tree.feature[order]).tolist(), value=value.tolist())

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if len(self.feature) != len(self.value):
            raise ValueError("a tree needs one value for each node")
        if any(at == LEAF and not 0 <= p <= 1 for at, p in zip(self.feature, self.value, strict=True)):
            raise ValueError("a leaf's value must be a probability")
        self._right_branches()
        return self

    def _right_branches(self) -> np.ndarray:
        right = np.zeros(len(self.feature), dtype=np.intp)
        open_splits: list[tuple[int, int]] = []
        depth = 0
        for node, feature in enumerate(self.feature):
            if feature != LEAF:
                depth += 1
                if depth > MAX_DEPTH:
                    raise ValueError(f"a tree is deeper than the limit of {MAX_DEPTH:,} splits")
                open_splits.append((node, depth))
            elif open_splits:
                split, depth = open_splits.pop()
                right[split] = node + 1
            elif node == len(self.feature) - 1:
                return right
            else:
                raise ValueError("a tree has nodes after its last leaf")
        raise ValueError("a tree has a branch that ends in no leaf")

    def probability(self, x: np.ndarray) -> np.ndarray:
        feature, value, right = np.array(self.feature), np.array(self.value), self._right_branches()
        threshold = value.astype(np.float32)
        node = np.zeros(len(x), dtype=np.intp)
        while len(moving := np.flatnonzero(feature[node] != LEAF)):
            at = node[moving]
            node[moving] = np.where(x[moving, feature[at]] <= threshold[at], at + 1, right[at])
        return value[node]


class Forest(Settings):
    kind: Literal["forest"] = "forest"
    trees: list[Tree] = Field(min_length=1)

    @classmethod
    def from_sklearn(cls, forest: Any) -> Self:
        return cls(trees=[Tree.from_sklearn(tree) for tree in forest.estimators_])

    def fits(self, inputs: int) -> bool:
        return all(max(tree.feature) < inputs for tree in self.trees)

    def probability(self, x: np.ndarray) -> np.ndarray:
        single = x.astype(np.float32)
        return sum((tree.probability(single) for tree in self.trees), np.zeros(len(x))) / len(self.trees)


class LogOdds(Settings):
    """Log odds that are linear in the inputs. For an SVM: its margin through Platt's sigmoid."""

    kind: Literal["logistic", "svm"]
    coefficients: list[float]
    intercept: float

    def fits(self, inputs: int) -> bool:
        return len(self.coefficients) == inputs

    def probability(self, x: np.ndarray) -> np.ndarray:
        # Term by term, as a matrix product's rounding depends on which other samples are scored.
        terms = (weight * column for weight, column in zip(self.coefficients, x.T, strict=True))
        return expit(sum(terms, np.full(len(x), self.intercept)))


Voter = Annotated[Forest | LogOdds, Field(discriminator="kind")]


class Input(Settings):
    feature: str
    mean: float
    """The training mean, which stands in for a missing value."""
    sd: PositiveFloat | None = None
    """The training SD, by which a value is judged to be out of range."""


class Classifier(Settings):
    """The mean probability of one or more voters."""

    kind: Literal["classifier"] = "classifier"
    inputs: list[Input] = Field(min_length=1)
    voters: list[Voter] = Field(min_length=1)

    @model_validator(mode="after")
    def _voters_read_the_inputs(self) -> Self:
        if len(set(self.features)) < len(self.inputs):
            raise ValueError("a feature is listed twice among the inputs")
        for voter in self.voters:
            if not voter.fits(len(self.inputs)):
                raise ValueError(f"the {voter.kind} voter does not match the {len(self.inputs)} inputs")
        return self

    @property
    def features(self) -> list[str]:
        return [each.feature for each in self.inputs]

    def probability(self, values: Matrix) -> np.ndarray:
        """Of the positive class, from the rows of `features`; a missing value counts as the training mean."""
        x = values.reindex(self.features).values.T
        x = np.where(np.isnan(x), [each.mean for each in self.inputs], x)
        return np.mean([voter.probability(x) for voter in self.voters], axis=0)
