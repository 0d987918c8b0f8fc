"""Distances, K-Means clusters and nearest neighbours among the user's own points, and their part of the report."""
