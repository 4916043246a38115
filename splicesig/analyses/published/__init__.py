"""How a signature ranks among published ones in the same held-out patients."""

POSITION = 70
