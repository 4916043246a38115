"""What the analyses of biology share: the genes behind features, gene sets, and networks as files."""
