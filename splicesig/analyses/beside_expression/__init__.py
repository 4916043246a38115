"""Whether a splicing signature predicts outcome beside the expression of its genes."""

POSITION = 50
