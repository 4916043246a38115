"""What assets run on: planning, the store of results, publishing and export."""
