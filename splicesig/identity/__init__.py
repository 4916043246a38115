"""Recognising one patient under two names, so that nobody who trained a signature also validates it."""
