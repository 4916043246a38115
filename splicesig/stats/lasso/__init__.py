"""The Cox LASSO and its solver."""
