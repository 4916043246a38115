"""Reading published results: queries, exports and the manuscript."""
