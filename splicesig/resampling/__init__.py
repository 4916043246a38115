"""Repeating all of discovery within the training patients: cross-validation, permutations and cohorts left out."""
