"""Gene set enrichment analysis between a signature's risk groups."""

POSITION = 120
