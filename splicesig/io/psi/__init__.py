"""Reading PSI, and the counts of splice junctions from which it can be computed."""
