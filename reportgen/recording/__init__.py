"""Saving the scores of a running search in a folder that describes itself."""
