"""The assets that find and lock a signature, from training patients alone."""
