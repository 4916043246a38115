"""Whether a score adds to sets of genes, such as those of proliferation or immune cells."""

POSITION = 60
