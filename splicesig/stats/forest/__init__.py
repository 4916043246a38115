"""Random survival forests, and the selection of features with them."""
