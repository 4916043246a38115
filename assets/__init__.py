"""Dagster's assets, by stage. Each loads its parents' results, calls the library and returns a `Result`."""
