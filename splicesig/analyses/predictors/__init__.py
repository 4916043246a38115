"""Signatures and single covariates side by side: C after landmarks, and nearest-neighbour ROC curves."""

POSITION = 20
