"""Fitting classifiers of a binary outcome, and selecting their features."""
