"""Checking whether a signature's result holds across batches, subgroups, endpoints and time."""
