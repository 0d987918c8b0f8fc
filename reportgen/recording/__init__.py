"""Saving the scores of a running search in a folder that describes itself."""

CONFIG, SCORES = "report.yaml", "scores"  # in that folder
FOLD = "fold"  # the parameter that its folds are pooled by
