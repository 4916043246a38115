"""What the Methods and the supplement say of signatures and covariates side by side."""

from collections.abc import Iterator

from splicesig.report.analyses import methods
from splicesig.report.content import Content
from splicesig.report.wording import years_listed

SHEETS = {"Landmarks": "landmark_concordance", "Nearest-neighbour AUC": "neighbour_roc_areas"}


@methods("further")
def describe(content: Content) -> Iterator[str]:
    ranked = content.rows("landmark_concordance").dropna(subset="c_index")
    if len(ranked := ranked[ranked["landmark_years"] > 0]):
        yield f"Harrell's C was taken among the patients followed beyond {years_listed(ranked['landmark_years'])}."
    if len(areas := content.rows("neighbour_roc_areas").dropna(subset="auc")):
        when = years_listed(areas["horizon_years"])
        yield f"Nearest-neighbour ROC curves (Heagerty et al. 2000) were estimated at {when}."
