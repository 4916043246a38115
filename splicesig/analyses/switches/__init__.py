"""Splicing switches: two events of one gene that move in opposite directions from normal tissue to tumour."""

POSITION = 90
