"""How classifiers with more or fewer features than the locked one do in held-out samples."""

POSITION = 40
