"""The sets of patients that results are about. Figures need these too, so this imports no statistics."""

import pandas as pd

LEFT_OUT, CROSS_VALIDATED = "left out", "cross-validated"
"""Training patients under signatures that were found without their cohort, or without their fold."""


def held_out(table: pd.DataFrame) -> pd.DataFrame:
    """Return the rows that are not apparent, leaving out the patients who helped to make the signature."""
    return table[~table["apparent"].astype(bool)]


def names_in(lists: pd.Series) -> list[str]:
    """Return the distinct names in a column that lists them, such as `stratified_by`."""
    return list(dict.fromkeys(name for text in lists.dropna() for name in text.split(", ")))


def place(cohort: str, subset: str) -> str:
    """Return the words by which a sentence names one subset of a cohort."""
    return {"train": f"the training patients of {cohort}", "test": f"the test split of {cohort}"}.get(subset, cohort)


# Each patient is scored in one fold and trained on in the others, so a pair of patients who agree by chance
# counts twice. On noise, that doubles the variance of a linear score's C over that of independent patients.
VARIANCE_FACTOR = 2.0

ALPHA = 0.05
