"""How few patients may be described in what leaves the machine."""

FEWEST_DESCRIBED = 5
"""A smaller group is counted, but nothing else is said of it, since that would be said of its single patients."""
TOO_FEW = "under five patients are too few to describe"
