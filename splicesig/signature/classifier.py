"""Stored forests, logistic models and SVMs as checked numbers, and the mean of their probabilities."""

from collections.abc import Sequence
from itertools import chain, pairwise
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, PositiveFloat, model_validator
from scipy.special import expit

from splicesig.matrix import Matrix
from splicesig.settings import Settings

LEAF = -1
MAX_DEPTH = 1_000
WALKS = 1 << 16
"""Samples times trees that are scored at once."""


class Tree(Settings):
    """Nodes in pre-order: a split, its left branch, its right branch. With no links, nothing can loop."""

    feature: list[Annotated[int, Field(ge=LEAF)]]
    """Position among the classifier's inputs, or -1 for a leaf."""
    value: list[float]
    """A split sends values up to this one left; at a leaf it is the probability."""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if len(self.feature) != len(self.value):
            raise ValueError("a tree needs one value for each node")
        if any(at == LEAF and not 0 <= p <= 1 for at, p in zip(self.feature, self.value, strict=True)):
            raise ValueError("a leaf's value must be a probability")
        self.right_branches()
        return self

    def right_branches(self) -> list[int]:
        """Where each split's right branch starts, counted from the split."""
        right = [0] * len(self.feature)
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
                right[split] = node + 1 - split
            elif node == len(self.feature) - 1:
                return right
            else:
                raise ValueError("a tree has nodes after its last leaf")
        raise ValueError("a tree has a branch that ends in no leaf")


class Forest(Settings):
    kind: Literal["forest"] = "forest"
    trees: list[Tree] = Field(min_length=1)

    @classmethod
    def from_sklearn(cls, trees: Sequence[Any]) -> Self:
        """From the `tree_` of each estimator. Grown depth first, as by default, their nodes are in pre-order."""
        feature = np.maximum(np.concatenate([tree.feature for tree in trees]), LEAF)
        value, split = np.concatenate([tree.value[:, 0, 1] for tree in trees]), feature != LEAF
        # Trees compare in single precision, so rounding down halves the digits and changes no decision.
        exact = np.concatenate([tree.threshold for tree in trees])[split]
        single = exact.astype(np.float32)
        single = np.where(single > exact, np.nextafter(single, np.float32(-np.inf)), single)
        value[split] = [float(str(each)) for each in single]
        bounds = pairwise(np.cumsum([0, *(tree.node_count for tree in trees)]))
        return cls(trees=[Tree(feature=feature[a:b].tolist(), value=value[a:b].tolist()) for a, b in bounds])

    def fits(self, inputs: int) -> bool:
        return all(max(tree.feature) < inputs for tree in self.trees)

    def probability(self, x: np.ndarray) -> np.ndarray:
        """A block of samples goes down all trees at once."""
        columns = zip(*((tree.feature, tree.value, tree.right_branches()) for tree in self.trees), strict=True)
        feature, value, right = (np.array(list(chain.from_iterable(column))) for column in columns)
        roots = np.cumsum([0, *(len(tree.feature) for tree in self.trees[:-1])])
        threshold, totals = value.astype(np.float32), []
        for block in np.array_split(x.astype(np.float32), 1 + len(x) * len(roots) // WALKS):
            node = np.repeat(roots, len(block))
            moving = np.arange(len(node))
            while len(moving := moving[feature[node[moving]] != LEAF]):
                at = node[moving]
                node[moving] += np.where(block[moving % len(block), feature[at]] <= threshold[at], 1, right[at])
            # A running sum, whose rounding does not depend on which other samples are scored.
            totals.append(value[node].reshape(len(roots), len(block)).cumsum(axis=0)[-1].copy())
        return np.concatenate(totals) / len(roots)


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
