"""Measures of outcome and of prediction: survival curves, concordance, ROC curves and the Brier score."""
