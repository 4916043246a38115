"""Gene sets that are over-represented among the genes of a signature or of its screen."""

POSITION = 110
