"""Growing scikit-learn's decision trees directly with its tree builder.

Its estimators copy their settings and check their input for each tree, which on a few hundred samples takes ten times
as long as growing it. The builder is not public, though scikit-survival calls it too; the tests hold these trees to
the estimators'.
"""

import numpy as np
from sklearn.tree._criterion import MSE, Gini
from sklearn.tree._splitter import BestSplitter
from sklearn.tree._tree import DepthFirstTreeBuilder, Tree

LARGEST = int(np.iinfo(np.int32).max)


class TreeGrower:
    """A grower of trees on `x`, samples by features.

    Each split is offered the square root of the number of features.
    """

    def __init__(self, x: np.ndarray, positive: np.ndarray, max_depth: int = LARGEST, regression: bool = False) -> None:
        self._x, self._y = np.asfortranarray(x, dtype=np.float32), positive.astype(np.float64)[:, None]
        if not np.isfinite(self._x).all():
            raise ValueError("a forest's features must be finite in single precision")
        self._max_depth, self._classes = max_depth, np.array([1 if regression else 2], dtype=np.intp)
        self._criterion = MSE(1, len(x)) if regression else Gini(1, self._classes)

    def grow(self, drawn: np.ndarray, random: np.random.RandomState) -> Tree:
        """Grow a tree on the samples at the positions `drawn`, which may repeat."""
        samples, features = self._x.shape
        # As by default: a leaf needs one sample of any weight, a split two samples and no least gain.
        splitter = BestSplitter(self._criterion, int(np.sqrt(features)), 1, 0.0, random, None)
        builder = DepthFirstTreeBuilder(splitter, 2, 1, 0.0, self._max_depth, 0.0)
        tree = Tree(features, self._classes, 1)
        builder.build(tree, self._x, self._y, np.bincount(drawn, minlength=samples).astype(np.float64))
        return tree


def random_forest(x: np.ndarray, positive: np.ndarray, trees: int, seed: int) -> list[Tree]:
    """Return the trees of `RandomForestClassifier(trees, random_state=seed)`."""
    grower, random, grown = TreeGrower(x, positive), np.random.RandomState(seed), []
    for own_seed in random.randint(LARGEST, size=trees).tolist():
        random.seed(own_seed)
        drawn = random.randint(len(x), size=len(x))
        random.seed(own_seed)
        grown.append(grower.grow(drawn, random))
    return grown
