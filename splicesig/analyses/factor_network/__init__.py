"""The network of survival-related splicing factors and the events that they correlate with."""

POSITION = 100
