"""Known interactions between the genes of two signatures."""

POSITION = 130
