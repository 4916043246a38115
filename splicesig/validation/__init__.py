"""Measuring how well a locked signature predicts the outcome. Every study has these analyses."""
