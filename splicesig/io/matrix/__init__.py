"""Turning a grid of numbers into a matrix of features by samples, for PSI and expression alike."""
