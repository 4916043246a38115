"""A signature's place among published ones, in the words that the terminal and the report share."""

import pandas as pd

from splicesig.phrases import counted, listed
from splicesig.validation.subsets import ALPHA


def is_first(ranking: pd.DataFrame) -> bool:
    """Tell whether the signature is clearly ahead of every other, from one basis's rows of `published_ranking`."""
    ranked = ranking.dropna(subset="difference")
    return bool(len(ranked) and ((ranked["difference"] > 0) & (ranked["holm_p_value"] < ALPHA)).all())


def standing(name: str, where: str, measure: str, ranking: pd.DataFrame) -> str:
    """Return sentences that give the signature's rank, and how much of that is more than chance."""
    ranked = ranking.dropna(subset="difference")
    if ranked.empty:
        return f"In {where}, no published signature could be compared with {name} ({ranking['note'].iloc[0]})."
    clear = ranked[ranked["holm_p_value"] < ALPHA]
    ahead, behind = int((clear["difference"] > 0).sum()), list(clear.loc[clear["difference"] < 0, "published"])
    place = (ranked["difference"] < 0).sum() + 1
    doubt = ", though it is not shown to be the best" if place == 1 and not is_first(ranking) else ""
    sentences = [
        f"In {where}, {name} ranks {place} of {len(ranked) + 1} by {measure}{doubt}.",
        f"Allowing for {counted(len(ranked), 'comparison')}, it is clearly ahead of {ahead or 'none'}, and clearly "
        f"behind {(listed(behind) if len(behind) <= 3 else len(behind)) or 'none'}.",
    ]
    fewest, most = ranked["patients"].agg(["min", "max"])
    if fewest < 0.9 * most:
        sentences.append(f"Each comparison is of those who have both scores, from {fewest:,} to {most:,}.")
    if unranked := len(ranking) - len(ranked):
        sentences.append(f"{unranked} more could not be compared there.")
    return " ".join(sentences)
