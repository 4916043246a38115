"""What the Methods say of classifiers of other sizes than the locked one."""

from collections.abc import Iterator

from splicesig.phrases import listed
from splicesig.report.analyses import methods
from splicesig.report.content import Content


@methods("classifiers")
def describe(content: Content) -> Iterator[str]:
    for name, rows in content.rows("held_out_sizes").groupby("signature", sort=False):
        yield (
            f"For {name}, the classifier was also fitted to the training samples with the best "
            f"{listed(map(str, sorted(set(rows['n_features']))))} of its ranked features, and each was measured in "
            f"the held-out samples of {listed(rows['cohort'].unique())}, which changed no setting."
        )
