"""Which genes of the signatures are on the user's list of cancer genes."""

POSITION = 140
