"""Public data that a study names by an accession or an address: where it lies, and fetching it once."""
