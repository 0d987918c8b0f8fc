"""Finds the runs of a sweep, and the parameters of each."""
