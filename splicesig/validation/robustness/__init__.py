"""Whether a result holds across batches, subgroups, endpoints and time."""
