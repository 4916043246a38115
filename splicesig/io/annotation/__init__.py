"""Reading prior knowledge: gene models, chain files, gene lists and networks."""
