"""Testing whether a score adds to the clinical covariates and to known markers."""
