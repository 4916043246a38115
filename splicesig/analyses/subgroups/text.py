"""What the Methods and the supplement say of the risk groups within subgroups and after landmarks."""

from collections.abc import Iterator

from splicesig.phrases import listed
from splicesig.report.analyses import methods
from splicesig.report.content import Content
from splicesig.report.wording import years_listed

SHEETS = {"Risk groups in subgroups": "subgroup_risk_groups"}


@methods("further")
def describe(content: Content) -> Iterator[str]:
    groups = content.rows("subgroup_risk_groups").dropna(subset="hazard_ratio")
    if len(named := groups.dropna(subset="variable")):
        yield f"The locked risk groups were compared within subgroups of {listed(named['variable'].unique())}."
    if len(later := groups.dropna(subset="landmark_years")):
        when = years_listed(later["landmark_years"])
        yield f"The risk groups were compared among the patients followed beyond {when}."
