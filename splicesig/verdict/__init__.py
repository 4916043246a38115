"""Deciding from held-out results whether a signature is validated, and putting that into words."""
