"""The study file: its model, and loading it."""
