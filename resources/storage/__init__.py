"""The store, which keeps each partition's result under its fingerprint."""
