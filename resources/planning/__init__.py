"""Deciding which partitions are out of date, and computing one of them."""
