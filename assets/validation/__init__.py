"""The assets that measure locked signatures in held-out patients, and give the verdicts."""
